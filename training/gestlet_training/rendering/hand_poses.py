"""The joints of a hand in any shape.

The wrist is at the origin and a straight middle finger ends at y = 1. The thumb is towards +x, and
the palm faces +z.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

POSE_FACTS = 20
"""The length of `HandPose.facts`."""

# How a finger bends at its knuckle and at its middle joint, in radians.
STRAIGHT = (0, 0)
FOLDED = (1.4, 1.7)
HOOKED = (0.15, 1.5)
FLAT = (1.25, 0.1)
CURVED = (0.5, 0.7)
PINCHING = (0.8, 1.1)

# Where the thumb's tip is.
THUMB_OUT = (0.53, 0.34, 0.04)
THUMB_ALONG = (0.23, 0.6, 0.05)
THUMB_ACROSS = (-0.06, 0.4, 0.12)
THUMB_OVER = (0, 0.44, 0.26)

# The proportions of a hand. Fingers are listed from the index finger on.
_KNUCKLES = np.array([[0.135, 0.5, 0], [0.04, 0.52, 0], [-0.055, 0.5, 0], [-0.14, 0.45, 0]])
_FINGER_LENGTHS = (0.42, 0.46, 0.43, 0.34)
_BONE_SHARES = (0.47, 0.3, 0.23)
_BONES = np.outer(_FINGER_LENGTHS, _BONE_SHARES)
_FAN = np.array([1.2, 0.1, -0.8, -2])  # how far each finger turns towards the thumb when they spread
_LAST_JOINT_BEND = 0.6  # a finger's last joint follows its middle one
_THUMB_ROOT = np.array([0.08, 0.12, 0.03])
_THUMB_LENGTH_SQUARED = 0.26
_THUMB_BOW = np.array([0.8, -0.1, 0.45])  # the way in which a bent thumb bulges

_EXTENDED = 0.8  # a finger that reaches this share of its length counts as straight

# One draw picks a kind of pose: the first whose bound it is below, or else a claw. A kind with a
# larger share is learnt better, at the cost of the others.
_COUNTING_BELOW = 0.35
_ANY_FINGERS_BELOW = 0.52
_ONE_FINGER_PINCH_BELOW = 0.74
_ALL_FINGERS_PINCH_BELOW = 0.82
_FOLDED_CHANCE = 0.5  # of each finger, so that all combinations are equally likely
_INDEX_STAYS_UP_CHANCE = 0.25  # while the other fingers pinch
_POINTING_THUMB_OUT_CHANCE = 0.3
_OPEN_THUMB_OUT_CHANCE = 0.6


@dataclass(frozen=True, slots=True)
class HandPose:
    bends: Array
    """[4, 2]: each finger's bend, from the index finger on."""
    thumb: Array
    """[3]: the place of its tip."""
    spread: float = 0.15
    """How far the fingers fan out, in radians."""
    roll: float = 0
    """About the forearm; at 0 the palm faces the camera."""
    pitch: float = 0
    """Towards the camera."""

    def opened(self, share: float) -> "HandPose":
        """Return the pose part of the way from a fist to this shape."""
        return replace(
            self,
            bends=np.add(FOLDED, (self.bends - FOLDED) * share),
            thumb=np.add(THUMB_OVER, (self.thumb - THUMB_OVER) * share),
        )

    def joints(self) -> Array:
        """Return [5, 4, 3]: each finger from root to tip, the thumb first, before roll and pitch."""
        # The nearer the thumb's tip is to its root, the more its two joints bulge.
        chord = self.thumb - _THUMB_ROOT
        spare_length = math.sqrt(max(_THUMB_LENGTH_SQUARED - chord @ chord, 0))
        bulge = _THUMB_BOW * spare_length * 0.42
        thumb = _THUMB_ROOT + np.outer([0, 0.43, 0.75, 1], chord) + np.outer([0, 1, 0.8, 0], bulge)
        return np.concatenate([thumb[None], _fingers(self.bends, self.spread)])

    def facts(self) -> Array:
        """Return what tells shapes apart, [POSE_FACTS], the same for either hand.

        The factors bring each value's usual range to about 0 to 1, and the rest is clipped.
        """
        tips = self.joints()[:, -1]
        thumb_tip, fingertips = tips[0], tips[1:]
        # One value for each finger.
        reach = (fingertips[:, 1] - _KNUCKLES[:, 1]) / _BONES.sum(1)
        touches_thumb = np.exp(-((fingertips - thumb_tip) ** 2).sum(1) / 0.015)
        half_bent = 1 - np.abs(reach - 0.35) * 2
        extended = reach > _EXTENDED
        whole_hand = [
            thumb_tip[0] * 2,
            (thumb_tip[1] - 0.35) * 4,
            0.5 + math.cos(self.roll) / 2,  # the palm or the back
            math.sin(self.roll) ** 2,  # edge on
            self.spread * 4 if extended.sum() > 1 else 0,  # one finger alone shows no spread
            extended.mean(),
            self.bends[:, 1].mean() / FOLDED[1],
            0.5 + self.pitch / 2,
        ]
        return np.asarray(np.r_[reach, touches_thumb, half_bent, whole_hand].clip(0, 1))


