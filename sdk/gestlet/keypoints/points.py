"""Brings points from any tracker or file into the form that a keypoint model reads."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.errors import InputError
from gestlet.pixels import FrameFormat
from gestlet.skeletons import BODY, BODY_SOURCES, HAND, HANDS, KINECT_20, MEDIAPIPE_33, OPENPOSE_25, Skeleton, to_body


def conform(
    points: Any, joints: Sequence[str] | None, wanted: Skeleton, axes: int, *, any_hands: bool = False
) -> Array:
    """Return points [..., J, D] in the model's skeleton and axes. Without `joints`, their count must tell."""
    if points is None:
        return np.full((len(wanted), axes), np.nan, np.float32)
    try:
        given = np.asarray(points, np.float32)
    except (TypeError, ValueError) as error:
        raise InputError(f"Keypoints must be numbers in the shape [joints, 2 or 3] ({error}).") from error
    if given.ndim < 2 or not axes <= given.shape[-1] <= 3:
        raise InputError(f"This model reads keypoints [{len(wanted)}, {axes}], got {list(given.shape)}.")
    count = given.shape[-2]
    if joints is not None and len(joints) != count:
        raise InputError(f"There are {count} points but {len(joints)} joint names.")
    layouts = [wanted]
    if wanted.joints == BODY.joints:
        layouts += [KINECT_20, MEDIAPIPE_33, OPENPOSE_25]
    if any_hands:
        layouts += [HAND, BODY + HANDS]
    for layout in layouts:
        if len(layout) == count and (joints is None or tuple(joints) == layout.joints):
            return _converted(given, layout, wanted, axes)
    theirs = f"{count} joints" if joints is None else ", ".join(joints)
    raise InputError(
        f"The keypoints have {theirs}, but the model reads {len(wanted)} in this order: {', '.join(wanted.joints)}. "
        "Reorder the points, or train on keypoints of this layout."
    )


def _converted(given: Array, layout: Skeleton, wanted: Skeleton, axes: int) -> Array:
    """Makes one copy only, since `given` may be hours of a recording."""
    try:
        points = _mapped(given[..., :axes], layout, wanted)
        np.copyto(points, np.nan, where=~given.any((-2, -1), keepdims=True))  # many trackers say "nobody" with zeros
    except MemoryError as error:
        raise InputError(
            f"There is not enough memory for {given.nbytes >> 20} MB of keypoints. Split them into shorter recordings."
        ) from error
    return points


def _mapped(points: Array, layout: Skeleton, wanted: Skeleton) -> Array:
    if layout is HAND and wanted is not HAND:
        return np.concatenate([points, np.full_like(points, np.nan)], -2)
    if layout.joints[-len(wanted) :] == wanted.joints:
        return points[..., -len(wanted) :, :].copy()
    return to_body(points, layout)


def standard(skeleton: Skeleton) -> Skeleton:
    """The skeleton that a model trained on `skeleton` reads."""
    return BODY if skeleton.joints in BODY_SOURCES else skeleton


def upright(points: Array, skeleton: Skeleton, frame_format: FrameFormat) -> Array:
    """Undo the rotation and mirroring of the picture in which `points` [..., J, D] were found, y being down."""
    if not frame_format.rotation and not frame_format.mirrored:
        return points
    turned = (points[..., 0] + 1j * points[..., 1]) * 1j ** (frame_format.rotation // 90)
    points = points.copy()
    points[..., 0] = -turned.real if frame_format.mirrored else turned.real
    points[..., 1] = turned.imag
    return np.asarray(points[..., skeleton.mirror_order(), :]) if frame_format.mirrored else points


def with_presence(points: Array) -> Array:
    """Points [..., D] with NaN where missing, to [..., D + 1] with zeros there and a last column of presence."""
    present = np.isfinite(points).all(-1, keepdims=True)
    return np.concatenate([np.where(present, points, 0), present], -1, dtype=np.float32)
