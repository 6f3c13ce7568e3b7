"""Shapes of no particular kind that stir or sway, and must not fire.

Real faces, sleeves and furniture look unlike anything that is drawn here. These shapes teach a model
to be quiet about whatever it does not know, unless that travels as a gesturing hand does.
"""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.rendering import textures
from gestlet_training.rendering.scripts import Keyframe, Script, idle_script, natural_script, plain_script
from gestlet_training.rendering.sprites import SUBPIXEL_BITS, Sprite, paint
from gestlet_training.rendering.stances import wander

_SIDE = 64  # of a shape's sprite
_LENGTH_SHARE = (0.08, 1.5)  # of the picture's short side
# A small shape moves less far than the smallest gesture. One too large for a hand may move by a share of its size.
_SMALL_TRAVEL_SHARE = 0.15
_LARGE_TRAVEL = 0.45
_ROUNDED_CHANCE = 0.7
_COLLAR_CHANCE = 0.6  # a light spot on a dark back could pass for a hand on an arm
_LOW_CHANCE = 0.6
_IDLE_S = 2.5
_IDLE_REACH = 0.12  # where a gesture is one unit wide


class Shape:
    """It offers what a scene asks of an actor."""

    hand = None
    faces_camera = False

    def __init__(self, rng: Generator, times_s: Array, size: complex) -> None:
        short_side = min(size.real, size.imag)
        self.head_px = length = short_side * np.exp(rng.uniform(*np.log(_LENGTH_SHARE)))
        self._sprite = _any_sprite(rng)
        self._girth = length / _SIDE * rng.uniform(0.5, 1.2)
        travel_px = max(_SMALL_TRAVEL_SHARE * short_side, _LARGE_TRAVEL * min(length, self._girth * _SIDE))
        middle = complex(size.real * rng.uniform(0, 1), size.imag * rng.uniform(0.1, 1.1))
        self._middles = middle + _moves(rng, times_s) * travel_px
        turns = rng.normal(0, 0.6) + wander(rng, times_s, period_s=2).real * rng.uniform(0, 0.15)
        self._halves = 0.5j * length * np.exp(1j * turns)

    def paint(self, frame: Array, index: int, shift: complex) -> None:
        middle, half = self._middles[index] + shift, self._halves[index]
        paint(frame, self._sprite, middle - half, middle + half, girth=self._girth)


class Back:
    """The back of someone right before the camera. All that moves is one sharp edge, much like an arm's."""

    hand = None
    faces_camera = False

    def __init__(self, rng: Generator, times_s: Array, size: complex) -> None:
        self.head_px = size.imag
        # From the neck over the shoulder and down the arm, in shares of the picture, and then out to the left.
        shoulder = complex(rng.uniform(0.2, 0.65), rng.uniform(0.1, 0.6))
        neck = shoulder - complex(rng.uniform(0.1, 0.3), rng.uniform(0.1, 0.3))
        crown = neck + complex(rng.uniform(-0.05, 0.1), -1)
        elbow = shoulder + complex(rng.uniform(-0.05, 0.25), 1.2)
        corners = np.array([crown, neck, shoulder - 0.04 - 0.05j, shoulder + 0.02 + 0.1j, elbow, -1 + 2j, -1 - 1j])
        collar = neck + np.array([0, complex(-0.15, rng.uniform(-0.1, 0.05)), complex(-0.35, rng.uniform(-0.1, 0.1))])
        points = np.r_[corners, collar]
        if rng.integers(2):
            points = 1 - points.conj()
        self._corners, collar = np.split(points.real * size.real + 1j * points.imag * size.imag, [len(corners)])
        if rng.integers(3):  # as clean and as long as a swipe, so that only the look tells it from one
            stroke = plain_script(rng, ["right"], rng.uniform(0.5, 2), rest_s=rng.uniform(0.1, 0.6))
            moves = stroke.at(times_s)[0] * rng.choice([-1, 1]) * size.real * rng.uniform(0.2, 0.55)
        else:
            moves = _moves(rng, times_s) * size.real * rng.uniform(0.2, 0.65)
        self._moves = moves.real + 0.3j * moves.imag
        height, width = int(size.imag), int(size.real)
        folds = textures.clouds(rng, height, width, cell=rng.uniform(5, 40)) * rng.uniform(0, 10)
        self._cloth = np.asarray(np.exp(rng.uniform(np.log(12), np.log(220))) + folds, np.float32)
        if rng.random() < _COLLAR_CHANCE:
            line = np.c_[collar.real, collar.imag].astype(np.int32)
            cv2.polylines(self._cloth, [line], False, rng.uniform(120, 250), int(rng.integers(2, 9)))

    def paint(self, frame: Array, index: int, shift: complex) -> None:
        offset = complex(self._moves[index] + shift)
        corners = (self._corners + offset) * (1 << SUBPIXEL_BITS)
        mask = np.zeros(frame.shape, np.uint8)
        cv2.fillPoly(mask, [np.c_[corners.real, corners.imag].astype(np.int32)], 255, cv2.LINE_AA, SUBPIXEL_BITS)
        matrix = np.array([[1, 0, offset.real], [0, 1, offset.imag]])
        cloth = cv2.warpAffine(self._cloth, matrix, frame.shape[::-1], borderMode=cv2.BORDER_REFLECT)
        frame += (cloth - frame) * mask / np.float32(255)


