"""Decides when a detector is worth running."""

import math

import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import RGB
from gestlet.resize import resize

_STILL_S = 1.0
_THUMBNAIL = 48
_GREY_LEVELS, _CELLS = 14, 4


class SearchGate:
    """After a search that found nothing, waits for the picture to change, or for a second to pass."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._searched_s = -math.inf
        self._searched: Array = np.zeros((_THUMBNAIL, _THUMBNAIL), np.int16)

    def allows(self, rgb: Array, time_s: float, wait_s: float = 0) -> bool:
        """Whether to search this frame. It is never so sooner than `wait_s` after the last search."""
        waited_s = time_s - self._searched_s
        if waited_s < wait_s:
            return False
        thumbnail = resize(rgb, RGB, _THUMBNAIL).astype(np.int16)
        if waited_s < _STILL_S and np.count_nonzero(np.abs(thumbnail - self._searched) > _GREY_LEVELS) < _CELLS:
            return False
        self._searched_s, self._searched = time_s, thumbnail
        return True
