"""Still pictures of a hand that holds some shape, from far off to filling the picture."""

import cmath
import functools
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera as camera_faults
from gestlet_training.rendering import actors, hand_sprites, textures
from gestlet_training.rendering.hand_poses import any_pose
from gestlet_training.rendering.sprites import Sprite, paint

_STOCK = 1000
_TONE = 140


@dataclass(frozen=True, slots=True)
class HeldHand:
    picture: Array
    facts: Array | None
    """Of the pose; None where no hand is in the picture."""
    middle: complex
    to_wrist: complex
    """From where a straight middle finger would end."""


@functools.lru_cache(maxsize=2 * _STOCK)
def _hand(number: int) -> tuple[Array, Sprite]:
    pose = any_pose(np.random.default_rng([0, number]))
    sprite = hand_sprites.hand(number, _TONE, pose, 44, forearm=True)
    return pose.facts(), sprite


@functools.lru_cache(maxsize=2 * _STOCK)
def _scene(number: int, width: int, height: int) -> tuple[Array, float, float]:
    """A room, and the skin tone and head height of whoever stands in it."""
    rng, still, unit = np.random.default_rng([1, number]), np.zeros(1), 0.0
    zoom, tone = rng.uniform(0.6, 1.5), rng.uniform(45, 205)
    scene = cv2.resize(textures.room(rng)[: int(zoom * height), : int(zoom * width)], (width, height))
    if rng.random() < 0.6:
        stance = actors.standing(rng, still, complex(width, height), np.exp(rng.uniform(0.1, 1.6)), 0)
        actors.Person(rng, stance, still, tone).paint(scene, 0, 0)
        unit = float(stance.unit[0])
    return scene, tone, unit


def held_hand(rng: Generator, width: int, height: int, first: int) -> HeldHand:
    """Drawing costs more than painting, so hands and rooms come from a numbered stock that starts at `first`."""
    scene, tone, unit = _scene(first // 24 + int(rng.integers(_STOCK // 4)), width, height)
    facts, sprite = _hand(first + int(rng.integers(_STOCK)))
    picture = scene[:, :: int(rng.integers(2)) * 2 - 1] * np.float32(rng.uniform(0.7, 1.2))
    length = unit * rng.uniform(0.85, 1.7) if unit else min(width, height) * np.exp(rng.uniform(-1.2, 0.3))
    length = min(max(length, 22), 0.8 * height)
    to_wrist = 1j * length * cmath.exp(1j * (rng.normal(0, 0.3) if rng.random() < 0.7 else rng.uniform(-2.3, 2.3)))
    slack = np.maximum([width - 0.8 * length, height - length], 10) * rng.uniform(-0.45, 0.45, 2)
    middle, present = complex(width, height) / 2 + complex(*slack), rng.random() > 0.08
    if present:
        tip, sprite = middle - to_wrist / 2, replace(sprite, grey=sprite.grey * (tone * rng.uniform(0.8, 1.25) / _TONE))
        girth = length / sprite.length * rng.uniform(0.9, 1.25) * (int(rng.integers(2)) * 2 - 1)
        if rng.random() < 0.3:
            start = tip + complex(*rng.normal(0, 0.25 * length, 2))
            paint(picture, sprite, start, start + to_wrist, girth=girth, smear=5 + 5j, shade=rng.uniform(0.1, 0.45))
        paint(picture, sprite, tip, tip + to_wrist, girth=girth, smear=complex(*rng.normal(0, 0.02 * length, 2)))
    exposed = camera_faults.expose(rng, cv2.convertScaleAbs(picture)[None], np.zeros(1))[0]
    return HeldHand(exposed, facts if present else None, middle, to_wrist)
