"""A bundle's manifest.json, as typed values.

Unknown keys are passed over at every depth, so the format can gain optional ones without a new version.
"""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Literal, get_args

import msgspec

from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet.errors import BundleError, InputError
from gestlet.inputs import Input, input_from_json
from gestlet.trigger import TriggerSettings
from gestlet.version import __version__

FORMAT_VERSION = 2
"""Version 1 has no held poses and no returns, and is read as it is."""
TAUGHT_MODEL = "taught"
"""The `model` of a bundle that holds no trained one. It has no formats, and no label but `none`."""
INPUTS = ("step", "past")
OUTPUTS = ("scores", "clip_scores", "ago_s", "next_past")
"""The outputs that every graph has. It may have more."""

# Far beyond any real model. They keep a damaged manifest from asking for gigabytes.
MAX_LABELS = 10_000
MAX_STATE = 1 << 26
MAX_STEP_BYTES = 1 << 27

ClipFit = Literal["mean", "last", "best", "stretch", "centre", "mask"]
"""How `classify` reads a clip: as a stream, by the mean of its steps, the last or the best; or as one window, which
is stretched over the movement, or padded with the centre frame, or padded with black frames that the graph masks."""

_FILE_NAME = re.compile(r"\w[\w.-]*(/\w[\w.-]*)*", re.ASCII)


@dataclass(frozen=True, slots=True, kw_only=True)
class Description:
    """Everything about a model that a host needs, whatever its format."""

    model: str
    labels: tuple[str, ...]
    """`none` first, then the gestures, in the order of the model's scores."""
    has_none_clips: bool
    """Whether `none` is a class that `classify` may answer."""
    input: Input
    timing: Timing
    trigger: TriggerSettings
    state_size: int
    clip_fit: ClipFit = "mean"
    keeps_speed: bool = False
    """Whether some gestures differ only in speed, so that `classify` must play a clip at its own."""

    def __post_init__(self) -> None:
        labels = self.labels
        fewest = 1 if self.model == TAUGHT_MODEL else 2
        if not fewest <= len(labels) <= MAX_LABELS or not all(isinstance(label, str) for label in labels):
            raise ValueError(f"labels must be 2 to {MAX_LABELS} names, got {len(labels)}.")
        if labels[0] != NONE or len(set(labels)) < len(labels):
            raise ValueError(f"labels must start with {NONE!r} and differ from each other.")
        if not isinstance(self.state_size, int) or not 1 <= self.state_size <= MAX_STATE:
            raise ValueError(f"state_size must be between 1 and {MAX_STATE}, got {self.state_size}.")
        step_bytes = self.timing.frames * self.input.blank(1).nbytes
        if step_bytes > MAX_STEP_BYTES:
            raise InputError(
                f"One step's frames take {step_bytes >> 20} MB, and the limit is {MAX_STEP_BYTES >> 20} MB. "
                "Choose a smaller size, or fewer frames."
            )
        if not all(0 < index < len(labels) for index in self.trigger.held):
            raise ValueError(f"The trigger holds the gestures {self.trigger.held}, but there are {len(labels) - 1}.")
        if self.clip_fit not in get_args(ClipFit):
            raise ValueError(f"clip_fit {self.clip_fit!r} is unknown.")

    @property
    def reads_windows(self) -> bool:
        """Whether one step holds a whole gesture, so that the graph needs no state."""
        return self.clip_fit not in ("mean", "last", "best")

    @property
    def gestures(self) -> tuple[str, ...]:
        return self.labels[1:]

    @property
    def held_poses(self) -> tuple[str, ...]:
        return tuple(self.labels[index] for index in self.trigger.held)

    def to_json(self) -> dict[str, Any]:
        values = asdict(self) | {"input": self.input.to_json()}
        if not self.keeps_speed:  # an optional key, and these values are part of a bundle's `weights_id`
            del values["keeps_speed"]
        return values

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Description":
        return cls(
            model=data["model"],
            labels=tuple(data["labels"]),
            has_none_clips=data["has_none_clips"],
            input=input_from_json(data["input"]),
            timing=msgspec.convert(data["timing"], Timing),
            trigger=msgspec.convert(data["trigger"], TriggerSettings),
            state_size=data["state_size"],
            clip_fit=data.get("clip_fit", "mean"),
            keeps_speed=data.get("keeps_speed", False),
        )


@dataclass(frozen=True, slots=True, kw_only=True)
class Format:
    """One exported model file, and the evidence for it."""

    path: str
    precision: str
    made_with: str
    """The version of the tool that wrote it."""
    verified: str
    """How it was run at export."""
    accuracy: float
    agreement: float


@dataclass(frozen=True, slots=True, kw_only=True)
class Manifest:
    description: Description
    weights_id: str
    """Tells whether two formats come from the same checkpoint."""
    formats: Mapping[str, Format]
    files: Mapping[str, str]
    """Each file's SHA-256, by its path in the bundle."""
    tools: Mapping[str, str] = field(default_factory=lambda: {"gestlet": __version__})
    outputs: tuple[str, ...] = OUTPUTS
    """The names of the graph's outputs, in order. An ExecuTorch file does not hold them itself."""

    def dumps(self) -> str:
        head = {"format_version": FORMAT_VERSION, **self.description.to_json()}
        rest = {name: value for name, value in asdict(self).items() if name != "description"}
        return json.dumps(head | rest, indent=1, ensure_ascii=False) + "\n"

    @classmethod
    def loads(cls, text: bytes, origin: str) -> "Manifest":
        try:
            data = json.loads(text)
            check_version(data, FORMAT_VERSION, origin)
            manifest = cls(
                description=Description.from_json(data),
                weights_id=data["weights_id"],
                formats=msgspec.convert(data["formats"], dict[str, Format]),
                files=dict(data["files"]),
                tools=dict(data["tools"]),
                outputs=msgspec.convert(data.get("outputs", OUTPUTS), tuple[str, ...]),
            )
            for name in (*manifest.files, *(entry.path for entry in manifest.formats.values())):
                if not _FILE_NAME.fullmatch(name):
                    raise ValueError(f"{name!r} points outside the bundle")
        except (ValueError, msgspec.ValidationError, KeyError, TypeError, AttributeError, RecursionError) as error:
            reason = f"{error} is missing" if isinstance(error, KeyError) else error
            raise BundleError(
                f"The manifest of {origin} is damaged ({reason}). Copy the bundle again, or run `gestlet export`."
            ) from error
        return manifest


def check_version(data: Mapping[str, Any], newest: int, origin: str) -> None:
    if data["format_version"] not in range(1, newest + 1):
        raise BundleError(
            f"{origin} has format version {data['format_version']}, written by Gestlet "
            f"{data.get('tools', {}).get('gestlet', '?')}; this is Gestlet {__version__}, which reads "
            f"up to version {newest}. Upgrade Gestlet."
        )
