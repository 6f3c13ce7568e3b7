"""Decodes and tracks each video once. Entries are named by content, so moved or renamed clips still hit."""

import hashlib
import json
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gestlet import frames
from gestlet.arrays import Array
from gestlet.atomic import staged
from gestlet.cache import cache_folder
from gestlet.clips import Clip
from gestlet.inputs import Input, VideoInput
from gestlet.reading import check_trimmed, read_video
from gestlet.resize import fitted
from gestlet.tracking import Tracker

_VERSION = 1  # raise it when the resize or the tracker changes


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


def cached(path: Path, key: str, spec: Input, tracker: Tracker | None, *, trimmed: bool) -> CachedClip:
    """`key` must change with the file's content and the tracker's models."""
    name = hashlib.sha256(f"{_VERSION} {key} {spec}".encode()).hexdigest()[:32]
    data = cache_folder("clips") / f"{name}.bin"
    facts = data.with_suffix(".json")
    if not (facts.is_file() and data.is_file()):
        times_s, picture = [], None
        with staged(data) as fresh, fresh.open("wb") as file:
            for time_s, item in read_video(path, spec, tracker):
                if trimmed:
                    check_trimmed(path, time_s)
                times_s.append(time_s)
                file.write(item.tobytes())
        if isinstance(spec, VideoInput):
            with closing(frames(path)) as source:
                height, width = next(source).pixels.shape[:2]
            picture = fitted(width, height, spec.size)
        with staged(facts) as fresh:
            fresh.write_text(json.dumps({"times_s": times_s, "shape": item.shape, "picture": picture}))
    known = json.loads(facts.read_text())
    return CachedClip(
        data, np.array(known["times_s"]), tuple(known["shape"]), known["picture"] and tuple(known["picture"])
    )
