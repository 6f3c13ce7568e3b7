"""Optical flow, for the models that read it. Only the Python host has it."""

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import require

STILL = 128
"""The byte of no movement. A move of a quarter of the square adds or takes 128."""


def levels_per_pixel(size: int) -> float:
    return 4 * STILL / size


def optical_flow(previous: Array, current: Array) -> Array:
    """How far right and down each pixel of the RGB square `current` has come, as uint8 [S, S, 2]."""
    cv2 = require("cv2", "camera")
    finder = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    finder.setFinestScale(1)
    # Looking back from the current frame gives a vector for each of its own pixels.
    back = finder.calc(cv2.cvtColor(current, cv2.COLOR_RGB2GRAY), cv2.cvtColor(previous, cv2.COLOR_RGB2GRAY), None)
    levels = STILL - back * levels_per_pixel(len(current))
    return np.asarray(levels.round().clip(0, 255), np.uint8)


class Flow:
    """Adds to each RGB tick of one stream its flow since the tick before."""

    def __init__(self) -> None:
        self._previous: Array | None = None

    def __call__(self, tick: Array) -> Array:
        current = np.array(tick[..., :3])
        previous = current if self._previous is None else self._previous
        self._previous = current
        return np.concatenate([current, optical_flow(previous, current)], 2)


def with_flow(ticks: Array) -> Array:
    """A finished stream [T, S, S, 3] to [T, S, S, 5]."""
    return np.stack(list(map(Flow(), ticks)))
