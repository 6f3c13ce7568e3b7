"""Turned squares in a picture, and the sampling of their pixels. docs/hosts.md defines the bytes."""

import functools
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import FrameFormat
from gestlet.resize import chroma_planes, tint, to_full_range

_FRACTION_BITS = 12  # places are whole numbers of 4096ths of a pixel, so that every host picks the same pixel
_SMALL_SIDE = 80  # the nearest pixel is far cheaper, but turns a smaller crop into blocks, in which no hand is seen


@dataclass(frozen=True, slots=True)
class Crop:
    """A turned square in the upright picture. Places and vectors are complex numbers x + iy, in pixels."""

    centre: complex
    across: complex
    """Along the top edge, from left to right."""

    @classmethod
    def from_array(cls, values: Array) -> Self:
        x, y, across_x, across_y = values.tolist()
        return cls(complex(x, y), complex(across_x, across_y))

    def to_array(self) -> Array:
        """[1, 4], as the graphs take it."""
        return np.array([[self.centre.real, self.centre.imag, self.across.real, self.across.imag]], np.float32)

    @property
    def side(self) -> float:
        return abs(self.across)

    def rounded(self) -> "Crop":
        """Whole pixels, so that runtimes which differ in the last digits still sample the same crop."""
        return Crop.from_array(np.floor(self.to_array()[0] + 0.5))

    def moved(self, offset: complex) -> "Crop":
        return Crop(self.centre + offset, self.across)


class Picture:
    """One frame, as if it were upright and held nothing outside its format's region.

    Only the pixels that a crop needs are read and converted, so a large frame costs no more than a small one.
    """

    def __init__(self, pixels: Array, frame_format: FrameFormat) -> None:
        self._format = frame_format
        self.width, self.height = frame_format.upright_size(*frame_format.picture_size(pixels))
        self.left, self.top, self.right, self.bottom = frame_format.region_in_pixels(self.width, self.height)
        self._pixels = np.ascontiguousarray(pixels)
        self._grid = _Grid(frame_format, self.width, self.height, pixels.shape[1])

    def whole(self) -> Crop:
        """The smallest upright square around the region."""
        centre = complex(self.left + self.right, self.top + self.bottom) / 2
        return Crop(centre, max(self.right - self.left, self.bottom - self.top))

    def contains(self, place: complex) -> bool:
        return self.left <= place.real <= self.right and self.top <= place.imag <= self.bottom

    def rgb(self, crop: Crop, size: int) -> Array:
        """The pixel at each of a crop's places, uint8 [size, size, 3]. The region's edge repeats outwards."""
        if crop.side < _SMALL_SIDE:
            return self._interpolated(*_places(crop, size))
        return self._rgb_at(_nearest_offsets(self._grid, crop, size))

    def brightness(self, crop: Crop, size: int) -> Array:
        """Green or luma alone, int16 [size, size]. It is enough to notice movement."""
        offsets = _remembered_offsets(self._grid, crop, size)
        if self._pixels.ndim == 3:
            offsets = offsets * self._pixels.shape[2] + 1
        return self._pixels.take(offsets).astype(np.int16)

    def region_rgb(self) -> Array:
        """Every pixel of the region, uint8 [H, W, 3]."""
        x, y = np.arange(self.left, self.right), np.arange(self.top, self.bottom)[:, None]
        return self._rgb_at(self._grid.offsets(x, y))

    def _interpolated(self, x: Array, y: Array) -> Array:
        """Bilinear, with weights in 16ths. Such a crop covers few pixels, which are converted first."""
        x = (x >> (_FRACTION_BITS - 4)) - 8  # from a pixel's middle
        y = (y >> (_FRACTION_BITS - 4)) - 8
        left, top = x.min() >> 4, y.min() >> 4
        columns = np.arange(left, (x.max() >> 4) + 2).clip(self.left, self.right - 1)
        rows = np.arange(top, (y.max() >> 4) + 2).clip(self.top, self.bottom - 1)
        patch = self._rgb_at(self._grid.offsets(columns, rows[:, None]))
        planes = np.ascontiguousarray(patch.reshape(-1, 3).T, np.uint16)

        corner = ((y >> 4) - top) * len(columns) + (x >> 4) - left
        across, down = (x & 15).astype(np.uint16), (y & 15).astype(np.uint16)
        upper, lower = (
            planes.take(first, 1) * (16 - across) + planes.take(first + 1, 1) * across
            for first in (corner, corner + len(columns))
        )
        mixed = (upper * (16 - down) + lower * down + 128) >> 8
        return np.ascontiguousarray(mixed.transpose(1, 2, 0), np.uint8)

    def _rgb_at(self, offsets: Array) -> Array:
        pixels, frame_format = self._pixels, self._format
        if pixels.ndim == 3:
            samples = pixels.reshape(-1, pixels.shape[2]).take(offsets, 0)
            return np.ascontiguousarray(samples[..., :3] if frame_format.red_first else samples[..., 2::-1])
        luma = pixels.take(offsets)[..., None]
        if frame_format.has_video_range:
            luma = to_full_range(luma)
        if not frame_format.is_yuv:
            return luma.repeat(3, 2)
        rows, columns = np.divmod(offsets, self._grid.row_length)
        chroma = chroma_planes(pixels, frame_format)[rows // 2, columns // 2]
        return np.asarray((luma + tint(chroma, frame_format)).clip(0, 255), np.uint8)


class _Grid(NamedTuple):
    """How the upright picture lies in the stored frame."""

    frame_format: FrameFormat
    width: int
    height: int
    row_length: int

    def offsets(self, x: Array, y: Array) -> Array:
        """The number of each upright pixel in the stored frame, counted row by row."""
        rows, columns = self.frame_format.stored_place(x, y, self.width, self.height)
        return np.asarray(rows * self.row_length + columns)


def _places(crop: Crop, size: int) -> tuple[Array, Array]:
    """The x and y [size, size] of a crop's samples, in fixed point."""
    along_row = crop.centre + _steps(size) * crop.across
    along_column = _steps(size) * (crop.across * 1j)
    x = _fixed_point(along_row.real) + _fixed_point(along_column.real)[:, None]
    y = _fixed_point(along_row.imag) + _fixed_point(along_column.imag)[:, None]
    return x, y


def _nearest_offsets(grid: _Grid, crop: Crop, size: int) -> Array:
    x, y = (places >> _FRACTION_BITS for places in _places(crop, size))
    left, top, right, bottom = grid.frame_format.region_in_pixels(grid.width, grid.height)
    return grid.offsets(np.clip(x, left, right - 1, out=x), np.clip(y, top, bottom - 1, out=y))


# Movement is noticed by sampling the same few crops frame after frame.
_remembered_offsets = functools.lru_cache(maxsize=16)(_nearest_offsets)


@functools.cache
def _steps(size: int) -> Array:
    """The middles of a crop's pixels, from -0.5 to 0.5."""
    return (np.arange(size) + 0.5) / size - 0.5


def _fixed_point(places: Array) -> Array:
    return np.asarray(np.floor(places * (1 << _FRACTION_BITS)), np.int32)
