"""Writes MP4 files with true timestamps."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from fractions import Fraction
from pathlib import Path

import av

from gestlet.arrays import Array
from gestlet.outputs.atomic import staged

_TICKS_PER_S = 90_000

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
        stream = container.add_stream("libx264", 30, options={"crf": str(quality), "preset": "veryfast", "bf": "0"})
        encoder = stream.codec_context
        encoder.pix_fmt = "yuv420p"
        encoder.time_base = time_base = Fraction(1, _TICKS_PER_S)
        origin_s, last = 0.0, -1

        def write(rgb: Array, time_s: float) -> None:
            nonlocal origin_s, last
            if last < 0:
                encoder.height, encoder.width, origin_s = rgb.shape[0] // 2 * 2, rgb.shape[1] // 2 * 2, time_s
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            frame.time_base, frame.pts = (time_base, (last := max(round((time_s - origin_s) * _TICKS_PER_S), last + 1)))
            container.mux(stream.encode(frame))

        try:
            yield write
        finally:
            if last >= 0:
                container.mux(stream.encode(None))


def save_new_clip(folder: Path, prefix: str, pictures: Iterable[tuple[Array, float]]) -> Path:
    """Write `<prefix><n>.mp4` with the first free number. A file that exists is never touched."""
    path = next(path for n in itertools.count(1) if not (path := folder / f"{prefix}{n}.mp4").exists())
    with staged(path, replace=False) as fresh, video_writer(fresh) as write:
        for rgb, time_s in pictures:
            write(rgb, time_s)
    return path
