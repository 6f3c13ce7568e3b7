"""Decodes and tracks each video once. Entries are named by content, so moved or renamed clips still hit."""

import hashlib
import json
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gestlet import frames
from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.data.cache import cache_folder
from gestlet.data.reading import check_trimmed, read_video
from gestlet.inputs import Input, VideoInput
from gestlet.outputs.atomic import staged
from gestlet.resize import fitted
from gestlet.sources.flow import optical_flow
from gestlet.tracking import Tracker
from gestlet_training.data.cache_limit import mark_used

_VERSION = 2  # raise it when the resize, the flow or the tracker changes


@dataclass(frozen=True, slots=True)
class CachedClip:
    path: Path
    times_s: Array
    shape: tuple[int, ...]
    picture: tuple[int, int] | None
    """The width and height of the picture inside each square; None for keypoints."""

    def open(self) -> Clip:
        """Mapped afresh on each use: thousands of open maps would pass the system's limit on files."""
        dtype = np.uint8 if self.picture else np.float32
        return Clip(self.times_s, np.asarray(np.memmap(self.path, dtype, "r", shape=(len(self.times_s), *self.shape))))


def _entry(key: str) -> Path:
    path = cache_folder("clips") / f"{hashlib.sha256(f'{_VERSION} {key}'.encode()).hexdigest()[:32]}.bin"
    mark_used(path)
    return path


def cached_flow(clip: Clip, key: str, interval_s: float) -> CachedClip:
    """For each frame of `clip`, its flow since the frame `interval_s` earlier. `key` must change with the clip."""
    data, size = _entry(f"{key} {clip.data.shape} flow {interval_s}"), clip.data.shape[1]
    if not data.is_file():
        with staged(data, private=True) as fresh, fresh.open("wb") as file:
            for frame, earlier in zip(clip.data, clip.nearest(clip.times_s - interval_s), strict=True):
                file.write(optical_flow(clip.data[earlier], frame).tobytes())
    return CachedClip(data, clip.times_s, (size, size, 2), (size, size))


def cached(path: Path, key: str, spec: Input, tracker: Tracker | None, *, trimmed: bool) -> CachedClip:
    """`key` must change with the file's content and the tracker's models."""
    data = _entry(f"{key} {replace(spec, flow=False) if isinstance(spec, VideoInput) else spec}")
    facts = data.with_suffix(".json")
    if not (facts.is_file() and data.is_file()):
        times_s, picture = [], None
        with staged(data, private=True) as fresh, fresh.open("wb") as file:
            for time_s, item in read_video(path, spec, tracker):
                if trimmed:
                    check_trimmed(path, time_s)
                times_s.append(time_s)
                file.write(item.tobytes())
        if isinstance(spec, VideoInput):
            with closing(frames(path)) as source:
                height, width = next(source).pixels.shape[:2]
            picture = fitted(width, height, spec.size)
        with staged(facts, private=True) as fresh:
            fresh.write_text(json.dumps({"times_s": times_s, "shape": item.shape, "picture": picture}))
    known = json.loads(facts.read_text())
    return CachedClip(
        data, np.array(known["times_s"]), tuple(known["shape"]), known["picture"] and tuple(known["picture"])
    )
