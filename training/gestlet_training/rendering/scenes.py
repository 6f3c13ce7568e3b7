"""Puts actors in a room and films them with an imperfect camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.rendering import stances, textures
from gestlet_training.rendering.actors import Arm, Hand, Person
from gestlet_training.rendering.scripts import Script
from gestlet_training.rendering.stances import wander

Actor = Arm | Person

# The least difference between the skin and the room, in grey levels.
_MIN_CONTRAST = 10  # a hand must be just visible
_MIN_CLEAN_CONTRAST = 60

_DRIFTS_PX = (0, 0, 0.7, 2, 5)  # one is drawn: from a fixed camera to one held in the hand
_PAN_CHANCE = 0.15  # only where nobody gestures: a pan moves the whole picture, and must not fire
_ROLL_PER_DRIFT_PX = 0.002  # radians: a camera that drifts more also turns more

# One draw picks who gestures: the first whose bound it is below, or else a whole person.
_ARM_ALONE_BELOW = 0.52
_ARM_BEFORE_A_PERSON_BELOW = 0.68
# The same for what a bystander does; the rest stand. Movement is what could be taken for a gesture.
_PASSING_BELOW = 0.5
_STOOPING_BELOW = 0.78
_BYSTANDER_COUNT_CHANCES = (0.17, 0.75, 0.08)  # of none, one and two


@dataclass(frozen=True, slots=True)
class Footage:
    """Grey frames [T, H, W], and the hand that acts in them, if any."""

    frames: Array
    hand: Hand | None


def film(
    rng: Generator,
    script: Script | None,
    times_s: Array,
    width: int,
    height: int,
    *,
    clean: bool = False,
    augmentation: Augmentation = DEFAULT_AUGMENTATION,
) -> Footage:
    """Render `script` at `times_s`, or with no script, a scene in which nobody gestures.

    A `clean` scene has a steady camera, even light, and a hand that stands out. In any other,
    `augmentation` says how often the camera has each fault.
    """
    size = complex(width, height)
    room = textures.room(rng)
    tone = _skin_tone(rng, room, _MIN_CLEAN_CONTRAST if clean else _MIN_CONTRAST)
    cast = _gesturing(rng, script, times_s, size, tone, clean=clean) if script else _bystanders(rng, times_s, size)

    drift = _camera_drift(rng, times_s, steady=clean, may_pan=not script)
    shifts = drift if clean else drift + camera.shake(rng, times_s, augmentation)
    zoom = max(width, height) / textures.ROOM_SIZE * rng.uniform(1.3, 2)
    tilt = rng.normal(0, 0.06)
    rolls = tilt + wander(rng, times_s, period_s=3).real * np.abs(drift).max() * _ROLL_PER_DRIFT_PX

    frames = np.empty((len(times_s), height, width), np.uint8)
    for index, shift in enumerate(shifts.tolist()):
        frame = _view_of_room(room, size, shift, zoom * np.exp(1j * rolls[index]))
        for actor in cast:
            actor.paint(frame, index, shift)
        frames[index] = cv2.convertScaleAbs(frame)
    if not clean:
        frames = camera.expose(rng, frames, times_s, augmentation)
    return Footage(frames, cast[-1].hand if script else None)


def _skin_tone(rng: Generator, room: Array, min_contrast: float) -> float:
    while True:
        tone = rng.uniform(20, 235)
        if abs(tone - np.median(room)) >= min_contrast:
            return tone


def _camera_drift(rng: Generator, times_s: Array, *, steady: bool, may_pan: bool) -> Array:
    """Return the slow part of the picture's offset in each frame, [T], in pixels."""
    drift = wander(rng, times_s, period_s=rng.uniform(1.5, 6))
    drift_px = 0 if steady else rng.choice(_DRIFTS_PX)
    drift = drift * drift_px
    if may_pan and rng.random() < _PAN_CHANCE:
        px_per_s = complex(*rng.normal(0, 20, 2))
        start_s = rng.uniform(0, 1)
        duration_s = rng.uniform(0.5, 3)
        drift = drift + px_per_s * np.clip(times_s - start_s, 0, duration_s)
    return drift


def _view_of_room(room: Array, size: complex, shift: complex, turn: complex) -> Array:
    """Return a float frame of the room, scaled and rotated about its middle by the factor `turn`."""
    origin = size / 2 + shift - turn * (1 + 1j) * textures.ROOM_SIZE / 2
    matrix = np.array([[turn.real, -turn.imag, origin.real], [turn.imag, turn.real, origin.imag]])
    frame = cv2.warpAffine(room, matrix, (int(size.real), int(size.imag)), borderMode=cv2.BORDER_REFLECT)
    return np.asarray(frame)


def _gesturing(
    rng: Generator, script: Script, times_s: Array, size: complex, tone: float, *, clean: bool
) -> list[Actor]:
    """Return the actors from back to front. The last one gestures."""
    if clean:
        return [Arm(rng, script, times_s, size, tone)]
    draw = rng.random()
    if draw < _ARM_ALONE_BELOW:
        return [Arm(rng, script, times_s, size, tone)]
    if draw < _ARM_BEFORE_A_PERSON_BELOW:
        arm = Arm(rng, script, times_s, size, tone)
        stance = stances.standing(rng, times_s, size, heads=rng.uniform(2, 4), sway=0.08)
        return [Person(rng, stance, times_s, tone), arm]
    heads = float(np.exp(rng.uniform(np.log(3.5), np.log(10))))
    stance = stances.standing(rng, times_s, size, heads, sway=rng.uniform(0, 0.1))
    return [Person(rng, stance, times_s, tone, script)]


def _bystanders(rng: Generator, times_s: Array, size: complex) -> list[Actor]:
    cast: list[Actor] = []
    for _ in range(rng.choice(3, p=_BYSTANDER_COUNT_CHANCES)):
        draw = rng.random()
        if draw < _PASSING_BELOW:
            stance = stances.passing(rng, times_s, size)
        elif draw < _STOOPING_BELOW:
            stance = stances.stooping(rng, times_s, size)
        else:
            heads = np.exp(rng.uniform(0.5, 2.4))
            stance = stances.standing(rng, times_s, size, heads, sway=rng.uniform(0, 0.4))
        cast.append(Person(rng, stance, times_s, tone=rng.uniform(30, 225)))
    return cast
