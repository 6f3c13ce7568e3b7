"""What a model reads: video or keypoints. Whatever differs between the two is a method of their classes.

A frame or a skeleton is first *observed*, which gives what a `Clip` holds. That then becomes a *tick* of the graph.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, ClassVar, NamedTuple, Protocol

import msgspec
import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError
from gestlet.keypoints.mediapipe_results import from_mediapipe, is_mediapipe_result
from gestlet.keypoints.points import conform, upright, with_presence
from gestlet.pixels import FrameFormat
from gestlet.resize import resize, resize_colour
from gestlet.skeletons import BODY, BODY_SOURCES, HAND, HANDS, MEDIAPIPE_33, Skeleton

TRACKING_INTERVAL_S = 1 / 15
"""Any faster gains nothing; at 10 a second, a quick hand leaves its crop."""

_CHECK_FRAME_SIDE = 20  # small, since every bundle stores these frames as text


class PointTracker(Protocol):
    def track(self, pixels: Array, time_s: float, frame_format: FrameFormat) -> Array: ...


class Observation(NamedTuple):
    data: Array
    """A resized square, or points [J, axes] with NaN where missing."""
    points: Array | None = None
    """All that a tracker found, [J, 3], for the app to draw."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Tracking:
    """What a tracker follows in the picture."""

    body: bool
    hands: int

    def __post_init__(self) -> None:
        allowed_hands = (0, 2) if self.body else (1, 2)
        if self.hands not in allowed_hands:
            raise ValueError(f"A tracker follows one or two hands, or a body with none or two; got {self}.")

    @property
    def name(self) -> str:
        """As `--input` spells it."""
        if not self.body:
            return "hands"
        return "body+hands" if self.hands else "body"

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

    kind: ClassVar[str] = "video"
    tracking: ClassVar[None] = None
    stage: ClassVar[str] = "resize"
    """What benchmarks call the work of `observe`."""
    clip_interval_s: ClassVar[float] = 1 / 30
    """Between the frames that are kept of a clip. Training replays clips slowly, and so needs many."""

    def __post_init__(self) -> None:
        if not 16 <= self.size <= 1024:
            raise ValueError(f"size must be between 16 and 1024, got {self.size}.")
        if self.flow and not self.colour:
            raise ValueError("flow needs colour.")

    @property
    def name(self) -> str:
        return "video"

    @property
    def summary(self) -> str:
        return f"a {'colour' if self.colour else 'grey'} picture of {self.size}×{self.size}"

    @property
    def reads_only_luma(self) -> bool:
        return not self.colour

    def to_json(self) -> dict[str, Any]:
        return asdict(self) | {"kind": self.kind}

    def blank(self, count: int) -> Array:
        """That many black ticks."""
        shape = [count, self.size, self.size]
        if self.colour:
            shape.append(5 if self.flow else 3)
        return np.zeros(shape, np.uint8)

    def square(self, pixels: Array, frame_format: FrameFormat) -> Array:
        if self.colour:
            return resize_colour(pixels, frame_format, self.size)
        return resize(pixels, frame_format, self.size)

    def observe(
        self, pixels: Array, frame_format: FrameFormat, time_s: float, tracker: Callable[[], PointTracker]
    ) -> Observation:
        return Observation(self.square(pixels, frame_format))

    def observe_points(
        self,
        points: Any,
        frame_format: FrameFormat,
        joints: Sequence[str] | None,
        image_size: tuple[int, int] | None = None,
    ) -> Array:
        raise InputError("This model reads video, not keypoints. Give it a video file, or frames with push.")

    def ticks(self, observed: Array) -> Array:
        return observed

    def check_input(self, count: int) -> Array:
        """Small grey frames [count, 20, 20] of a moving bar."""
        side = _CHECK_FRAME_SIDE
        background = np.random.default_rng(0).integers(40, 90, (1, side, side), np.uint8)
        frames = np.repeat(background, count, 0)
        for index, frame in enumerate(frames):
            left = 1 + index * (side - 5) // count
            frame[7:, left : left + 3] = 200
        return frames

    def check_ticks(self, check_input: Array) -> Array:
        """The check goes through the resize too."""
        return np.stack([self.square(frame, FrameFormat(pixel_format="gray")) for frame in check_input])


