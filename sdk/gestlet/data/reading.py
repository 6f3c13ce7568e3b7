"""Reads a video or keypoint file as a model's input, with the runtime's own clock, resize and tracker."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S, Clip
from gestlet.clock import Clock
from gestlet.data.keypoint_files import BareArrays, KeypointRecording, is_keypoint_file, read_keypoints
from gestlet.errors import InputError
from gestlet.inputs import Input, KeypointInput, VideoInput
from gestlet.keypoints.points import conform, upright
from gestlet.pixels import Layout
from gestlet.resize import square
from gestlet.sources import frames
from gestlet.sources.addresses import is_address, public_name
from gestlet.sources.frame import RGB
from gestlet.tracking import TRACKING_INTERVAL_S, Tracker

_VIDEO_INTERVAL_S = 1 / 30


def points_clip(recording: KeypointRecording, spec: Input, path: Path) -> Clip:
    if not isinstance(spec, KeypointInput):
        raise InputError(f"{path} holds keypoints, but this model reads video. Give it a video file.")
    try:
        return Clip(recording.times_s, conform(recording.points, recording.skeleton.joints, spec))
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def read_video(
    path: Path, spec: Input, tracker: Tracker | None, *, fps: float | None = None, turned_by: Layout = RGB
) -> Iterator[tuple[float, Array]]:
    """Yield times and squares, or with a tracker, times and all of its points."""
    clock = Clock(_VIDEO_INTERVAL_S if isinstance(spec, VideoInput) else TRACKING_INTERVAL_S)
    for frame in frames(path, fps=fps):
        filled, fresh = clock.advance(frame.time_s)
        if not filled:
            continue
        pixels, layout = frame.cheapest(spec)
        layout = layout.followed_by(turned_by)
        if isinstance(spec, VideoInput):
            yield frame.time_s, square(pixels, layout, spec)
        elif tracker:
            if fresh:
                tracker.reset()
            yield frame.time_s, tracker.track(pixels, frame.time_s, layout)


def read_clip(
    path: Path, spec: Input, tracker: Tracker | None, bare: BareArrays | None = None, turned_by: Layout = RGB
) -> Clip:
    """Read a trimmed clip into memory, with the rotation and the mirror of `turned_by`."""
    if is_address(str(path)):
        raise InputError(f"{public_name(str(path))} is an address, and a clip must be a file. Download it first.")
    if is_keypoint_file(path):
        clip = points_clip(read_keypoints(path, bare), spec, path)
        check_trimmed(path, clip.duration_s)
        assert isinstance(spec, KeypointInput)
        return Clip(clip.times_s, np.stack([upright(points, spec.skeleton, turned_by) for points in clip.data]))
    times_s, data = [], []
    for time_s, item in read_video(path, spec, tracker, fps=bare.fps if bare else None, turned_by=turned_by):
        check_trimmed(path, time_s)
        times_s.append(time_s)
        data.append(item if isinstance(spec, VideoInput) else item[:, : spec.axes])
    return Clip(np.array(times_s), np.stack(data))


def check_trimmed(path: Path, duration_s: float) -> None:
    if duration_s > MAX_CLIP_S:
        raise InputError(
            f"{path} is longer than {MAX_CLIP_S} s, the limit for a trimmed clip. Use `gestlet run` to find "
            "gestures in a recording, and an events.csv to train on one."
        )
