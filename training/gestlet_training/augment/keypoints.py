"""Shows a take's keypoints again: as another person, from another angle, through a worse tracker.

In shapes, T is ticks, N is poses, J is joints and D is axes. A missing point is NaN.
"""

import math
import warnings
from collections import defaultdict
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet.inputs import KeypointInput
from gestlet.keypoints.points import with_presence
from gestlet.skeletons import BODY, HAND
from gestlet_training.augment.settings import Augmentation
from gestlet_training.augment.strangers import Strangers
from gestlet_training.data.takes import Take, gestures_in
from gestlet_training.fit.targets import Stream
from gestlet_training.rendering.stances import wander

_LEGS = [index for index, name in enumerate(BODY.joints) if name.endswith(("knee", "ankle", "foot"))]
_HIPS = [index for index, name in enumerate(BODY.joints) if name.endswith(("hip", "spine_base", "spine_mid"))]

# The spreads are standard deviations. Wider ones suit more people, but blur similar gestures.
_BONE_SPREAD = 0.1  # as a share of each bone's length
_LOG_STRETCH_SPREAD = 0.1  # of each axis
_JOINT_OFFSET_SPREAD = 0.045  # in radii: trackers disagree about where a joint is
_REACH_SPREAD = 0.15  # as a share of a movement
_MOST_STRAY = 0.3  # as a share of each bone's length
_MAX_JITTER = 0.015  # in radii
_MAX_GAP_SHARE = 0.4  # of a stream's ticks; enough must be left to show the gesture

# Standard deviations of the rotation, in radians. Data from one camera position is rotated a
# little. Data that already varies in angle is rotated more, since its cameras evidently move.
_ROTATION_2D = 0.14
_MIN_ROTATION_3D = 0.08
_MAX_ROTATION_3D = 0.55
_ROTATION_PER_MEASURED = 0.6

_MOST_HOLD_DRIFT = 0.3  # in radii
_HELD_SAMPLES = 150  # more would slow down the drawing of strangers
_OUT_OF_VIEW = 0.9  # the value of `Timeline.away` beyond which a leaving skeleton is lost


def sample_poses(takes: Sequence[Take], count: int = 3000) -> Array:
    """Return at least `count` poses [N, J, D], evenly spaced through each take."""
    per_take = math.ceil(count / len(takes))
    shares = (np.arange(per_take) + 0.5) / per_take
    poses = []
    for take in takes:
        clip = take.open()
        poses.append(clip.data[clip.nearest(take.start_s + shares * take.duration_s)])
    return np.concatenate(poses)


def _held_poses(takes: Sequence[Take], like: Array) -> Array:
    """Return poses [N, J, D] from the middle of holds, of each gesture alike. There may be none."""
    by_label = defaultdict(list)
    for take, span in gestures_in(takes):
        if span.held:
            clip = take.open()
            by_label[span.label].append(clip.data[clip.nearest(np.array((span.start_s + span.end_s) / 2))])
    each = math.ceil(_HELD_SAMPLES / max(len(by_label), 1))
    poses = [pose for poses in by_label.values() for pose in poses[:: math.ceil(len(poses) / each)]]
    return np.stack(poses) if poses else like[:0]


def radius(poses: Array) -> float:
    """Return the typical distance of a joint from the middle of its pose [N, J, D], or else 1."""
    axes = poses.shape[2]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # a pose may be all NaN
        centred = poses - np.nanmean(poses, 1, keepdims=True)
        radii = np.sqrt(np.nanmean(centred**2, (1, 2)) * axes)
        typical = np.nanmedian(radii)
    return float(typical) if typical > 0 else 1.0


