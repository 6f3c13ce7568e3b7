"""Random grey surfaces: rooms, cloth and skin."""

import functools

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

ROOM_SIZE = 256

_ROOMS = 400  # drawing a room is slow, so this many are kept and shown in ever new ways
_OBJECT_COUNTS = (0, 3, 8, 25, 80, 250)  # one is drawn: from a bare wall to a cluttered shelf
# One draw picks an object's kind: the first whose bound it is below, or else a line.
_RECTANGLE_BELOW = 0.6
_ELLIPSE_BELOW = 0.8
_STRIPED_ROOM_CHANCE = 0.35  # blinds or floorboards, whose edges flicker when the camera shakes
_NOISE_CELLS_PX = (2.5, 9, 30, 110)  # from grain to uneven light
_STRIPE_LAYER_CHANCES = (0.7, 0.15, 0.15)  # of plain, striped and checked cloth
_FILLED = -1  # as OpenCV's line thickness


def clouds(rng: Generator, height: int, width: int, cell: float) -> Array:
    """Return smooth noise [height, width] of about unit spread, with features `cell` pixels wide."""
    coarse_shape = (int(height / cell) + 2, int(width / cell) + 2)
    coarse = rng.standard_normal(coarse_shape, dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC))


def _stripes(rng: Generator, height: int, width: int, period: float) -> Array:
    """Return stripes from -1 to 1: upright, level or slanted, straight or wavy, soft or sharp."""
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    y, x = np.ogrid[:height, :width]
    phase = (x * np.cos(angle) + y * np.sin(angle)) * (2 * np.pi / period)
    waviness = clouds(rng, height, width, cell=60) * float(rng.choice([0, 0.5, 2]))
    sharpness = rng.uniform(1, 5)
    return np.asarray(np.tanh(np.sin(phase.astype(np.float32) + waviness) * sharpness))


def cloth(rng: Generator, height: int, width: int) -> Array:
    """Return plain, creased, striped or checked fabric."""
    tone = rng.uniform(5, 235)
    creases = clouds(rng, height, width, cell=rng.uniform(6, 30)) * rng.uniform(1, 16)
    surface = tone + creases
    for _ in range(rng.choice(3, p=_STRIPE_LAYER_CHANCES)):
        surface += _stripes(rng, height, width, period=rng.uniform(7, 24)) * rng.uniform(10, 55)
    return np.asarray(surface, np.float32)


def skin(rng: Generator, height: int, width: int, tone: float) -> Array:
    """Return skin of one tone, lit from a side."""
    side_light = np.linspace(-1, 1, width, dtype=np.float32) * rng.uniform(-0.5, 0.5)
    blotches = clouds(rng, height, width, cell=22) * rng.uniform(0, 0.13)
    blotches += clouds(rng, height, width, cell=6) * 0.04
    return np.asarray(tone * (1 + side_light + blotches), np.float32)


def room(rng: Generator) -> Array:
    """Return a background [ROOM_SIZE, ROOM_SIZE]: a kept room, mirrored, shifted and lit anew."""
    picture = _kept_room(int(rng.integers(_ROOMS)))
    mirroring = rng.choice([-1, 1])
    picture = np.roll(picture[:, ::mirroring], rng.integers(ROOM_SIZE), 1)
    contrast = rng.uniform(0.3, 1.1)
    polarity = rng.choice([-1, 1])
    brightness = rng.uniform(25, 215)
    picture = (picture - picture.mean()) * contrast * polarity + brightness
    return np.asarray(picture.clip(0, 255), np.float32)


@functools.lru_cache(maxsize=_ROOMS)
def _kept_room(number: int) -> Array:
    rng = np.random.default_rng(number)
    size = ROOM_SIZE
    picture = np.full((size, size), rng.uniform(30, 225), np.float32)
    for _ in range(rng.choice(_OBJECT_COUNTS)):
        _draw_object(rng, picture)
    if rng.random() < _STRIPED_ROOM_CHANCE:
        floor_top = int(rng.integers(size // 2, size - 40))
        top = int(rng.choice([0, floor_top]))
        period = np.exp(rng.uniform(1.4, 3.8))
        picture[top:] += _stripes(rng, size - top, size, period) * rng.uniform(5, 60)
    for cell in _NOISE_CELLS_PX:
        picture += clouds(rng, size, size, cell) * np.exp(rng.uniform(-1, 3.2))
    return np.asarray(cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.5, 1.3)))


def _draw_object(rng: Generator, picture: Array) -> None:
    x, y = rng.integers(-20, ROOM_SIZE, 2).tolist()
    width, height = np.exp(rng.uniform(0.5, 4.9, 2)).astype(int).tolist()
    tone = rng.uniform(0, 255)
    draw = rng.random()
    if draw < _RECTANGLE_BELOW:
        thickness = int(rng.choice([_FILLED, _FILLED, _FILLED, 2]))
        cv2.rectangle(picture, (x, y), (x + width, y + height), tone, thickness)
    elif draw < _ELLIPSE_BELOW:
        angle = rng.uniform(0, 180)
        cv2.ellipse(picture, (x, y), (width // 3, height // 3), angle, 0, 360, tone, _FILLED)
    else:
        end = (x + width * int(rng.choice([-2, 2])), y + 2 * height)
        cv2.line(picture, (x, y), end, tone, int(rng.integers(1, 7)))
