"""Hands to train on: photographed ones, others put together from their fingers, and the renderer's own.

A hand is [21, 3] with y down. In `HandBank` it is centred, and a palm is 1 long.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.data.spans import NONE
from gestlet_training.rendering import hand_poses as poses
from gestlet_training.rendering.hand_poses import FOLDED, PINCHING, STRAIGHT
from recipes.made_up.hands import idle_hand
from recipes.starter_hands.photographed import SIDEWAYS_THUMB

POSES = ("palm", "fist", "thumbs-up", "thumbs-down", "point", "victory", "love-you", "ok", "shaka", "pinch")

# Which digits are stretched out, from the thumb on. With "p", thumb and index finger touch.
_DIGITS = {
    "palm": "11111",
    "fist": "00000",
    "thumbs-up": "10000",
    "thumbs-down": "10000",
    "point": "01000",
    "victory": "01100",
    "love-you": "11001",
    "ok": "pp111",
    "shaka": "10001",
    "pinch": "pp000",
}
_OTHER_DIGITS = sorted({"".join(digits) for digits in itertools.product("01", repeat=5)} - {*_DIGITS.values(), "11000"})
# The least and most by which a pose is turned from upright, in radians. Above 0, the thumb's side rises.
_TURNS = {"thumbs-up": (0.7, 1.7), "thumbs-down": (-2.2, -1.2), "shaka": (-0.3, 1.8), "pinch": (-1.0, 0.4)}
_UPRIGHT = (-0.55, 0.55)
_WRONG_BY = 0.5  # turned this much further, it is no gesture

_PALM = [0, 5, 9, 13, 17]
_DRAWN_CHANCE = 0.35
_PUT_TOGETHER_CHANCE = 0.4


class HandBank:
    def __init__(self, photographed: Iterable[tuple[str, Array]]) -> None:
        self._photographed = defaultdict(list)
        for label, hand in photographed:
            hangs = hand[9, 1] - hand[0, 1] > abs(hand[9, 0] - hand[0, 0])  # the tracker found the idle hand
            self._photographed[NONE if hangs else label].append(hand if hangs else _upright(hand))

    def posed(self, rng: Generator, label: str) -> Array:
        return _seen(rng, self._shape(rng, label), rng.uniform(*_TURNS.get(label, _UPRIGHT)))

    def other(self, rng: Generator) -> Array:
        """An upright hand that shows none of the poses."""
        draw = rng.random()
        if draw < 0.25:
            hand = self._pick(rng, NONE)
        elif draw < 0.5:  # half closed
            bends = np.tile(np.multiply(FOLDED, rng.uniform(0.3, 0.6, 2)), (4, 1))
            hand = _of_pose(rng, poses.hand_pose(bends, poses.THUMB_ALONG), rng.uniform(-np.pi, np.pi))
        elif draw < 0.62:  # edge on
            hand = _of_pose(rng, poses.open_hand(rng), np.pi / 2)
        else:
            hand = self._of_digits(rng, str(rng.choice(_OTHER_DIGITS)))
        return _seen(rng, hand, rng.uniform(*_UPRIGHT))

    def idle(self, rng: Generator) -> Array:
        """A relaxed hand, a tracker's mistake, or a pose that is turned the wrong way."""
        draw = rng.random()
        if draw < 0.5:
            return _seen(rng, idle_hand(rng), 0)
        if draw < 0.58:  # loosely closed, with the thumb on top
            bends = np.tile(np.multiply(FOLDED, rng.uniform(0.25, 0.6, 2)), (4, 1))
            hand = _of_pose(rng, poses.hand_pose(bends, poses.THUMB_OUT), rng.choice([0, np.pi]))
            return _seen(rng, _turned(hand, [rng.normal(0, 0.6), 0, 0]), rng.uniform(0.5, 1.8))
        if draw < 0.72:  # the knuckles stand one above the other, which is what a tracker makes of a face
            bends = np.tile([rng.uniform(1, 1.6), rng.uniform(0.3, 1.7)], (4, 1))
            bends[0, 0] *= rng.uniform(0.3, 1)
            hand = _of_pose(rng, poses.hand_pose(bends, None), rng.normal(1.5, 0.2))
            hand[5:, 1] += np.repeat(np.arange(4) - rng.uniform(0, 1.5), 4) * rng.uniform(0.07, 0.15)
            return _seen(rng, hand, rng.normal(0, 0.15))
        label = str(rng.choice(["palm", "palm", "fist", "fist", "point", "victory", "ok", "love-you"]))
        turn = rng.uniform(_UPRIGHT[1] + _WRONG_BY, np.pi) * rng.choice([-1, 1])
        return _seen(rng, self._shape(rng, label), turn)

    def sideways_thumb(self, rng: Generator) -> Array:
        return _seen(rng, self._shape(rng, "thumbs-up"), rng.choice([-0.3, np.pi]) + rng.uniform(-0.35, 0.35))

    def _shape(self, rng: Generator, label: str) -> Array:
        sources = [SIDEWAYS_THUMB, "thumbs-up", "thumbs-down"] if label.startswith("thumbs") else [label]
        if self._photographed[sources[0]] and rng.random() > _PUT_TOGETHER_CHANCE + _DRAWN_CHANCE / 2:
            return self._pick(rng, *sources)
        return self._of_digits(rng, _DIGITS[label])

    def _pick(self, rng: Generator, *labels: str) -> Array:
        hands = self._photographed[labels[rng.integers(len(labels))]]
        return np.asarray(hands[rng.integers(len(hands))])

    def _of_digits(self, rng: Generator, digits: str) -> Array:
        if rng.random() < _DRAWN_CHANCE + 0.45 * (digits == _DIGITS["pinch"]):
            return _drawn(rng, digits)
        donors = {
            "1": self._pick(rng, "palm"),
            "0": self._pick(rng, "fist", SIDEWAYS_THUMB),
            "p": self._pick(rng, "ok"),
        }
        thumbs = donors | {"0": self._pick(rng, "fist", "point"), "1": self._pick(rng, "palm", SIDEWAYS_THUMB, "shaka")}
        hand = donors[digits[rng.integers(2, 5)]].copy()
        for number, digit in enumerate(digits):
            donor = (donors if number else thumbs)[digit]
            joints = slice(1 + 4 * number, 5 + 4 * number)
            hand[joints] = donor[joints] - donor[joints.start] + hand[joints.start]
        return hand


