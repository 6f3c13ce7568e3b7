"""Any frame to the model's grey square, at a cost that follows the square's size.

The Kotlin and Swift hosts compute the same bytes; docs/hosts.md defines them.
"""

import functools
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import Layout

_FULL_RANGE = ((np.arange(256) - 16).clip(0, 219) * 255 + 109) // 219


@dataclass(frozen=True, slots=True)
class _Samples:
    """Which stored rows and columns are read: first of each pair, then second of each pair."""

    rows: Array
    columns: Array


def fitted(width: int, height: int, size: int) -> tuple[int, int]:
    """The width and height of a picture scaled to fit a square of `size`."""
    longest = max(width, height)
    return max((2 * size * width + longest) // (2 * longest), 1), max((2 * size * height + longest) // (2 * longest), 1)


@functools.lru_cache(maxsize=16)
def _samples(width: int, height: int, size: int, rotation: int, mirrored: bool) -> _Samples:
    def along(length: int, count: int, backwards: bool) -> Array:
        upright = ((2 * np.arange(2 * count) + 1) * length // (4 * count)).reshape(count, 2).T.ravel()
        return length - 1 - upright if backwards else upright

    across, down = fitted(width, height, size)
    flip_x, flip_y = (rotation in (90, 180)) != mirrored, rotation in (180, 270)
    flip_rows, flip_columns = (flip_x, flip_y) if rotation % 180 else (flip_y, flip_x)
    # A spare row lets the last 3-byte pixel be read as a 4-byte word.
    return _Samples(np.append(along(height, down, flip_rows), 0), along(width, across, flip_columns))


def resize(pixels: Array, layout: Layout, size: int) -> Array:
    """Return the upright picture's luma, uint8 [size, size], centred on black with its aspect kept."""
    width, height = layout.picture_size(pixels)
    samples = _samples(width, height, size, layout.rotation, layout.mirrored)
    rows = np.ascontiguousarray(pixels[samples.rows])
    if rows.ndim == 2:
        luma = (_sum_of_four(rows[:-1].T[samples.columns].astype(np.uint16)) + 2) >> 2
        if layout.is_yuv and not layout.full_range:
            luma = _FULL_RANGE.take(luma)
    else:
        # Each pixel is fetched as one word, and its outer channels are summed side by side in it.
        words = np.ndarray((width, len(rows) - 1), "<u4", rows, 0, rows.strides[1::-1])[samples.columns]
        outer, green = _sum_of_four(words & 0xFF00FF), _sum_of_four(words & 0xFF00) >> 8
        first, third = (77, 29) if layout.pixel_format.startswith("rgb") else (29, 77)
        luma = ((outer & 0xFFFF) * first + green * 150 + (outer >> 16) * third + 512) >> 10
    upright = luma if layout.rotation % 180 else luma.T
    top, left = (size - upright.shape[0]) // 2, (size - upright.shape[1]) // 2
    square = np.zeros((size, size), np.uint8)
    square[top : top + upright.shape[0], left : left + upright.shape[1]] = upright
    return square


def _sum_of_four(samples: Array) -> Array:
    height, width = samples.shape[0] // 2, samples.shape[1] // 2
    pairs = samples[:height] + samples[height:]
    return np.asarray(pairs[:, :width] + pairs[:, width:])
