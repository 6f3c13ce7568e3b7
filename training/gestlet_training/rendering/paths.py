"""The gestures that can be rendered. Points are x + iy, with y down, as in the picture."""

import cmath
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

POINTS = 48
"""Along one gesture: enough for the five sides of a pentagram to stay straight."""

_CIRCLE_SIDES = 24
_CIRCLE_TURNS = (0.88, 1.2)  # people stop short of a full circle, or overshoot
# Standard deviations of a drawing's faults. Larger ones make a model more forgiving, until similar
# shapes can no longer be told apart.
_CORNER_SPREAD = 0.06  # as a share of the shape's size
_BOW_SPREAD = 0.06  # as a share of a stroke's length
_LOG_PACE_SPREAD = 0.2  # of each side
_LOG_STRETCH_SPREAD = 0.13
_TILT_SPREAD = 0.12  # radians


@dataclass(frozen=True, slots=True, kw_only=True)
class Shape:
    """What a hand does during one gesture."""

    corners: tuple[complex, ...] = (0, 0)
    """The fingertips go through these in straight lines."""
    round: bool = False
    """Whether the corners only stand for a circle, which may start anywhere."""
    zoom: tuple[float, float] = (1, 1)
    """The hand's size at the start and the end."""
    fingers: tuple[float, float] | None = None
    """How open the hand is at the start and the end, where that is the gesture."""


def _circle(turns: float, start: float = 0) -> tuple[complex, ...]:
    angles = [start + 2 * np.pi * turns * corner / _CIRCLE_SIDES for corner in range(_CIRCLE_SIDES + 1)]
    return tuple(0.5 * cmath.exp(1j * angle) for angle in angles)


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
"""The shipped motion weights were pre-trained on all of these. Their order is that of the classes."""

STROKES = ("left", "right", "up", "down", "clockwise", "anticlockwise")
"""The shapes that people use most."""

STARTER_LABELS = {"clockwise": "circle", "anticlockwise": "circle"} | {name: name for name in _DIRECTIONS}
"""The starter's label for each shape on which it fires."""

KINDS = (
    ("left", "up-left", "down-left"),
    ("right", "up-right", "down-right"),
    ("up", "up-left", "up-right"),
    ("down", "down-left", "down-right"),
    ("clockwise", "anticlockwise", "box", "box-back", "triangle", "triangle-back"),
    ("anticlockwise", "clockwise", "box", "box-back", "triangle", "triangle-back"),
    ("zed", "zed-back", "ex", "ex-back"),
    ("vee", "vee-back", "ell", "jay-back"),
    ("peak", "peak-back"),
    ("double-vee", "double-vee-back", "en", "en-back"),
    ("wave",),
    ("bounce",),
    ("pentagram",),
    ("push",),
)
"""Shapes that people would call plainly different, each followed by those that could be a sloppy one of its kind."""


def trace(rng: Generator, shape: Shape) -> Array:
    """Return one sloppy drawing of `shape`: [POINTS] at equal times, about a unit wide, around 0."""
    corners = np.array(shape.corners, complex)
    size = max(np.ptp(corners.real), np.ptp(corners.imag), 1)
    if shape.round:
        direction = np.sign(corners[1].imag)
        turns = rng.uniform(*_CIRCLE_TURNS) * direction
        corners = np.array(_circle(turns, start=rng.uniform(0, 2 * np.pi)))
    elif len(corners) > 2:
        errors_x, errors_y = rng.normal(0, _CORNER_SPREAD, (2, len(corners)))
        corners += (errors_x + 1j * errors_y) * size

    positions = _paced(rng, corners, is_round=shape.round)
    points = np.interp(positions, np.arange(len(corners)), corners) / size
    if len(corners) == 2:  # a straight stroke bows to one side
        sideways = (points[-1] - points[0]) * 1j
        points += sideways * rng.normal(0, _BOW_SPREAD) * np.sin(np.pi * np.linspace(0, 1, POINTS))

    stretch = np.exp(rng.normal(0, _LOG_STRETCH_SPREAD))
    points = points.real * stretch + 1j * points.imag / stretch
    points = points * cmath.exp(1j * rng.normal(0, _TILT_SPREAD))
    middle = complex(points.real.max() + points.real.min(), points.imag.max() + points.imag.min()) / 2
    return np.asarray(points - middle)


def _paced(rng: Generator, corners: Array, *, is_round: bool) -> Array:
    """Return where the hand is at equal times, [POINTS]: 1.5 is half-way from corner 1 to corner 2."""
    progress = np.linspace(0, 1, POINTS)
    side_lengths = np.abs(np.diff(corners)) + 0.01  # never zero, even if the hand stays in place
    side_times = side_lengths * np.exp(rng.normal(0, _LOG_PACE_SPREAD, len(corners) - 1))
    easing = rng.uniform(0.1, 1) / (2 * np.pi)  # at its largest, the hand comes to a full stop
    if is_round:  # slow at the start and the end only
        return (progress - easing * np.sin(2 * np.pi * progress)) * (len(corners) - 1)
    corner_times = np.r_[0, np.cumsum(side_times)] / side_times.sum()
    positions = np.interp(progress, corner_times, np.arange(len(corners)))
    return np.asarray(positions - easing * np.sin(2 * np.pi * positions))  # slow into every corner
