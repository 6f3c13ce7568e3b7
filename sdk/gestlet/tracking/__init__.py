"""Finds hands and bodies in frames, with MediaPipe's models."""

import functools
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Literal, Protocol

import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.errors import InputError, require
from gestlet.inputs import Tracking
from gestlet.pixels import RGB, FrameFormat
from gestlet.tracking.model_files import BODY_MODEL, BUNDLE_FOLDER, HAND_MODEL, needed_models

TrackerName = Literal["litert", "mediapipe"]


class Follower(Protocol):
    """Follows a body, or hands, through one stream."""

    def follow(self, rgb: Array, time_s: float) -> Array:
        """Return points [J, 3] in pixels, NaN where missing."""

    def reset(self) -> None: ...


class Tracker:
    """Frames of one stream in, the points of `tracking.skeleton` out."""

    def __init__(self, makers: list[Callable[[], Follower]]) -> None:
        self._makers, self._followers = makers, [make() for make in makers]

    @classmethod
    def load(cls, tracking: Tracking, models: Mapping[str, Path], name: TrackerName = "litert") -> "Tracker":
        """`models` holds the path of each file that `needed_models` names."""
        makers: list[Callable[[], Follower]]
        if name == "litert":
            require("ai_edge_litert", "keypoints")
            require("cv2", "keypoints")
            from gestlet.tracking import body, hands, nets

            makers = (
                [functools.partial(body.BodyFollower, *nets.body_nets(models[BODY_MODEL]))] if tracking.body else []
            )
            if tracking.hands:
                makers.append(
                    functools.partial(hands.HandFollower, *nets.hand_nets(models[HAND_MODEL]), tracking.hands)
                )
        elif name == "mediapipe":
            from gestlet.tracking.google import GoogleFollower

            makers = [
                functools.partial(GoogleFollower, models[file], tracking.hands * (file == HAND_MODEL))
                for file in needed_models(tracking)
            ]
        else:
            raise InputError(f"tracker {name!r} is unknown. Use litert or mediapipe.")
        return cls(makers)

    def fork(self) -> "Tracker":
        """A tracker for another stream, which shares the loaded models."""
        return Tracker(self._makers)

    def reset(self) -> None:
        for follower in self._followers:
            follower.reset()

    def track(self, pixels: Array, time_s: float, frame_format: FrameFormat = RGB) -> Array:
        """Return points [J, 3] in the upright picture's pixels, with depth on the same scale; NaN where missing."""
        from gestlet.tracking.colour import upright_rgb

        rgb = upright_rgb(pixels, frame_format)
        return np.concatenate([follower.follow(rgb, time_s) for follower in self._followers], dtype=np.float32)


def open_tracker(bundle: Bundle, name: TrackerName) -> Tracker:
    tracking = bundle.manifest.description.input.tracking
    if not tracking:
        raise InputError(
            f"{bundle.path} was trained on keypoint files, so it has no tracker for video. "
            "Give it keypoint files, or points through push_keypoints."
        )
    models = {file: bundle.checked(f"{BUNDLE_FOLDER}/{file}") for file in needed_models(tracking)}
    return Tracker.load(tracking, models, name)


class LazyTracker:
    """Loads a tracker when a frame first needs it. A video model, or an app with its own points, never does."""

    def __init__(self, load: Callable[[], Tracker]) -> None:
        self._load = load
        self._tracker: Tracker | None = None

    @classmethod
    def of_bundle(cls, bundle: Bundle, name: TrackerName = "litert") -> "LazyTracker":
        return cls(functools.partial(open_tracker, bundle, name))

    def get(self) -> Tracker:
        if self._tracker is None:
            self._tracker = self._load()
        return self._tracker

    def fork(self) -> "LazyTracker":
        """One for another stream, which shares the loaded models."""
        return LazyTracker(lambda: self.get().fork())

    def reset(self) -> None:
        if self._tracker:
            self._tracker.reset()


def _no_tracker() -> Tracker:
    raise InputError("This model was trained on keypoint files, so it has no tracker for video. Give it keypoints.")


NO_TRACKER = LazyTracker(_no_tracker)
