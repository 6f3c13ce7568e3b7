"""Shows a take's keypoints again: as another person, from another angle, through a worse tracker."""

import warnings
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.inputs import KeypointInput
from gestlet.keypoints.points import with_presence
from gestlet.skeletons import BODY, HAND
from gestlet_training.augment.camera import tick_times
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream
from gestlet_training.rendering.actors import wander

_LEGS = [index for index, name in enumerate(BODY.joints) if name.endswith(("knee", "ankle", "foot"))]
_HIPS = [index for index, name in enumerate(BODY.joints) if name.endswith(("hip", "spine_base", "spine_mid"))]


def sample_poses(takes: Sequence[Take], count: int = 3000) -> Array:
    """Skeletons [N, J, D] from all through the takes."""
    each = -(-count // len(takes))
    clips = [(take, take.open()) for take in takes]
    shares = (np.arange(each) + 0.5) / each
    return np.concatenate([clip.data[clip.nearest(take.start_s + shares * take.duration_s)] for take, clip in clips])


def radius(poses: Array) -> float:
    """The typical distance of the joints from their middle, or 1 if there is none."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a pose may be all missing
        spread = np.nanmedian(
            np.sqrt(np.nanmean((poses - np.nanmean(poses, 1, keepdims=True)) ** 2, (1, 2)) * poses.shape[2])
        )
    return float(spread) if spread > 0 else 1.0


def _turn_spread(poses: Array) -> Array:
    """How far the poses are turned from their mean, about each axis, in radians."""
    whole = poses[np.isfinite(poses).all((1, 2))][:: max(len(poses) // 400, 1)]
    if len(whole) < 10 or poses.shape[2] == 2:
        return np.zeros(3)
    whole = whole - whole.mean(1, keepdims=True)
    left, _, right = np.linalg.svd(whole.transpose(0, 2, 1).astype(float) @ whole.mean(0))
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]
    return np.asarray(np.std([cv2.Rodrigues(turn)[0][:, 0] for turn in left @ right], 0))


class KeypointViews:
    def __init__(self, spec: KeypointInput, takes: Sequence[Take]) -> None:
        self._spec, self._poses = spec, sample_poses(takes)
        self._radius = radius(self._poses)
        # Data from one camera position is turned a little; data that already varies in angle, as much again.
        self._turns = (
            (0.08 + 0.6 * _turn_spread(self._poses)).clip(0, 0.55) if spec.axes == 3 else np.array([0, 0, 0.14])
        )
        self._parents = np.array(
            [joint if parent < 0 else parent for joint, parent in enumerate(spec.skeleton.parents)]
        )
        self._chain = np.eye(len(self._parents), dtype=np.float32)  # each joint, and the joints that it hangs from
        for _ in range(len(self._parents).bit_length()):
            self._chain = np.maximum(self._chain, self._chain[self._parents])
            self._chain = np.minimum(self._chain @ self._chain, 1)

    def background(self, rng: Generator, timing: Timing) -> Stream:
        """Nobody in view, or someone who keeps a pose and drifts about."""
        times_s = tick_times(rng, 2.5, timing)
        drift = wander(rng, times_s, 4) * self._radius * rng.uniform(0, 0.3)
        points = np.repeat(self._poses[None, rng.integers(len(self._poses))], len(times_s), 0)
        points[..., :2] += np.c_[drift.real, drift.imag][:, None]
        points[: rng.choice([len(times_s), int(rng.integers(len(times_s)))])] = np.nan
        return Stream(self._seen(rng, points), times_s, ())

    def ticks(self, rng: Generator, take: Take, source_s: Array, away: Array, times_s: Array) -> Array:
        clip = take.open()
        points = clip.data[clip.nearest(source_s)]
        if away.any() and rng.random() < 0.7:  # from or to any other pose, as between two gestures
            offsets = np.nan_to_num(self._poses[rng.integers(len(self._poses))] - points)
            points += away[:, None, None].astype(np.float32) * (offsets - offsets[:, :1])
        elif away.any():  # into or out of view
            points += (away[:, None] * rng.normal(0, self._radius, self._spec.axes))[:, None].astype(np.float32)
            points[away > 0.9] = np.nan
        return self._seen(rng, points)

    def difference(self, take: Take, times_s: Array) -> Array:
        """How far the skeleton at each time is from that at the first."""
        clip = take.open()
        points = clip.data[clip.nearest(times_s)]
        return np.asarray(np.nan_to_num(np.linalg.norm(points - points[0], axis=2)).mean(1))

    def _seen(self, rng: Generator, points: Array) -> Array:
        axes, joints = self._spec.axes, len(self._parents)
        bones = np.nan_to_num(points - points[:, self._parents])
        points = points + self._chain @ (bones * rng.normal(0, 0.1, (joints, 1)).astype(np.float32))
        turn = cv2.Rodrigues(rng.normal(0, self._turns))[0][:axes, :axes] * np.exp(rng.normal(0, 0.1, axes))
        if self._spec.tracking and self._spec.tracking.body:  # seen from further round, all is narrower
            turn[0] *= 1.15 * max(np.cos(rng.normal(0, 0.9)), 0.15)
        offsets = rng.normal(0, 0.045 * self._radius, (joints, axes))
        points = points @ turn.astype(np.float32) + offsets.astype(np.float32)
        if rng.random() < 0.5:
            points += rng.standard_normal(points.shape, np.float32) * np.float32(rng.uniform(0, 0.015) * self._radius)
        self._lose_some(rng, points)
        return with_presence(points)

    def _lose_some(self, rng: Generator, points: Array) -> None:
        tracking = self._spec.tracking
        if rng.random() < (0.3 if tracking else 0.1):
            points[rng.random(len(points)) < rng.uniform(0, 0.4)] = np.nan
        if rng.random() < 0.1:
            points[:, rng.random(points.shape[1]) < 0.1] = np.nan
        if self._spec.skeleton.joints[: len(BODY)] == BODY.joints and rng.random() < (0.2 if tracking else 0.04):
            points[:, _LEGS + _HIPS * int(rng.integers(2))] = np.nan
        if tracking and tracking.hands == 2 and rng.random() < 0.15:  # handedness was misjudged
            points[:, -2 * len(HAND) :] = np.roll(points[:, -2 * len(HAND) :], len(HAND), 1)
