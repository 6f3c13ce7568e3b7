"""What an export is given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from torch import nn

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.manifest import Description


@dataclass(frozen=True, slots=True, kw_only=True)
class Job:
    module: nn.Module
    """Maps a float step [1, frames, ...] and the state [1, state_size] to the four outputs of a bundle."""
    description: Description
    calibration: Sequence[Array]
    """The ticks of some streams like those trained on."""
    clips: Sequence[tuple[str, Clip]]
    """Labelled clips to verify on, which the model should not have been trained on."""
    stream: Array
    """The ticks of a long stream to verify on."""
    attachments: Mapping[str, Path | str] = field(default_factory=dict)
    """Further files for the bundle, as a path to copy or as text, by their path in the bundle."""
    body_task: Path | None = None
    """MediaPipe's Pose Landmarker, if the model reads a tracked body. The bundle gets it as graphs."""
    unsupported: Mapping[str, str] = field(default_factory=dict)
    """The formats that cannot hold this module, each with the reason."""
