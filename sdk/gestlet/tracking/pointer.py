"""Turns a hand's jittery points into a steady pointer and pinch."""

import math

import numpy as np

from gestlet.arrays import Array
from gestlet.results import Hand

_WRIST, _THUMB_TIP, _INDEX_TIP = 0, 4, 8
_KNUCKLES = [5, 9, 13, 17]
# From thumb tip to index tip, in palm lengths. The points lie inside the fingers, so they never quite meet.
_CLOSED, _WIDE = 0.25, 1.25


class OneEuroFilter:
    """Smooths much at rest and little in movement (Casiez, Roussel and Vogel, CHI 2012). Values may be complex."""

    _REST_CUTOFF_HZ = 0.6
    _CUTOFF_HZ_PER_SPEED = 2.5  # at four palm lengths a second, the lag is under half a frame
    _SPEED_CUTOFF_HZ = 1.5

    def __init__(self) -> None:
        self._time_s: float | None = None
        self._value = self._speed = 0j

    def update(self, value: complex, time_s: float, palm: float = 1) -> complex:
        """`palm` is a palm's length in the value's unit, so that near and far hands are smoothed alike."""
        if self._time_s is None:
            self._value = value
        elif time_s > self._time_s:
            elapsed_s = time_s - self._time_s
            speed = (value - self._value) / elapsed_s / palm
            self._speed += _share(self._SPEED_CUTOFF_HZ, elapsed_s) * (speed - self._speed)
            cutoff_hz = self._REST_CUTOFF_HZ + self._CUTOFF_HZ_PER_SPEED * abs(self._speed)
            self._value += _share(cutoff_hz, elapsed_s) * (value - self._value)
        self._time_s = time_s
        return self._value


def _share(cutoff_hz: float, elapsed_s: float) -> float:
    """How much of a new value a first-order low-pass filter takes."""
    return 1 / (1 + 1 / (2 * math.pi * cutoff_hz * elapsed_s))


class SteadyHand:
    """Describes one hand to an app, for as long as it stays in view."""

    def __init__(self) -> None:
        self._pointer, self._gap = OneEuroFilter(), OneEuroFilter()

    def update(self, points: Array, is_right: bool, picture_size: tuple[int, int], time_s: float) -> Hand:
        joints = points.tolist()
        # Measured in depth too, a palm keeps its length when it tilts.
        palm = max(sum(math.dist(joints[_WRIST], joints[knuckle]) for knuckle in _KNUCKLES) / len(_KNUCKLES), 1)
        tip = self._pointer.update(complex(*joints[_INDEX_TIP][:2]), time_s, palm)
        gap = self._gap.update(math.dist(joints[_THUMB_TIP][:2], joints[_INDEX_TIP][:2]) / palm, time_s).real
        return Hand(
            points=np.array(points),
            side="right" if is_right else "left",
            pointer=(_from_0_to_1(tip.real / picture_size[0]), _from_0_to_1(tip.imag / picture_size[1])),
            pinch=_from_0_to_1((gap - _CLOSED) / (_WIDE - _CLOSED)),
        )


def _from_0_to_1(value: float) -> float:
    return min(max(value, 0.0), 1.0)
