"""What a recognizer answers."""

from collections.abc import Mapping
from dataclasses import dataclass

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


@dataclass(frozen=True, slots=True, kw_only=True)
class Result:
    """The answer to one frame."""

    event: Event | None
    """Set once per gesture."""
    scores: Mapping[str, float]
    """The latest probability of each label, and of `none`."""
    points: Array | None = None
    """The keypoints [J, 3] last tracked in the upright picture, if the bundle has a tracker."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Classification:
    """The answer to one trimmed clip."""

    label: str
    score: float
    scores: Mapping[str, float]
