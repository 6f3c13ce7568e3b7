"""Lets a video model rest while its picture does not change."""

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Timing

STILL_S = 1.2
"""After this long without a change, any model has said all that it will about the last movement."""

# Means over cells of 4×4 pixels are free of a sensor's noise, and a far hand still fills one.
_CELL = 4
_CHANGED_LEVELS = 7
_FIRST_STEPS = 3  # suffice at the start of a stream, where no movement came before


class Dozing:
    """Compares the last square of each step with the one at which the picture last changed."""

    def __init__(self, timing: Timing) -> None:
        self._still_steps_needed = int(max(STILL_S, timing.frames * timing.interval_s) / timing.step_s + 0.5)
        self.reset()

    def reset(self) -> None:
        self._cells: Array | None = None
        self._still_steps = 0

    @property
    def is_asleep(self) -> bool:
        return self._still_steps > self._still_steps_needed

    def watch(self, square: Array) -> None:
        cells = _cell_sums(square)
        if self._cells is None:
            self._cells = cells
            self._still_steps = max(self._still_steps_needed - _FIRST_STEPS + 1, 0)
        elif np.abs(cells - self._cells).max() > _CHANGED_LEVELS * _CELL**2:
            self._cells = cells
            self._still_steps = 0
        else:
            self._still_steps += 1


def _cell_sums(square: Array) -> Array:
    """Of each channel. A last row or column that fills no cell is left out."""
    cells = len(square) // _CELL
    side = cells * _CELL
    rows = square[:side, :side].reshape(cells, _CELL, side, -1).sum(1, dtype=np.int16)
    return np.asarray(sum(rows[:, offset::_CELL] for offset in range(_CELL)))
