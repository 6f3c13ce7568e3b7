"""Reads the results of MediaPipe's Hand and Pose Landmarkers, without importing MediaPipe."""

from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError
from gestlet.skeletons import BODY, HAND, HANDS, MEDIAPIPE_33, Skeleton, to_body

VISIBLE = 0.5
"""MediaPipe invents body points that it cannot see; below this visibility they count as missing."""

_PARTS = {HAND: ["hands"], HANDS: ["hands"], BODY: ["body"], BODY + HANDS: ["body", "hands"]}


def is_mediapipe_result(points: Any) -> bool:
    first = points[0] if isinstance(points, tuple | list) and points else points
    return hasattr(first, "hand_landmarks") or hasattr(first, "pose_landmarks")


def from_mediapipe(results: Any, image_size: tuple[int, int] | None, skeleton: Skeleton) -> Array:
    """Convert a Hand or Pose Landmarker result, or a tuple of both, to points [J, 3] in pixels."""
    if image_size is None:
        raise InputError("MediaPipe divides x by the width and y by the height: pass image_size=(width, height).")
    width, height = image_size
    scale = np.array([width, height, width], np.float32)  # depth is on the scale of x
    if not isinstance(results, tuple | list):
        results = [results]
    parts = {}
    for result in results:
        if hasattr(result, "pose_landmarks"):
            parts["body"] = to_body(_body(result) * scale, MEDIAPIPE_33)
        else:
            parts["hands"] = _hands(result, slots=1 if skeleton == HAND else 2) * scale
    needed = _PARTS.get(skeleton, [])
    if needed != sorted(parts):
        wanted = " and ".join(needed) or ", ".join(skeleton.joints)
        raise InputError(f"These are MediaPipe results for {' and '.join(parts)}, but the model reads {wanted}.")
    return np.concatenate([parts[name] for name in needed])


def _body(result: Any) -> Array:
    """The first person's 33 points."""
    points = np.full((len(MEDIAPIPE_33), 3), np.nan, np.float32)
    for landmarks in result.pose_landmarks[:1]:
        for index, landmark in enumerate(landmarks):
            if landmark.visibility is None or landmark.visibility >= VISIBLE:
                points[index] = landmark.x, landmark.y, landmark.z
    return points


def _hands(result: Any, slots: int) -> Array:
    """With two slots, the left hand has the first."""
    points = np.full((slots, len(HAND), 3), np.nan, np.float32)
    for landmarks, sides in zip(result.hand_landmarks[:slots], result.handedness[:slots], strict=True):
        slot = 1 if slots == 2 and sides[0].category_name == "Right" else 0
        if not np.isnan(points[slot, 0, 0]):  # MediaPipe has given both hands the same side
            slot = 1 - slot
        points[slot] = [(landmark.x, landmark.y, landmark.z) for landmark in landmarks]
    return points.reshape(-1, 3)
