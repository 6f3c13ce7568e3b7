"""Joins the followers of a body and of hands into one skeleton."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Protocol, Self

import numpy as np

from gestlet.arrays import Array
from gestlet.inputs import Tracking
from gestlet.pixels import RGB, FrameFormat
from gestlet.results import Hand
from gestlet.skeletons import HAND
from gestlet.tracking.body import BodyFollower
from gestlet.tracking.crops import Picture
from gestlet.tracking.google import GoogleFollower
from gestlet.tracking.graphs import Graphs, Part
from gestlet.tracking.hands import HandFollower
from gestlet.tracking.pointer import SteadyHand


class Follower(Protocol):
    """Follows a body, or hands, through one stream."""

    @property
    def is_right(self) -> list[bool]:
        """Of each hand's slot. A body has none."""

    def follow(self, picture: Picture, time_s: float) -> Array:
        """Return points [J, 3] in pixels, NaN where missing."""

    def reset(self) -> None: ...


def parts_of(tracking: Tracking | None) -> list[Part]:
    """In the order of the skeleton's joints."""
    parts: list[Part] = []
    if tracking and tracking.body:
        parts.append("body")
    if tracking and tracking.hands:
        parts.append("hands")
    return parts


class Tracker:
    """Frames of one stream in, the points of `tracking.skeleton` out."""

    def __init__(self, makers: list[Callable[[], Follower]]) -> None:
        self._makers = makers
        self._followers = [make() for make in makers]
        self._steady_hands: dict[int, SteadyHand] = {}
        self.hands: tuple[Hand, ...] = ()
        """Those in the last frame."""

    @classmethod
    def from_graphs(cls, tracking: Tracking, folders: Mapping[Part, Path], backend: str = "onnx") -> Self:
        """Gestlet's own tracker. `folders` holds each part's graphs in the format of `backend`."""
        makers: list[Callable[[], Follower]] = []
        if tracking.body:
            makers.append(functools.partial(BodyFollower, Graphs.load(folders["body"], backend)))
        if tracking.hands:
            makers.append(functools.partial(HandFollower, Graphs.load(folders["hands"], backend), tracking.hands))
        return cls(makers)

    @classmethod
    def from_tasks(cls, tracking: Tracking, tasks: Mapping[Part, Path]) -> Self:
        """Google's package, with each part's .task file."""
        hands = {"body": 0, "hands": tracking.hands}
        return cls([functools.partial(GoogleFollower, tasks[part], hands[part]) for part in parts_of(tracking)])

    def fork(self) -> "Tracker":
        """A tracker for another stream, which shares the loaded models."""
        return Tracker(self._makers)

    def reset(self) -> None:
        for follower in self._followers:
            follower.reset()
        self._steady_hands.clear()
        self.hands = ()

    def track(self, pixels: Array, time_s: float, frame_format: FrameFormat = RGB) -> Array:
        """Return points [J, 3] in the upright picture's pixels, with depth on the same scale; NaN where missing."""
        picture = Picture(pixels, frame_format)
        parts = [follower.follow(picture, time_s) for follower in self._followers]
        self.hands = self._described_hands(parts[-1], picture, time_s)  # hands come last, if there are any
        return np.concatenate(parts, dtype=np.float32)

    def _described_hands(self, points: Array, picture: Picture, time_s: float) -> tuple[Hand, ...]:
        hands = []
        for slot, is_right in enumerate(self._followers[-1].is_right):
            joints = points[slot * len(HAND) : (slot + 1) * len(HAND)]
            if np.isnan(joints[0, 0]):
                self._steady_hands.pop(slot, None)
                continue
            steady = self._steady_hands.setdefault(slot, SteadyHand())
            hands.append(steady.update(joints, is_right, (picture.width, picture.height), time_s))
        return tuple(hands)
