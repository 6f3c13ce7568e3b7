"""Brings points from any tracker or file into the form that a keypoint model reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError
from gestlet.inputs import KeypointInput
from gestlet.pixels import Layout
from gestlet.skeletons import BODY, BODY_SOURCES, HAND, HANDS, KINECT_20, MEDIAPIPE_33, Skeleton, to_body

VISIBLE = 0.5
"""MediaPipe invents body points that it cannot see; below this visibility they count as missing."""


def conform(points: Any, joints: Sequence[str] | None, spec: KeypointInput) -> Array:
    """Return points [..., J, D] in the model's skeleton and axes. Without `joints`, their count must tell."""
    wanted = spec.skeleton
    if points is None:
        return np.full((len(wanted), spec.axes), np.nan, np.float32)
    try:
        given = np.asarray(points, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"Keypoints must be numbers in the shape [joints, 2 or 3] ({error}).") from error
    if given.ndim < 2 or not spec.axes <= given.shape[-1] <= 3:
        raise InputError(f"This model reads keypoints [{len(wanted)}, {spec.axes}], got {list(given.shape)}.")
    count = given.shape[-2]
    if joints is not None and len(joints) != count:
        raise InputError(f"There are {count} points but {len(joints)} joint names.")
    for layout in (wanted, KINECT_20, MEDIAPIPE_33) if wanted.joints == BODY.joints else (wanted,):
        if len(layout) == count and (joints is None or tuple(joints) == layout.joints):
            return _converted(given, layout, spec)
    theirs = f"{count} joints" if joints is None else ", ".join(joints)
    raise InputError(
        f"The keypoints have {theirs}, but the model reads {len(wanted)} in this order: {', '.join(wanted.joints)}. "
        "Reorder the points, or train on keypoints of this layout."
    )


def _converted(given: Array, layout: Skeleton, spec: KeypointInput) -> Array:
    """Makes one copy only, since `given` may be hours of a recording."""
    try:
        points = given[..., : spec.axes].copy() if layout is spec.skeleton else to_body(given[..., : spec.axes], layout)
        np.copyto(points, np.nan, where=~given.any((-2, -1), keepdims=True))  # many trackers say "nobody" with zeros
    except MemoryError as error:
        raise InputError(
            f"There is not enough memory for {given.nbytes >> 20} MB of keypoints. Split them into shorter recordings."
        ) from error
    return points


def standard(skeleton: Skeleton) -> Skeleton:
    """The skeleton that a model trained on `skeleton` reads."""
    return BODY if skeleton.joints in BODY_SOURCES else skeleton


def upright(points: Array, skeleton: Skeleton, layout: Layout) -> Array:
    """Undo the rotation and mirroring of the picture in which `points` [J, D] were found, y being down."""
    if not layout.rotation and not layout.mirrored:
        return points
    turned = (points[:, 0] + 1j * points[:, 1]) * 1j ** (layout.rotation // 90)
    points = np.c_[-turned.real if layout.mirrored else turned.real, turned.imag, points[:, 2:]]
    return np.asarray(points[skeleton.mirror_order()]) if layout.mirrored else points


def with_presence(points: Array) -> Array:
    """Points [..., D] with NaN where missing, to [..., D + 1] with zeros there and a last column of presence."""
    present = np.isfinite(points).all(-1, keepdims=True)
    return np.concatenate([np.where(present, points, 0), present], -1, dtype=np.float32)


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
