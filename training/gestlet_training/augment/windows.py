"""Draws single windows, for the models that read a whole gesture at once."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import window_times
from gestlet.data.spans import Span
from gestlet.manifest import Description
from gestlet_training.augment.sampler import Sampler
from gestlet_training.augment.video import VideoViews
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream

_BACKGROUNDS, _LIVE = 0.04, 0.25


class WindowSampler(Sampler):
    """Each stream is one window of `frames`, `stride` ticks apart: as `classify` cuts it, or from a live stream."""

    def __init__(self, takes: Sequence[Take], description: Description, frames: int, stride: int) -> None:
        timing = description.timing
        super().__init__(takes, description.input, timing)
        self._fit, self._times_s = description.clip_fit, np.arange(frames) * timing.interval_s * stride
        self.steps = replace(timing, interval_s=timing.step_s, frames=frames, hop=1)

    def draw_pair(self, rng: Generator, count: int = 2) -> list[Stream]:
        return [self._window(rng) for _ in range(count)]

    def _window(self, rng: Generator) -> Stream:
        kind, times_s = rng.random(), self._times_s
        if kind < _BACKGROUNDS:
            assert isinstance(self._views, VideoViews)
            return self._views.background_at(rng, times_s)
        if kind < _BACKGROUNDS + _LIVE:
            take, line = self._timeline(rng, None)
            times_s = times_s - times_s[-1] + rng.uniform(0, line.duration_s)
            ticks = self._views.ticks(rng, take, *line.at(times_s), times_s - times_s[0])
            return Stream(ticks, times_s, line.spans, soft_labels=take.soft_labels)
        take, span = self._example(rng, None)
        source_s = self._around(rng, take, span)
        ticks = self._views.ticks(rng, take, np.nan_to_num(source_s), np.zeros(len(times_s)), times_s)
        ticks[np.isnan(source_s)] = 0
        spans = [Span(span.label, times_s[-1] - self._timing.typical_s, times_s[-1])]
        return Stream(ticks, times_s, spans, soft_labels=take.soft_labels)

    def _around(self, rng: Generator, take: Take, span: Span) -> Array:
        """A window that is shorter than the gesture starts anywhere in it."""
        typical_s, reach_s = self._timing.typical_s, self._times_s[-1]
        length_s = min(span.duration_s, 3 * typical_s)  # a `none` clip may be of any length
        covered_s = reach_s * (length_s / typical_s if self._fit == "stretch" else 1)
        slack_s = max(span.duration_s - covered_s, 0.2 * length_s) / 2
        middle_s = (span.start_s + span.end_s) / 2 + rng.uniform(-slack_s, slack_s)
        offsets_s = (self._times_s - reach_s / 2) * np.exp(rng.uniform(-0.2, 0.2))
        span_s = middle_s - length_s / 2, middle_s + length_s / 2
        return window_times(span_s, take.start_s + take.duration_s, offsets_s, typical_s, self._fit)
