"""A take is one of the user's clips or recordings, read and ready to train on."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.data.spans import NONE, Span
from gestlet_training.augment.limits import NO_LIMITS, Limits


@dataclass(frozen=True, slots=True, kw_only=True, eq=False)
class Take:
    item: Item
    digest: str
    """Names the content, so that copies are noticed."""
    open: Callable[[], Clip]
    """Gives the frames or points. Call it each time, and do not keep the result."""
    duration_s: float
    spans: tuple[Span, ...]
    """A recording's gestures, or the movement in a clip."""
    picture: tuple[int, int] | None = None
    """For video, the size of the picture inside its padded square."""
    start_s: float = 0
    """With `duration_s`, the stretch of a recording that may be used, if it is split."""
    hand_outlines: tuple[Array, ...] = ()
    """In a video of a held pose, the corners [K, 2] around each hand, in pixels of the picture."""
    other_shapes: tuple[str, ...] = ()
    """The shapes that can be rendered and are known to be like no gesture of the whole data set."""
    limits: Mapping[str, Limits] = field(default_factory=dict)
    """Of every class of the data set."""
    is_kept: bool = False
    """Whether it comes from the model that training starts from, and has no file."""
    open_flow: Callable[[], Clip] | None = None
    soft_labels: Mapping[str, Array] | None = None
    """A teacher's probabilities for the gestures of each label."""

    @property
    def label(self) -> str | None:
        """None for a recording."""
        return self.item.label

    def limits_of(self, label: str) -> Limits:
        return self.limits.get(label, NO_LIMITS)


def gestures_in(takes: Iterable[Take]) -> list[tuple[Take, Span]]:
    """Every span but those of `none`, with its take."""
    return [(take, span) for take in takes for span in take.spans if span.label != NONE]


def examples_by_label(takes: Iterable[Take], *, with_none: bool = False) -> dict[str, list[tuple[Take, Span]]]:
    examples = defaultdict(list)
    for take in takes:
        for span in take.spans:
            if with_none or span.label != NONE:
                examples[span.label].append((take, span))
    return dict(sorted(examples.items()))


def excerpt(clip: Clip, start_s: float, end_s: float) -> Clip:
    """A copy of that stretch of `clip`, with its times from 0."""
    first, last = clip.nearest(np.array([start_s, end_s]))
    frames = slice(first, last + 1)
    return Clip(clip.times_s[frames] - clip.times_s[first], np.array(clip.data[frames]))
