"""All of the user's usable takes, and the input that they were read as."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.inputs import Input
from gestlet.outputs.progress import Progress
from gestlet_training.data.cache import cached_flow
from gestlet_training.data.reading import read_takes
from gestlet_training.data.takes import Take
from gestlet_training.kinds import kind_of
from gestlet_training.models.table import MODELS
from gestlet_training.plan.input import choose_input
from gestlet_training.plan.spans import spans_of
from gestlet_training.settings import Settings

MIN_CLIP_S = 0.1
"""A shorter clip shows no movement, and is left out."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DataSet:
    model: str
    """The model for which the takes were read."""
    spec: Input
    tracker_models: dict[str, Path]
    takes: list[Take]


def load_data_set(
    items: Sequence[Item], settings: Settings, progress: Progress, wanted: Input | None = None
) -> DataSet:
    """`wanted` is as for `choose_input`."""
    choice = choose_input(items, settings, progress, wanted)
    takes = read_takes(items, choice.spec, choice.tracker_models, progress, "Reading clips")
    usable = _usable(takes, choice.spec, progress)
    if MODELS[choice.model].reads == "window":  # as `classify` cuts a clip for it
        usable = [replace(take, spans=spans_of(take.item, take.open(), generous=True)) for take in usable]
    lost = sorted(_labels(takes) - _labels(usable))
    if lost:
        raise InputError(f"No usable clip is left of {', '.join(map(repr, lost))}. Record more, or remove the class.")
    return DataSet(model=choice.model, spec=choice.spec, tracker_models=choice.tracker_models, takes=usable)


def with_cached_flow(takes: Sequence[Take], interval_s: float, progress: Progress) -> list[Take]:
    return [
        take if take.is_kept else replace(take, open_flow=cached_flow(take.open(), take.digest, interval_s))
        for take in progress.track(takes, "Optical flow", len(takes))
    ]


def _usable(takes: Sequence[Take], spec: Input, progress: Progress) -> list[Take]:
    """Leave out what cannot teach anything, and any copy, which would inflate the estimate."""
    by_digest: dict[str, Take] = {}
    for take in takes:
        name = _name(take.item)
        if take.duration_s < MIN_CLIP_S:
            progress.note(f"Left out {name}: it is shorter than {MIN_CLIP_S} s.")
        elif take.label != NONE and kind_of(spec).shows_nobody(take):
            progress.note(f"Left out {name}: no keypoints were found in it.")
        elif take.digest in by_digest:
            original = by_digest[take.digest].item
            if original.label != take.label or original.spans != take.item.spans:
                raise InputError(f"{original.path} and {name} are the same clip under two labels. Remove one.")
            progress.note(f"Left out {name}: it is a copy of {original.path}.")
        else:
            by_digest[take.digest] = take
    return list(by_digest.values())


def _name(item: Item) -> str:
    return f"{item.path} ({item.name})" if item.padded else str(item.path)


def _labels(takes: Sequence[Take]) -> set[str]:
    return {span.label for take in takes for span in take.spans}
