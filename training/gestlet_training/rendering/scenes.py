"""Puts actors in a room and films them with an imperfect camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.rendering import textures
from gestlet_training.rendering.actors import Hand
from gestlet_training.rendering.casting import Casting
from gestlet_training.rendering.props import DRAWN, Props
from gestlet_training.rendering.scripts import Script
from gestlet_training.rendering.stances import wander

# The least difference between the skin and the room, in grey levels.
_MIN_CONTRAST = 16  # a hand must be just visible
_MIN_CLEAN_CONTRAST = 60

_DRIFTS_PX = (0, 0, 0.7, 2, 5)  # one is drawn: from a fixed camera to one held in the hand
_PAN_CHANCE = 0.15  # only where nobody gestures: a pan moves the whole picture, and must not fire
_ROLL_PER_DRIFT_PX = 0.002  # radians: a camera that drifts more also turns more

_SOMEONE_BEHIND_CHANCE = 0.25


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
    footage = stage(rng, script, times_s, width, height, clean=clean, augmentation=augmentation)
    if clean:
        return footage
    return Footage(camera.expose(rng, footage.frames, times_s, augmentation), footage.hand)


def stage(
    rng: Generator,
    script: Script | None,
    times_s: Array,
    width: int,
    height: int,
    *,
    clean: bool = False,
    augmentation: Augmentation = DEFAULT_AUGMENTATION,
    props: Props = DRAWN,
) -> Footage:
    """The same as `film`, but before the camera's exposure and noise."""
    size = complex(width, height)
    room = props.room(rng)
    tone = _skin_tone(rng, room, _MIN_CLEAN_CONTRAST if clean else _MIN_CONTRAST)
    casting = Casting(rng, times_s, size, props)
    cast = casting.gesturing(script, tone, clean=clean) if script else casting.bystanders()
    if not clean and cast and cast[-1].faces_camera and rng.random() < _SOMEONE_BEHIND_CHANCE:
        cast = casting.behind(cast[-1]) + cast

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
    return Footage(frames, cast[-1].hand if script else None)


def _skin_tone(rng: Generator, room: Array, min_contrast: float) -> float:
    room_tone = np.median(room[::4, ::4])
    while True:
        tone = rng.uniform(20, 235)
        if abs(tone - room_tone) >= min_contrast:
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
