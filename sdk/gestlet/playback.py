"""Feeds a whole source to a recognizer."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from gestlet.data.keypoint_files import BareArrays, is_keypoint_file, read_keypoints
from gestlet.inputs import VideoInput
from gestlet.reading import points_clip
from gestlet.recognizer import Recognizer
from gestlet.results import Result
from gestlet.sources import Frame, frames


def paced(source: Iterable[Frame]) -> Iterator[Frame]:
    """Hold each frame back until its time has come."""
    origin_s = None
    for frame in source:
        origin_s = time.monotonic() - frame.time_s if origin_s is None else origin_s
        time.sleep(max(origin_s + frame.time_s - time.monotonic(), 0))
        yield frame


def play_source(
    recognizer: Recognizer,
    source: int | str | Path,
    *,
    bare: BareArrays | None = None,
    for_display: bool = False,
    real_time: bool = False,
) -> Generator[tuple[Frame | None, Result], None, None]:
    """Yield each frame, or None for each skeleton of a keypoint file, with its result.

    Unless the frames are `for_display`, a camera is asked for no more than the model reads.
    In `real_time`, a file takes as long as it lasts.
    """
    spec = recognizer.description.input
    if not isinstance(source, int) and is_keypoint_file(path := Path(source)):
        clip = points_clip(read_keypoints(path, bare), spec, path)
        for time_s, points in zip(clip.times_s.tolist(), clip.data, strict=True):
            yield None, recognizer.push_keypoints(points, time_s)
        return
    small = isinstance(spec, VideoInput) and not spec.colour and not for_display and source == "picamera"
    with closing(frames(source, size=(320, 240) if small else (640, 480), gray=small)) as stream:
        for frame in paced(stream) if real_time else stream:
            yield frame, recognizer.push_frame(frame)
