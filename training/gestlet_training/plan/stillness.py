"""Measures how far frames or skeletons differ from one of them, beyond the sway of someone who holds still.

A change of 1 is the most that a held pose shows.
"""

import warnings

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.skeletons import Skeleton

_THUMBNAIL = 80
_SWAY_CELLS = 5  # an edge that stays within a square of this side has not moved
_CHANGED_LEVELS = 15  # above a camera's noise
_CHANGED_CELLS = 4  # a far hand that swipes changes several times as many

# In radii of the part, for the joints that move most. Fingers tremble more than limbs, for their size.
_HAND_SHAPE, _HAND_PLACE = 0.3, 0.8
_BODY_SHAPE, _BODY_PLACE = 0.1, 0.2
_MOVING_JOINTS = 3


def thumbnails(frames: Array) -> Array:
    """Frames [T, S, S] or [T, S, S, 3] to small grey ones."""
    if frames.ndim == 4:
        frames = frames[..., 1]
    return np.stack([cv2.resize(frame, (_THUMBNAIL, _THUMBNAIL), interpolation=cv2.INTER_AREA) for frame in frames])


def picture_change(pictures: Array, reference: Array) -> Array:
    """Of `thumbnails`, [T]."""
    nearby = np.ones((_SWAY_CELLS, _SWAY_CELLS), np.uint8)
    brightest = cv2.dilate(reference, nearby).astype(np.int16)
    darkest = cv2.erode(reference, nearby).astype(np.int16)
    changed = np.maximum(pictures - brightest, darkest - pictures) > _CHANGED_LEVELS
    return np.asarray(changed.sum((1, 2)) / _CHANGED_CELLS)


def pose_change(points: Array, reference: Array, skeleton: Skeleton) -> Array:
    """Of points [T, J, D], [T]. It is infinite where nothing of the reference is in view."""
    changes = []
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # points may be missing
        for joints in skeleton.parts():
            is_body = any(skeleton.joints[joint].endswith("shoulder") for joint in joints)
            shape_limit, place_limit = (_BODY_SHAPE, _BODY_PLACE) if is_body else (_HAND_SHAPE, _HAND_PLACE)
            part = reference[joints]
            radius = np.sqrt(np.nanmean(np.square(part - np.nanmean(part, 0)).sum(1)))
            moves = (points[:, joints] - part) / radius
            travel = np.nanmean(moves, 1)
            bending = np.nan_to_num(np.linalg.norm(moves - travel[:, None], axis=2), posinf=0)
            most = np.sort(bending, 1)[:, -_MOVING_JOINTS:].mean(1)
            changes.append(np.maximum(most / shape_limit, np.linalg.norm(travel, axis=1) / place_limit))
        return np.asarray(np.nan_to_num(np.nanmax(changes, 0), nan=np.inf, posinf=np.inf))
