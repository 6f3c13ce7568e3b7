"""What a recognizer answers."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from gestlet.arrays import Array


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """One gesture. Times are on the caller's clock; the start and end are the model's estimates."""

    label: str
    score: float
    time_s: float
    """When it fired."""
    start_s: float
    end_s: float
    """Of a held pose, only the release has the true one."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Hand:
    """One hand in view."""

    points: Array
    """MediaPipe's 21 joints [21, 3], in pixels of the upright picture, with depth on the same scale. Not smoothed."""
    side: Literal["left", "right"]
    """Which of the person's hands it is, if the upright picture is not a mirror image."""
    pointer: tuple[float, float]
    """The index fingertip, smoothed: x and y from 0 to 1 across the upright picture."""
    pinch: float
    """The gap between thumb and index finger, smoothed: 0 is closed, and 1 wide."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """The answer to one frame."""

    event: Event | None
    """Set once per gesture; for a held pose, as it forms."""
    scores: Mapping[str, float]
    """The latest probability of each label, and of `none`."""
    points: Array | None = None
    """The keypoints [J, 3] last tracked in the upright picture, if the bundle has a tracker."""
    hands: tuple[Hand, ...] = ()
    """The hands last tracked, if the bundle tracks hands or `Recognizer.load` was given `hands`."""
    held: Event | None = None
    """The event of the pose that is still being held."""
    released: Event | None = None
    """Set once, when a hold ends. Its `time_s` is now, and its `end_s` is when the pose was last seen."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Classification:
    """The answer to one trimmed clip."""

    label: str
    score: float
    scores: Mapping[str, float]
