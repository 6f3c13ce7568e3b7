"""Gestlet's tracker against MediaPipe, with the same models on the same frames."""

import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from figures.peers.mediapipe_peer import MediaPipePeer
from gestlet.arrays import Array
from gestlet.inputs import Tracking
from gestlet.keypoints.mediapipe_results import VISIBLE
from gestlet.skeletons import MEDIAPIPE_33, to_body
from gestlet.sources import frames
from gestlet.tracking import Tracker
from gestlet.tracking.model_files import fetch_model, needed_models


def compare_tracker(peer: MediaPipePeer, clips: Sequence[Path], hands: int) -> dict[str, float]:
    """Both follow that many `hands`, or with none a body, through every frame.

    Distances are shares of the size of the hand or body: the diagonal of the box around MediaPipe's points.
    """
    tracking = Tracking(body=not hands, hands=hands)
    tracker = Tracker.load(tracking, {name: fetch_model(name) for name in needed_models(tracking)})
    distances, found, spent_s = [], [], []
    for clip in clips:
        pictures, times_s = (
            list(part) for part in zip(*((frame.pixels, frame.time_s) for frame in frames(clip)), strict=True)
        )
        reference = peer.track(pictures, hands, times_s=times_s)
        tracker.reset()
        for picture, time_s, marks, their_s in zip(
            pictures, times_s, reference["points"], reference["cpu_s"], strict=True
        ):
            began_s = time.process_time()
            points = tracker.track(picture, time_s)[:, :2]
            our_s = time.process_time() - began_s
            ours = [part for part in np.split(points, max(hands, 1)) if np.isfinite(part).any()]
            theirs = [_points(np.array(one), hands) for one in marks]
            found.append((len(ours), len(theirs)))
            if ours and theirs:
                spent_s.append((our_s, their_s))
                pairs = np.array([[_distance(our, their) for their in theirs] for our in ours])
                distances += np.sort(pairs.min(0))[: len(ours)].tolist()
    counts, medians_ms = np.mean(found, 0) / max(hands, 1), np.median(spent_s, 0) * 1e3
    finite = [distance for distance in distances if np.isfinite(distance)]
    return {
        "frames": len(found),
        "mean_distance": float(np.mean(finite)),
        "median_distance": float(np.median(finite)),
        "found": counts[0],
        "found_by_mediapipe": counts[1],
        "tracked_frame_ms": medians_ms[0],
        "mediapipe_tracked_frame_ms": medians_ms[1],
    }


def _points(marks: Array, hands: int) -> Array:
    points = np.where(marks[:, 2:] >= VISIBLE, marks[:, :2], np.nan)
    return points if hands else to_body(points, MEDIAPIPE_33)


def _distance(ours: Array, theirs: Array) -> float:
    shared = np.isfinite(ours + theirs).all(1)
    if shared.sum() < 2:
        return np.inf
    size = np.linalg.norm(np.nanmax(theirs, 0) - np.nanmin(theirs, 0))
    return float(np.linalg.norm(ours - theirs, axis=1)[shared].mean() / size)
