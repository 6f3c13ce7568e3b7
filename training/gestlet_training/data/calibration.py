"""Picks the samples that a checkpoint holds."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.data.spans import NONE
from gestlet.manifest import Description
from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.windows import WindowSampler
from gestlet_training.checkpoint import VERIFIED_CLIPS
from gestlet_training.data.splits import Split
from gestlet_training.data.takes import Take, examples_by_label, excerpt
from gestlet_training.models.table import MODELS

# More of any of these would make export's measurements steadier, but export slower and the
# checkpoint larger.
_CALIBRATION_WINDOWS = 16
_CALIBRATION_STEPS = 250
_LONG_STREAM_TICKS = 1000
_COSTLY_STREAM_STEPS = 32  # in place of those ticks, for a model whose steps are not cheap
_CLIPS_PER_CLASS = 12
_MAX_CLIP_BYTES = 150e6

_MAX_NONE_CLIP_S = 20  # a `none` clip may be of any length
_CLIP_MARGIN_S = 0.3  # of rest around a gesture, as a user's clip would have
_MIN_GESTURES = 3  # in the long stream, so that export has events to compare
_MAX_DRAWS = 200  # takes that hold no gesture would otherwise be drawn from for ever


def calibration_streams(takes: Sequence[Take], description: Description, rng: Generator) -> list[Array]:
    """Streams of ticks that show the range of what the model will meet."""
    timing = description.timing
    if description.reads_windows:
        windows = WindowSampler(takes, description, frames=timing.frames, stride=1)
        return [windows.draw(rng).ticks for _ in range(_CALIBRATION_WINDOWS)]
    sampler = Sampler(takes, description.input, timing)
    streams: list[Array] = []
    while _tick_count(streams) < _CALIBRATION_STEPS * timing.hop:
        streams.append(sampler.draw(rng).ticks)
    return streams


def long_stream(takes: Sequence[Take], description: Description, rng: Generator) -> Array:
    """The ticks of some gestures, and of movement to ignore."""
    timing = description.timing
    if MODELS[description.model].has_cheap_steps:
        wanted_ticks = _LONG_STREAM_TICKS
    else:
        wanted_ticks = timing.frames + _COSTLY_STREAM_STEPS * timing.hop
    sampler = Sampler(takes, description.input, timing)
    parts: list[Array] = []
    gestures = 0
    for _ in range(_MAX_DRAWS):
        stream = sampler.draw(rng)
        drawn_gestures = sum(span.label != NONE for span in stream.spans)
        if drawn_gestures or _tick_count(parts) < wanted_ticks:
            parts.append(stream.ticks)
            gestures += drawn_gestures
        if gestures >= _MIN_GESTURES and _tick_count(parts) >= wanted_ticks:
            break
    return np.concatenate(parts)


def _tick_count(streams: Sequence[Array]) -> int:
    return sum(len(ticks) for ticks in streams)


def checkpoint_clips(split: Split, rng: Generator) -> list[tuple[str, Clip]]:
    """Labelled clips, with any reserved ones first. Export verifies on the first, and `--start-from` keeps all.

    The classes take turns, so that none is left out where the clips must be cut short.
    """
    reserved = [(take, span) for take in split.reserved for span in take.spans][:VERIFIED_CLIPS]
    shuffled = [
        [found[index] for index in rng.permutation(len(found))]
        for found in examples_by_label(split.fitted, with_none=True).values()
    ]
    each = max(_CLIPS_PER_CLASS, math.ceil(VERIFIED_CLIPS / len(shuffled)))
    in_turns = [found[turn] for turn in range(each) for found in shuffled if turn < len(found)]
    clips = []
    size = 0
    for take, span in reserved + in_turns:
        end_s = min(span.end_s, span.start_s + _MAX_NONE_CLIP_S) if span.label == NONE else span.end_s
        clips.append((span.label, excerpt(take.open(), span.start_s - _CLIP_MARGIN_S, end_s + _CLIP_MARGIN_S)))
        size += clips[-1][1].data.nbytes
        if size > _MAX_CLIP_BYTES and len(clips) >= VERIFIED_CLIPS:
            break
    return clips