@dataclass(frozen=True, slots=True, kw_only=True)
class KeypointInput:
    """Points of `skeleton` with `axes` coordinates, from `tracking` or from the app."""

    skeleton: Skeleton
    axes: int
    tracking: Tracking | None = None
    picture_side: int = 0
    """Where a gesture's place counts, tracked points are scaled as if the picture's longer side had this length."""
    any_hands: bool = False
    """Whether the order of two hands does not matter, so that one alone, or those of a body with hands, will do."""

    kind: ClassVar[str] = "keypoints"
    flow: ClassVar[bool] = False
    stage: ClassVar[str] = "tracker"
    clip_interval_s: ClassVar[float] = TRACKING_INTERVAL_S

    def __post_init__(self) -> None:
        if self.axes not in (2, 3):
            raise ValueError(f"axes must be 2 or 3, got {self.axes}.")

    @property
    def name(self) -> str:
        return self.tracking.name if self.tracking else "keypoints"

    @property
    def summary(self) -> str:
        return f"{len(self.skeleton)} joints in {self.axes}D"

    @property
    def reads_only_luma(self) -> bool:
        return False

    def to_json(self) -> dict[str, Any]:
        values = asdict(self) | {"kind": self.kind}
        if not self.picture_side:
            del values["picture_side"]
        if not self.any_hands:
            del values["any_hands"]
        if self.tracking and self.tracking.body:
            values["body_sources"] = BODY_SOURCES[MEDIAPIPE_33.joints]  # for the hosts' MediaPipe adapters
        return values

    def blank(self, count: int) -> Array:
        """That many ticks with nobody in view."""
        return np.zeros((count, len(self.skeleton), self.axes + 1), np.float32)

    def observe(
        self, pixels: Array, frame_format: FrameFormat, time_s: float, tracker: Callable[[], PointTracker]
    ) -> Observation:
        points = tracker().track(pixels, time_s, frame_format)
        return Observation(self._scaled(points[:, : self.axes], frame_format.picture_size(pixels)), points)

    def observe_points(
        self,
        points: Any,
        frame_format: FrameFormat,
        joints: Sequence[str] | None,
        image_size: tuple[int, int] | None = None,
    ) -> Array:
        """Points [..., J, D] from elsewhere, or a MediaPipe result, in this skeleton and upright."""
        if frame_format.region:
            raise InputError("region is a part of the picture, and keypoints come without one. Leave it out.")
        if is_mediapipe_result(points):
            points = self._scaled(from_mediapipe(points, image_size, self.skeleton), image_size)
        points = conform(points, joints, self.skeleton, self.axes, any_hands=self.any_hands)
        return upright(points, self.skeleton, frame_format)

    def _scaled(self, points: Array, picture_size: tuple[int, int] | None) -> Array:
        return (
            points * np.float32(self.picture_side / max(picture_size)) if self.picture_side and picture_size else points
        )

    def ticks(self, observed: Array) -> Array:
        """Each joint's coordinates, then 1 if it is present."""
        return with_presence(observed)

    def check_input(self, count: int) -> Array:
        """Ticks of a drifting skeleton."""
        rng = np.random.default_rng(0)
        ticks = self.blank(count)
        pose = rng.normal(0, 1, ticks.shape[1:])
        drift = rng.normal(0, 0.1, ticks.shape).cumsum(0)
        ticks[:] = (pose + drift).round(2)
        ticks[..., -1] = 1
        return ticks

    def check_ticks(self, check_input: Array) -> Array:
        return check_input


Input = VideoInput | KeypointInput

_KINDS: dict[str, type[Input]] = {VideoInput.kind: VideoInput, KeypointInput.kind: KeypointInput}


def input_from_json(values: Mapping[str, Any]) -> Input:
    if values["kind"] not in _KINDS:
        raise ValueError(f"the input kind {values['kind']!r} is unknown")
    spec: Input = msgspec.convert(values, _KINDS[values["kind"]])
    return spec
