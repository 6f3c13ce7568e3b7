"""What was taught, and the file that stores it: labels and keypoints, and never a picture."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from gestlet.arrays import Array
from gestlet.data.events_csv import clean_label
from gestlet.data.spans import NONE
from gestlet.errors import BundleError, InputError
from gestlet.inputs import Input, KeypointInput, Tracking
from gestlet.manifest import Description, check_version
from gestlet.skeletons import BODY, HAND, HANDS
from gestlet.teaching.graphs import MAX_EXAMPLES, MAX_TICKS
from gestlet.version import __version__

TAUGHT = "taught.json"
"""Its name in a bundle."""
FORMAT_VERSION = 1
MARK = b'"gestlet_taught"'
MAX_LABEL_CHARACTERS = 100
_MAX_BYTES = 256 << 20

Figure = Literal["hands", "body"]

FIGURE_INPUTS: dict[Figure, KeypointInput] = {
    "hands": KeypointInput(skeleton=HANDS, axes=2, tracking=Tracking(body=False, hands=2), any_hands=True),
    "body": KeypointInput(skeleton=BODY, axes=2),
}


def figure_of(spec: Input) -> Figure | None:
    """What can be taught beside a model that reads `spec`. Beside video, a tracker follows the hands."""
    if not isinstance(spec, KeypointInput) or spec.skeleton.joints in (
        HAND.joints,
        HANDS.joints,
        (BODY + HANDS).joints,
    ):
        return "hands"
    return "body" if spec.skeleton.joints == BODY.joints else None


def checked_label(label: str) -> str:
    cleaned = clean_label(label) if isinstance(label, str) else ""
    if not 1 <= len(cleaned) <= MAX_LABEL_CHARACTERS or cleaned == NONE or not cleaned.encode(errors="ignore").strip():
        raise InputError(
            f"A label needs 1 to {MAX_LABEL_CHARACTERS} characters, and cannot be {NONE!r}; got {label!r:.120}."
        )
    return cleaned


@dataclass(frozen=True, slots=True, kw_only=True)
class Example:
    label: str
    held: bool
    points: Array
    """float32 [ticks, joints, 2], with NaN where missing."""


class _StoredExample(msgspec.Struct):
    label: str
    held: bool
    points: bytes


class MadeFor(msgspec.Struct, frozen=True):
    """Examples were checked against the trained gestures, and so go with any model of just those."""

    figure: Figure | None
    gestures: tuple[str, ...]

    @classmethod
    def of(cls, description: Description) -> "MadeFor":
        return cls(figure_of(description.input), description.gestures)

    def __str__(self) -> str:
        gestures = ", ".join(self.gestures) or "no trained gestures"
        return f"a bundle for {self.figure or 'another skeleton'} with {gestures}"


class _Head(msgspec.Struct, kw_only=True):
    kind: Literal["gestlet_taught"]
    format_version: int
    tools: dict[str, str]


class _Stored(_Head):
    made_for: MadeFor
    examples: list[_StoredExample]


def dumps(made_for: MadeFor, examples: Sequence[Example]) -> bytes:
    stored = {
        "kind": "gestlet_taught",
        "format_version": FORMAT_VERSION,
        "tools": {"gestlet": __version__},
        "made_for": made_for,
        "examples": [_StoredExample(one.label, one.held, one.points.astype("<f4").tobytes()) for one in examples],
    }
    return msgspec.json.encode(stored) + b"\n"


def read_examples(path: Path) -> tuple[MadeFor, list[Example]]:
    if not path.is_file():
        raise BundleError(f"{path} is not a file. Give the .json file that `save` wrote.")
    if path.stat().st_size > _MAX_BYTES:
        raise BundleError(f"{path} is larger than {_MAX_BYTES >> 20} MB, the limit for taught gestures.")
    try:
        text = path.read_bytes().removeprefix(codecs.BOM_UTF8)
        check_version(msgspec.structs.asdict(msgspec.json.decode(text, type=_Head)), FORMAT_VERSION, str(path))
        stored = msgspec.json.decode(text, type=_Stored)
        if not stored.made_for.figure or len(stored.examples) > MAX_EXAMPLES:
            raise ValueError(f"it needs a figure, and at most {MAX_EXAMPLES} examples")
        return stored.made_for, [_example(one, stored.made_for.figure) for one in stored.examples]
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise BundleError(
            f"{path} holds no taught gestures, or is damaged ({error}). Copy the file again, or save it again."
        ) from error


def _example(stored: _StoredExample, figure: Figure) -> Example:
    points = np.frombuffer(stored.points, "<f4").reshape(-1, len(FIGURE_INPUTS[figure].skeleton), 2)
    if not 1 <= len(points) <= MAX_TICKS:
        raise ValueError(f"an example has {len(points)} ticks")
    return Example(label=checked_label(stored.label), held=stored.held, points=points)
