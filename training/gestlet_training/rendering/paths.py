"""The gestures that can be rendered. Points are x + iy, with y down, as in the picture."""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

POINTS = 48


@dataclass(frozen=True, slots=True, kw_only=True)
class Shape:
    """What a hand does during one gesture."""

    corners: tuple[complex, ...] = (0, 0)
    round: bool = False
    zoom: tuple[float, float] = (1, 1)
    fingers: tuple[float, float] | None = None
    """How open the hand is at the start and the end, where that is the gesture."""


def _circle(turns: float, start: float = 0) -> tuple[complex, ...]:
    return tuple(0.5 * cmath.exp(1j * (start + 2 * np.pi * turns * k / 24)) for k in range(25))


_DIRECTIONS = {"right": 1, "down": 1j, "left": -1, "up": -1j}
_DIAGONALS = {"down-right": 1 + 1j, "down-left": -1 + 1j, "up-left": -1 - 1j, "up-right": 1 - 1j}
_FIGURES: dict[str, tuple[complex, ...]] = {
    "vee": (0, 0.5 + 0.9j, 1),
    "peak": (0.9j, 0.5, 1 + 0.9j),
    "arrow-right": (0, 0.9 + 0.5j, 1j),
    "arrow-left": (0.9, 0.5j, 0.9 + 1j),
    "ell": (0, 1j, 1 + 1j),
    "corner": (0, 1, 1 + 1j),
    "jay": (1, 1 + 1j, 1j),
    "gamma": (1j, 0, 1),
    "zed": (0, 1, 1j, 1 + 1j),
    "en": (1j, 0, 1 + 1j, 1),
    "ex": (0, 1 + 1j, 1j, 1),
    "double-vee": (0, 0.25 + 0.8j, 0.5, 0.75 + 0.8j, 1),
    "triangle": (0.5, 1 + 0.9j, 0.9j, 0.5),
    "box": (0, 1, 1 + 1j, 1j, 0),
    "pentagram": tuple(0.5 * cmath.exp(2j * np.pi * (0.35 + 0.4 * k)) for k in range(6)),
}

SHAPES: dict[str, Shape] = {
    **{name: Shape(corners=(0, end)) for name, end in (_DIRECTIONS | _DIAGONALS).items()},
    **{name: Shape(corners=corners) for name, corners in _FIGURES.items()},
    **{f"{name}-back": Shape(corners=corners[::-1]) for name, corners in _FIGURES.items()},
    "clockwise": Shape(corners=_circle(1), round=True),
    "anticlockwise": Shape(corners=_circle(-1), round=True),
    "wave": Shape(corners=(0, 0.5, 0, 0.5, 0, 0.5)),
    "bounce": Shape(corners=(0, 0.5j, 0, 0.5j, 0, 0.5j)),
    "push": Shape(zoom=(0.8, 1.4)),
    "pull": Shape(zoom=(1.4, 0.8)),
    "open": Shape(fingers=(0, 1)),
    "close": Shape(fingers=(1, 0)),
}


def trace(rng: Generator, shape: Shape) -> Array:
    """Return one sloppy drawing of `shape`: POINTS points at equal times, about a unit wide, around 0."""
    corners = np.array(shape.corners, complex)
    size = max(np.ptp(corners.real), np.ptp(corners.imag), 1)
    progress = np.linspace(0, 1, POINTS)
    if shape.round:
        turns = rng.uniform(0.88, 1.2) * np.sign(corners[1].imag)
        corners = np.array(_circle(turns, rng.uniform(0, 2 * np.pi)))
    elif len(corners) > 2:
        corners += (rng.normal(0, 0.06, len(corners)) + 1j * rng.normal(0, 0.06, len(corners))) * size
    legs = (np.abs(np.diff(corners)) + 0.01) * np.exp(rng.normal(0, 0.2, len(corners) - 1))
    position = np.interp(progress, np.r_[0, np.cumsum(legs)] / legs.sum(), np.arange(len(corners)))
    ease = rng.uniform(0.1, 1) / (2 * np.pi)
    if shape.round:
        position = (progress - ease * np.sin(2 * np.pi * progress)) * (len(corners) - 1)
    else:
        position -= ease * np.sin(2 * np.pi * position)  # slow into every corner
    points = np.interp(position, np.arange(len(corners)), corners) / size
    if len(corners) == 2:
        points += (points[-1] - points[0]) * 1j * rng.normal(0, 0.06) * np.sin(np.pi * progress)
    stretch = np.exp(rng.normal(0, 0.13))
    points = (points.real * stretch + 1j * points.imag / stretch) * cmath.exp(1j * rng.normal(0, 0.12))
    middle = complex(points.real.max() + points.real.min(), points.imag.max() + points.imag.min()) / 2
    return np.asarray(points - middle)
