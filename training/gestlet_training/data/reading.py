"""Reads many files into takes at once, and reports all that are faulty together."""

import functools
import hashlib
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.errors import InputError
from gestlet.inputs import Input
from gestlet.outputs.progress import Progress
from gestlet.tracking import NO_TRACKER, LazyTracker
from gestlet_export.tracker.folders import load_tracker
from gestlet_training.data.cache import CachingReader
from gestlet_training.data.takes import Take
from gestlet_training.kinds import kind_of
from gestlet_training.plan.spans import spans_of

_MAX_THREADS = 8  # each has a decoder and perhaps a tracker, which take memory
_MAX_ERRORS_SHOWN = 10  # enough to show a pattern, and still fit on a screen


def lazy_tracker(spec: Input, tracker_models: Mapping[str, Path]) -> LazyTracker:
    if not spec.tracking:
        return NO_TRACKER
    return LazyTracker(functools.partial(load_tracker, spec.tracking, tracker_models))


def caching_reader(spec: Input, tracker_models: Mapping[str, Path]) -> CachingReader:
    return CachingReader(spec, lazy_tracker(spec, tracker_models), tracker_models.values())


def read_takes(
    items: Sequence[Item], spec: Input, tracker_models: Mapping[str, Path], progress: Progress, title: str
) -> list[Take]:
    per_thread = threading.local()

    def read(item: Item) -> Take | InputError:
        try:
            if not hasattr(per_thread, "reader"):  # a tracker serves one thread at a time
                per_thread.reader = caching_reader(spec, tracker_models)
            return _read_take(item, per_thread.reader)
        except InputError as error:
            return error

    if spec.tracking:
        # A body tracker may have to be converted first: once, and not by every thread.
        load_tracker(spec.tracking, tracker_models)
    pool = ThreadPoolExecutor(_thread_count(items))
    try:
        results = list(progress.track(pool.map(read, items), title, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
    errors = [str(result) for result in results if isinstance(result, InputError)]
    if errors:
        raise InputError(_summary(errors))
    return [result for result in results if isinstance(result, Take)]


def _thread_count(items: Sequence[Item]) -> int:
    if all(item.holds_keypoints for item in items):
        return 1  # such files are read in Python, where threads only get in each other's way
    return min(os.cpu_count() or 1, _MAX_THREADS)


def _summary(errors: list[str]) -> str:
    lines = errors[:_MAX_ERRORS_SHOWN]
    if len(errors) > len(lines):
        lines.append(f"... and {len(errors) - len(lines)} more files.")
    return "\n".join(lines)


def _read_take(item: Item, reader: CachingReader) -> Take:
    if not item.holds_keypoints and not item.path.is_file():
        raise InputError(f"{item.path} is a broken link or not a file. Replace or remove it.")
    clip = reader.read(item, trimmed=item.is_gesture_clip)
    item.check_duration(clip.duration_s)
    kind = kind_of(reader.spec)
    return Take(
        item=item,
        digest=_digest(clip) if item.holds_keypoints else reader.file_digest(item.path),
        open=kind.opener(item, clip, reader),
        duration_s=clip.duration_s,
        spans=spans_of(item, clip),
        picture=kind.picture_size(item, clip),
    )


def _digest(clip: Clip) -> str:
    # Through the array's buffer, without a copy: a recording may be very long.
    digest = hashlib.sha256(np.ascontiguousarray(clip.data).data)
    digest.update(clip.times_s.tobytes())
    return digest.hexdigest()
