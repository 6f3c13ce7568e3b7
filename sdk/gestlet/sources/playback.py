"""Feeds a whole source to a recognizer."""

import time
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from gestlet.clock import Seconds
from gestlet.data.hints import NO_HINTS, FileHints
from gestlet.data.items import Item
from gestlet.data.keypoint_files import is_keypoint_file
from gestlet.data.reading import ClipReader
from gestlet.recognizer import Recognizer
from gestlet.results import Result
from gestlet.sources import Frame, frames
from gestlet.sources.addresses import is_address

_USUAL_WIDTH = 640
_SMALL_WIDTH = 320  # two pixels for each of the default model's


def paced(source: Iterable[Frame]) -> Iterator[Frame]:
    """Hold each frame of a file back until its time has come. A live source sets its own pace."""
    origin_s = None
    for frame in source:
        if origin_s is None:
            origin_s = time.monotonic() - frame.time_s
        if not frame.live:
            time.sleep(max(origin_s + frame.time_s - time.monotonic(), 0))
        yield frame


def holds_keypoints(source: int | str | Path) -> bool:
    return not isinstance(source, int) and not is_address(str(source)) and is_keypoint_file(Path(source))


def play_source(
    recognizer: Recognizer,
    source: int | str | Path,
    *,
    hints: FileHints = NO_HINTS,
    for_display: bool = False,
    real_time: bool = False,
) -> Generator[tuple[Frame | None, Result], None, None]:
    """Yield each frame, or None for each skeleton of a keypoint file, with its result.

    Unless the frames are `for_display`, a camera is asked for no more than the model reads.
    In `real_time`, a file takes as long as it lasts.
    """
    spec = recognizer.description.input
    if holds_keypoints(source):
        clip = ClipReader(spec).read(Item(path=Path(str(source)), hints=hints), trimmed=False)
        for time_s, points in zip(clip.times_s.tolist(), clip.data, strict=True):
            yield None, recognizer.push_keypoints(points, Seconds(time_s))
        return
    small = spec.reads_only_luma and not for_display and not recognizer.live.hand_tracker and source == "picamera"
    width = _SMALL_WIDTH if small else _USUAL_WIDTH
    with closing(frames(source, size=width, gray=small, fps=hints.fps)) as stream:
        for frame in paced(stream) if real_time else stream:
            yield frame, recognizer.push_frame(frame)
