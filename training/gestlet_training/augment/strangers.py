"""Makes up keypoints that must not fire: hands that accompany talk, and poses that are none of the user's.

Without them, a model gives whatever it sees to the nearest gesture. In shapes, T is ticks, N is
poses, J is joints and D is axes. A missing point is NaN.
"""

import warnings

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.skeletons import HAND, Skeleton
from gestlet_training.rendering.hand_poses import any_pose, relaxed_hand
from gestlet_training.rendering.stances import wander

_DRAWN_HAND_CHANCE = 0.55  # a hand comes from the renderer's model; otherwise it is one of the user's, distorted
_RELAXED_CHANCE = 0.6  # of a drawn hand; the others count, point or pinch
_UPRIGHT_CHANCE = 0.35
_TURNED_CHANCE = 0.45  # of a distorted part; the others have limbs or fingers bent
_ONE_HAND_CHANCE = 0.55
_COMES_OR_GOES_CHANCE = 0.4
_MOST_TRAVEL = 1.0  # in radii; a stranger that went further might draw one of the user's strokes

# A stranger must differ from each held pose by this many radii, in the joints that differ most.
# A smaller distance would refuse new people's poses, and a larger one would accept talk.
_NEAR_HAND = 0.5
_NEAR_BODY = 0.3
_DIFFERING_JOINTS = 4
_TRIES = 6


class Strangers:
    def __init__(self, skeleton: Skeleton, poses: Array, held_poses: Array) -> None:
        """`poses` [N, J, D] are any of the user's, and `held_poses` are those that must fire."""
        self._poses = poses[np.isfinite(poses).any((1, 2))]
        self._parts = skeleton.parts()
        self._is_hand = [
            skeleton.joints[joints[0]].endswith("wrist") and len(joints) == len(HAND) for joints in self._parts
        ]
        self._limbs = [_limbs(skeleton, joints) for joints in self._parts]
        self._held_shapes = [self._shapes_like(part, held_poses) for part in range(len(self._parts))]

    def usual_pose(self, rng: Generator) -> Array:
        """One of the user's poses [J, D], or a strange one in place of one that must fire."""
        pose = self._poses[rng.integers(len(self._poses))]
        return self.pose(rng) if self._is_near_a_hold(pose[None]) else np.asarray(pose)

    def pose(self, rng: Generator) -> Array:
        for _ in range(_TRIES):
            pose = self._changed(rng, self._poses[rng.integers(len(self._poses))])
            if not self._is_near_a_hold(pose[None]):
                return pose
        return np.full_like(pose, np.nan)

    def stream(self, rng: Generator, times_s: Array) -> Array:
        """Points [T, J, D] that keep a strange pose, or drift through several."""
        for _ in range(_TRIES):
            points = self._any_stream(rng, times_s)
            if not self._is_near_a_hold(points[::3]):
                return points
        return np.full_like(points, np.nan)

    def add_idle_hand(self, rng: Generator, points: Array, times_s: Array) -> None:
        """Where one of two hands is never in view, show it beside and below the other, in place."""
        hands = [joints for joints, is_hand in zip(self._parts, self._is_hand, strict=True) if is_hand]
        empty = [joints for joints in hands if np.isnan(points[:, joints]).all()]
        if len(hands) != 2 or len(empty) != 1:
            return
        (shown,) = (points[:, joints] for joints in hands if joints is not empty[0])
        shown = shown[np.isfinite(shown).all((1, 2))]
        if len(shown):
            middle, radius = _middle_and_radius(shown[0])
            middle[:2] += radius * np.array([rng.choice([-1, 1]) * rng.uniform(3, 9), rng.uniform(1, 9)])
            idle = middle + radius * _drawn_hand(rng, points.shape[2], relaxed=True)
            points[:, empty[0]] = idle + _travel(rng, times_s, points.shape[2])[:, None] * radius / 2

    def _any_stream(self, rng: Generator, times_s: Array) -> Array:
        base = self._poses[rng.integers(len(self._poses))]
        poses = np.stack([self._changed(rng, base) for _ in range(rng.choice([1, 1, 2, 3]))])
        # From 0 to the number of poses less one, and perhaps back, with rests at each.
        swing = wander(rng, times_s, period_s=rng.uniform(1, 5)).real * 0.7 + 0.5
        progress = swing.clip(0, 1) * (len(poses) - 1)
        earlier = progress.astype(int)
        later = np.minimum(earlier + 1, len(poses) - 1)
        points = poses[earlier] + (poses[later] - poses[earlier]) * (progress - earlier)[:, None, None]
        for joints in self._parts:
            _, radius = _middle_and_radius(base[joints])
            points[:, joints] += _travel(rng, times_s, base.shape[1])[:, None] * radius
        hands = [joints for joints, is_hand in zip(self._parts, self._is_hand, strict=True) if is_hand]
        if len(hands) == 2 and np.isfinite(base).all() and rng.random() < _ONE_HAND_CHANCE:
            points[:, hands[rng.integers(2)]] = np.nan
        if rng.random() < _COMES_OR_GOES_CHANCE:
            points[wander(rng, times_s, period_s=2).real > rng.uniform(-0.5, 1)] = np.nan
        return np.asarray(points, np.float32)

    def _changed(self, rng: Generator, pose: Array) -> Array:
        pose = pose.copy()
        for joints, limbs, is_hand in zip(self._parts, self._limbs, self._is_hand, strict=True):
            middle, radius = _middle_and_radius(pose[joints])
            if is_hand and rng.random() < _DRAWN_HAND_CHANCE:
                relaxed = rng.random() < _RELAXED_CHANCE
                pose[joints] = middle + radius * _drawn_hand(rng, pose.shape[1], relaxed=relaxed)
            elif not limbs or (is_hand and rng.random() < _TURNED_CHANCE):
                pose[joints] = middle + (pose[joints] - middle) @ _distortion(rng, pose.shape[1], np.pi)
            else:
                for limb in rng.permutation(len(limbs))[: rng.integers(1, 4)]:
                    root, *moved = limbs[limb]
                    pose[moved] = pose[root] + (pose[moved] - pose[root]) @ _bend(rng, pose.shape[1], is_hand)
        return pose

    def _shapes_like(self, part: int, poses: Array) -> Array:
        """The shapes [N, joints, D] of all parts of the same kind as `part`, and their mirror images."""
        alike = [other for other in self._parts if len(other) == len(self._parts[part])]
        shapes = np.concatenate([_shapes(poses[:, joints]) for joints in alike])
        shapes = shapes[np.isfinite(shapes).any((1, 2))]
        mirrored = shapes.copy()
        mirrored[..., 0] *= -1
        return np.concatenate([shapes, mirrored])

    def _is_near_a_hold(self, points: Array) -> bool:
        """Where there are hands, they decide. `points` is [T, J, D]."""
        for joints, held, is_hand in zip(self._parts, self._held_shapes, self._is_hand, strict=True):
            shapes = _shapes(points[:, joints])
            shapes = shapes[np.isfinite(shapes).any((1, 2))]
            if not len(held) or not len(shapes) or (any(self._is_hand) and not is_hand):
                continue
            squares = np.nan_to_num(np.square(shapes[:, None] - held).sum(3))
            distance = np.sqrt(np.sort(squares, 2)[..., -_DIFFERING_JOINTS:].mean(2).min())
            if distance < (_NEAR_HAND if len(self._is_hand) > 1 or is_hand else _NEAR_BODY):
                return True
        return False


