"""Puts actors in a room and films them with an imperfect camera."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.rendering import clutter, stances, talking, textures
from gestlet_training.rendering.actors import Arm, Hand, Person
from gestlet_training.rendering.paths import STROKES
from gestlet_training.rendering.scripts import Script, natural_script
from gestlet_training.rendering.stances import wander

Actor = Arm | Person | clutter.Shape | clutter.Back

# The least difference between the skin and the room, in grey levels.
_MIN_CONTRAST = 16  # a hand must be just visible
_MIN_CLEAN_CONTRAST = 60

_DRIFTS_PX = (0, 0, 0.7, 2, 5)  # one is drawn: from a fixed camera to one held in the hand
_PAN_CHANCE = 0.15  # only where nobody gestures: a pan moves the whole picture, and must not fire
_ROLL_PER_DRIFT_PX = 0.002  # radians: a camera that drifts more also turns more

# One draw picks who gestures: the first whose bound it is below, or else a whole person.
_ARM_ALONE_BELOW = 0.45
_ARM_BEFORE_A_PERSON_BELOW = 0.6
# The same for what a bystander does; the rest stand. Movement is what could be taken for a gesture.
_TALKING_BELOW = 0.46
_LOOMING_BELOW = 0.64
_PASSING_BELOW = 0.83
_STOOPING_BELOW = 0.94
_BYSTANDER_COUNT_CHANCES = (0.08, 0.72, 0.2)  # of none, one and two
# One draw adds to a bystander, or to none, a back close to the camera, or else stirring shapes.
_BACK_BELOW = 0.13
_CLUTTER_BELOW = 0.38
_TRIES = 4  # to place a person so that the gesture stays in view
_QUIET_HANDS_CHANCE = 0.2  # of someone who talks

# The nearest person counts. Whoever is this many times smaller may do anything, and even gesture.
_BEHIND_RATIO = 2.2
_SOMEONE_BEHIND_CHANCE = 0.15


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
) -> Footage:
    """The same as `film`, but before the camera's exposure and noise."""
    size = complex(width, height)
    room = textures.room(rng)
    tone = _skin_tone(rng, room, _MIN_CLEAN_CONTRAST if clean else _MIN_CONTRAST)
    cast = _gesturing(rng, script, times_s, size, tone, clean=clean) if script else _bystanders(rng, times_s, size)
    if not clean and cast and cast[-1].faces_camera and rng.random() < _SOMEONE_BEHIND_CHANCE:
        cast = _behind(rng, cast[-1], times_s, size) + cast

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


def _gesturing(
    rng: Generator, script: Script, times_s: Array, size: complex, tone: float, *, clean: bool
) -> list[Actor]:
    """Return the actors from back to front. The last one gestures."""
    if clean:
        return [Arm(rng, script, times_s, size, tone)]
    if script.low and rng.integers(3):
        return [Person(rng, talking.seated(rng, times_s, size, nearest=2.8), times_s, tone, script)]
    draw = rng.random()
    if draw < _ARM_ALONE_BELOW:
        return [Arm(rng, script, times_s, size, tone)]
    if draw < _ARM_BEFORE_A_PERSON_BELOW:
        arm = Arm(rng, script, times_s, size, tone)
        stance = stances.standing(rng, times_s, size, heads=rng.uniform(1.6, 4), sway=rng.uniform(0, 0.2))
        return [Person(rng, stance, times_s, tone), arm]
    for _ in range(_TRIES):
        heads = float(np.exp(rng.uniform(np.log(3.3), np.log(11))))
        stance = stances.standing(rng, times_s, size, heads, sway=rng.uniform(0, 0.15))
        person = Person(rng, stance, times_s, tone, script)
        assert person.hand
        if person.hand.stays_in(size):
            return [person]
    return [Arm(rng, script, times_s, size, tone)]


def _behind(rng: Generator, nearest: Actor, times_s: Array, size: complex) -> list[Actor]:
    """Someone much further away than `nearest`, who gestures or talks; or nobody, if there is no room."""
    fewest_heads = max(_BEHIND_RATIO * min(size.real, size.imag) / nearest.head_px, 6)
    if fewest_heads > 13:
        return []
    stance = stances.standing(rng, times_s, size, rng.uniform(fewest_heads, 14), sway=rng.uniform(0, 0.3))
    stance = replace(stance, neck=stance.neck + rng.choice([-0.25, 0.25]) * size.real)
    tone = rng.uniform(30, 225)
    if rng.integers(3):
        return [Person(rng, stance, times_s, tone, natural_script(rng, str(rng.choice(STROKES))))]
    return [Person(rng, stance, times_s, tone, chatting=talking.chatting_hands(rng, times_s[-1]))]


def _bystanders(rng: Generator, times_s: Array, size: complex) -> list[Actor]:
    """Return them from back to front."""
    draw = rng.random()
    if draw < _CLUTTER_BELOW:
        people = [_bystander(rng, times_s, size) for _ in range(rng.integers(2))]
        if draw < _BACK_BELOW:
            return [*people, clutter.Back(rng, times_s, size)]
        return people + [clutter.Shape(rng, times_s, size) for _ in range(rng.integers(1, 5))]
    people = [_bystander(rng, times_s, size) for _ in range(rng.choice(3, p=_BYSTANDER_COUNT_CHANCES))]
    return sorted(people, key=lambda person: person.head_px)


def _bystander(rng: Generator, times_s: Array, size: complex) -> Actor:
    draw = rng.random()
    chatting = None
    if draw < _TALKING_BELOW:
        stance = talking.seated(rng, times_s, size)
        if rng.random() >= _QUIET_HANDS_CHANCE:
            chatting = talking.chatting_hands(rng, times_s[-1])
    elif draw < _LOOMING_BELOW:
        stance = talking.looming(rng, times_s, size)
    elif draw < _PASSING_BELOW:
        stance = stances.passing(rng, times_s, size)
    elif draw < _STOOPING_BELOW:
        stance = stances.stooping(rng, times_s, size)
    else:
        heads = np.exp(rng.uniform(0.5, 2.4))
        stance = stances.standing(rng, times_s, size, heads, sway=rng.uniform(0, 0.4))
    return Person(rng, stance, times_s, rng.uniform(30, 225), chatting=chatting)
