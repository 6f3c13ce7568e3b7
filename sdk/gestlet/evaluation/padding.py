"""Turns a trimmed clip into a stream, by holding its first and last frames as a real camera would."""

import functools
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.evaluation.scoring import LEAD_S, TAIL_S

_RATE = 30
NOISE, SHIFT = 3.0, 2
"""Grey levels, and pixels."""


def lead_times() -> Array:
    """When the first frame is shown again, before the clip starts at 0."""
    return np.arange(-round(LEAD_S * _RATE), 0) / _RATE


def tail_times(end_s: float) -> Array:
    return end_s + np.arange(1, round(TAIL_S * _RATE) + 1) / _RATE


def held(pixels: Array, rng: Generator, noise: float = NOISE, shift: int = SHIFT) -> Array:
    """The picture [H, W] or [H, W, 3] once more, shifted and with fresh noise."""
    height, width = pixels.shape[:2]
    top, left = rng.integers(0, 2 * shift + 1, 2)
    margins = [(shift, shift), (shift, shift), (0, 0)][: pixels.ndim]
    moved = np.pad(pixels, margins, mode="edge")[top : top + height, left : left + width]
    grain = _grain(pixels.size, noise)[rng.integers(pixels.size) :][: pixels.size]
    return np.asarray((moved + grain.reshape(pixels.shape)).clip(0, 255), np.uint8)


@functools.lru_cache(maxsize=2)
def _grain(size: int, noise: float) -> Array:
    """Each frame takes another stretch of this, since drawing new numbers would cost more than decoding."""
    return (np.random.default_rng(0).standard_normal(2 * size, np.float32) * noise).round().astype(np.int16)


def held_points(times_s: Array, points: Array) -> Iterator[tuple[float, Array]]:
    """The same for keypoints, whose first and last skeletons are held as they are."""
    yield from ((time_s, points[0]) for time_s in lead_times().tolist())
    yield from zip(times_s.tolist(), points, strict=True)
    yield from ((time_s, points[-1]) for time_s in tail_times(times_s[-1]).tolist())