def drawn_pose(rng: Generator, label: str) -> Array:
    """One of the poses by the renderer's hand alone, which needs no photos."""
    return _seen(rng, _drawn(rng, _DIGITS[label]), rng.uniform(*_TURNS.get(label, _UPRIGHT)))


def _drawn(rng: Generator, digits: str) -> Array:
    bends = np.array([{"1": STRAIGHT, "0": FOLDED, "p": PINCHING}[digit] for digit in digits[1:]], float)
    if digits == _DIGITS["pinch"]:
        bends[0] *= rng.uniform(0.5, 0.85)
        bends[1:] *= rng.uniform(0.85, 1)
    thumb = {"1": poses.THUMB_OUT, "0": (poses.THUMB_OVER, poses.THUMB_ACROSS)[rng.integers(2)], "p": None}[digits[0]]
    pose = poses.hand_pose(bends, thumb, rng.uniform(0.15 * (digits == _DIGITS["victory"]), 0.3))
    roll = rng.choice([0, 0, np.pi]) + (rng.uniform(0.4, 1.2) if thumb is None else 0)
    return _of_pose(rng, pose, -roll)


def _of_pose(rng: Generator, pose: poses.HandPose, roll: float) -> Array:
    joints = np.concatenate([np.zeros((1, 3)), poses.as_performed(rng, pose).joints().reshape(-1, 3)]) * [1, -1, -1]
    joints = _turned(joints, [0, roll, 0])
    return np.asarray(joints * [1 if np.cos(roll) > 0 else -1, 1, 1])


def _upright(hand: Array) -> Array:
    """With the wrist at 0, the middle knuckle one unit above it, and the thumb's side at positive x."""
    hand = hand - hand[0]
    hand = _turned(hand / np.linalg.norm(hand[9]), [0, 0, np.arctan2(hand[9, 0], -hand[9, 1])])
    return np.asarray(hand * [1 if hand[5, 0] > hand[17, 0] else -1, 1, 1])


def _turned(hand: Array, vector: list[float]) -> Array:
    return np.asarray(hand @ cv2.Rodrigues(np.array(vector, float))[0])


def _seen(rng: Generator, hand: Array, turn: float) -> Array:
    """Another person's left or right hand, from a little aside, as a tracker reads it. Returns [21, 2]."""
    fingers = hand[1:].reshape(5, 4, 3)
    fingers = fingers[:, :1] + (fingers - fingers[:, :1]) * rng.normal(1, 0.06) * rng.normal(1, 0.05, (5, 1, 1))
    hand = np.concatenate([hand[:1], fingers.reshape(-1, 3)]) * rng.normal(1, 0.07, 3)
    hand = _turned(_turned(hand, [rng.normal(0, 0.3), rng.normal(0, 0.4), 0]), [0, 0, turn])
    hand = (hand - hand.mean(0)) / np.linalg.norm(hand[_PALM[1:]] - hand[0], axis=1).mean()
    return np.asarray(hand[:, :2] * [rng.choice([-1, 1]), 1] + rng.normal(0, rng.uniform(0.005, 0.04), (21, 2)))
