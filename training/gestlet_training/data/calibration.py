"""Picks what export calibrates and verifies on."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.data.spans import NONE
from gestlet.manifest import Description
from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.windows import WindowSampler
from gestlet_training.data.splits import Split
from gestlet_training.data.takes import Take
from gestlet_training.models.table import MODELS

_MIN_CLIPS, _MAX_CLIPS = 4, 40
_MAX_CLIP_S = 20
_MIN_GESTURES = 3  # in the long stream, so that export has events to compare
_MAX_DRAWS = 200  # takes that hold no gesture would otherwise be drawn from for ever


def calibration_streams(takes: Sequence[Take], description: Description, rng: Generator) -> list[Array]:
    if description.reads_windows:
        sampler = WindowSampler(takes, description, description.timing.frames, 1)
        return [sampler.draw(rng).ticks for _ in range(16)]
    return _drawn_ticks(takes, description, rng, 250 * description.timing.hop)


def long_stream(takes: Sequence[Take], description: Description, rng: Generator) -> Array:
    """Gestures and movement to ignore. The models other than the defaults take far longer over a step, so theirs is
    shorter."""
    timing = description.timing
    count = 1000 if MODELS[description.model].has_cheap_steps else timing.frames + 32 * timing.hop
    sampler, parts, gestures = Sampler(takes, description.input, timing), list[Array](), 0
    for _ in range(_MAX_DRAWS):
        stream = sampler.draw(rng)
        drawn_gestures = sum(span.label != NONE for span in stream.spans)
        if drawn_gestures or sum(map(len, parts)) < count:
            parts.append(stream.ticks)
            gestures += drawn_gestures
        if gestures >= _MIN_GESTURES and sum(map(len, parts)) >= count:
            break
    return np.concatenate(parts)


def _drawn_ticks(takes: Sequence[Take], description: Description, rng: Generator, count: int) -> list[Array]:
    """Streams that add up to at least `count` ticks."""
    sampler, streams = Sampler(takes, description.input, description.timing), list[Array]()
    while sum(map(len, streams)) < count:
        streams.append(sampler.draw(rng).ticks)
    return streams


def verification_clips(split: Split, rng: Generator) -> tuple[list[tuple[str, Clip]], bool]:
    """Labelled clips, and whether the model has seen none of them. A small data set cannot spare any."""
    unseen = _clips(split.reserved, rng)
    return (unseen, True) if len(unseen) >= _MIN_CLIPS else (_clips(split.held_out or split.fitted, rng), False)


def _clips(takes: Sequence[Take], rng: Generator) -> list[tuple[str, Clip]]:
    spans = [(take, span) for take in takes for span in take.spans]
    clips = []
    for take, span in (spans[index] for index in rng.permutation(len(spans))[:_MAX_CLIPS]):
        clip = take.open()
        end_s = min(span.end_s, span.start_s + _MAX_CLIP_S) if span.label == NONE else span.end_s
        first, last = clip.nearest(np.array([span.start_s - 0.3, end_s + 0.3]))
        clips.append(
            (
                span.label,
                Clip(clip.times_s[first : last + 1] - clip.times_s[first], np.array(clip.data[first : last + 1])),
            )
        )
    return clips
