"""The user's files, read, checked and ready to train on."""

import functools
import hashlib
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.data.spans import NONE, Span
from gestlet.errors import InputError
from gestlet.inputs import Input, KeypointInput, Tracking, VideoInput
from gestlet.keypoints.points import standard
from gestlet.outputs.progress import Progress
from gestlet.resize import fitted
from gestlet.tracking import NO_TRACKER, LazyTracker, Tracker
from gestlet.tracking.model_files import fetch_model, needed_models
from gestlet_training.data.cache import CachingReader, cached_flow
from gestlet_training.models.table import MODELS
from gestlet_training.settings import Settings

MIN_CLIP_S = 0.1
"""A shorter clip shows no movement, and is left out."""


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Take:
    """One clip or recording."""

    item: Item
    digest: str
    open: Callable[[], Clip]
    duration_s: float
    spans: tuple[Span, ...]
    """A recording's gestures, or the movement in a clip."""
    picture: tuple[int, int] | None = None
    start_s: float = 0
    """With `duration_s`, the stretch of a recording that may be used, if it is split."""
    open_flow: Callable[[], Clip] | None = None
    soft_labels: Mapping[str, Array] | None = None
    """A teacher's probabilities for the gestures of each label."""

    @property
    def label(self) -> str | None:
        return self.item.label


@dataclass(frozen=True, slots=True)
class Material:
    takes: list[Take]
    spec: Input
    tracker_models: dict[str, Path]


def load_material(items: Sequence[Item], settings: Settings, progress: Progress) -> Material:
    videos = [item for item in items if not item.holds_keypoints]
    wanted = settings.input or "video"
    models: dict[str, Path] = {}
    spec: Input
    if videos and len(videos) < len(items) and wanted == "video":
        other = next(item for item in items if item.holds_keypoints)
        raise InputError(
            f"The data mixes video ({videos[0].path}) with keypoints ({other.path}). "
            "Keep one kind, or add --input body or --input hands to track the video."
        )
    model = settings.model_for(keypoints=not videos or wanted != "video")
    design, _ = settings.design_for(model), settings.origin_for(model)  # both refuse before the long work
    if not videos:
        if settings.input == "video":
            raise InputError(f"--input video needs video, but {items[0].path} holds keypoints. Leave out --input.")
        first = items[0].keypoints()
        spec = KeypointInput(skeleton=standard(first.skeleton), axes=first.points.shape[2])
    elif wanted == "video":
        spec = MODELS[model].video_input(design)
    else:
        spec = _tracked(Tracking(body="body" in wanted, hands=2 * ("hands" in wanted)))
        assert spec.tracking
        models = {name: fetch_model(name) for name in needed_models(spec.tracking)}
        if wanted == "hands" and not _shows_two_hands(videos, spec, models, progress):
            spec = _tracked(Tracking(body=False, hands=1))
    takes = _read_all(items, spec, models, progress, "Reading clips")
    return Material(_usable(takes, progress), spec, models)


def with_cached_flow(takes: Sequence[Take], interval_s: float, progress: Progress) -> list[Take]:
    return [
        replace(take, open_flow=cached_flow(take.open(), take.digest, interval_s))
        for take in progress.track(takes, "Optical flow", len(takes))
    ]


def _tracked(tracking: Tracking) -> KeypointInput:
    return KeypointInput(skeleton=tracking.skeleton, axes=2, tracking=tracking)  # depth from one camera is mostly noise


def _shows_two_hands(items: Sequence[Item], spec: Input, models: dict[str, Path], progress: Progress) -> bool:
    """Looking for a second hand doubles the tracker's cost, so see whether any gesture uses one."""
    samples = list({item.label: item for item in items if item.label != NONE}.values())
    for take in _read_all(samples, spec, models, progress, "Counting hands"):
        clip = take.open()
        for span in take.spans:
            wrists = clip.data[clip.nearest(np.linspace(span.start_s, span.end_s, 20)), ::21, 0]
            if np.isfinite(wrists).all(1).mean() > 0.4:
                return True
    return False


