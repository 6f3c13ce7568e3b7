"""Finds examples in a checkpoint's streams, as its own model labels them. Its clips may lack whole classes."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.stepper import step_times
from gestlet.trigger import Trigger
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.data.takes import excerpt
from gestlet_training.fit.playing import player

_ENOUGH_CLIPS = 3
_MARGIN_S = 0.1  # any more might show the hand's return
_HOLD_S = 0.3


def examples_in(saved: Checkpoint) -> list[tuple[str, Clip]]:
    counts = Counter(label for label, _ in saved.clips)
    wanted = {label for label in saved.description.gestures if counts[label] < _ENOUGH_CLIPS}
    if not wanted or saved.description.reads_windows:
        return list(saved.clips)
    found = (example for ticks in (saved.stream, *saved.calibration) for example in _fired_on(saved, ticks))
    return [*saved.clips, *(example for example in found if example[0] in wanted)]


def _fired_on(saved: Checkpoint, ticks: Array) -> Iterator[tuple[str, Clip]]:
    description = saved.description
    times_s = np.arange(len(ticks)) * description.timing.interval_s
    data = ticks if ticks.dtype == np.uint8 else np.where(ticks[..., -1:] > 0, ticks[..., :-1], np.nan)
    trigger = Trigger(description.trigger)
    steps = player(saved.network, description)(ticks)
    for step, time_s in zip(steps, step_times(times_s, description.timing).tolist(), strict=True):
        index = trigger.update(step.scores, time_s)
        if index is not None:
            start_s, end_s = time_s - step.ago_s + [-_MARGIN_S, _MARGIN_S]
            if index == trigger.held:
                start_s, end_s = time_s - _HOLD_S, time_s
            yield description.labels[index], excerpt(Clip(times_s, data), start_s, max(end_s, start_s + _HOLD_S))
