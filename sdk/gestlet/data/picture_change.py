"""Measures how much moves in a clip's pictures, apart from what a camera held in the hand adds."""

import numpy as np

from gestlet.arrays import Array

_SENSOR_NOISE = 8  # grey levels; a smaller difference in one pixel is not movement
_CELLS = 32  # on the longer side. Means over cells are free of noise, and change in proportion to speed
_NOISE_LEVELS = 2.5
_ROUNDS = 3
_STILL = 11  # a pause is still if the most change is this many times its own
_PLAINER = 1.5  # how much more the movement must stand out once the camera's is taken away


def changed_share(frames: Array) -> Array:
    """The root of the share of pixels that differ between each frame and the next but one. Any movement counts."""
    flat = frames.reshape(len(frames), -1).astype(np.int16)
    return np.asarray(np.sqrt((np.abs(flat[2:] - flat[:-2]) > _SENSOR_NOISE).mean(1)))


def thumbnails(squares: Array) -> Array:
    """Frames [T, S, S] or [T, S, S, 3] to small grey ones, without the black bars that make them square."""
    grey = squares[..., 1] if squares.ndim == 4 else squares
    lit: Array = np.asarray(grey[:: max(len(grey) // 4, 1)].any(0))
    rows, columns = (np.flatnonzero(lit.any(axis)) for axis in (1, 0))
    side = len(lit)
    cell = max(side // _CELLS, 1)
    # Bars are alike on both sides, and only on one axis. Any other black belongs to the picture.
    top, left = (min(used.min(initial=side), side - 1 - used.max(initial=0), side // 4) for used in (rows, columns))
    top, left = (top, 0) if top > left else (0, left)
    height, width = (side - 2 * top) // cell, (side - 2 * left) // cell
    picture = grey[:, top : top + height * cell, left : left + width * cell]
    row_sums = picture.reshape(len(grey), height, cell, -1).sum(2, dtype=np.int32)
    return np.asarray(sum(row_sums[..., offset::cell] for offset in range(cell)) / np.float32(cell * cell))


def picture_change(small: Array) -> Array:
    """How much differs between each of the `thumbnails` and the next but one."""
    differences = (small[2:] - small[:-2]).reshape(-1, small[0].size)
    if not len(differences):
        return np.zeros(0)
    plain = _amount(differences)
    if np.quantile(plain, 0.25) * _STILL < plain.max():  # the pauses are still already
        return plain
    # Before a bare wall, a hand passes for the whole picture. Then nothing stands out, and the plain measure is kept.
    steadied = _amount(_less_the_camera(differences, (small[2:] + small[:-2]) / 2))
    return steadied if _contrast(steadied) > _PLAINER * _contrast(plain) else plain


def _amount(differences: Array) -> Array:
    return np.asarray((np.abs(differences) - _NOISE_LEVELS).clip(0).mean(1))


def _contrast(change: Array) -> float:
    return float(np.quantile(change, 0.95) / (np.quantile(change, 0.3) + 0.02))


def _less_the_camera(differences: Array, pictures: Array) -> Array:
    """Take out what a small shift, turn and change of exposure explain, as most cells agree on them."""
    down, across = np.gradient(pictures, axis=(1, 2))
    y, x = np.ogrid[-1 : 1 : pictures.shape[1] * 1j, -1 : 1 : pictures.shape[2] * 1j]
    causes = [across, down, x * down - y * across, pictures / 16, np.ones_like(pictures)]
    effects = np.stack(causes, 1, dtype=np.float32).reshape(len(pictures), len(causes), -1)
    left = differences
    weights = np.ones_like(differences)
    for _ in range(_ROUNDS):
        weighted = effects * weights[:, None]
        normal = weighted @ effects.transpose(0, 2, 1) + np.eye(len(causes))
        amounts = np.linalg.solve(normal, weighted @ differences[..., None]).astype(np.float32)
        left = differences - (amounts * effects).sum(1)
        weights = 1 / (1 + np.square(left / _NOISE_LEVELS))
    # A shift is only roughly linear, so an edge keeps a share of it.
    shifts = np.hypot(amounts[:, 0], amounts[:, 1])
    slack = 0.7 * shifts * np.hypot(down, across).reshape(left.shape)
    return np.asarray((np.abs(left) - slack).clip(0))
