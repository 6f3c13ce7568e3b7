"""Reads the results of MediaPipe's Hand and Pose Landmarkers, without importing MediaPipe."""

from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError
from gestlet.skeletons import BODY, HAND, HANDS, MEDIAPIPE_33, Skeleton, to_body

VISIBLE = 0.5
"""MediaPipe invents body points that it cannot see; below this visibility they count as missing."""


def is_mediapipe_result(points: Any) -> bool:
    first = points[0] if isinstance(points, tuple | list) and points else points
    return hasattr(first, "hand_landmarks") or hasattr(first, "pose_landmarks")


def from_mediapipe(results: Any, image_size: tuple[int, int] | None, skeleton: Skeleton) -> Array:
    """Convert a Hand or Pose Landmarker result, or a tuple of both, to points [J, 3] in pixels."""
    if image_size is None:
        raise InputError("MediaPipe divides x by the width and y by the height: pass image_size=(width, height).")
    scale = np.array([image_size[0], image_size[1], image_size[0]], np.float32)
    parts: dict[str, Array] = {}
    for result in results if isinstance(results, tuple | list) else (results,):
        if hasattr(result, "pose_landmarks"):
            body = np.full((len(MEDIAPIPE_33), 3), np.nan, np.float32)
            for index, mark in enumerate(result.pose_landmarks[0] if result.pose_landmarks else ()):
                if mark.visibility is None or mark.visibility >= VISIBLE:
                    body[index] = mark.x, mark.y, mark.z
            parts["body"] = to_body(body * scale, MEDIAPIPE_33)
        else:
            hands = np.full((1 if skeleton == HAND else 2, len(HAND), 3), np.nan, np.float32)
            for marks, sides in list(zip(result.hand_landmarks, result.handedness, strict=True))[: len(hands)]:
                slot = int(sides[0].category_name == "Right") % len(hands)
                slot = slot if np.isnan(hands[slot, 0, 0]) else 1 - slot
                hands[slot] = [(mark.x, mark.y, mark.z) for mark in marks]
            parts["hands"] = hands.reshape(-1, 3) * scale
    needed = {HAND: ["hands"], HANDS: ["hands"], BODY: ["body"], BODY + HANDS: ["body", "hands"]}.get(skeleton)
    if needed != sorted(parts):
        raise InputError(
            f"These are MediaPipe results for {' and '.join(parts)}, but the model reads "
            f"{' and '.join(needed) if needed else ', '.join(skeleton.joints)}."
        )
    return np.concatenate([parts[name] for name in needed or ()])