class KeypointViews:
    """One body shape and one camera angle serve all ticks of a stream."""

    background_s = 2.5

    def __init__(self, takes: Sequence[Take], spec: KeypointInput, timing: Timing, augmentation: Augmentation) -> None:
        self._spec = spec
        self._augmentation = augmentation
        self.background_chance = min(augmentation.keypoint_background_chance + augmentation.stranger_chance, 1)
        self.mirror_chance = augmentation.keypoint_mirror_chance
        self._needs_sides = not takes[0].limits_of(NONE).mirrored
        self._mirror_order = spec.skeleton.mirror_order()
        poses = sample_poses(takes)
        self._middle = np.nan_to_num(poses).sum((0, 1)) / np.isfinite(poses).sum((0, 1), np.float32).clip(1)
        self._strangers = Strangers(spec.skeleton, poses, _held_poses(takes, poses))
        self._radius = radius(poses)
        self._rotation_spread = _rotation_spread(poses)
        parents = spec.skeleton.parents
        self._parents = np.array([joint if parent < 0 else parent for joint, parent in enumerate(parents)])
        self._ancestors = _ancestor_matrix(self._parents)

    def background(self, rng: Generator, times_s: Array) -> Stream:
        """Return a stream with strange movement, with nobody in view, or with someone who keeps a pose."""
        if rng.random() * self.background_chance < self._augmentation.stranger_chance:
            return Stream(self._augmented(rng, self._strangers.stream(rng, times_s), times_s), times_s, ())
        drift = wander(rng, times_s, period_s=4) * self._radius * rng.uniform(0, 0.3)
        points = np.repeat(self._strangers.usual_pose(rng)[None], len(times_s), 0)
        points[..., :2] += np.c_[drift.real, drift.imag][:, None]
        never = len(times_s)
        appears_at = rng.choice([never, int(rng.integers(len(times_s)))])
        points[:appears_at] = np.nan
        return Stream(self._augmented(rng, points, times_s), times_s, ())

    def ticks(self, rng: Generator, take: Take, source_s: Array, away: Array, times_s: Array) -> Array:
        """Return ticks [T, J, D + 1] that show the take at the times `source_s`."""
        clip = take.open()
        points = clip.data[clip.nearest(source_s)]
        if rng.random() < self._augmentation.other_style_chance:
            points = self._in_another_style(rng, points, times_s)
        if away.any():
            self._move_away(rng, points, away, holds=take.spans[0].held)
        if take.label and take.spans[0].held:  # a hand that holds a pose need not hold its place
            drift = wander(rng, times_s, period_s=3) * self._radius * _MOST_HOLD_DRIFT * rng.random() ** 2
            points[..., :2] += np.c_[drift.real, drift.imag][:, None].astype(np.float32)
        return self._augmented(rng, points, times_s)

    def mirrored(self, ticks: Array) -> Array:
        mirrored = ticks[:, self._mirror_order]
        mirrored[..., 0] *= -1
        return mirrored

    def difference(self, take: Take, times_s: Array) -> Array:
        """Return how far the joints at each time are from those at the first, on average."""
        clip = take.open()
        points = clip.data[clip.nearest(times_s)]
        distances = np.linalg.norm(points - points[0], axis=2)
        return np.asarray(np.nan_to_num(distances).mean(1))

    def _in_another_style(self, rng: Generator, points: Array, times_s: Array) -> Array:
        """Make each bone's movement larger or smaller, and let it stray slowly. What hangs from it moves along."""
        bones = np.nan_to_num(points - points[:, self._parents])
        present = np.isfinite(points).all(2, keepdims=True)
        moves = (bones - bones.sum(0) / present.sum(0).clip(1)) * present
        gains = rng.normal(0, _REACH_SPREAD) + rng.normal(0, _REACH_SPREAD, bones.shape[1:])
        waves = np.sin(times_s[:, None, None] * rng.uniform(1, 5, bones.shape[1:]) + rng.uniform(0, 7, bones.shape[1:]))
        lengths = np.linalg.norm(bones, axis=2, keepdims=True)
        changes = moves * gains + waves * lengths * rng.uniform(0, _MOST_STRAY)
        return np.asarray(points + self._ancestors @ changes.astype(np.float32))

    def _move_away(self, rng: Generator, points: Array, away: Array, *, holds: bool) -> None:
        """Blend `points` into another pose or slide them out of view, in place."""
        if rng.random() < self._augmentation.other_pose_chance:
            offsets = self._strangers.usual_pose(rng) - points
            lacking = np.isnan(offsets)
            for joints in self._spec.skeleton.parts():  # the first joint of each stays where it is
                offsets[:, joints] -= offsets[:, joints[:1]]
            points += away[:, None, None].astype(np.float32) * np.nan_to_num(offsets)
            if holds:  # or the pose would stay
                points[lacking & (away > 0)[:, None, None]] = np.nan
        else:
            travel = rng.normal(0, self._radius, self._spec.axes)
            points += (away[:, None] * travel)[:, None].astype(np.float32)
            points[away > _OUT_OF_VIEW] = np.nan

    def _augmented(self, rng: Generator, points: Array, times_s: Array) -> Array:
        """Turn points [T, J, D] into ticks [T, J, D + 1]."""
        if rng.random() < self._augmentation.idle_second_hand_chance:
            self._strangers.add_idle_hand(rng, points, times_s)
        points = self._with_other_bones(rng, points)
        points = self._middle + (points - self._middle) @ self._viewpoint(rng)
        offsets = rng.normal(0, _JOINT_OFFSET_SPREAD * self._radius, points.shape[1:])
        points = points + offsets.astype(np.float32)
        if rng.random() < self._augmentation.jitter_chance:
            jitter = rng.standard_normal(points.shape, np.float32)
            points += jitter * np.float32(rng.uniform(0, _MAX_JITTER) * self._radius)
        self._lose_points(rng, points)
        self._swap_hands(rng, points)
        # Ticks that one frame of a slow camera fills are the same.
        return with_presence(points[np.searchsorted(times_s, times_s)])

    def _with_other_bones(self, rng: Generator, points: Array) -> Array:
        """Lengthen or shorten each bone. All joints that hang from it move along."""
        bones = np.nan_to_num(points - points[:, self._parents])
        growth = rng.normal(0, _BONE_SPREAD, (len(self._parents), 1)).astype(np.float32)
        return np.asarray(points + self._ancestors @ (bones * growth))

    def _viewpoint(self, rng: Generator) -> Array:
        """Return a random rotation and stretch, [D, D]."""
        axes = self._spec.axes
        rotation, _ = cv2.Rodrigues(rng.normal(0, self._rotation_spread))
        matrix = rotation[:axes, :axes] * np.exp(rng.normal(0, _LOG_STRETCH_SPREAD, axes))
        return np.asarray(matrix.astype(np.float32))

    def _lose_points(self, rng: Generator, points: Array) -> None:
        """Set whole ticks, single joints or the legs to NaN, in place."""
        augmentation = self._augmentation
        if self._spec.tracking:
            gaps_chance = augmentation.tracker_gaps_chance
            no_legs_chance = augmentation.tracker_no_legs_chance
        else:
            gaps_chance = augmentation.keypoint_gaps_chance
            no_legs_chance = augmentation.keypoint_no_legs_chance

        ticks, joints, _ = points.shape
        if rng.random() < gaps_chance:
            points[rng.random(ticks) < rng.uniform(0, _MAX_GAP_SHARE)] = np.nan
        if rng.random() < augmentation.missing_joints_chance:
            points[:, rng.random(joints) < augmentation.each_joint_missing_chance] = np.nan
        has_body = self._spec.skeleton.joints[: len(BODY)] == BODY.joints
        if has_body and rng.random() < no_legs_chance:
            points[:, _LEGS] = np.nan
            hips_too = rng.integers(2) == 1
            if hips_too:
                points[:, _HIPS] = np.nan

    def _swap_hands(self, rng: Generator, points: Array) -> None:
        """Sometimes exchange two tracked hands, which are the last joints, in place."""
        tracking = self._spec.tracking
        if (
            tracking
            and tracking.hands == 2
            and not self._needs_sides
            and rng.random() < self._augmentation.swapped_hands_chance
        ):
            hands = points[:, -2 * len(HAND) :]
            hands[:] = np.roll(hands, len(HAND), 1)


