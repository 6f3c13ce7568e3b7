"""Notices when gestures differ by what video models see poorly, and says that keypoints would do better."""

from collections.abc import Mapping, Sequence

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.spans import NONE, Span
from gestlet_training.takes import Take

_GOOD_ENOUGH = 0.9
_MOMENTS, _MAX_GESTURES = 8, 300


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


def told_by_movement(takes: Sequence[Take], rng: Generator) -> float:
    """From 0 (chance) to 1: how often the gesture that moves most like another has its label."""
    gestures = [(take, span) for take in takes for span in take.spans if span.label != NONE]
    gestures = [gestures[index] for index in rng.permutation(len(gestures))[:_MAX_GESTURES]]
    paths, labels = np.stack([_movement(*gesture) for gesture in gestures]), [span.label for _, span in gestures]
    same, others = np.equal.outer(labels, labels), ~np.eye(len(labels), dtype=bool)
    nearest = np.where(others, paths @ paths.T, -2).argmax(1)
    chance = same[others].mean()
    return float((same[np.arange(len(labels)), nearest].mean() - chance) / (1 - chance)) if chance < 1 else 1


def keypoint_advice(takes: Sequence[Take], estimate: Mapping[str, float | None], rng: Generator) -> str | None:
    accuracy = estimate.get("accuracy")
    accuracy = estimate.get("detection_rate") if accuracy is None else accuracy
    if not takes[0].picture or accuracy is None or accuracy >= _GOOD_ENOUGH or told_by_movement(takes, rng) > 0.25:
        return None
    return (
        "These gestures move alike, so they seem to differ by shape, which a video model sees only coarsely. Keypoints "
        "should serve them much better: train with --input hands, or with --input body for postures."
    )
