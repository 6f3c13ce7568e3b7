"""Any frame to the model's square, at a cost that follows the square's size and not the frame's.

Each output pixel is the mean of 2×2 samples. All is in integers, so that the Kotlin and Swift hosts compute the very
same bytes; docs/hosts.md defines them. Pictures in between are indexed by column first, which is how they are gathered.
"""

import functools
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import FrameFormat

# Video-range luma, 16 to 235, stretched to a whole byte and rounded.
_FULL_RANGE = (((np.arange(256) - 16).clip(0, 219) * 255 + 109) // 219).astype(np.uint8)
# BT.601, in 256ths: the shares of R, G and B in luma, and what Cb and Cr add to R, G and B.
_RED, _GREEN, _BLUE = 77, 150, 29
_TINTS = np.array([[0, -88, 454], [359, -183, 0]], np.int32)
_VIDEO_RANGE_CHROMA_GAIN = 73  # in 64ths: 255 / 224


@dataclass(frozen=True, slots=True)
class _Samples:
    """Which stored rows and columns are read: first of each pair, then second of each pair."""

    rows: Array
    columns: Array


def fitted(width: int, height: int, size: int) -> tuple[int, int]:
    """The width and height of a picture scaled to fit a square of `size`, rounded to the nearest."""
    longest = max(width, height)

    def scaled(side: int) -> int:
        return max((2 * size * side + longest) // (2 * longest), 1)

    return scaled(width), scaled(height)


def resize(pixels: Array, frame_format: FrameFormat, size: int) -> Array:
    """Return the luma of the upright picture's region, uint8 [size, size], centred on black with its aspect kept."""
    width, height = frame_format.picture_size(pixels)
    samples = _samples(width, height, size, frame_format)
    pairs = _sums_of_row_pairs(pixels, samples.rows)
    if pairs.ndim == 2:
        luma = _luma_of_plane(pairs, samples.columns, frame_format)
    else:
        luma = _luma_of_colour(pairs, samples.columns, width, frame_format)
    return _centred(luma, frame_format, size)


def resize_colour(pixels: Array, frame_format: FrameFormat, size: int) -> Array:
    """The same in RGB, uint8 [size, size, 3]."""
    width, height = frame_format.picture_size(pixels)
    samples = _samples(width, height, size, frame_format)
    rows = samples.rows
    columns = samples.columns[:, None]
    if pixels.ndim == 3:
        means = _mean_of_four(pixels[rows, columns, :3].astype(np.uint16))
        return _centred(means if frame_format.red_first else means[..., ::-1], frame_format, size)
    luma = resize(pixels, frame_format, size)[..., None]
    if not frame_format.is_yuv:
        return luma.repeat(3, 2)
    chroma = chroma_planes(pixels, frame_format)[rows // 2, columns // 2]
    tints = tint(_mean_of_four(chroma.astype(np.int32)), frame_format)
    return np.asarray((luma + _centred(tints, frame_format, size, np.int32)).clip(0, 255), np.uint8)


def to_full_range(luma: Array) -> Array:
    return np.asarray(_FULL_RANGE.take(luma))


def chroma_planes(pixels: Array, frame_format: FrameFormat) -> Array:
    """A view [H / 2, W / 2, 2] of a YUV frame's Cb and Cr."""
    height = len(pixels) * 2 // 3
    if frame_format.pixel_format == "i420":
        return np.moveaxis(pixels[height:].reshape(2, height // 2, -1), 0, 2)
    interleaved = pixels[height:].reshape(height // 2, -1, 2)
    return interleaved[..., ::-1] if frame_format.pixel_format == "nv21" else interleaved


def tint(chroma: Array, frame_format: FrameFormat) -> Array:
    """What Cb and Cr [..., 2] add to luma to give R, G and B, as int32 [..., 3]."""
    centred = chroma.astype(np.int32) - 128
    if not frame_format.full_range:
        centred = (centred * _VIDEO_RANGE_CHROMA_GAIN) >> 6
    return np.asarray((centred @ _TINTS) >> 8)


@functools.lru_cache(maxsize=16)
def _samples(width: int, height: int, size: int, frame_format: FrameFormat) -> _Samples:
    def along(start: int, end: int, count: int) -> Array:
        places = start + (2 * np.arange(2 * count) + 1) * (end - start) // (4 * count)
        return np.asarray(places.reshape(count, 2).T.ravel())

    upright_width, upright_height = frame_format.upright_size(width, height)
    left, top, right, bottom = frame_format.region_in_pixels(upright_width, upright_height)
    across, down = fitted(right - left, bottom - top, size)
    x = along(left, right, across)
    y = along(top, bottom, down)
    rows, columns = frame_format.stored_place(x, y, upright_width, upright_height)
    return _Samples(rows, columns)


def _sums_of_row_pairs(pixels: Array, rows: Array) -> Array:
    """As uint16, with a spare row at the end, which lets the last pixel of three channels be read as four."""
    down = len(rows) // 2
    sums = np.empty((down + 1, *pixels.shape[1:]), np.uint16)
    np.add(pixels[rows[:down]], pixels[rows[down:]], out=sums[:down], dtype=np.uint16)
    return sums


def _luma_of_plane(row_pairs: Array, columns: Array, frame_format: FrameFormat) -> Array:
    across = len(columns) // 2
    pairs = row_pairs[:-1].take(columns, 1)
    luma = (pairs[:, :across] + pairs[:, across:] + 2) >> 2
    if frame_format.has_video_range:
        luma = to_full_range(luma)
    return np.asarray(luma.T)


def _luma_of_colour(row_pairs: Array, columns: Array, width: int, frame_format: FrameFormat) -> Array:
    """Each pixel is fetched as one 64-bit word, in which its 16-bit channels are summed side by side."""
    row_stride, pixel_stride = row_pairs.strides[:2]
    words = np.ndarray((width, len(row_pairs) - 1), "<u8", row_pairs, strides=(pixel_stride, row_stride))[columns]
    across = len(columns) // 2
    sums = words[:across] + words[across:]
    # One product weighs the first and the third channel, and leaves their sum in the word's upper half.
    first_share, third_share = (_RED, _BLUE) if frame_format.red_first else (_BLUE, _RED)
    weighted = sums & 0xFFFF_0000_FFFF
    weighted *= (first_share << 32) + third_share
    weighted >>= 32
    sums >>= 16
    sums &= 0xFFFF
    sums *= _GREEN
    weighted += sums
    weighted += 512
    weighted >>= 10  # four samples, in 256ths, rounded
    return np.asarray(weighted)


def _centred(by_columns: Array, frame_format: FrameFormat, size: int, dtype: type = np.uint8) -> Array:
    upright = by_columns if frame_format.rotation % 180 else by_columns.swapaxes(0, 1)
    height, width = upright.shape[:2]
    top = (size - height) // 2
    left = (size - width) // 2
    square: Array = np.zeros((size, size, *upright.shape[2:]), dtype)
    square[top : top + height, left : left + width] = upright
    return square


def _mean_of_four(samples: Array) -> Array:
    """Of the two halves along each of the first two axes."""
    first_half = samples.shape[0] // 2
    second_half = samples.shape[1] // 2
    pairs = samples[:first_half] + samples[first_half:]
    return np.asarray((pairs[:, :second_half] + pairs[:, second_half:] + 2) >> 2)
