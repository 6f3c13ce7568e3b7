"""Finds the hands in videos of held poses, so that augmentation can show the same person without them.

Such clips often show the pose from first to last. A model would then fire on the person, and not on the pose.
"""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace

import cv2
import numpy as np

from gestlet.arrays import Array
from gestlet.inputs import Tracking
from gestlet.outputs.progress import Progress
from gestlet.skeletons import HAND
from gestlet.tracking.tracker import Tracker
from gestlet_export.tracker.folders import load_tracker
from gestlet_training.data.takes import Take

_LOOKS = 4  # frames of each hold, since a still hand drifts


def with_hand_outlines(takes: Sequence[Take], progress: Progress) -> list[Take]:
    wanted = [take for take in takes if take.picture and take.label and take.spans[0].held and not take.is_kept]
    if not wanted:
        return list(takes)
    tracker = load_tracker(Tracking(body=False, hands=2), {})
    outlines = {take: _outlines(take, tracker) for take in progress.track(wanted, "Finding hands", len(wanted))}
    return [replace(take, hand_outlines=outlines.get(take, ())) for take in takes]


def _outlines(take: Take, tracker: Tracker) -> tuple[Array, ...]:
    assert take.picture
    (span,) = take.spans
    due_s = np.linspace(span.start_s, span.end_s, _LOOKS).tolist()
    sightings = []
    tracker.reset()
    with closing(take.item.frames()) as frames:
        for frame in frames:
            if due_s and frame.time_s >= due_s[0] - 1e-3:
                del due_s[0]
                points = tracker.track(frame.pixels, frame.time_s)[:, :2]
                sightings.append(points.reshape(2, len(HAND), 2) * take.picture[0] / frame.pixels.shape[1])
    hands = [np.concatenate(hand) for hand in zip(*sightings, strict=True)]
    found = [hand[np.isfinite(hand).all(1)] for hand in hands]
    return tuple(cv2.convexHull(hand.astype(np.float32))[:, 0] for hand in found if len(hand))
