"""The model that `--start-from` names: a checkpoint, or the starter."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from safetensors.torch import load_file
from torch import Tensor

from gestlet.bundle import Bundle
from gestlet.clips import Clip
from gestlet.errors import InputError
from gestlet.manifest import Description
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.data.recovered import examples_in
from gestlet_training.models.design import Design
from gestlet_training.models.table import MODELS
from gestlet_training.settings import InputName, Settings

STARTER_WEIGHTS = Path(__file__).parent / "weights" / "starter.safetensors"

_ADDABLE = ("shapes", "places")  # parts that a network can gain without losing what it knows


@dataclass(frozen=True, slots=True, kw_only=True)
class Earlier:
    name: str
    description: Description
    design: Design
    weights: Mapping[str, Tensor]
    clips: Sequence[tuple[str, Clip]] | None
    """Examples of its classes. The starter has None, since they can be rendered."""
    people: Collection[str] | None
    """Whom it was trained on, if that is known."""

    def mismatch(self) -> InputError:
        return InputError(
            f"{self.name} was trained on another input or with another design. "
            "Leave out the settings that differ, or leave out --start-from."
        )

    def is_extended_by(self, gestures: Collection[str], settings: Settings) -> bool:
        """Whether the data adds to its gestures. Several others, and none of its own, are taken for a new task."""
        if settings.keep is not None:
            return settings.keep
        return self.clips is None or len(gestures) == 1 or any(label in gestures for label in self.description.gestures)


def inherit(settings: Settings) -> tuple[Settings, Earlier | None]:
    """Where training starts from an earlier model, take its model, design and input into the settings."""
    earlier = _load(settings)
    if not earlier:
        return settings, None
    model = earlier.description.model
    if settings.model not in (None, model):
        raise InputError(f"{earlier.name} holds {model}, not {settings.model}. Leave out --model.")

    design: dict[str, object] = {}
    for name in MODELS[model].choices:
        value = getattr(earlier.design, name)
        if name in _ADDABLE and not value:
            design |= {name: False} if settings.freeze else {}
        elif value != getattr(MODELS[model].defaults, name):
            design[name] = value
    settings = replace(settings, model=model, design=design | dict(settings.design))

    tracking = earlier.description.input.tracking
    if tracking and not settings.input:
        settings = replace(settings, input=cast(InputName, tracking.name))
    return settings, earlier


def _load(settings: Settings) -> Earlier | None:
    if settings.start_from == "starter":
        description = Bundle.open("starter").manifest.description
        weights = load_file(STARTER_WEIGHTS)
        return Earlier(name="starter", description=description, design=Design(), weights=weights, clips=None, people=())
    if not isinstance(settings.start_from, Path):
        return None
    saved = Checkpoint.load(settings.start_from)
    return Earlier(
        name=str(settings.start_from),
        description=saved.description,
        design=saved.design,
        weights=saved.network.state_dict(),
        clips=examples_in(saved),
        people=saved.people,
    )
