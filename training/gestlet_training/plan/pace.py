"""Guesses how often a model must look, from how long the gestures last."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestlet.inputs import TRACKING_INTERVAL_S
from gestlet_training.data.takes import Take, gestures_in

CAMERA_FPS = 30
"""Of most cameras. An interval of whole frames at this rate picks evenly spaced frames."""

_FORMING_S = 0.8  # stands for the duration where all gestures are held poses
_MIN_DURATION_S = 0.1  # so that a gesture of no length cannot ask for an endless rate

_HYPERFRAME_FRAMES = 4  # as in the shipped weights
_HYPERFRAME_HOP = 3  # neighbours share one frame, so that no movement falls between them
_HYPERFRAMES_PER_GESTURE = 7.5  # more would show finer movement, and cost more
# In camera frames. Closer frames would cost more, and further ones would lose a quick hand.
_MIN_FRAMES_APART = 2
_MAX_FRAMES_APART = 4

# Pairs of (short gestures last less than this many seconds, skeletons to read a second).
# They give the short gestures about ten steps or more, and spare the slow ones needless steps.
_KEYPOINT_RATES = ((0.6, 20), (1.2, 15))
_SLOWEST_KEYPOINT_RATE = 10


@dataclass(frozen=True, slots=True)
class Durations:
    """How long the movements last: the first quartile, the median and the 95th percentile."""

    short_s: float
    typical_s: float
    long_s: float
    has_holds: bool = False
    """Held poses have no duration of their own, and must be seen promptly."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pace:
    """The fields of `Timing` that follow from the kind of input."""

    interval_s: float
    frames: int = 1
    hop: int = 1


def gesture_durations(takes: Sequence[Take]) -> Durations:
    spans = [span for _, span in gestures_in(takes)]
    durations_s = [span.duration_s for span in spans if not span.held] or [_FORMING_S]
    short_s, typical_s, long_s = np.quantile(durations_s, [0.25, 0.5, 0.95]).clip(min=_MIN_DURATION_S).tolist()
    return Durations(short_s, typical_s, long_s, has_holds=any(span.held for span in spans))


def video_pace(durations: Durations) -> Pace:
    ticks_per_gesture = _HYPERFRAMES_PER_GESTURE * _HYPERFRAME_HOP
    frames_apart = round(CAMERA_FPS * durations.typical_s / ticks_per_gesture)
    frames_apart = min(max(frames_apart, _MIN_FRAMES_APART), _MAX_FRAMES_APART)
    if durations.has_holds:
        frames_apart = _MIN_FRAMES_APART
    return Pace(interval_s=frames_apart / CAMERA_FPS, frames=_HYPERFRAME_FRAMES, hop=_HYPERFRAME_HOP)


def keypoint_pace(durations: Durations, *, tracked: bool) -> Pace:
    if tracked:
        return Pace(interval_s=TRACKING_INTERVAL_S)
    for limit_s, rate in _KEYPOINT_RATES:
        if durations.short_s < limit_s:
            return Pace(interval_s=1 / rate)
    return Pace(interval_s=1 / _SLOWEST_KEYPOINT_RATE)
