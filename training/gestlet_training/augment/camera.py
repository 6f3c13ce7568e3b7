"""What cameras do to a scene: uneven rates, shake, changing light, blur and noise."""

import functools
import math

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import MAX_GAP_S, MIN_RATE, Timing, picked_frames
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation

# One value is drawn from each of these lists. A value that is listed twice is twice as likely.
_FRAME_RATES = (10, 15, 24, 30, 30, 30, 60)
_TREMORS_PX = (0, 0, 0.3, 0.6, 1.2)  # from a tripod to a camera held in the hand
_NOISE_LEVELS = (0, 1, 1, 2, 2, 4)  # standard deviations, in grey levels

_RATE_ERROR = (0.97, 1.03)  # no camera keeps its nominal rate exactly
_SPARE_S = 0.3  # filmed past the last tick, so that dropped frames leave no tick empty
_BUMP_PX = 6  # the standard deviation of a knock
_HAND_HELD_SHARE = (0.008, 0.04)  # of the picture's longer side
_SIDEWAYS_BANDS_CHANCE = 0.15  # as from a sensor that is turned
_ANY_PHASE = (0, 7)  # radians: a little over a full turn
_LOG_GAIN = (-0.6, 0.25)  # more often darker than brighter, since brightening clips to white
_NOISE_SAMPLES = 1 << 20  # more than the values of the largest frame, 512×512 in RGB


def tick_times(
    rng: Generator,
    duration_s: float,
    timing: Timing,
    augmentation: Augmentation = DEFAULT_AUGMENTATION,
) -> Array:
    """Return when a random camera took the frame that fills each tick of the clock, [T].

    The ticks make a whole number of steps, and reach at least to `duration_s`.
    """
    steps = max(math.ceil(duration_s / timing.step_s), 1)
    ticks = timing.frames + timing.hop * (steps - 1)

    rate = rng.choice(_FRAME_RATES) * rng.uniform(*_RATE_ERROR)
    if rng.random() < augmentation.slow_camera_chance:
        rate = rng.uniform(MIN_RATE, 2 * MIN_RATE)
    frames = int((ticks * timing.interval_s + _SPARE_S) * rate) + 2
    times_s = np.arange(frames) / rate

    draws = rng.random(frames)
    drop_chance = rng.choice([0, 0, augmentation.dropped_frame_chance])
    times_s = _without_frames(times_s, dropped=draws < drop_chance)
    return np.asarray(times_s[picked_frames(times_s, timing.interval_s)[:ticks]])


def _without_frames(times_s: Array, dropped: Array) -> Array:
    """Drop frames, but never the first or last, nor so many that the clock starts a new stream."""
    kept_s = [times_s[0]]
    for index in range(1, len(times_s) - 1):
        gap_without_s = times_s[index + 1] - kept_s[-1]
        if not dropped[index] or gap_without_s > MAX_GAP_S:
            kept_s.append(times_s[index])
    return np.array([*kept_s, times_s[-1]])


def shake(rng: Generator, times_s: Array, augmentation: Augmentation = DEFAULT_AUGMENTATION) -> Array:
    """Return the picture's offset in each frame, [T], as x + iy pixels.

    It is a tremor that comes and goes, and sometimes one bump.
    """
    tremor = rng.uniform(-1, 1, len(times_s)) + 1j * rng.uniform(-1, 1, len(times_s))
    slow_wave = np.sin(times_s * rng.uniform(0.5, 3) + rng.uniform(*_ANY_PHASE))
    tremor_px = rng.choice(_TREMORS_PX)
    trembling = slow_wave > rng.uniform(-1.5, 0.5)  # below -1, the tremor never stops
    offsets = np.where(trembling, tremor * tremor_px, 0)
    if rng.random() < augmentation.bump_chance:
        offsets += complex(*rng.normal(0, _BUMP_PX, 2)) * _ramp(rng, times_s)
    return offsets


def hand_held(rng: Generator, times_s: Array) -> Array:
    """Return a strong shake, [T], as x + iy shares of the picture: from a slow swing to a jolt in every frame."""
    hertz = np.exp(rng.uniform(np.log(0.4), np.log(12)) + rng.normal(0, 0.4, (2, 2, 1)))
    x, y = np.sin(2 * np.pi * hertz * times_s + rng.uniform(*_ANY_PHASE, (2, 2, 1))).sum(1) * 0.6
    return np.asarray((x + 1j * y) * rng.uniform(*_HAND_HELD_SHARE))


