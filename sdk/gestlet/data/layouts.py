"""Gives bare points the skeleton that the user names, and keeps two layouts of 25 joints from being confused."""

import warnings

import numpy as np

from gestlet.arrays import Array
from gestlet.skeletons import BODY, NAMED, OPENPOSE_25, Skeleton

_FRAMES_LOOKED_AT = 20
_PLAINLY_SHORTER = 0.7  # in the wrong order, bones join joints that lie far apart
_OTHER = {BODY: ("OpenPose's BODY_25", "openpose25"), OPENPOSE_25: ("Kinect v2's", "kinect25")}


def in_layout(points: Array, layout: str) -> tuple[Array, Skeleton]:
    """Raises ValueError if points [T, J, 2 or 3] are plainly in the other order of 25 joints."""
    skeleton = NAMED[layout]
    if skeleton not in _OTHER or points.shape[1] != len(skeleton):
        return points, skeleton
    owner, other_layout = _OTHER[skeleton]
    sample = points[:: max(len(points) // _FRAMES_LOOKED_AT, 1), :, :2].astype(np.float64)
    sample[~sample.any(2)] = np.nan
    if _bone_length(sample, NAMED[other_layout]) < _PLAINLY_SHORTER * _bone_length(sample, skeleton):
        raise ValueError(f"its joints are in {owner} order, which {layout} is not; give --layout {other_layout}")
    if skeleton == OPENPOSE_25:  # its third value is a confidence, and a joint that it did not find is all zeros
        points = np.where(points[..., :2].any(2, keepdims=True), points[..., :2], np.nan)
    return points, skeleton


def _bone_length(points: Array, skeleton: Skeleton) -> float:
    """The mean of those that are present, or NaN."""
    children = [joint for joint, parent in enumerate(skeleton.parents) if parent >= 0]
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # points may be missing
        bones = points[:, children] - points[:, [skeleton.parents[child] for child in children]]
        return float(np.nanmean(np.linalg.norm(bones, axis=2)))
