"""The joints of a hand in any shape.

The wrist is at the origin and a straight middle finger ends at y = 1. The thumb is towards +x, and the palm faces +z.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

POSE_FACTS = 20

STRAIGHT, FOLDED, HOOKED, FLAT, CURVED, PINCHING = (0, 0), (1.4, 1.7), (0.15, 1.5), (1.25, 0.1), (0.5, 0.7), (0.8, 1.1)
"""How a finger bends at its knuckle and at its middle joint, in radians."""
THUMB_OUT, THUMB_ALONG, THUMB_ACROSS, THUMB_OVER = (
    (0.53, 0.34, 0.04),
    (0.23, 0.6, 0.05),
    (-0.06, 0.4, 0.12),
    (0, 0.44, 0.26),
)
"""Where the thumb's tip is."""

_KNUCKLES = np.array([[0.135, 0.5, 0], [0.04, 0.52, 0], [-0.055, 0.5, 0], [-0.14, 0.45, 0]])
_BONES = np.outer([0.42, 0.46, 0.43, 0.34], [0.47, 0.3, 0.23])
_THUMB_ROOT = np.array([0.08, 0.12, 0.03])


@dataclass(frozen=True, slots=True)
class HandPose:
    bends: Array
    """[4, 2], from the index finger on."""
    thumb: Array
    spread: float = 0.15
    roll: float = 0
    """About the forearm; at 0 the palm faces the camera."""
    pitch: float = 0
    """Towards the camera."""

    def opened(self, share: float) -> "HandPose":
        """Part of the way from a fist to this shape."""
        return replace(
            self,
            bends=np.add(FOLDED, (self.bends - FOLDED) * share),
            thumb=np.add(THUMB_OVER, (self.thumb - THUMB_OVER) * share),
        )

    def joints(self) -> Array:
        """[5, 4, 3]: each finger from its root to its tip, the thumb first, before roll and pitch."""
        chord = self.thumb - _THUMB_ROOT
        bulge = np.array([0.8, -0.1, 0.45]) * math.sqrt(max(0.26 - chord @ chord, 0)) * 0.42
        thumb = _THUMB_ROOT + np.outer([0, 0.43, 0.75, 1], chord) + np.outer([0, 1, 0.8, 0], bulge)
        return np.concatenate([thumb[None], _fingers(self.bends, self.spread)])

    def facts(self) -> Array:
        """What tells shapes apart, each from 0 to 1, and the same for either hand."""
        tips = self.joints()[:, -1]
        reach = (tips[1:, 1] - _KNUCKLES[:, 1]) / _BONES.sum(1)
        touching = np.exp(-((tips[1:] - tips[0]) ** 2).sum(1) / 0.015)
        thumb = [tips[0, 0] * 2, (tips[0, 1] - 0.35) * 4]
        turn = [0.5 + math.cos(self.roll) / 2, math.sin(self.roll) ** 2]
        straight = [self.spread * 4 * (np.sum(reach > 0.8) > 1), np.mean(reach > 0.8), self.bends[:, 1].mean() / 1.7]
        half_bent = 1 - np.abs(reach - 0.35) * 2
        return np.asarray(np.r_[reach, touching, half_bent, thumb, turn, straight, 0.5 + self.pitch / 2].clip(0, 1))


def _fingers(bends: Array, spread: float) -> Array:
    angles = np.c_[bends, 0.6 * bends[:, 1]].cumsum(1)
    aside = (np.array([1.2, 0.1, -0.8, -2]) * spread * np.cos(bends[:, 0]))[:, None]
    directions = np.stack([np.cos(angles) * np.sin(aside), np.cos(angles) * np.cos(aside), np.sin(angles)], 2)
    return np.concatenate([_KNUCKLES[:, None], directions * _BONES[..., None]], 1).cumsum(1)


def hand_pose(bends: Array, thumb: tuple[float, float, float] | None, spread: float = 0.15) -> HandPose:
    """With no `thumb`, it touches the tips of the fingers that pinch."""
    if thumb is not None:
        return HandPose(bends, np.array(thumb), spread)
    pinching = np.abs(bends - PINCHING).sum(1)
    return HandPose(bends, _fingers(bends, spread)[pinching < pinching.min() + 0.3, -1].mean(0) - [0, 0.04, 0], spread)


def as_performed(rng: Generator, pose: HandPose, roll: float = 0) -> HandPose:
    """Nobody makes a shape exactly."""
    return HandPose(
        (pose.bends + rng.normal(0, 0.1, (4, 2))).clip(-0.2, 1.85),
        pose.thumb + rng.normal(0, 0.025, 3),
        max(pose.spread + rng.normal(0, 0.04), -0.02),
        roll + rng.normal(0, 0.35),
        rng.normal(0, 0.25),
    )


def any_pose(rng: Generator) -> HandPose:
    """Counting fingers, a pinch, a claw or a fist, from any side."""
    kind, bends = rng.random(), np.zeros((4, 2))
    thumbs = (THUMB_OUT, THUMB_OUT, THUMB_ALONG, THUMB_ACROSS, THUMB_OVER)
    thumb: tuple[float, float, float] | None = thumbs[rng.integers(len(thumbs))]
    if kind < 0.35:
        bends[rng.integers(5) :] = FOLDED
    elif kind < 0.52:
        bends[rng.random(4) < 0.5] = FOLDED
    elif kind < 0.74:
        bends[rng.integers(4)], thumb = PINCHING, None
    elif kind < 0.82:
        bends[:], thumb = PINCHING, None
        bends[0] = STRAIGHT if rng.random() < 0.25 else PINCHING
    else:
        bends[:] = (HOOKED, FLAT, CURVED, CURVED)[rng.integers(4)]
        bends[rng.choice([1, 2, 4, 4]) :] = FOLDED
    roll = rng.choice([0, np.pi, rng.uniform(-np.pi, np.pi)], p=[0.5, 0.22, 0.28])
    return as_performed(rng, hand_pose(bends, thumb, rng.choice([0, rng.uniform(0.1, 0.3)], p=[0.3, 0.7])), roll)


def pointing(rng: Generator) -> HandPose:
    bends = np.array([STRAIGHT, FOLDED, FOLDED, FOLDED])
    roll = rng.choice([0, np.pi, rng.uniform(-np.pi, np.pi)])
    return as_performed(rng, hand_pose(bends, THUMB_OUT if rng.random() < 0.3 else THUMB_OVER), roll)


def open_hand(rng: Generator, bend: tuple[float, float] = STRAIGHT) -> HandPose:
    pose = hand_pose(np.tile(bend, (4, 1)), THUMB_OUT if rng.random() < 0.6 else THUMB_ALONG, rng.uniform(0, 0.25))
    return as_performed(rng, pose, rng.choice([0, np.pi, rng.uniform(-np.pi, np.pi)]))
