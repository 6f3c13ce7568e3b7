"""A whole data set in one .npz: `points` [N, T, J, D], `mask` [N, T] and `labels` [N]."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gestlet.data.events_csv import clean_label
from gestlet.data.hints import FileHints
from gestlet.data.keypoint_files import KeypointRecording, keypoint_recording, load_arrays
from gestlet.errors import InputError

MAX_CLIPS = 200_000
"""Each clip costs about a kilobyte, however short it is."""

_USUAL_LAYOUT = "kinect25"
_USUAL_FPS = 30


def read_padded(path: Path, hints: FileHints) -> Iterator[tuple[str, str, KeypointRecording]]:
    """Yield each clip's label, name and keypoints. An optional array `groups` [N] names the people."""
    arrays = load_arrays(path)
    absent = np.empty(0)
    points = arrays.get("points", absent)
    mask = arrays.get("mask", absent)
    labels = arrays.get("labels", absent)
    groups = arrays.get("groups")
    lists = [labels] if groups is None else [labels, groups]
    if points.ndim != 4 or mask.shape != points.shape[:2] or any(part.shape != points.shape[:1] for part in lists):
        found = ", ".join(f"{name} {list(array.shape)}" for name, array in arrays.items())
        raise InputError(f"{path} must hold points [N, T, J, D], mask [N, T] and labels [N]; it holds {found}.")
    if len(points) > MAX_CLIPS:
        raise InputError(f"{path} holds {len(points):,} clips, and the limit is {MAX_CLIPS:,}. Keep fewer of them.")
    fps = hints.fps or _USUAL_FPS
    hints = FileHints(layout=hints.layout or _USUAL_LAYOUT)
    skeleton = {name: arrays[name] for name in ("joints", "parents") if name in arrays}
    for row, label in enumerate(labels.astype(str)):
        valid = np.flatnonzero(mask[row])
        # The valid frames move to the front of their row, so that the clips need no second copy of the data set.
        points[row, : len(valid)] = points[row, valid]
        clip = skeleton | {"points": points[row, : len(valid)], "time_s": valid / fps}
        name = f"row {row}" if groups is None else f"{groups[row]}_{row}"
        yield clean_label(label), name, keypoint_recording(clip, f"{path}, row {row},", hints)
