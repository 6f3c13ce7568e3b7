"""Gestlet's tracker against MediaPipe, on the same frames."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from figures.peers.mediapipe_peer import MediaPipePeer
from gestlet.arrays import Array
from gestlet.clock import Clock
from gestlet.inputs import TRACKING_INTERVAL_S, Tracking
from gestlet.keypoints.mediapipe_results import VISIBLE
from gestlet.skeletons import MEDIAPIPE_33, to_body
from gestlet.sources import frames
from gestlet.tracking.model_files import fetch_models
from gestlet_export.tracker.folders import load_tracker

_SAME = 0.25  # any farther from MediaPipe's points, and ours are of something else


def compare_tracker(peer: MediaPipePeer, files: Sequence[Path], hands: int) -> dict[str, float]:
    """Both follow that many `hands`, or with none a body, through each clip or photo.

    MediaPipe gets every frame, and Gestlet those that its clock takes, on which the two are compared. A distance is
    the mean over the joints, as a share of the diagonal of the box around MediaPipe's points. `found` and `extra` are
    shares of the hands or bodies that MediaPipe finds.
    """
    tracking = Tracking(body=not hands, hands=hands)
    tracker = load_tracker(tracking, fetch_models(tracking))
    distances: list[float] = []
    our_count = their_count = 0
    for file in files:
        video = list(frames(file))
        reference = peer.track([frame.pixels for frame in video], hands, times_s=[frame.time_s for frame in video])
        tracker.reset()
        clock = Clock(TRACKING_INTERVAL_S)
        for frame, marks in zip(video, reference["points"], strict=True):
            if not clock.advance(frame.time_s)[0]:
                continue
            points = tracker.track(frame.pixels, frame.time_s)[:, :2]
            ours = [part for part in np.split(points, max(hands, 1)) if np.isfinite(part).any()]
            theirs = [_points(np.array(one), hands) for one in marks]
            our_count += len(ours)
            their_count += len(theirs)
            distances += _matched_distances(ours, theirs)
    return {
        "found_by_mediapipe": their_count,
        "found": len(distances) / their_count,
        "extra": (our_count - len(distances)) / their_count,
        "median_distance": float(np.median(distances)),
        "mean_distance": float(np.mean(distances)),
    }


def _matched_distances(ours: list[Array], theirs: list[Array]) -> list[float]:
    nearest = sorted(min((_distance(our, their) for our in ours), default=np.inf) for their in theirs)
    return [distance for distance in nearest[: len(ours)] if distance < _SAME]


def _points(marks: Array, hands: int) -> Array:
    points = np.where(marks[:, 2:] >= VISIBLE, marks[:, :2], np.nan)
    return points if hands else to_body(points, MEDIAPIPE_33)


def _distance(ours: Array, theirs: Array) -> float:
    shared = np.isfinite(ours + theirs).all(1)
    if shared.sum() < 2:
        return np.inf
    size = np.linalg.norm(np.nanmax(theirs, 0) - np.nanmin(theirs, 0))
    return float(np.linalg.norm(ours - theirs, axis=1)[shared].mean() / size)
