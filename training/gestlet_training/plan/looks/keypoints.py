"""The look of a gesture in keypoints. In shapes, T is moments, J is joints and D is axes."""

import warnings
from collections.abc import Sequence

import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet.keypoints.points import upright
from gestlet.pixels import FrameFormat
from gestlet.skeletons import Skeleton
from gestlet_training.augment.keypoints import radius, sample_poses
from gestlet_training.data.takes import Take
from gestlet_training.plan.looks.record import BEGINNINGS, Look, Looks, look_at

_BUDGET = 1500
_MOMENTS = 36
_POINTS = 10  # along the way: enough to tell a circle from a swipe
_SMALL_MOVEMENT = 0.1  # in radii; a movement about this small fades out, instead of magnifying noise
_BODY_POSTURE = 0.5  # how people stand differs more than how they hold a hand, so it counts for less
_PLACES_APART = 2.5  # in radii

# A path goes one way if it is this long, in radii, and is either mostly sideways or encloses much of a circle.
_MIN_TRAVEL = 0.6
_SIDEWAYS_SHARE = 0.6
_CIRCLE_SHARE = 0.5

_MIRROR = FrameFormat(mirrored=True)


def keypoint_looks(takes: Sequence[Take], skeleton: Skeleton) -> Looks:
    poses = sample_poses(takes, count=300)
    usual_size = max(radius(poses[:, joints]) for joints in skeleton.parts())
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # points may be missing
        return look_at(takes, lambda take, span: _look(take, span, skeleton, usual_size), _BUDGET)


def _look(take: Take, span: Span, skeleton: Skeleton, usual_size: float) -> Look:
    clip = take.open()
    points = clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, _MOMENTS))]
    seen = np.isfinite(points).any((1, 2))
    points = points[seen] if seen.any() else points
    size = radius(points[:, max(skeleton.parts(), key=lambda joints: np.isfinite(points[:, joints]).sum())])
    whole = _along_the_way(points, 1)
    mirrored = upright(whole, skeleton, _MIRROR)
    form = _form(whole, skeleton)
    return Look(
        label=span.label,
        group=take.item.group,
        held=span.held,
        form=form,
        backwards=_form(whole[::-1], skeleton),
        beginnings=np.stack([_form(_along_the_way(points, share), skeleton) for share in BEGINNINGS]),
        sided=form,
        mirrored=_form(mirrored, skeleton),
        ways=("", "") if span.held else (_way(whole / size), _way(mirrored / size)),
        duration_s=span.duration_s,
        place=np.nan_to_num(np.nanmean(points, (0, 1))) / (_PLACES_APART * usual_size),
        is_of_legs=_busiest_joint(points, skeleton).endswith(("knee", "ankle", "foot")),
    )


def _busiest_joint(points: Array, skeleton: Skeleton) -> str:
    """The one that moves most about the middle of all."""
    spreads = np.nanstd(points - np.nanmedian(points, 1, keepdims=True), 0)
    return skeleton.joints[int(np.nan_to_num(np.linalg.norm(spreads, axis=1)).argmax())]


def _along_the_way(points: Array, share: float) -> Array:
    """Poses at equal distances along that share of the movement, so that pace and pauses do not count."""
    moves = np.square(np.nan_to_num(np.diff(points, axis=0))).sum((1, 2)) ** 0.5
    moves = (moves - moves.min(initial=np.inf)).clip(0) + 1e-9  # less the tracker's jitter
    travelled = np.r_[0, moves.cumsum()]
    moments = np.interp(np.linspace(0.01, 0.99 * share, _POINTS) * travelled[-1], travelled, np.arange(len(points)))
    earlier = moments.astype(int)
    later = np.minimum(earlier + 1, len(points) - 1)
    return np.asarray(points[earlier] + (points[later] - points[earlier]) * (moments - earlier)[:, None, None])


def _form(points: Array, skeleton: Skeleton) -> Array:
    """Each part's mean posture, and how its joints move about that."""
    pieces = []
    for joints in skeleton.parts():
        part = points[:, joints] / radius(points[:, joints])
        mean = np.nanmean(part, 0)
        posture = np.nan_to_num(mean - np.nanmean(mean, 0)) / np.sqrt(len(joints))
        if any(skeleton.joints[joint].endswith("shoulder") for joint in joints):
            posture *= _BODY_POSTURE
        movement = np.nan_to_num(part - mean) / np.sqrt(len(points) * len(joints))
        pieces += [posture.ravel(), movement.ravel() / (np.linalg.norm(movement) + _SMALL_MOVEMENT)]
    return np.concatenate(pieces)


def _way(points: Array) -> str:
    """Of the joint that travels furthest. `points` [T, J, D] are in radii."""
    moves = np.nan_to_num(np.diff(points, axis=0))
    lengths = np.linalg.norm(moves, axis=2).sum(0)
    joint = int(lengths.argmax())
    if lengths[joint] < _MIN_TRAVEL:
        return ""
    x, y = np.r_[[[0, 0]], moves[:, joint, :2].cumsum(0)].T
    if abs(x[-1]) > _SIDEWAYS_SHARE * lengths[joint]:
        return "right" if x[-1] > 0 else "left"
    area = (x[:-1] * y[1:] - x[1:] * y[:-1]).sum() / 2
    if abs(area) > _CIRCLE_SHARE * lengths[joint] ** 2 / (4 * np.pi):
        return "clockwise" if area > 0 else "anticlockwise"
    return ""
