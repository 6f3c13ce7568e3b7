"""Random grey surfaces: rooms, cloth and skin."""

import functools

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

ROOM_SIZE = 256


def clouds(rng: Generator, height: int, width: int, cell: float) -> Array:
    """Smooth noise of about unit spread, with features `cell` pixels wide."""
    coarse = rng.standard_normal((int(height / cell) + 2, int(width / cell) + 2), dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC))


def _stripes(rng: Generator, height: int, width: int, period: float) -> Array:
    angle = rng.choice([0, np.pi / 2, rng.uniform(0, np.pi)])
    y, x = np.ogrid[:height, :width]
    phase = (x * np.cos(angle) + y * np.sin(angle)) * (2 * np.pi / period)
    phase = phase.astype(np.float32) + clouds(rng, height, width, 60) * float(rng.choice([0, 0.5, 2]))
    return np.asarray(np.tanh(np.sin(phase) * rng.uniform(1, 5)))


def cloth(rng: Generator, height: int, width: int) -> Array:
    """Plain, creased, striped or checked fabric."""
    surface = rng.uniform(5, 235) + clouds(rng, height, width, rng.uniform(6, 30)) * rng.uniform(1, 16)
    for _ in range(rng.choice(3, p=[0.7, 0.15, 0.15])):
        surface += _stripes(rng, height, width, rng.uniform(7, 24)) * rng.uniform(10, 55)
    return np.asarray(surface, np.float32)


def skin(rng: Generator, height: int, width: int, tone: float) -> Array:
    """Skin of one tone, lit from a side."""
    side = np.linspace(-1, 1, width, dtype=np.float32) * rng.uniform(-0.5, 0.5)
    blotches = clouds(rng, height, width, 22) * rng.uniform(0, 0.13) + clouds(rng, height, width, 6) * 0.04
    return np.asarray(tone * (1 + side + blotches), np.float32)


@functools.lru_cache(maxsize=400)
def _room(number: int) -> Array:
    rng = np.random.default_rng(number)
    size = ROOM_SIZE
    room = np.full((size, size), rng.uniform(30, 225), np.float32)
    for _ in range(rng.choice([0, 3, 8, 25, 80, 250])):
        x, y = rng.integers(-20, size, 2).tolist()
        w, h = np.exp(rng.uniform(0.5, 4.9, 2)).astype(int).tolist()
        tone, kind = rng.uniform(0, 255), rng.random()
        if kind < 0.6:
            cv2.rectangle(room, (x, y), (x + w, y + h), tone, int(rng.choice([-1, -1, -1, 2])))
        elif kind < 0.8:
            cv2.ellipse(room, (x, y), (w // 3, h // 3), rng.uniform(0, 180), 0, 360, tone, -1)
        else:
            cv2.line(room, (x, y), (x + w * int(rng.choice([-2, 2])), y + 2 * h), tone, int(rng.integers(1, 7)))
    if rng.random() < 0.35:
        top = int(rng.choice([0, int(rng.integers(size // 2, size - 40))]))
        room[top:] += _stripes(rng, size - top, size, np.exp(rng.uniform(1.4, 3.8))) * rng.uniform(5, 60)
    for cell in (2.5, 9, 30, 110):
        room += clouds(rng, size, size, cell) * np.exp(rng.uniform(-1, 3.2))
    return np.asarray(cv2.GaussianBlur(room, (0, 0), rng.uniform(0.5, 1.3)))


def room(rng: Generator) -> Array:
    """A background, from a bare wall to a cluttered shelf."""
    picture = _room(int(rng.integers(400)))
    picture = np.roll(picture[:, :: rng.choice([-1, 1])], rng.integers(ROOM_SIZE), 1)
    shifted = (picture - picture.mean()) * rng.uniform(0.3, 1.1) * rng.choice([-1, 1]) + rng.uniform(25, 215)
    return np.asarray(shifted.clip(0, 255), np.float32)
