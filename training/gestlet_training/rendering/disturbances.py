"""Adds what real rooms have to finished frames: a fan, a curtain, a screen, distance, an unsteady hand.

It serves rendered scenes and the user's own clips alike. Frames are [T, H, W], or [T, H, W, 3].
"""

import cmath
import functools
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera
from gestlet_training.augment.settings import Augmentation
from gestlet_training.rendering import textures
from gestlet_training.rendering.paths import SHAPES, STROKES
from gestlet_training.rendering.scenes import stage
from gestlet_training.rendering.scripts import natural_script
from gestlet_training.rendering.sprites import SUBPIXEL_BITS

# Sizes, as shares of the picture. What is shown on a screen stays smaller than a distant user.
_DISTANT_SCALE = (0.42, 0.8)
_SCREEN_SCALE = (0.16, 0.33)
_FAN_RADIUS = (0.06, 0.28)

_MIN_TRAVEL_PX = 24  # of a gesture, however distant; any less would look like fidgeting

_FAN_TURNS_PER_S = (0.3, 14)
_CURTAIN_SHARE = 0.25  # of the things that move in one place; the others are fans
_PROGRAMMES = 120  # rendering is slow, so this many clips are kept for screens to show
_PROGRAMME_RATE = 15
_PROGRAMME_SIZE = (96, 72)


class Disturbed(NamedTuple):
    """A point `p` of frame `t` has moved to `p * scale + shifts[t]`."""

    frames: Array
    scale: float
    shifts: Array


def disturb(
    rng: Generator, frames: Array, times_s: Array, augmentation: Augmentation, path: Array | None = None
) -> Disturbed:
    """Add one disturbance at most, since several would leave too little of a gesture to learn from.

    `path` holds the places of a gesture, as x + iy pixels. It is neither hidden, nor shrunk to a fidget.
    """
    chances = [
        augmentation.distant_chance,
        augmentation.fan_chance,
        augmentation.screen_chance,
        augmentation.hand_held_chance,
        augmentation.light_bands_chance,
    ]
    drawn = np.searchsorted(np.cumsum(chances), rng.random() * max(sum(chances), 1), "right")
    distant, fan, screen, hand_held, bands = np.arange(len(chances)) == drawn
    scale = 1.0
    shifts = np.zeros(len(frames), complex)
    if distant:
        scale = min(max(rng.uniform(*_DISTANT_SCALE), _least_scale(path)), 1)
        frames, corner = _from_afar(rng, frames, scale)
        shifts += corner
    elif fan or screen:
        place = _out_of_the_way(rng, frames, path)
        add = _with_screen if screen else _with_curtain if rng.random() < _CURTAIN_SHARE else _with_fan
        frames = add(rng, frames, times_s, place)
    elif hand_held:
        shifts = camera.hand_held(rng, times_s) * max(frames.shape[1:3])
        frames = _shifted(frames, shifts)
    elif bands:
        frames = camera.with_light_bands(rng, frames, times_s)
    return Disturbed(frames, scale, shifts)


def _least_scale(path: Array | None) -> float:
    return 0 if path is None else _MIN_TRAVEL_PX / float(max(np.ptp(path.real), np.ptp(path.imag), 1))


def _like(frames: Array, grey: Array) -> Array:
    """Give a grey picture an axis for the channels, if `frames` has one."""
    return grey[..., None] if frames.ndim == 4 else grey


def _from_afar(rng: Generator, frames: Array, scale: float) -> tuple[Array, complex]:
    """Shrink the frames into a larger room. Also return where their corner now is."""
    height, width = frames.shape[1:3]
    small_width, small_height = max(round(width * scale), 1), max(round(height * scale), 1)
    left = int(rng.integers(width - small_width + 1))
    top = int(rng.integers(height - small_height + 1))
    room = cv2.resize(textures.room(rng), (width, height)) * rng.choice([0, 1, 1, 1])
    distant = np.empty_like(frames)
    distant[:] = _like(frames, room.astype(np.uint8))
    for target, frame in zip(distant[:, top : top + small_height, left : left + small_width], frames, strict=True):
        target[:] = cv2.resize(frame, (small_width, small_height))
    return distant, complex(left, top)


def _out_of_the_way(rng: Generator, frames: Array, path: Array | None) -> complex:
    """A place near an edge, from 0 to 1 on both axes. Of three, it is the furthest from `path`."""
    height, width = frames.shape[1:3]
    along = rng.uniform(0, 1, 3)
    inwards = rng.choice([0, 1], 3) + rng.uniform(-0.22, 0.22, 3)
    inwards = np.abs(1 - np.abs(1 - inwards))  # folded back into the picture
    places = np.where(rng.integers(2, size=3), along + 1j * inwards, inwards + 1j * along)
    shares = np.array([0.5 + 0.6j]) if path is None else path.real / width + 1j * path.imag / height
    return complex(places[np.abs(places[:, None] - shares).min(1).argmax()])


