"""Tracks each video once, so that many draws of examples can be measured on the same points."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gestlet import Frame, Recognizer
from gestlet.clips import Clip
from gestlet.clock import Seconds, picked_frames
from gestlet.data.items import Item
from gestlet.data.keypoint_files import write_keypoints
from gestlet.data.reading import ClipReader
from gestlet.evaluation.padding import padded_frames, padded_points
from gestlet.inputs import TRACKING_INTERVAL_S
from gestlet.results import Event
from gestlet.skeletons import BODY, HANDS
from gestlet.teaching.examples import FIGURE_INPUTS


@dataclass(frozen=True, slots=True)
class Tracked:
    item: Item
    file: Path
    """The clip's keypoint file."""
    duration_s: float
    stream: Clip
    """The points of the clip as `evaluate` plays it, with its padding."""

    def events(self, recognizer: Recognizer) -> list[Event]:
        recognizer.reset()
        pushed = zip(self.stream.data, map(Seconds, self.stream.times_s.tolist()), strict=True)
        results = (recognizer.push_keypoints(points, time_s) for points, time_s in pushed)
        return [result.event for result in results if result.event]


def tracked(item: Item, work: Path) -> Tracked:
    """The hands of a video are kept in the folder `work`. A keypoint file is taken for a body's."""
    if item.holds_keypoints:
        clip = ClipReader(FIGURE_INPUTS["body"]).read(item)
        times_s, points = zip(*padded_points(clip), strict=True)
        assert clip.data.shape[1] == len(BODY)
        return Tracked(item, item.path, clip.duration_s, Clip(np.array(times_s), np.stack(points)))

    file = work / f"{hashlib.sha256(bytes(item.path.resolve())).hexdigest()[:12]}.npz"
    stream_file = file.with_suffix(".stream.npz")
    if not stream_file.exists():
        clip = _track(item.frames())
        stream = _track(padded_frames(item.frames())) if item.label else clip
        write_keypoints(file, clip.times_s, clip.data, HANDS)
        np.savez(stream_file, times_s=stream.times_s, points=stream.data, duration_s=clip.duration_s)
    with np.load(stream_file) as saved:
        return Tracked(item, file, float(saved["duration_s"]), Clip(saved["times_s"], saved["points"]))


def _track(frames: Iterable[Frame]) -> Clip:
    with Recognizer.load("blank-hands") as recognizer:
        times_s, points = zip(*((frame.time_s, recognizer.push_frame(frame).points) for frame in frames), strict=True)
    read = np.unique(picked_frames(np.array(times_s), TRACKING_INTERVAL_S))
    return Clip(np.array(times_s)[read], np.stack(points)[read])
