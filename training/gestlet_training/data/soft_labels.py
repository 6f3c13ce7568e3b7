"""Asks a teacher what it sees in each gesture, so that a smaller model can learn its doubts as well as the labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S, Clip
from gestlet.data.keypoint_files import BareArrays
from gestlet.data.reading import points_clip
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.inputs import KeypointInput
from gestlet.outputs.progress import Progress
from gestlet.recognizer import Recognizer
from gestlet.tracking import Tracker, open_tracker
from gestlet_training.data.cache import cached
from gestlet_training.data.takes import Take

_TEMPERATURE = 2
_TEACHERS_SHARE = 0.6


def check_teacher(teacher: Recognizer, labels: Sequence[str]) -> None:
    if unknown := [label for label in labels if label not in teacher.labels]:
        raise InputError(f"The teacher {teacher.bundle.path} does not know {unknown[0]!r}. Train it on the same data.")


def taught(
    teacher: Recognizer, takes: Sequence[Take], labels: Sequence[str], bare: BareArrays | None, progress: Progress
) -> list[Take]:
    """The takes with their soft labels. The teacher reads the files itself, so it may have any input."""
    spec = teacher.description.input
    tracked = isinstance(spec, KeypointInput) and not all(take.item.holds_keypoints for take in takes)
    tracker = open_tracker(teacher.bundle, "litert") if tracked else None
    return [
        replace(take, taught=_soft_labels(teacher, tracker, take, labels, bare)) if take.label != NONE else take
        for take in progress.track(takes, "Asking the teacher", len(takes))
    ]


def _soft_labels(
    teacher: Recognizer, tracker: Tracker | None, take: Take, labels: Sequence[str], bare: BareArrays | None
) -> dict[str, Array]:
    item, spec, answers = take.item, teacher.description.input, defaultdict(list)
    models_key = " ".join(digest for name, digest in teacher.bundle.manifest.files.items() if name.endswith(".task"))
    if item.holds_keypoints:
        clip = points_clip(item.keypoints(bare), spec, item.path)
    else:
        entry = cached(item.path, f"{take.digest} {models_key}", spec, tracker and tracker.fork(), trimmed=False).open()
        clip = Clip(entry.times_s, entry.data[..., : spec.axes]) if isinstance(spec, KeypointInput) else entry
    for span in take.spans:
        first, last = clip.nearest(np.array([span.start_s, min(span.end_s, span.start_s + MAX_CLIP_S)]))
        part = Clip(clip.times_s[first : last + 1] - clip.times_s[first], clip.data[first : last + 1])
        scores = teacher.classify(clip if take.label else part).scores
        soft = np.array([scores.get(label, 0) for label in labels]) ** (1 / _TEMPERATURE)
        answers[span.label].append(soft / max(soft.sum(), 1e-12))
    return {
        label: _TEACHERS_SHARE * np.mean(rows, 0) + (1 - _TEACHERS_SHARE) * np.equal(labels, label)
        for label, rows in answers.items()
    }
