"""Takes of an earlier model's gestures. Training shows them again, so that adding a gesture loses none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.data.spans import Span
from gestlet.inputs import VideoInput
from gestlet_training.data.takes import Take
from gestlet_training.earlier import Earlier
from gestlet_training.plan.spans import spans_of
from gestlet_training.rendering import textures
from gestlet_training.rendering.paths import STARTER_LABELS
from gestlet_training.rendering.props import Props
from gestlet_training.rendering.scenes import stage
from gestlet_training.rendering.scripts import plain_script
from gestlet_training.rendering.streams import any_picture, padded

_RENDERED_EACH = 40
_RENDERED_S = (0.35, 2.5)
_OWN_ROOM_CHANCE = 0.5


def kept_takes(earlier: Earlier, own: Sequence[Take], rng: Generator) -> list[Take]:
    """Of each class of which `own` has fewer examples than the earlier model brings."""
    takes = list(_rendered(own, rng) if earlier.clips is None else _stored(earlier.clips))
    own_counts = Counter(span.label for take in own for span in take.spans)
    counts = Counter(str(take.label) for take in takes)
    return [take for take in takes if own_counts[str(take.label)] < counts[str(take.label)]]


def _stored(clips: Sequence[tuple[str, Clip]]) -> Iterator[Take]:
    for number, (label, clip) in enumerate(clips):
        if clip.duration_s and (clip.is_video or np.isfinite(clip.data).any()):
            yield _take(label, number, clip, None)


def _rendered(own: Sequence[Take], rng: Generator) -> Iterator[Take]:
    props = _OwnRooms(own)
    for number in range(_RENDERED_EACH):
        for label in sorted(set(STARTER_LABELS.values())):
            shape = str(rng.choice([name for name, named in STARTER_LABELS.items() if named == label]))
            duration_s = float(np.exp(rng.uniform(*np.log(_RENDERED_S)))) * (2 if label == "circle" else 1)
            script = plain_script(rng, [shape], duration_s, rest_s=0.2)
            times_s = np.arange(0, script.duration_s, VideoInput.clip_interval_s * max(round(duration_s), 1))
            frames = stage(rng, script, times_s, *any_picture(rng), props=props).frames
            (span,) = script.spans
            yield _take(label, number, Clip(times_s, padded(frames)), Span(label, span.start_s, span.end_s))


class _OwnRooms(Props):
    """Often the user's own pictures, so that a model cannot tell the new gestures by their looking real."""

    def __init__(self, takes: Sequence[Take]) -> None:
        self._takes = takes

    def room(self, rng: Generator) -> Array:
        if rng.random() >= _OWN_ROOM_CHANCE:
            return super().room(rng)
        frame = self._takes[int(rng.integers(len(self._takes)))].open().data[0]
        side = min(_picture_size(frame[None]))
        margin = (len(frame) - side) // 2
        square = frame[margin : margin + side, margin : margin + side]
        return np.asarray(cv2.resize(square, (textures.ROOM_SIZE,) * 2), np.float32)


def _take(label: str, number: int, clip: Clip, span: Span | None) -> Take:
    item = Item(path=Path(label, str(number)), label=label)
    return Take(
        item=item,
        digest=f"kept {label} {number}",
        open=lambda: clip,
        duration_s=clip.duration_s,
        spans=(span,) if span else spans_of(item, clip),
        picture=_picture_size(clip.data) if clip.is_video else None,
        is_kept=True,
    )


def _picture_size(squares: Array) -> tuple[int, int]:
    """The width and height of what lies between the black bars of frames [T, S, S] or [T, S, S, 3]."""
    side = squares.shape[1]
    lit: Array = np.asarray(squares.reshape(len(squares), side, side, -1).any((0, 3)))
    columns, rows = np.asarray(lit.any(0)), np.asarray(lit.any(1))
    width, height = (side - int(used.argmax()) - int(used[::-1].argmax()) for used in (columns, rows))
    return width, height
