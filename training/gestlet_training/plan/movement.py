"""Notices what kind of gestures these are: told apart by shape, by movement, or by the path of the whole body."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import NONE, Span
from gestlet.skeletons import Skeleton
from gestlet_training.data.takes import Take

_GOOD_ENOUGH, _ALIKE = 0.9, 0.25
_MOMENTS, _MAX_GESTURES = 8, 300


def _gestures(takes: Sequence[Take]) -> list[tuple[Take, Span]]:
    gestures = [(take, span) for take in takes for span in take.spans if span.label != NONE]
    return [gestures[index] for index in np.random.default_rng(0).permutation(len(gestures))[:_MAX_GESTURES]]


def _movement(take: Take, span: Span) -> Array:
    """The path of whatever moves, without its place and size."""
    clip = take.open()
    frames = clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, _MOMENTS + 1))]
    frames = frames if frames.ndim == 3 else frames[..., 1]
    changes = np.stack([cv2.blur(cv2.absdiff(*pair), (5, 5)) for pair in zip(frames[1:], frames[:-1], strict=True)])
    weights = (changes - 6.0).clip(1e-6)
    axis = np.arange(frames.shape[1])
    path = np.c_[weights.sum(1) @ axis, weights.sum(2) @ axis] / weights.sum((1, 2))[:, None]
    path = (path - path.mean(0)).ravel()
    return np.asarray(path / (np.linalg.norm(path) + 1e-9))


def told_by_movement(takes: Sequence[Take]) -> float:
    """From 0 (chance) to 1: how often the gesture that moves most like one, among other people's, has its label."""
    gestures = _gestures(takes)
    paths, labels = np.stack([_movement(*gesture) for gesture in gestures]), [span.label for _, span in gestures]
    groups = [str(take.item.group) for take, _ in gestures]
    same, others = np.equal.outer(labels, labels), np.not_equal.outer(groups, groups)
    if not (same & others).any():  # only if it must be: one person's habits may pass for a gesture's movement
        others = ~np.eye(len(labels), dtype=bool)
    nearest = np.where(others, paths @ paths.T, -2).argmax(1)
    paired = (same & others).any(1)
    if not paired.any() or (chance := same[others].mean()) == 1:  # one clip a class, or one class, tells nothing
        return 1
    return float((same[np.arange(len(labels)), nearest][paired].mean() - chance) / (1 - chance))


def move_alike(takes: Sequence[Take]) -> bool:
    return told_by_movement(takes) < _ALIKE


def body_travels(takes: Sequence[Take], skeleton: Skeleton, radius: float) -> bool:
    """Whether a typical gesture carries the shoulders well past the body's own `radius`, as a fall or a jump does."""
    shoulders, ranges = np.isin(skeleton.joints, ("left_shoulder", "right_shoulder")), []
    for take, span in _gestures(takes) if shoulders.any() else ():
        clip = take.open()
        path = clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, 2 * _MOMENTS))][:, shoulders].mean(1)
        if len(path := path[np.isfinite(path).all(1)]):
            ranges.append(np.linalg.norm(np.ptp(path, 0)))
    return bool(ranges and np.median(ranges) > 1.5 * radius)


def keypoint_advice(takes: Sequence[Take], estimate: Mapping[str, float | None]) -> str | None:
    accuracy = estimate.get("accuracy")
    accuracy = estimate.get("detection_rate") if accuracy is None else accuracy
    if not takes[0].picture or accuracy is None or accuracy >= _GOOD_ENOUGH or not move_alike(takes):
        return None
    return (
        "These gestures move alike, so they seem to differ by shape, which a video model sees only coarsely. Keypoints "
        "should serve them much better: train with --input hands, or with --input body for postures."
    )
