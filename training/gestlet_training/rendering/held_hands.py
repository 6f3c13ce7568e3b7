"""Moments in which a hand holds a shape: many shapes, each for a few frames."""

import cmath
import functools
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training import camera_faults
from gestlet_training.rendering import actors, hand_sprites, textures
from gestlet_training.rendering.hand_poses import HandPose, any_pose
from gestlet_training.rendering.sprites import Sprite, paint

_KEPT = 1000


@dataclass(frozen=True, slots=True)
class HeldHand:
    frames: Array
    pose: HandPose
    tip: Array
    """Where a straight middle finger would end, in each frame."""
    to_wrist: complex


@functools.lru_cache(maxsize=_KEPT + _KEPT // 2)
def _numbered(number: int) -> tuple[HandPose, Sprite]:
    pose = any_pose(np.random.default_rng([0, number]))
    return pose, hand_sprites.hand(number, 140, pose, 48, forearm=True)


def held_hands(rng: Generator, times_s: Array, width: int, height: int, count: int, first: int) -> Iterator[HeldHand]:
    """`count` hands in turn before one room, where somebody may stand. They are from far off to filling the picture.

    Drawing a hand costs more than painting it, so the hands come from a numbered stock that starts at `first`.
    """
    size, tone = complex(width, height), rng.uniform(45, 200)
    scene = cv2.resize(textures.room(rng)[: int(1.2 * height), : int(1.2 * width)], (width, height))
    unit = 0.0
    if rng.random() < 0.55:
        stance = actors.standing(rng, times_s, size, np.exp(rng.uniform(0.3, 1.7)), 0)
        actors.Person(rng, stance, times_s, tone).paint(scene, 0, 0)
        unit = float(stance.unit[0])
    for _ in range(count):
        length = unit * rng.uniform(0.9, 1.8) if unit else min(width, height) * np.exp(rng.uniform(-1.3, 0.15))
        length, (pose, sprite) = min(max(length, 22), 0.75 * height), _numbered(first + int(rng.integers(_KEPT)))
        to_wrist = 1j * length * cmath.exp(1j * (rng.normal(0, 0.3) if rng.random() < 0.72 else rng.uniform(-2.2, 2.2)))
        room = np.maximum([width - length, height - length], 0) * rng.uniform(-0.45, 0.45, 2)
        speed = complex(*rng.normal(0, 1, 2)) * length * np.exp(rng.uniform(-5, 0))
        tremor = (rng.normal(0, 1, (len(times_s), 2)) @ [1, 1j]) * length * rng.choice([0, 0.002, 0.008])
        tip = size / 2 + complex(*room) - 0.5 * to_wrist + speed * (times_s - times_s[-1]) + tremor
        sprite = replace(sprite, grey=sprite.grey * (tone * rng.uniform(0.8, 1.2) / 140))
        behind = scene[:, :: rng.choice([-1, 1])] * np.float32(rng.uniform(0.7, 1.2))
        if rng.random() < 0.3:
            start = tip[-1] + complex(*rng.normal(0, 0.25 * length, 2))
            paint(behind, sprite, start, start + to_wrist, smear=4 + 4j, shade=rng.uniform(0.1, 0.45))
        frames = np.empty((len(times_s), height, width), np.uint8)
        for frame, place, shift in zip(frames, tip, camera_faults.shake(rng, times_s), strict=True):
            picture = behind.copy()
            paint(picture, sprite, place, place + to_wrist, smear=speed * 0.02)
            matrix = np.array([[1, 0, shift.real], [0, 1, shift.imag]])
            cv2.warpAffine(
                cv2.convertScaleAbs(picture), matrix, (width, height), frame, borderMode=cv2.BORDER_REPLICATE
            )
        yield HeldHand(camera_faults.expose(rng, frames, times_s), pose, tip, to_wrist)
