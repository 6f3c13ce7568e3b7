"""What a model reads."""

from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.skeletons import BODY, HAND, HANDS, Skeleton


@dataclass(frozen=True, slots=True, kw_only=True)
class Tracking:
    """What a tracker follows in the picture."""

    body: bool
    hands: int

    def __post_init__(self) -> None:
        if self.hands not in ((0, 2) if self.body else (1, 2)):
            raise ValueError(f"A tracker follows one or two hands, or a body with none or two; got {self}.")

    @property
    def skeleton(self) -> Skeleton:
        if self.body:
            return BODY + HANDS if self.hands else BODY
        return HANDS if self.hands == 2 else HAND


@dataclass(frozen=True, slots=True, kw_only=True)
class VideoInput:
    """Squares of `size` pixels: grey, or with `colour`, RGB. With `flow`, the host adds two channels of movement."""

    size: int
    colour: bool = False
    flow: bool = False

    def __post_init__(self) -> None:
        if not 16 <= self.size <= 1024:
            raise ValueError(f"size must be between 16 and 1024, got {self.size}.")
        if self.flow and not self.colour:
            raise ValueError("flow needs colour.")

    def blank(self, count: int) -> Array:
        """That many black ticks."""
        channels = [3 + 2 * self.flow] * self.colour
        return np.zeros((count, self.size, self.size, *channels), np.uint8)

    @property
    def name(self) -> str:
        return "video"


@dataclass(frozen=True, slots=True, kw_only=True)
class KeypointInput:
    """Points of `skeleton` with `axes` coordinates, from `tracking` or from the app."""

    skeleton: Skeleton
    axes: int
    tracking: Tracking | None = None

    def __post_init__(self) -> None:
        if self.axes not in (2, 3):
            raise ValueError(f"axes must be 2 or 3, got {self.axes}.")

    def blank(self, count: int) -> Array:
        """That many ticks with nobody in view. A tick has each joint's coordinates, then 1 if it is present."""
        return np.zeros((count, len(self.skeleton), self.axes + 1), np.float32)

    @property
    def name(self) -> str:
        if not self.tracking:
            return "keypoints"
        return "+".join(["body"] * self.tracking.body + ["hands"] * bool(self.tracking.hands))


Input = VideoInput | KeypointInput