def with_light_bands(rng: Generator, frames: Array, times_s: Array) -> Array:
    """Return the frames as a rolling shutter sees them under a lamp that flickers with the mains."""
    sideways = rng.random() < _SIDEWAYS_BANDS_CHANCE
    lines = frames.shape[2 if sideways else 1]
    bands = np.exp(rng.uniform(0, 2.6))  # from 1 to 13 in the picture
    hertz = np.exp(rng.uniform(-1.2, 2.6)) * rng.choice([-1, 1])
    phases = 2 * np.pi * (bands * np.arange(lines) / lines + hertz * times_s[:, None])
    gains = (1 + rng.uniform(0.04, 0.35) * (np.sin(phases) - 0.5)).astype(np.float32)
    gains = gains[:, None, :] if sideways else gains[:, :, None]
    if frames.ndim == 4:
        gains = gains[..., None]
    return np.asarray(np.minimum(frames * gains, 255), np.uint8)


def expose(
    rng: Generator,
    frames: Array,
    times_s: Array,
    augmentation: Augmentation = DEFAULT_AUGMENTATION,
) -> Array:
    """Return uint8 frames, [T, H, W] or [T, H, W, 3], under other light and with blur and noise."""
    gains = _gains(rng, times_s, augmentation)
    tables = _tone_tables(rng, gains, colour=frames.ndim == 4)
    blurred = rng.random() < augmentation.blur_chance
    noise = _noise(int(rng.choice(_NOISE_LEVELS)))
    noise_starts = rng.integers(0, len(noise) - frames[0].size, len(frames))

    exposed = np.empty_like(frames)
    for index, frame in enumerate(frames):
        if blurred:
            frame = cv2.GaussianBlur(frame, (3, 3), 0)
        start = noise_starts[index]
        grain = noise[start : start + frame.size].reshape(frame.shape)
        exposed[index] = cv2.add(cv2.LUT(frame, tables[index]), grain, dtype=cv2.CV_8U)
    return exposed


def _gains(rng: Generator, times_s: Array, augmentation: Augmentation) -> Array:
    """Return the factor on the brightness of each frame, [T]."""
    gains = np.full(len(times_s), np.exp(rng.uniform(*_LOG_GAIN)))
    if rng.random() < augmentation.light_change_chance:
        log_change = rng.normal(0, 0.5)
        gains *= np.exp(log_change * _ramp(rng, times_s))
    if rng.random() < augmentation.flicker_chance:
        radians_per_s = np.exp(rng.uniform(0, 4))  # from a slow swing to about 9 Hz
        phase = rng.uniform(*_ANY_PHASE)
        amplitude = rng.uniform(0, 0.12)
        gains *= 1 + np.sin(times_s * radians_per_s + phase) * amplitude
    return gains


def _tone_tables(rng: Generator, gains: Array, *, colour: bool) -> Array:
    """Return a lookup table for each frame: [T, 256], or with `colour`, [T, 1, 256, 3]."""
    gamma = np.exp(rng.normal(0, 0.25))
    black_level = rng.uniform(-10, 25)
    curve = 255 * np.linspace(0, 1, 256) ** gamma
    tables = curve * gains[:, None] + black_level
    if colour:
        colour_cast = np.exp(rng.normal(0, 0.08, 3))
        tables = tables[:, None, :, None] * colour_cast
    return np.asarray(tables.clip(0, 255).astype(np.uint8))


def _ramp(rng: Generator, times_s: Array) -> Array:
    """Return values [T] that go from 0 to 1 at a random moment, within half a second."""
    start_s = rng.uniform(0, max(times_s[-1], 0))
    duration_s = rng.uniform(0.01, 0.5)
    return np.asarray(np.clip((times_s - start_s) / duration_s, 0, 1))


@functools.cache
def _noise(grey_levels: int) -> Array:
    """Return a long run of noise. Cutting a frame's noise from it is cheaper than drawing it."""
    rng = np.random.default_rng(grey_levels)
    return rng.normal(0, grey_levels, _NOISE_SAMPLES).round().astype(np.int16)
