"""Picks frames by timestamp, so that one model serves cameras of any rate."""

import logging
import math
from dataclasses import dataclass

from gestlet.arrays import Array
from gestlet.errors import InputError

MAX_GAP_S = 1.5
"""A jump in time larger than this, either way, starts a new stream."""
MIN_RATE = 4
"""Frames a second. Training prepares a model for cameras as slow as this, and no slower."""

_EARLY = 0.25  # a frame may serve a tick this share of an interval ahead of it, which absorbs jitter
_MAX_JUMPS = 8  # in a row; a camera may hiccup, but not at every frame
_MAX_STALLS = 300  # ten seconds of frames with no later time
_MAX_COUNTED = 8  # frames in a row that lie exactly 1 apart, as no camera's times do
_SLOW_FRAMES = 6  # more slow frames than quick ones, by this many; a camera's hiccup is not worth a warning
_RATE_TOLERANCE = 0.95  # no camera keeps its rate exactly

_logger = logging.getLogger("gestlet")


class Seconds(float):
    """A time that Gestlet itself read from a file or a camera. However odd its steps, its unit is not in doubt."""

    __slots__ = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Timing:
    """The stretch of time a model sees, whatever the camera's frame rate."""

    interval_s: float
    """Time between the frames that the model reads."""
    frames: int
    """Frames in one step's input."""
    hop: int
    """New frames in each step; the others are shared with the step before."""
    window: int
    """Steps that the model attends to."""
    typical_s: float
    """The median duration of the gestures that it was trained on."""

    def __post_init__(self) -> None:
        if not 0.001 <= self.interval_s <= MAX_GAP_S:
            raise ValueError(f"interval_s must be between 0.001 and {MAX_GAP_S}, got {self.interval_s}.")
        if not 1 <= self.hop <= self.frames <= 256:
            raise ValueError(f"Need 1 <= hop <= frames <= 256, got hop {self.hop}, frames {self.frames}.")
        if self.window < 1 or not 0 < self.typical_s < math.inf:
            raise ValueError(f"window and typical_s must be positive, got {self.window}, {self.typical_s}.")

    @property
    def step_s(self) -> float:
        return self.interval_s * self.hop


class Clock:
    """Lays ticks `interval_s` apart from the first frame on, and counts those that each frame fills."""

    def __init__(self, interval_s: float) -> None:
        self._interval_s = interval_s
        self.reset()

    def reset(self) -> None:
        self._origin_s = math.nan
        self._last_s = math.nan
        self._ticks = 0
        # How many frames in a row have jumped ahead, stood still, or gone up by exactly 1.
        self._jumps = 0
        self._stalls = 0
        self._counted = 0

    def advance(self, time_s: float) -> tuple[int, bool]:
        """Return how many ticks this frame fills (0: skip it), and whether it starts a new stream."""
        unit_in_doubt = not isinstance(time_s, Seconds)
        time_s = _finite_seconds(time_s)
        spacing = time_s - self._last_s
        self._counted = self._counted + 1 if spacing == 1 else 0
        if not abs(spacing) <= MAX_GAP_S:  # NaN too, at the first frame
            self._jumps = self._jumps + 1 if spacing > 0 else 0
            self._origin_s = time_s
            self._last_s = time_s
            self._ticks = 1
            self._stalls = 0
            if unit_in_doubt and self._jumps >= _MAX_JUMPS:
                raise InputError(_unit_message(spacing))
            return 1, True
        if spacing <= 0:
            self._stalls += 1
            if self._stalls >= _MAX_STALLS:
                raise InputError(
                    f"time_s has not advanced for {_MAX_STALLS} frames. Pass each frame's own time "
                    "in seconds, as a double: time.monotonic() will do."
                )
            return 0, False
        self._last_s = time_s
        self._jumps = 0
        self._stalls = 0
        if unit_in_doubt and self._counted >= _MAX_COUNTED:
            raise InputError(
                "time_s goes up by exactly 1 each frame, so it looks like a frame counter. Divide it by the "
                "frame rate, or pass time.monotonic()."
            )
        due = math.floor((time_s - self._origin_s) / self._interval_s + _EARLY) + 1
        filled = due - self._ticks
        self._ticks = due
        return filled, False


class RateWatch:
    """Warns, once, when frames come too slowly for a model to see a gesture."""

    def __init__(self, interval_s: float, *, silent: bool = False) -> None:
        self._min_rate = min(MIN_RATE, 1 / interval_s)
        self._has_warned = silent
        self.reset()

    def reset(self) -> None:
        self._last_s = math.nan
        self._slow_frames = 0

    def note_frame(self, time_s: float) -> None:
        """Take the time of a frame that the model reads."""
        spacing_s = time_s - self._last_s
        self._last_s = time_s
        is_slow = spacing_s * self._min_rate * _RATE_TOLERANCE > 1
        self._slow_frames = self._slow_frames + 1 if is_slow else max(self._slow_frames - 1, 0)
        if self._slow_frames >= _SLOW_FRAMES and not self._has_warned:
            self._has_warned = True
            _logger.warning(
                "Only %.1f frames a second are arriving, and below %g gestures are missed. "
                "Raise the camera's frame rate, or give it more light.",
                1 / spacing_s,
                self._min_rate,
            )


def picked_frames(times_s: Array, interval_s: float) -> list[int]:
    """Return the index of the frame that fills each tick of a finished stream."""
    clock = Clock(interval_s)
    picked = []
    for index, time_s in enumerate(times_s.tolist()):
        filled, _ = clock.advance(Seconds(time_s))
        picked += [index] * filled
    return picked


def _finite_seconds(time_s: float) -> float:
    try:
        seconds = float(time_s)
    except (TypeError, ValueError):
        seconds = math.nan
    if not math.isfinite(seconds):
        raise InputError(f"time_s must be a finite number of seconds, got {time_s!r}. time.monotonic() will do.")
    return seconds


def _unit_message(spacing: float) -> str:
    if spacing >= 1e6:
        unit, divisor = "nanoseconds", "1e9"
    elif spacing >= 1e3:
        unit, divisor = "microseconds", "1e6"
    else:
        unit, divisor = "milliseconds", "1e3"
    return (
        f"Frames arrive {spacing:g} apart, so time_s looks like {unit}: divide it by {divisor} to get "
        f"seconds. If it is in seconds, the source is too slow; frames must be at most {MAX_GAP_S} s apart."
    )
