"""Decides when and where the palm detector looks. It costs as much as reading two hands, so it looks seldom."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from gestlet.arrays import Array
from gestlet.tracking.crops import Crop, Picture

_SEARCHES_PER_S = 3.0  # what is paid for while movement goes on and on, as when people talk
_SAVED_SEARCHES = 6.0  # after a quiet spell, this many may follow at once, so that a hand is found as it arrives
_SWEEP_INTERVAL_S = 3.0  # what is still is searched too, one window at a time
_MAX_SWEEP_INTERVAL_S = 10.0  # the longer nothing has moved, the less often
_QUIET_AFTER_S, _QUIET_INTERVAL_S = 1.0, 0.12  # a quiet picture is compared in only every second tracked frame

_THUMBNAIL = 64  # a hand at 3 m still covers a few cells
_CHANGED_LEVELS, _CHANGED_CELLS = 14, 4  # above the noise of a webcam
_BLOCK = 8  # cells a side of the blocks among which a close look picks

# Sides of windows, as shares of the picture's longer side.
_WIDE = 1.4  # for near hands, which the detector finds more often when they look smaller
_TILE = 2 / 3  # the scale at which MediaPipe searches
_TWO_TILES = 0.8  # a shorter side, such as that of 4:3, is all but covered by one tile
_CLOSE = 0.45
_CLOSEST = 0.24  # for a small movement, which may be a hand at 3 m
_SMALL_MOVEMENT_CELLS = 120
_MARGIN = 0.4  # around the movement, which may be only a hand's fingers


class Search:
    """Each movement gets three looks in turn, at a middle, a close and a wide scale, as far as the budget allows."""

    def __init__(self) -> None:
        self._budget = _SAVED_SEARCHES
        self._budget_s = self._swept_s = self._moved_s = self._compared_s = -math.inf
        self._thumbnail: Array | None = None
        self._sweeps = 0
        self._turn = 0
        self._awaits_wide = False
        self._awaits_middle: Array = np.zeros((_THUMBNAIL, _THUMBNAIL), bool)
        self._awaits_close: Array = np.zeros((_THUMBNAIL, _THUMBNAIL), np.int32)
        """For how many close looks each changed cell has waited, plus one. So no movement can hide another."""

    def spend(self, time_s: float, price: float) -> bool:
        """Pay for one search, if the budget allows it."""
        if not self._can_pay(time_s, price):
            return False
        self._budget -= price
        return True

    def windows(self, picture: Picture, time_s: float, hands: Sequence[Crop], price: float) -> list[Crop]:
        """Where to search this frame, if anywhere.

        Args:
            hands: the crops of the hands being followed, whose movement calls for no search.
            price: of one search. A higher one makes searches rarer.
        """
        if self._thumbnail is None:  # nothing is known yet, and this may be a single photo
            self._thumbnail = picture.brightness(picture.whole(), _THUMBNAIL)
            self._swept_s = self._budget_s = self._moved_s = time_s
            tiling = _tiling(picture)
            self._budget -= len(tiling)
            return tiling
        if not self._can_pay(time_s, price):
            return []
        if time_s - self._moved_s < _QUIET_AFTER_S or time_s - self._compared_s >= _QUIET_INTERVAL_S:
            self._note_movement(picture, time_s, hands)
        window = self._next_window(picture, time_s)
        if window is None:
            return []
        self._budget -= price
        return [window]

    def _next_window(self, picture: Picture, time_s: float) -> Crop | None:
        quiet_s = self._swept_s - self._moved_s
        if time_s - self._swept_s >= min(_SWEEP_INTERVAL_S + max(quiet_s, 0), _MAX_SWEEP_INTERVAL_S):
            self._swept_s = time_s
            self._sweeps += 1
            tiling = _tiling(picture)
            return tiling[self._sweeps % len(tiling)]
        looks = (self._middle_window, self._close_window, self._wide_window)
        for _ in looks:
            window = looks[self._turn](picture)
            self._turn = (self._turn + 1) % len(looks)
            if window:
                return window
        return None

    def _can_pay(self, time_s: float, price: float) -> bool:
        self._budget = min(self._budget + (time_s - self._budget_s) * _SEARCHES_PER_S, _SAVED_SEARCHES)
        self._budget_s = time_s
        return self._budget >= price

    def _note_movement(self, picture: Picture, time_s: float, hands: Sequence[Crop]) -> None:
        self._compared_s = time_s
        whole = picture.whole()
        thumbnail = picture.brightness(whole, _THUMBNAIL)
        changed = np.abs(thumbnail - self._thumbnail) > _CHANGED_LEVELS
        if np.count_nonzero(changed) < _CHANGED_CELLS:
            return
        changed &= _with_neighbours(changed) & _inside(picture)
        for hand in hands:
            changed[_cells(hand, whole)] = False
        if np.count_nonzero(changed) >= _CHANGED_CELLS:
            self._thumbnail = thumbnail
            self._moved_s = time_s
            self._awaits_wide = True
            self._awaits_middle |= changed
            np.maximum(self._awaits_close, changed, out=self._awaits_close)

    def _wide_window(self, picture: Picture) -> Crop | None:
        if not self._awaits_wide:
            return None
        self._awaits_wide = False
        return _window(picture, 0.5 + 0.5j, _WIDE)

    def _middle_window(self, picture: Picture) -> Crop | None:
        """Around all that has changed."""
        if not self._awaits_middle.any():
            return None
        rows, columns = np.nonzero(self._awaits_middle)
        self._awaits_middle[:] = False
        low = complex(columns.min(), rows.min()) / _THUMBNAIL
        high = complex(columns.max() + 1, rows.max() + 1) / _THUMBNAIL
        extent = max((high - low).real, (high - low).imag)
        return _window(picture, (low + high) / 2, min(max(extent + _MARGIN, _TILE), 1))

    def _close_window(self, picture: Picture) -> Crop | None:
        """At the block whose cells have waited longest in all."""
        waiting = np.count_nonzero(self._awaits_close)
        if waiting < _CHANGED_CELLS:
            return None
        blocks = _THUMBNAIL // _BLOCK
        waits = self._awaits_close.reshape(blocks, _BLOCK, blocks, _BLOCK).sum((1, 3))
        row, column = divmod(int(waits.argmax()), blocks)
        share = _CLOSEST if waiting < _SMALL_MOVEMENT_CELLS else _CLOSE
        window = _window(picture, complex(column + 0.5, row + 0.5) / blocks, share)
        self._awaits_close[_cells(window, picture.whole())] = 0
        self._awaits_close += self._awaits_close > 0
        return window


def _with_neighbours(changed: Array) -> Array:
    """Which cells have a changed one beside, above or below them. Noise changes single cells."""
    padded = np.pad(changed, 1)
    return np.asarray(padded[:-2, 1:-1] | padded[2:, 1:-1] | padded[1:-1, :-2] | padded[1:-1, 2:])


def _inside(picture: Picture) -> Array:
    """Which cells of the thumbnail lie in the region. The others only repeat its edge."""
    from_middle = np.abs(np.arange(_THUMBNAIL) + 0.5 - _THUMBNAIL / 2) * picture.whole().side / _THUMBNAIL
    columns = from_middle < (picture.right - picture.left) / 2
    rows = from_middle < (picture.bottom - picture.top) / 2
    return np.outer(rows, columns)


def _cells(crop: Crop, whole: Crop) -> tuple[slice, slice]:
    """The thumbnail's rows and columns that a crop would cover if it were upright."""
    middle = ((crop.centre - whole.centre) / whole.side + 0.5 + 0.5j) * _THUMBNAIL
    reach = crop.side / whole.side * _THUMBNAIL / 2

    def around(place: float) -> slice:
        return slice(max(math.floor(place - reach), 0), max(math.ceil(place + reach), 0))

    return around(middle.imag), around(middle.real)


def _window(picture: Picture, middle: complex, share: float) -> Crop:
    """An upright square at `middle`, which runs from 0 to 1 in the whole crop, moved to lie inside the region."""
    whole = picture.whole()
    side = share * whole.side
    slack_x = max(picture.right - picture.left - side, 0) / 2
    slack_y = max(picture.bottom - picture.top - side, 0) / 2
    offset = (middle - 0.5 - 0.5j) * whole.side
    inside = complex(min(max(offset.real, -slack_x), slack_x), min(max(offset.imag, -slack_y), slack_y))
    return Crop(whole.centre + inside, side)


def _tiling(picture: Picture) -> list[Crop]:
    """The whole picture at two scales, and then in tiles: two of a wide or tall picture, and four of a square one."""
    whole = picture.whole()

    def ends(length: int) -> tuple[float, ...]:
        return (0, 1) if length > _TWO_TILES * whole.side else (0.5,)

    middles = itertools.product(ends(picture.bottom - picture.top), ends(picture.right - picture.left))
    tiles = [_window(picture, complex(x, y), _TILE) for y, x in middles]
    return [whole, _window(picture, 0.5 + 0.5j, _WIDE), *tiles]