def _fingers(bends: Array, spread: float) -> Array:
    """Return the joints of the four fingers, [4, 4, 3], each from knuckle to tip."""
    angles = np.c_[bends, _LAST_JOINT_BEND * bends[:, 1]].cumsum(1)
    aside = (_FAN * spread * np.cos(bends[:, 0]))[:, None]  # bent fingers come together
    x = np.cos(angles) * np.sin(aside)
    y = np.cos(angles) * np.cos(aside)
    z = np.sin(angles)
    bones = np.stack([x, y, z], 2) * _BONES[..., None]
    return np.concatenate([_KNUCKLES[:, None], bones], 1).cumsum(1)


def hand_pose(bends: Array, thumb: tuple[float, float, float] | None, spread: float = 0.15) -> HandPose:
    """With no `thumb`, it touches the tips of the fingers that pinch."""
    if thumb is not None:
        return HandPose(bends, np.array(thumb), spread)
    from_pinching = np.abs(bends - PINCHING).sum(1)
    pinching = from_pinching < from_pinching.min() + 0.3
    fingertips = _fingers(bends, spread)[pinching, -1]
    just_below = fingertips.mean(0) - [0, 0.04, 0]
    return HandPose(bends, just_below, spread)


def as_performed(rng: Generator, pose: HandPose, roll: float = 0) -> HandPose:
    """Return the pose with small errors: nobody makes a shape exactly."""
    return HandPose(
        bends=(pose.bends + rng.normal(0, 0.1, (4, 2))).clip(-0.2, 1.85),  # as far as joints go
        thumb=pose.thumb + rng.normal(0, 0.025, 3),
        spread=max(pose.spread + rng.normal(0, 0.04), -0.02),
        roll=roll + rng.normal(0, 0.35),
        pitch=rng.normal(0, 0.25),
    )


def any_pose(rng: Generator) -> HandPose:
    """Return counting fingers, a pinch, a claw or a fist, from any side."""
    draw = rng.random()
    thumbs = (THUMB_OUT, THUMB_OUT, THUMB_ALONG, THUMB_ACROSS, THUMB_OVER)
    thumb: tuple[float, float, float] | None = thumbs[rng.integers(len(thumbs))]
    bends = np.zeros((4, 2))
    if draw < _COUNTING_BELOW:
        raised = rng.integers(5)
        bends[raised:] = FOLDED
    elif draw < _ANY_FINGERS_BELOW:
        bends[rng.random(4) < _FOLDED_CHANCE] = FOLDED
    elif draw < _ONE_FINGER_PINCH_BELOW:
        bends[rng.integers(4)] = PINCHING
        thumb = None
    elif draw < _ALL_FINGERS_PINCH_BELOW:
        bends[:] = PINCHING
        thumb = None
        if rng.random() < _INDEX_STAYS_UP_CHANCE:
            bends[0] = STRAIGHT
    else:
        bends[:] = (HOOKED, FLAT, CURVED, CURVED)[rng.integers(4)]
        clawing = rng.choice([1, 2, 4, 4])
        bends[clawing:] = FOLDED
    roll = rng.choice(_rolls(rng), p=[0.5, 0.22, 0.28])
    spread = rng.choice([0, rng.uniform(0.1, 0.3)], p=[0.3, 0.7])
    return as_performed(rng, hand_pose(bends, thumb, spread), roll)


def pointing(rng: Generator) -> HandPose:
    bends = np.array([STRAIGHT, FOLDED, FOLDED, FOLDED])
    roll = rng.choice(_rolls(rng))
    thumb = THUMB_OUT if rng.random() < _POINTING_THUMB_OUT_CHANCE else THUMB_OVER
    return as_performed(rng, hand_pose(bends, thumb), roll)


def open_hand(rng: Generator, bend: tuple[float, float] = STRAIGHT) -> HandPose:
    thumb = THUMB_OUT if rng.random() < _OPEN_THUMB_OUT_CHANCE else THUMB_ALONG
    pose = hand_pose(np.tile(bend, (4, 1)), thumb, spread=rng.uniform(0, 0.25))
    return as_performed(rng, pose, rng.choice(_rolls(rng)))


def relaxed_hand(rng: Generator) -> HandPose:
    """A hand that shows nothing: its fingers are all about as bent, and it is turned any way."""
    curl = rng.uniform(0, 1) * np.array(FOLDED) * rng.uniform(0.6, 1.1, 2)
    bends = curl * np.linspace(rng.uniform(0.5, 1), 1, 4)[:, None]  # the index finger bends least
    thumb = THUMB_OUT if rng.integers(3) == 0 else THUMB_ALONG
    return as_performed(rng, hand_pose(bends, thumb, spread=rng.uniform(0, 0.2)), rng.uniform(-np.pi, np.pi))


def _rolls(rng: Generator) -> list[float]:
    """Return three rolls to choose from: the palm to the camera, the back, and any angle."""
    return [0, np.pi, rng.uniform(-np.pi, np.pi)]
