"""Decodes and tracks each video once. Entries are named by content, so moved or renamed clips still hit."""

import functools
import hashlib
import json
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import DTypeLike

from gestlet.arrays import Array
from gestlet.bundle import sha256
from gestlet.clips import Clip
from gestlet.data.cache import cache_folder
from gestlet.data.items import Item
from gestlet.data.reading import ClipReader
from gestlet.inputs import Input
from gestlet.outputs.atomic import staged
from gestlet.sources.flow import optical_flow
from gestlet.tracking import NO_TRACKER, LazyTracker
from gestlet_training.data.cache_limit import mark_used

_VERSION = 5  # raise it when the decoder, the resize, the flow or the tracker changes


def _entry(key: str) -> Path:
    digest = hashlib.sha256(f"{_VERSION} {key}".encode()).hexdigest()
    path = cache_folder("clips") / f"{digest[:32]}.bin"
    mark_used(path)
    return path


def _mapped(path: Path, times_s: Array, shape: Sequence[int], dtype: DTypeLike) -> Clip:
    data = np.memmap(path, dtype, mode="r", shape=(len(times_s), *shape))
    return Clip(times_s, np.asarray(data))


class CachingReader(ClipReader):
    """Keeps what it reads of each video on disk, and gives clips that are mapped from there.

    Drop each clip after use, and read it again when needed: thousands of open maps would pass the system's limit.
    """

    def __init__(self, spec: Input, tracker: LazyTracker = NO_TRACKER, tracker_models: Iterable[Path] = ()) -> None:
        super().__init__(spec, tracker)
        # Flow is added later, so models with and without it share their entries.
        read_as = {name: value for name, value in spec.to_json().items() if name != "flow"}
        self._key = " ".join([str(read_as), *map(sha256, tracker_models)])
        self._openers: dict[Path, Callable[[], Clip]] = {}
        self.file_digest = functools.cache(sha256)

    def read_video(self, item: Item, *, trimmed: bool) -> Clip:
        if item.path not in self._openers:
            self._openers[item.path] = self._opener(item, trimmed=trimmed)
        return self._openers[item.path]()

    def _opener(self, item: Item, *, trimmed: bool) -> Callable[[], Clip]:
        data_file = _entry(f"{self.file_digest(item.path)} {item.hints.fps} {self._key}")
        facts_file = data_file.with_suffix(".json")
        if not (facts_file.is_file() and data_file.is_file()):
            self._write(item, data_file, facts_file, trimmed=trimmed)
        facts = json.loads(facts_file.read_text())
        return functools.partial(_mapped, data_file, np.array(facts["times_s"]), facts["shape"], facts["type"])

    def _write(self, item: Item, data_file: Path, facts_file: Path, *, trimmed: bool) -> None:
        """Frame by frame, so that a long recording never has to fit in memory."""
        times_s = []
        with staged(data_file, private=True) as fresh, fresh.open("wb") as file:
            for time_s, observed in self.observe_video(item, trimmed=trimmed):
                times_s.append(time_s)
                file.write(observed.tobytes())
        facts = {"times_s": times_s, "shape": observed.shape, "type": observed.dtype.str}
        with staged(facts_file, private=True) as fresh:
            fresh.write_text(json.dumps(facts))


def cached_flow(clip: Clip, key: str, interval_s: float) -> Callable[[], Clip]:
    """Opens, for each frame of `clip`, its flow since the frame `interval_s` earlier. `key` names the clip."""
    data_file = _entry(f"{key} {clip.data.shape} {clip.duration_s} flow {interval_s}")
    if not data_file.is_file():
        earlier_indices = clip.nearest(clip.times_s - interval_s)
        with staged(data_file, private=True) as fresh, fresh.open("wb") as file:
            for frame, earlier in zip(clip.data, earlier_indices, strict=True):
                file.write(optical_flow(clip.data[earlier], frame).tobytes())
    size = clip.data.shape[1]
    return functools.partial(_mapped, data_file, clip.times_s, (size, size, 2), np.uint8)