def _with_fan(rng: Generator, frames: Array, times_s: Array, place: complex) -> Array:
    height, width = frames.shape[1:3]
    centre = complex(place.real * width, place.imag * height)
    radius = min(width, height) * rng.uniform(*_FAN_RADIUS)
    squash = rng.choice([1, 1, rng.uniform(0.3, 1)])  # as of a ceiling fan, seen from the side
    blades = _blades(rng) * radius
    turns_per_s = np.exp(rng.uniform(*np.log(_FAN_TURNS_PER_S))) * rng.choice([-1, 1])
    tone = (float(rng.uniform(0, 255)),) * 3
    frames = frames.copy()
    for frame, time_s in zip(frames, times_s.tolist(), strict=True):
        turned = blades * cmath.exp(2j * np.pi * turns_per_s * time_s)
        corners = np.stack([centre.real + turned.real, centre.imag + turned.imag * squash], 2)
        outlines = list((corners * (1 << SUBPIXEL_BITS)).astype(np.int32))
        cv2.fillPoly(frame, outlines, tone, cv2.LINE_AA, SUBPIXEL_BITS)
    return frames


def _blades(rng: Generator) -> Array:
    """Return outlines [blades, corners] within the unit circle: wedges, bars or petals."""
    count = int(rng.integers(2, 7))
    tip, middle = rng.uniform(0.06, 1.4 / count, 2)
    root = rng.choice([0, 0.06])
    half = np.array([1j * root, 0.55 + 1j * middle * 0.8, 1 + 1j * tip])
    outline = np.r_[half, half[::-1].conj()]
    return np.asarray(outline * np.exp(2j * np.pi * np.arange(count) / count)[:, None])


def _with_curtain(rng: Generator, frames: Array, times_s: Array, place: complex) -> Array:
    """Add a patch of cloth or leaves that sways in its place."""
    rows, columns = _patch(frames, place, rng.uniform(0.1, 0.3), rng.uniform(0.15, 0.6))
    frames = frames.copy()
    patch = frames[:, rows, columns]
    height, width = patch.shape[1:3]
    cloth = textures.cloth(rng, height, width) + textures.clouds(rng, height, width, cell=4) * rng.uniform(0, 40)
    cloth = cloth.clip(0, 255).astype(np.uint8)
    offsets = np.sin(times_s * rng.uniform(2, 12)) * complex(*rng.normal(0, 3, 2))
    patch[:] = _like(frames, _shifted(np.broadcast_to(cloth, (len(frames), height, width)), offsets))
    return frames


def _with_screen(rng: Generator, frames: Array, times_s: Array, place: complex) -> Array:
    """Add a small picture in which somebody gestures."""
    scale = rng.uniform(*_SCREEN_SCALE)
    rows, columns = _patch(frames, place, scale, scale)
    programme = _programme(int(rng.integers(_PROGRAMMES)))[:, :, :: rng.choice([-1, 1])]
    shown = ((times_s + rng.uniform(0, 1)) * _PROGRAMME_RATE).astype(int) % len(programme)
    frames = frames.copy()
    for screen, index in zip(frames[:, rows, columns], shown, strict=True):
        screen[:] = _like(frames, cv2.resize(programme[index], screen.shape[1::-1]))
    return frames


@functools.lru_cache(maxsize=_PROGRAMMES)
def _programme(number: int) -> Array:
    rng = np.random.default_rng([3, number])
    script = natural_script(rng, str(rng.choice([*SHAPES, *STROKES * 8])))
    times_s = np.arange(0, script.duration_s, 1 / _PROGRAMME_RATE)
    return stage(rng, script, times_s, *_PROGRAMME_SIZE).frames


def _patch(frames: Array, place: complex, width_share: float, height_share: float) -> tuple[slice, slice]:
    """The rows and columns of a rectangle at `place` that lies within the picture."""
    height, width = frames.shape[1:3]
    top = int(place.imag * height * (1 - height_share))
    left = int(place.real * width * (1 - width_share))
    return slice(top, top + int(height * height_share) + 1), slice(left, left + int(width * width_share) + 1)


def _shifted(frames: Array, offsets: Array) -> Array:
    height, width = frames.shape[1:3]
    moved = np.empty(frames.shape, frames.dtype)
    for target, frame, offset in zip(moved, frames, offsets.tolist(), strict=True):
        matrix = np.array([[1, 0, offset.real], [0, 1, offset.imag]])
        cv2.warpAffine(frame, matrix, (width, height), dst=target, borderMode=cv2.BORDER_REPLICATE)
    return moved
