"""Asks a teacher what it sees in each gesture, so that a smaller model can learn its doubts as well as the labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S, Clip
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.outputs.progress import Progress
from gestlet.recognizer import Recognizer
from gestlet_training.data.cache import CachingReader
from gestlet_training.data.takes import Take

_TEMPERATURE = 2
_TEACHERS_SHARE = 0.6


def check_teacher(teacher: Recognizer, labels: Sequence[str]) -> None:
    if unknown := [label for label in labels if label not in teacher.labels]:
        raise InputError(f"The teacher {teacher.bundle.path} does not know {unknown[0]!r}. Train it on the same data.")


def with_soft_labels(
    teacher: Recognizer, takes: Sequence[Take], labels: Sequence[str], progress: Progress
) -> list[Take]:
    """The takes with their soft labels. The teacher reads the files itself, so it may have any input."""
    bundle = teacher.bundle
    tracker_models = [bundle.path / name for name in bundle.manifest.files if name.endswith(".task")]
    reader = CachingReader(teacher.description.input, teacher.pipeline.tracker, tracker_models)
    return [
        replace(take, soft_labels=_soft_labels(teacher, reader, take, labels)) if take.label != NONE else take
        for take in progress.track(takes, "Asking the teacher", len(takes))
    ]


def _soft_labels(teacher: Recognizer, reader: CachingReader, take: Take, labels: Sequence[str]) -> dict[str, Array]:
    clip = reader.read(take.item, trimmed=False)
    answers = defaultdict(list)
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
