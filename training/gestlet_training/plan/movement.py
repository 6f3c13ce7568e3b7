"""Guesses what tells the gestures apart: their shape, their movement, or the whole body's path."""

import itertools
from collections.abc import Mapping, Sequence

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet.skeletons import Skeleton
from gestlet_training.augment.keypoints import radius, sample_poses
from gestlet_training.data.takes import Take, gestures_in

_MAX_GESTURES = 300  # a sample of this size is enough for a guess, and quick to read
_PATH_POINTS = 8  # enough to tell a circle from a swipe
# Both keep a camera's noise from counting as movement.
_BLUR_PIXELS = 5
_NOISE_LEVELS = 6.0

# Gestures move alike if `told_by_movement` is below this. A higher limit would give more models
# the shape reader, which costs CPU.
_ALIKE_BELOW = 0.25
_TRAVEL_RADII = 1.5  # further than leaning or swaying carries the shoulders
_GOOD_ACCURACY = 0.9  # from here on, a tracker's cost is not worth advising


def _sampled_gestures(takes: Sequence[Take]) -> list[tuple[Take, Span]]:
    gestures = gestures_in(takes)
    order = np.random.default_rng(0).permutation(len(gestures))
    return [gestures[index] for index in order[:_MAX_GESTURES]]


def _moments(take: Take, span: Span, count: int) -> Array:
    """That many evenly spaced frames or skeletons of a gesture."""
    clip = take.open()
    return np.asarray(clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, count))])


def _path(take: Take, span: Span) -> Array:
    """The path of whatever moves in a video, without its place and size: a vector of length 1."""
    frames = _moments(take, span, _PATH_POINTS + 1)
    if frames.ndim == 4:
        frames = frames[..., 1]  # of the colours, green is closest to brightness
    differences = [cv2.absdiff(later, earlier) for earlier, later in itertools.pairwise(frames)]
    changes = np.stack([cv2.blur(difference, (_BLUR_PIXELS, _BLUR_PIXELS)) for difference in differences])
    weights = (changes - _NOISE_LEVELS).clip(min=1e-6)

    positions = np.arange(frames.shape[1])
    x = weights.sum(axis=1) @ positions
    y = weights.sum(axis=2) @ positions
    centres = np.column_stack([x, y]) / weights.sum(axis=(1, 2))[:, None]
    path = (centres - centres.mean(axis=0)).ravel()
    return np.asarray(path / (np.linalg.norm(path) + 1e-9))


def told_by_movement(takes: Sequence[Take]) -> float:
    """How well the path alone tells a gesture's label, from 0 (chance) to 1.

    Each gesture gets the label of its nearest neighbour among other people's gestures.
    """
    gestures = _sampled_gestures(takes)
    paths = np.stack([_path(take, span) for take, span in gestures])
    labels = [span.label for _, span in gestures]
    groups = [str(take.item.group) for take, _ in gestures]
    same_label = np.equal.outer(labels, labels)
    candidates = np.not_equal.outer(groups, groups)
    if not (same_label & candidates).any():
        # Only as a last resort, since one person's habits may pass for a gesture's movement.
        candidates = ~np.eye(len(gestures), dtype=bool)

    can_be_right = (same_label & candidates).any(axis=1)
    if not can_be_right.any():
        return 1  # one clip a class tells nothing
    chance = same_label[candidates].mean()
    if chance == 1:
        return 1  # nor does a single class
    nearest = np.where(candidates, paths @ paths.T, -np.inf).argmax(axis=1)
    is_right = same_label[np.arange(len(gestures)), nearest]
    return float((is_right[can_be_right].mean() - chance) / (1 - chance))


def move_alike(takes: Sequence[Take]) -> bool:
    """Whether the gestures in these videos seem to differ by shape, and not by movement."""
    return told_by_movement(takes) < _ALIKE_BELOW


def body_travels(takes: Sequence[Take], skeleton: Skeleton) -> bool:
    """Whether a typical gesture carries the shoulders far, as a fall or a jump does."""
    shoulders = np.isin(skeleton.joints, ("left_shoulder", "right_shoulder"))
    if not shoulders.any():
        return False
    distances = []
    for take, span in _sampled_gestures(takes):
        path = _moments(take, span, 2 * _PATH_POINTS)[:, shoulders].mean(axis=1)
        path = path[np.isfinite(path).all(axis=1)]
        if len(path):
            distances.append(np.linalg.norm(np.ptp(path, axis=0)))
    if not distances:
        return False
    return bool(np.median(distances) > _TRAVEL_RADII * radius(sample_poses(takes)))


def keypoint_advice(takes: Sequence[Take], estimate: Mapping[str, float | None]) -> str | None:
    """A sentence for the user, where a video model did badly on gestures that differ by shape."""
    accuracy = estimate.get("accuracy")
    if accuracy is None:
        accuracy = estimate.get("detection_rate")  # recordings have only this
    if accuracy is None or accuracy >= _GOOD_ACCURACY:
        return None
    if not takes[0].picture or not move_alike(takes):
        return None
    return (
        "These gestures move alike, so they seem to differ by shape, which a video model sees only "
        "coarsely. Keypoints should serve them much better: train with --input hands, or with "
        "--input body for postures."
    )