def idle_hand(rng: Generator) -> Script:
    """A hand that fidgets, or makes strokes that are too short or too low to be commands."""
    if rng.random() < _LOW_CHANCE:
        stroke = natural_script(rng, str(rng.choice(["left", "right", "left", "right", "clockwise", "anticlockwise"])))
        return replace(stroke, spans=[], later_returns=[], low=True)
    return idle_script(rng) if rng.integers(2) else _short_strokes(rng, _IDLE_S, _IDLE_REACH)


def _moves(rng: Generator, times_s: Array) -> Array:
    """Offsets [T] within a circle one unit wide: single strokes with rests between them, or a sway."""
    if rng.integers(3) == 0:
        return np.asarray(wander(rng, times_s, period_s=rng.uniform(0.8, 4)) * 0.25)
    return _short_strokes(rng, times_s[-1], reach=0.5).at(times_s)[0]


def _short_strokes(rng: Generator, duration_s: float, reach: float) -> Script:
    """Strokes as clean as a gesture's, mostly level or upright, that stay within `reach` of the middle."""
    axis = rng.choice([1, 1, 1j]) * np.exp(1j * rng.normal(0, 0.3)) * rng.choice([-1, 1])
    script = Script([0], [Keyframe(axis * reach * rng.uniform(0.3, 1))])
    script.rest(rng.uniform(0.2, 1.2))
    while script.duration_s < duration_s:
        axis *= -np.exp(1j * rng.normal(0, 0.4))
        script.move(Keyframe(axis * reach * rng.uniform(0.3, 1)), np.exp(rng.uniform(-1.5, 0.4)))
        script.rest(rng.uniform(0, 1.2))
    return script


def _any_sprite(rng: Generator) -> Sprite:
    """A blot or a polygon, covered with a piece of a room, of cloth or of skin."""
    axis = np.linspace(-1, 1, _SIDE, dtype=np.float32)
    mask = np.zeros((_SIDE, _SIDE), np.float32)
    if rng.random() < _ROUNDED_CHANCE:
        bumps = textures.clouds(rng, _SIDE, _SIDE, cell=rng.uniform(10, 30)) * rng.uniform(0.03, 0.2)
        mask[np.hypot(axis, axis[:, None]) + bumps < 0.8] = 1
    else:
        cv2.fillConvexPoly(mask, cv2.convexHull(rng.integers(2, _SIDE - 2, (8, 2), np.int32)), 1)
    surface = (
        textures.cloth(rng, _SIDE, _SIDE) if rng.integers(2) else textures.skin(rng, _SIDE, _SIDE, rng.uniform(20, 230))
    )
    details = cv2.resize(textures.room(rng), None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)[:_SIDE, :_SIDE]
    surface = surface + (details - details.mean()) * rng.choice([0, 0.5, 1.5])
    return Sprite(np.asarray(surface, np.float32), cv2.GaussianBlur(mask, (3, 3), 0.7), _SIDE / 2, _SIDE)