def _read_all(
    items: Sequence[Item], spec: Input, models: dict[str, Path], progress: Progress, title: str
) -> list[Take]:
    local = threading.local()

    def reader() -> CachingReader:
        """Each thread has its own, since a tracker serves one at a time."""
        if not hasattr(local, "reader"):
            local.reader = caching_reader(spec, models)
        own: CachingReader = local.reader
        return own

    def read(item: Item) -> Take | InputError:
        try:
            return _read(item, reader())
        except InputError as error:
            return error

    if spec.tracking:  # the first one filters stderr for a moment, which is best done before a progress bar is there
        Tracker.load(spec.tracking, models)
    # Keypoint files are read in Python, where threads only get in each other's way.
    pool = ThreadPoolExecutor(1 if all(item.holds_keypoints for item in items) else min(os.cpu_count() or 1, 8))
    try:
        results = list(progress.track(pool.map(read, items), title, len(items)))
    finally:
        pool.shutdown(cancel_futures=True)
    if errors := [str(result) for result in results if isinstance(result, InputError)]:
        more = [f"... and {len(errors) - 10} more files."] * (len(errors) > 10)
        raise InputError("\n".join(errors[:10] + more))
    return [result for result in results if isinstance(result, Take)]


def lazy_tracker(spec: Input, models: Mapping[str, Path]) -> LazyTracker:
    if not spec.tracking:
        return NO_TRACKER
    return LazyTracker(functools.partial(Tracker.load, spec.tracking, models))


def caching_reader(spec: Input, models: Mapping[str, Path]) -> CachingReader:
    return CachingReader(spec, lazy_tracker(spec, models), models.values())


def _read(item: Item, reader: CachingReader) -> Take:
    if not item.holds_keypoints and not item.path.is_file():
        raise InputError(f"{item.path} is a broken link or not a file. Replace or remove it.")
    clip = reader.read(item, trimmed=item.is_gesture_clip)
    item.check_duration(clip.duration_s)
    spans = item.spans
    if item.label == NONE:
        spans = (Span(NONE, 0, clip.duration_s),)
    elif item.label:
        spans = (Span(item.label, *clip.active_span()),)
    digest = _digest(clip) if item.holds_keypoints else reader.file_digest(item.path)
    if isinstance(reader.spec, VideoInput):
        with closing(item.frames()) as frames:
            height, width = next(frames).pixels.shape[:2]
        picture = fitted(width, height, reader.spec.size)
        reopen = functools.partial(reader.read_video, item, trimmed=False)
        return Take(item=item, digest=digest, open=reopen, duration_s=clip.duration_s, spans=spans, picture=picture)
    in_memory = clip if item.holds_keypoints else Clip(clip.times_s, np.array(clip.data))
    return Take(item=item, digest=digest, open=lambda: in_memory, duration_s=clip.duration_s, spans=spans)


def _digest(clip: Clip) -> str:
    digest = hashlib.sha256(np.ascontiguousarray(clip.data).data)  # without a copy: a recording may be very long
    digest.update(clip.times_s.tobytes())
    return digest.hexdigest()


def _usable(takes: list[Take], progress: Progress) -> list[Take]:
    """Leave out, by name, what cannot teach anything, and any copy, which would inflate the estimate."""
    kept: dict[str, Take] = {}
    for take in takes:
        where = f"{take.item.path}{f' ({take.item.name})' if take.item.padded else ''}"
        if take.duration_s < MIN_CLIP_S:
            progress.note(f"Left out {where}: it is shorter than {MIN_CLIP_S} s.")
        elif not take.picture and take.label != NONE and np.isnan(take.open().data).all():
            progress.note(f"Left out {where}: no keypoints were found in it.")
        elif (first := kept.setdefault(take.digest, take)) is not take:
            if first.label != take.label or first.item.spans != take.item.spans:
                raise InputError(f"{first.item.path} and {where} are the same clip under two labels. Remove one.")
            progress.note(f"Left out {where}: it is a copy of {first.item.path}.")
    found = {span.label for take in kept.values() for span in take.spans}
    if lost := sorted({span.label for take in takes for span in take.spans} - found):
        raise InputError(f"No usable clip is left of {', '.join(map(repr, lost))}. Record more, or remove the class.")
    return list(kept.values())
