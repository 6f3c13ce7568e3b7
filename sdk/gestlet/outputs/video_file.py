"""Writes MP4 files with true timestamps."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av

from gestlet.arrays import Array
from gestlet.outputs.atomic import staged

_TIME_BASE = Fraction(1, 90_000)  # the usual one for video; it divides evenly by all common frame rates
_NOMINAL_RATE = 30  # only a hint to the encoder, since each frame has its own time

# Written in pieces of a second, each of which plays; on closing, they become an ordinary MP4 file.
_IN_PIECES = {"movflags": "hybrid_fragmented", "frag_duration": "1000000", "flush_packets": "1"}


@contextmanager
def video_writer(
    path: Path, quality: int = 20, *, always_playable: bool = False
) -> Iterator[Callable[[Array, float], None]]:
    """Yield a function that takes an RGB picture and its time.

    Lower `quality` is better (x264's CRF). A file that is `always_playable` outlives a killed process or a full disk.
    """
    with av.open(f"file:{path}", "w", format="mp4", options=_IN_PIECES if always_playable else {}) as container:
        # Without B-frames the encoder holds few frames back, and uneven times are safe.
        options = {"crf": str(quality), "preset": "veryfast", "bf": "0"}
        stream = container.add_stream("libx264", _NOMINAL_RATE, options=options)
        encoder = stream.codec_context
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = _TIME_BASE
        origin_s: float | None = None
        last_stamp = -1

        def write(rgb: Array, time_s: float) -> None:
            nonlocal origin_s, last_stamp
            if origin_s is None:
                origin_s = time_s
                encoder.height = rgb.shape[0] // 2 * 2  # the encoder takes only even sides
                encoder.width = rgb.shape[1] // 2 * 2
            last_stamp = max(round((time_s - origin_s) / _TIME_BASE), last_stamp + 1)
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            frame.time_base = _TIME_BASE
            frame.pts = last_stamp
            container.mux(stream.encode(frame))

        try:
            yield write
        finally:
            if origin_s is not None:
                container.mux(stream.encode(None))


def save_new_clip(folder: Path, prefix: str, pictures: Iterable[tuple[Array, float]]) -> Path:
    """Write `<prefix><n>.mp4` with the first free number. A file that exists is never touched."""
    pictures = list(pictures)
    while True:
        candidates = (folder / f"{prefix}{number}.mp4" for number in itertools.count(1))
        path = next(path for path in candidates if not os.path.lexists(path))
        try:
            with staged(path, replace=False) as fresh, video_writer(fresh) as write:
                for rgb, time_s in pictures:
                    write(rgb, time_s)
        except FileExistsError:
            if not os.path.lexists(path):  # else another recorder has just taken the name
                raise
        else:
            return path
