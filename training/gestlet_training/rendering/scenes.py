"""Puts actors in a room and films them with an imperfect camera."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera as camera_faults
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.rendering import actors, textures
from gestlet_training.rendering.actors import Arm, Hand, Person
from gestlet_training.rendering.scripts import Script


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

    A `clean` scene has a steady camera, even light, and a hand that stands out.
    """
    size = complex(width, height)
    room = textures.room(rng)
    tone = rng.uniform(20, 235)
    while abs(tone - np.median(room)) < (60 if clean else 10):
        tone = rng.uniform(20, 235)
    cast = _gesturing(rng, script, times_s, size, tone, clean) if script else _bystanders(rng, times_s, size)
    drift = actors.wander(rng, times_s, rng.uniform(1.5, 6)) * (0 if clean else rng.choice([0, 0, 0.7, 2, 5]))
    if not script and rng.random() < 0.15:
        drift = drift + complex(*rng.normal(0, 20, 2)) * np.clip(times_s - rng.uniform(0, 1), 0, rng.uniform(0.5, 3))
    shifts = drift + (0 if clean else camera_faults.shake(rng, times_s, augmentation))
    zoom = max(width, height) / textures.ROOM_SIZE * rng.uniform(1.3, 2)
    roll = rng.normal(0, 0.06) + actors.wander(rng, times_s, 3).real * np.abs(drift).max() * 0.002
    frames = np.empty((len(times_s), height, width), np.uint8)
    for index, shift in enumerate(shifts.tolist()):
        turn = zoom * np.exp(1j * roll[index])
        origin = size / 2 + shift - turn * (1 + 1j) * textures.ROOM_SIZE / 2
        matrix = np.array([[turn.real, -turn.imag, origin.real], [turn.imag, turn.real, origin.imag]])
        frame = cv2.warpAffine(room, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)
        for actor in cast:
            actor.paint(frame, index, shift)
        frames[index] = cv2.convertScaleAbs(frame)
    if not clean:
        frames = camera_faults.expose(rng, frames, times_s, augmentation)
    return Footage(frames, cast[-1].hand if script else None)


def _gesturing(
    rng: Generator, script: Script, times_s: Array, size: complex, tone: float, clean: bool
) -> list[Arm | Person]:
    kind = 0.0 if clean else rng.random()
    if kind < 0.68:
        arm = Arm(rng, script, times_s, size, tone)
        if kind < 0.52:
            return [arm]
        return [Person(rng, actors.standing(rng, times_s, size, rng.uniform(2, 4), 0.08), times_s, tone), arm]
    heads = float(np.exp(rng.uniform(np.log(3.5), np.log(10))))
    return [Person(rng, actors.standing(rng, times_s, size, heads, rng.uniform(0, 0.1)), times_s, tone, script)]


def _bystanders(rng: Generator, times_s: Array, size: complex) -> list[Arm | Person]:
    cast: list[Arm | Person] = []
    for _ in range(rng.choice(3, p=[0.17, 0.75, 0.08])):
        kind = rng.random()
        if kind < 0.5:
            stance = actors.passing(rng, times_s, size)
        elif kind < 0.78:
            stance = actors.stooping(rng, times_s, size)
        else:
            stance = actors.standing(rng, times_s, size, np.exp(rng.uniform(0.5, 2.4)), rng.uniform(0, 0.4))
        cast.append(Person(rng, stance, times_s, rng.uniform(30, 225)))
    return cast