def _ancestor_matrix(parents: Array) -> Array:
    """Return [J, J], in which a joint's row has 1 for itself and every joint that it hangs from."""
    ancestors = np.eye(len(parents), dtype=np.float32)
    for _ in range(len(parents).bit_length()):  # each round at least doubles the depth reached
        ancestors = np.maximum(ancestors, ancestors[parents])
        ancestors = np.minimum(ancestors @ ancestors, 1)
    return ancestors


def _rotation_spread(poses: Array) -> Array:
    """Return the standard deviation of the random rotation about x, y and z, in radians."""
    if poses.shape[2] == 2:
        return np.array([0, 0, _ROTATION_2D])
    spread = _MIN_ROTATION_3D + _ROTATION_PER_MEASURED * _measured_rotation(poses)
    return spread.clip(0, _MAX_ROTATION_3D)


def _measured_rotation(poses: Array) -> Array:
    """Return how far poses [N, J, 3] are rotated from their mean about each axis, in radians."""
    stride = max(len(poses) // 400, 1)  # a few hundred poses are enough for a spread
    complete = poses[np.isfinite(poses).all((1, 2))][::stride]
    if len(complete) < 10:
        return np.zeros(3)
    # The Kabsch algorithm gives the rotation that best lays each pose on the mean pose.
    centred = complete - complete.mean(1, keepdims=True)
    left, _, right = np.linalg.svd(centred.transpose(0, 2, 1).astype(float) @ centred.mean(0))
    left[:, :, 2] *= np.linalg.det(left @ right)[:, None]  # a rotation, never a reflection
    angles = [cv2.Rodrigues(rotation)[0][:, 0] for rotation in left @ right]
    return np.asarray(np.std(angles, 0))
