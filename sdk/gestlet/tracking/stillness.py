"""Tells whether a hand or a body may have moved since it was read. That costs a fiftieth of reading it."""

import numpy as np

from gestlet.tracking.crops import Crop, Picture

_MAX_AGE_S = 0.45  # what is still is read anyway, in case it changed too little to notice
_CHANGED_CELLS = 6
_MIN_CHANGED_LEVELS = 10  # above the noise of a webcam
_CHANGED_CONTRAST = 0.4  # the limit follows the crop's contrast, so that a dim hand counts as moving too


class Snapshot:
    """The brightness of a crop at one moment, in `cells` by `cells` samples."""

    def __init__(self, picture: Picture, crop: Crop, cells: int, time_s: float) -> None:
        self._crop = crop
        self._time_s = time_s
        self._levels = picture.brightness(crop, cells)
        self._limit = max(_MIN_CHANGED_LEVELS, _CHANGED_CONTRAST * float(self._levels.std()))

    def still_holds(self, picture: Picture, time_s: float) -> bool:
        if time_s - self._time_s >= _MAX_AGE_S:
            return False
        change = np.abs(picture.brightness(self._crop, len(self._levels)) - self._levels)
        return bool(np.count_nonzero(change > self._limit) < _CHANGED_CELLS)
