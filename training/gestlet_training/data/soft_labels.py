"""Asks a teacher what it sees in each gesture, so that a smaller model can learn its doubts too."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.outputs.progress import Progress
from gestlet.recognizer import Recognizer
from gestlet.tracking.model_files import BUNDLE_FOLDER
from gestlet_training.data.cache import CachingReader
from gestlet_training.data.takes import Take, excerpt

_TEMPERATURE = 2  # flattens the teacher's answers, so that its second choices carry weight
_TEACHERS_SHARE = 0.6  # the rest is the true label, which limits the harm of a teacher's mistake


def load_teacher(bundle: str | Path, gestures: Sequence[str]) -> Recognizer:
    teacher = Recognizer.load(bundle)
    for label in gestures:
        if label not in teacher.labels:
            raise InputError(f"The teacher {bundle} does not know {label!r}. Train it on the same data.")
    return teacher


def with_soft_labels(
    teacher: Recognizer, takes: Sequence[Take], labels: Sequence[str], progress: Progress
) -> list[Take]:
    """The takes with their soft labels. The teacher reads the files itself, so it may have any input."""
    bundle = teacher.bundle
    tracker_models = [bundle.path / name for name in bundle.manifest.files if name.startswith(f"{BUNDLE_FOLDER}/")]
    reader = CachingReader(teacher.description.input, teacher.pipeline.tracker, tracker_models)
    labelled = []
    for take in progress.track(takes, "Asking the teacher", len(takes)):
        if take.label != NONE and not take.is_kept:
            take = replace(take, soft_labels=_soft_labels(teacher, reader, take, labels))
        labelled.append(take)
    return labelled


def _soft_labels(teacher: Recognizer, reader: CachingReader, take: Take, labels: Sequence[str]) -> dict[str, Array]:
    """For each label in the take, probabilities over `labels`."""
    whole = reader.read(take.item, trimmed=False)
    answers = defaultdict(list)
    for span in take.spans:
        clip = whole
        if not take.label:  # a recording holds many gestures
            clip = excerpt(whole, span.start_s, min(span.end_s, span.start_s + MAX_CLIP_S))
        scores = teacher.classify(clip).scores
        softened = np.array([scores.get(label, 0) for label in labels]) ** (1 / _TEMPERATURE)
        answers[span.label].append(softened / max(softened.sum(), 1e-12))

    soft_labels = {}
    for label, rows in answers.items():
        one_hot = np.equal(labels, label)
        soft_labels[label] = _TEACHERS_SHARE * np.mean(rows, axis=0) + (1 - _TEACHERS_SHARE) * one_hot
    return soft_labels
