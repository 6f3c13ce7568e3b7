"""Turns a trimmed clip into a stream, by repeating its first and last frames as a real camera would see them."""

import functools
from collections.abc import Iterable, Iterator

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.sources import Frame

LEAD_S = 1.0
"""For how long the first frame is shown before the clip."""
TAIL_S = 1.5
"""For how long the last frame is shown after it, which is longer than an event may be late."""

_RATE = 30
# Exact repeats would be stiller than any camera, and so would flatter a model that reads differences.
_NOISE_GREY_LEVELS = 3.0
_SHAKE_PIXELS = 2


def padded_frames(frames: Iterable[Frame]) -> Iterator[Frame]:
    rng = np.random.default_rng(0)

    def repeats(frame: Frame, times_s: list[float]) -> Iterator[Frame]:
        return (Frame(time_s, lambda: filmed_again(frame.pixels, rng)) for time_s in times_s)

    for index, frame in enumerate(frames):
        if index == 0:
            yield from repeats(frame, _lead_times())
        yield frame
    yield from repeats(frame, _tail_times(frame.time_s))


def padded_points(clip: Clip) -> Iterator[tuple[float, Array]]:
    """The same for keypoints, whose first and last skeletons are repeated as they are."""
    yield from ((time_s, clip.data[0]) for time_s in _lead_times())
    yield from zip(clip.times_s.tolist(), clip.data, strict=True)
    yield from ((time_s, clip.data[-1]) for time_s in _tail_times(clip.duration_s))


def _lead_times() -> list[float]:
    """The clip itself starts at 0."""
    return [index / _RATE for index in range(-round(LEAD_S * _RATE), 0)]


def _tail_times(end_s: float) -> list[float]:
    return [end_s + index / _RATE for index in range(1, round(TAIL_S * _RATE) + 1)]


def filmed_again(rgb: Array, rng: Generator, shake_pixels: int = _SHAKE_PIXELS) -> Array:
    """The picture once more, shifted and with fresh noise."""
    height, width = rgb.shape[:2]
    top, left = rng.integers(0, 2 * shake_pixels + 1, 2)
    margin = (shake_pixels, shake_pixels)
    shifted = np.pad(rgb, [margin, margin, (0, 0)], mode="edge")[top : top + height, left : left + width]
    start = rng.integers(rgb.size)
    noise = _noise(rgb.size)[start : start + rgb.size].reshape(rgb.shape)
    return np.asarray((shifted + noise).clip(0, 255), np.uint8)


@functools.lru_cache(maxsize=2)
def _noise(size: int) -> Array:
    """Each frame takes another stretch of this, since drawing new numbers would cost more than decoding."""
    normal = np.random.default_rng(0).standard_normal(2 * size, np.float32)
    return (normal * _NOISE_GREY_LEVELS).round().astype(np.int16)
