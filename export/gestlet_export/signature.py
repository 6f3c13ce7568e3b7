"""What a format needs to know about a graph beside its operations: its inputs and outputs."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import torch
from torch import Tensor

from gestlet.manifest import INPUTS, OUTPUTS, Description

_INPUT_MEANINGS = (
    "One step: frames from 0 to 255, or joints with their presence.",
    "The state: zeros at first, and then the last next_past.",
)
_OUTPUT_MEANINGS = (
    "The probability that each label should fire now.",
    "This step's vote on which gesture is under way, as probabilities.",
    "Seconds since the gesture's start and end.",
    "The state for the next step.",
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Signature:
    inputs: Mapping[str, str]
    """Each name with its meaning, which Xcode shows."""
    outputs: Mapping[str, str]
    example: tuple[Tensor, ...]
    """Inputs in the types that a host passes."""
    summary: str
    metadata: Mapping[str, str] = field(default_factory=dict)
    growing: Collection[str] = ()
    """The inputs whose first axis may have any length up to `most_rows`, the same for all."""
    most_rows: int = 1

    def dynamic_shapes(self) -> torch.export.ShapesCollection:
        rows = torch.export.Dim("rows", min=1, max=max(self.most_rows, 2))
        shapes = torch.export.ShapesCollection()
        for name, example in zip(self.inputs, self.example, strict=True):
            if name in self.growing:
                shapes[example] = {0: rows}
        return shapes


def model_signature(description: Description) -> Signature:
    """That of a gesture model."""
    step = torch.from_numpy(description.input.blank(description.timing.frames))[None]
    return Signature(
        inputs=dict(zip(INPUTS, _INPUT_MEANINGS, strict=True)),
        outputs=dict(zip(OUTPUTS, _OUTPUT_MEANINGS, strict=True)),
        example=(step, torch.zeros(1, description.state_size)),
        summary=f"Recognises {len(description.gestures)} gestures in {description.input.name}.",
        metadata={"gestlet.description": json.dumps(description.to_json())},
    )
