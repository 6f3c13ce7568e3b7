"""What cameras do to a scene: uneven rates, shake, changing light, blur and noise."""

import functools

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing, picked_frames


def tick_times(rng: Generator, duration_s: float, timing: Timing) -> Array:
    """When the frames that fill the clock's ticks were taken, by a camera of some rate that drops a few.

    The ticks make a whole number of steps, and reach at least to `duration_s`.
    """
    rate = rng.choice([10, 15, 24, 30, 30, 30, 60]) * rng.uniform(0.97, 1.03)
    steps = max(int(np.ceil(duration_s / timing.step_s)), 1)
    ticks = timing.frames + timing.hop * (steps - 1)
    times_s = np.arange(int((ticks * timing.interval_s + 0.3) * rate) + 2) / rate
    kept = rng.random(len(times_s)) >= rng.choice([0, 0, 0.1])
    kept[[0, -1]] = True
    times_s = times_s[kept]
    return np.asarray(times_s[picked_frames(times_s, timing.interval_s)[:ticks]])


def shake(rng: Generator, times_s: Array) -> Array:
    """The picture's offset in each frame, as x + iy pixels: a tremor that comes and goes, and at times a bump."""
    tremor = rng.uniform(-1, 1, len(times_s)) + 1j * rng.uniform(-1, 1, len(times_s))
    phase = np.sin(times_s * rng.uniform(0.5, 3) + rng.uniform(0, 7))
    offsets = tremor * rng.choice([0, 0, 0.3, 0.6, 1.2]) * (phase > rng.uniform(-1.5, 0.5))
    if rng.random() < 0.08:
        offsets += complex(*rng.normal(0, 6, 2)) * _switch(rng, times_s)
    return np.asarray(offsets)


def expose(rng: Generator, frames: Array, times_s: Array) -> Array:
    """Return uint8 `frames`, grey or RGB, under another tone curve, with flicker, light changes, blur and noise."""
    gain = np.full(len(frames), np.exp(rng.uniform(-0.6, 0.25)))
    if rng.random() < 0.15:
        gain *= np.exp(rng.normal(0, 0.5) * _switch(rng, times_s))
    if rng.random() < 0.25:
        gain *= 1 + np.sin(times_s * np.exp(rng.uniform(0, 4)) + rng.uniform(0, 7)) * rng.uniform(0, 0.12)
    curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.25))
    tables = curve * gain[:, None] + rng.uniform(-10, 25)
    if frames.ndim == 4:  # a colour cast
        tables = tables[:, None, :, None] * np.exp(rng.normal(0, 0.08, 3))
    tables = tables.clip(0, 255).astype(np.uint8)
    soft, noise = rng.random() < 0.3, _noise(int(rng.choice([0, 1, 1, 2, 2, 4])))
    starts = rng.integers(0, len(noise) - frames[0].size, len(frames))
    exposed = np.empty_like(frames)
    for index, frame in enumerate(frames):
        toned = cv2.LUT(cv2.GaussianBlur(frame, (3, 3), 0) if soft else frame, tables[index])
        grain = noise[starts[index] :][: frame.size].reshape(frame.shape)
        exposed[index] = cv2.add(toned, grain, dtype=cv2.CV_8U)
    return exposed


def _switch(rng: Generator, times_s: Array) -> Array:
    """Goes from 0 to 1 at some moment, at once or within half a second."""
    return np.asarray(np.clip((times_s - rng.uniform(0, max(times_s[-1], 0))) / rng.uniform(0.01, 0.5), 0, 1))


@functools.cache
def _noise(grey_levels: int) -> Array:
    return np.random.default_rng(grey_levels).normal(0, grey_levels, 1 << 20).round().astype(np.int16)
