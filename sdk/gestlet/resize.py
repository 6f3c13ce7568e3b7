"""Any frame to the model's square, at a cost that follows the square's size.

The Kotlin and Swift hosts compute the same bytes; docs/hosts.md defines them.
"""

import functools
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import FrameFormat

_FULL_RANGE = (((np.arange(256) - 16).clip(0, 219) * 255 + 109) // 219).astype(np.uint8)
_TINTS = np.array([[0, -88, 454], [359, -183, 0]], np.int32)  # BT.601: what Cb and Cr add to R, G and B, in 256ths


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


def resize(pixels: Array, frame_format: FrameFormat, size: int) -> Array:
    """Return the upright picture's luma, uint8 [size, size], centred on black with its aspect kept."""
    width, height = frame_format.picture_size(pixels)
    samples = _samples(width, height, size, frame_format.rotation, frame_format.mirrored)
    rows = np.ascontiguousarray(pixels[samples.rows])
    if rows.ndim == 2:
        down, across = len(rows) // 2, len(samples.columns) // 2
        pairs = np.add(rows[:down], rows[down:-1], dtype=np.uint16).take(samples.columns, 1)
        luma = (pairs[:, :across] + pairs[:, across:] + 2) >> 2
        luma = (_FULL_RANGE.take(luma) if frame_format.has_video_range else luma).T
    else:
        # Each pixel is fetched as one word, and its outer channels are summed side by side in it.
        words = np.ndarray((width, len(rows) - 1), "<u4", rows, 0, rows.strides[1::-1])[samples.columns]
        outer, green = _sum_of_four(words & 0xFF00FF), _sum_of_four(words & 0xFF00) >> 8
        first, third = (77, 29) if frame_format.pixel_format.startswith("rgb") else (29, 77)
        luma = ((outer & 0xFFFF) * first + green * 150 + (outer >> 16) * third + 512) >> 10
    return _centred(luma, frame_format, size)


def resize_colour(pixels: Array, frame_format: FrameFormat, size: int) -> Array:
    """The same in RGB, uint8 [size, size, 3]."""
    width, height = frame_format.picture_size(pixels)
    samples = _samples(width, height, size, frame_format.rotation, frame_format.mirrored)
    rows, columns = samples.rows[:-1], samples.columns[:, None]
    if pixels.ndim == 3:
        means = (_sum_of_four(pixels[rows, columns, :3].astype(np.uint16)) + 2) >> 2
        return _centred(means if frame_format.pixel_format.startswith("rgb") else means[..., ::-1], frame_format, size)
    luma = resize(pixels, frame_format, size)[..., None]
    if not frame_format.is_yuv:
        return luma.repeat(3, 2)
    chroma = pixels[height:].reshape(
        (2, height // 2, -1) if frame_format.pixel_format == "i420" else (height // 2, -1, 2)
    )
    chroma = np.moveaxis(chroma, 0, 2) if frame_format.pixel_format == "i420" else chroma
    means = ((_sum_of_four(chroma[rows // 2, columns // 2].astype(np.int32)) + 2) >> 2) - 128
    means = means * (64 if frame_format.full_range else 73) >> 6
    tint = means[..., :: -1 if frame_format.pixel_format == "nv21" else 1] @ _TINTS >> 8
    return np.asarray((luma + _centred(tint, frame_format, size, np.int32)).clip(0, 255), np.uint8)


def _centred(by_columns: Array, frame_format: FrameFormat, size: int, dtype: type = np.uint8) -> Array:
    upright = by_columns if frame_format.rotation % 180 else by_columns.swapaxes(0, 1)
    top, left = (size - upright.shape[0]) // 2, (size - upright.shape[1]) // 2
    padded: Array = np.zeros((size, size, *upright.shape[2:]), dtype)
    padded[top : top + upright.shape[0], left : left + upright.shape[1]] = upright
    return padded


def _sum_of_four(samples: Array) -> Array:
    height, width = samples.shape[0] // 2, samples.shape[1] // 2
    pairs = samples[:height] + samples[height:]
    return np.asarray(pairs[:, :width] + pairs[:, width:])
