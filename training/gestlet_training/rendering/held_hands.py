"""Still pictures of a hand that holds some shape, from far off to filling the picture."""

import cmath
import functools
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet_training.augment import camera
from gestlet_training.rendering import hand_sprites, textures
from gestlet_training.rendering.actors import Person
from gestlet_training.rendering.hand_poses import any_pose
from gestlet_training.rendering.sprites import SHADOW_BLUR, Sprite, paint
from gestlet_training.rendering.stances import standing

# Drawing costs more than painting, so hands and scenes are numbered, kept and used again.
_STOCK_HANDS = 1000
_STOCK_SCENES = 250
_HANDS_PER_NEW_SCENE = 24  # the stock of scenes is renewed this much more slowly
_STOCK_TONE = 140  # kept hands have one tone, and are scaled to that of a scene
_STOCK_LENGTH_PX = 44

_MIN_LENGTH_PX = 22  # a smaller hand's fingers are under two pixels wide
_PERSON_CHANCE = 0.6  # a face and a hanging hand are what the finder must not take for the hand
_UPRIGHT_CHANCE = 0.7  # most shapes are shown with the fingers up
_NO_HAND_CHANCE = 0.08  # so that the reader can say that there is none
_SHADOW_CHANCE = 0.3


@dataclass(frozen=True, slots=True)
class HeldHand:
    picture: Array
    """Grey, [H, W]."""
    facts: Array | None
    """`HandPose.facts`, or None where no hand is in the picture."""
    middle: complex
    to_wrist: complex
    """From where a straight middle finger would end."""


@dataclass(frozen=True, slots=True)
class _Scene:
    picture: Array
    tone: float
    """Of the skin."""
    head_px: float | None
    """The head's height, if someone stands in the room."""


@functools.lru_cache(maxsize=2 * _STOCK_HANDS)
def _stock_hand(number: int) -> tuple[Array, Sprite]:
    pose = any_pose(np.random.default_rng([0, number]))
    sprite = hand_sprites.hand(number, _STOCK_TONE, pose, _STOCK_LENGTH_PX, forearm=True)
    return pose.facts(), sprite


@functools.lru_cache(maxsize=8 * _STOCK_SCENES)  # each comes in several sizes
def _stock_scene(number: int, width: int, height: int) -> _Scene:
    rng = np.random.default_rng([1, number])
    zoom = rng.uniform(0.6, 1.5)
    tone = rng.uniform(45, 205)
    corner = textures.room(rng)[: int(zoom * height), : int(zoom * width)]
    picture = cv2.resize(corner, (width, height))
    if rng.random() >= _PERSON_CHANCE:
        return _Scene(picture, tone, None)
    times_s = np.zeros(1)
    heads = np.exp(rng.uniform(0.1, 1.6))
    stance = standing(rng, times_s, complex(width, height), heads, sway=0)
    Person(rng, stance, times_s, tone).paint(picture, index=0, shift=0)
    return _Scene(picture, tone, float(stance.head_px[0]))


def held_hand(rng: Generator, width: int, height: int, first: int) -> HeldHand:
    """Return one picture. The stock starts at hand number `first`: raise it to bring in new ones."""
    scene_number = first // _HANDS_PER_NEW_SCENE + int(rng.integers(_STOCK_SCENES))
    scene = _stock_scene(scene_number, width, height)
    facts, sprite = _stock_hand(first + int(rng.integers(_STOCK_HANDS)))
    mirrored = scene.picture[:, :: _any_sign(rng)]
    picture = mirrored * np.float32(rng.uniform(0.7, 1.2))

    length = _hand_length(rng, scene)
    angle = rng.normal(0, 0.3) if rng.random() < _UPRIGHT_CHANCE else rng.uniform(-2.3, 2.3)
    to_wrist = 1j * length * cmath.exp(1j * angle)
    free_space = np.maximum([width - 0.8 * length, height - length], 10)
    offset = free_space * rng.uniform(-0.45, 0.45, 2)
    middle = complex(width, height) / 2 + complex(*offset)

    present = rng.random() > _NO_HAND_CHANCE
    if present:
        brightness = scene.tone * rng.uniform(0.8, 1.25) / _STOCK_TONE
        sprite = replace(sprite, grey=sprite.grey * brightness)
        _paint_hand(rng, picture, sprite, middle - to_wrist / 2, to_wrist, length)
    (exposed,) = camera.expose(rng, cv2.convertScaleAbs(picture)[None], times_s=np.zeros(1))
    return HeldHand(exposed, facts if present else None, middle, to_wrist)


def _any_sign(rng: Generator) -> int:
    return (-1, 1)[rng.integers(2)]


def _hand_length(rng: Generator, scene: _Scene) -> float:
    """Return a length in pixels that suits the person in the scene, or any if there is none."""
    height, width = scene.picture.shape
    if scene.head_px:
        length = scene.head_px * rng.uniform(0.85, 1.7)
    else:
        length = min(width, height) * np.exp(rng.uniform(-1.2, 0.3))
    return float(min(max(length, _MIN_LENGTH_PX), 0.8 * height))


def _paint_hand(rng: Generator, picture: Array, sprite: Sprite, tip: complex, to_wrist: complex, length: float) -> None:
    """Paint a left or a right hand, slim or broad, slightly blurred, and perhaps with a shadow."""
    girth = length / sprite.length * rng.uniform(0.9, 1.25) * _any_sign(rng)
    if rng.random() < _SHADOW_CHANCE:
        shadow_tip = tip + complex(*rng.normal(0, 0.25 * length, 2))
        shade = rng.uniform(0.1, 0.45)
        paint(picture, sprite, shadow_tip, shadow_tip + to_wrist, girth=girth, smear=SHADOW_BLUR, shade=shade)
    smear = complex(*rng.normal(0, 0.02 * length, 2))
    paint(picture, sprite, tip, tip + to_wrist, girth=girth, smear=smear)