def _limbs(skeleton: Skeleton, joints: list[int]) -> list[list[int]]:
    """Each unbranched chain that ends in a tip, such as a finger, from its first joint on."""
    parents = skeleton.parents
    limbs = []
    for tip in (joint for joint in joints if joint not in parents):
        limb = [tip]
        while parents[limb[0]] >= 0 and parents.count(parents[limb[0]]) == 1:
            limb.insert(0, parents[limb[0]])
        if len(limb) > 1:
            limbs.append(limb)
    # Where a limb forks at its end, as an arm does into thumb and fingertip, all that hangs from the shoulder moves.
    for shoulder in (joint for joint in joints if skeleton.joints[joint] in ("left_shoulder", "right_shoulder")):
        arm = [shoulder]
        for joint in arm:
            arm += [child for child, parent in enumerate(parents) if parent == joint]
        limbs += [arm, arm[1:]] if len(arm) > 2 else []
    return limbs


def _middle_and_radius(part: Array) -> tuple[Array, float]:
    """Both are NaN if the part [joints, D] is missing."""
    present = part[np.isfinite(part).all(1)]
    if not len(present):
        return part[0].copy(), np.nan
    middle = present.mean(0)
    return middle, float(np.sqrt(np.square(present - middle).sum(1).mean()))


def _shapes(parts: Array) -> Array:
    """Parts [N, joints, D], each centred and scaled to a radius of 1."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a part may be missing
        centred = parts - np.nanmean(parts, 1, keepdims=True)
        return np.asarray(centred / np.sqrt(np.nanmean(np.square(centred).sum(2), 1))[:, None, None])


def _drawn_hand(rng: Generator, axes: int, *, relaxed: bool) -> Array:
    """A left or right hand [21, axes] of radius 1, seen from any side."""
    pose = relaxed_hand(rng) if relaxed else any_pose(rng)
    joints = np.concatenate([np.zeros((1, 3)), pose.joints().reshape(-1, 3)]) * [rng.choice([-1, 1]), -1, 1]
    pitch = rng.normal(0, 0.8) if relaxed else pose.pitch
    turn = rng.normal(0, 0.3) if rng.random() < _UPRIGHT_CHANCE else rng.uniform(-np.pi, np.pi)
    for vector in ([0, pose.roll, 0], [pitch, 0, 0], [0, 0, turn]):
        joints = joints @ cv2.Rodrigues(np.array(vector, float))[0]
    return np.asarray(_shapes(joints[None, :, :axes])[0])


def _distortion(rng: Generator, axes: int, most_turn: float) -> Array:
    """A turn by up to `most_turn` radians, and a squeeze as when seen from the side, [axes, axes]."""
    turn = cv2.Rodrigues(np.array([0, 0, rng.uniform(-most_turn, most_turn)]))[0]
    squeeze = np.ones(3)
    squeeze[rng.integers(2)] = rng.uniform(0.3, 1)
    return np.asarray((squeeze[:, None] * turn)[:axes, :axes])


def _bend(rng: Generator, axes: int, is_finger: bool) -> Array:
    """A finger folds, or unfolds, mostly along itself. A limb swings."""
    if is_finger:
        return np.asarray(_distortion(rng, axes, 0.6) * rng.choice([-1.3, -0.6, 0.1, 0.4]))
    return np.asarray(cv2.Rodrigues(rng.normal(0, 1, 3))[0][:axes, :axes])


def _travel(rng: Generator, times_s: Array, axes: int) -> Array:
    """A wandering offset [T, axes], in radii: from none at all to the beat of lively talk."""
    offsets = wander(rng, times_s, period_s=rng.uniform(0.7, 4)) * _MOST_TRAVEL * rng.random() ** 2
    return np.column_stack([offsets.real, offsets.imag, np.zeros(len(times_s))])[:, :axes]
