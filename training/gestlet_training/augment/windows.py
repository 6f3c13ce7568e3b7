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
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream

_MAX_TYPICAL_LENGTHS = 3  # limits the stretch taken from a `none` clip, which may be of any length
_MIN_SLACK = 0.2  # as a share of the gesture: a window that covers all of it still moves a little
_LOG_SPEED = (-0.2, 0.2)


class WindowSampler(Sampler):
    """Each stream is one window of `frames` frames, which lie `stride` ticks apart."""

    def __init__(
        self,
        takes: Sequence[Take],
        description: Description,
        frames: int,
        stride: int,
        augmentation: Augmentation = DEFAULT_AUGMENTATION,
    ) -> None:
        timing = description.timing
        super().__init__(takes, description.input, timing, augmentation)
        self.steps = replace(timing, interval_s=timing.step_s, frames=frames, hop=1)
        self._clip_fit = description.clip_fit
        self._times_s = np.arange(frames) * timing.interval_s * stride

    def draw_pair(self, rng: Generator, count: int = 2) -> list[Stream]:
        """Return unrelated windows: these models keep nothing from one window to the next."""
        return [self._window(rng) for _ in range(count)]

    def _window(self, rng: Generator) -> Stream:
        background_chance = self._augmentation.background_window_chance
        draw = rng.random()
        if draw < background_chance:
            return self._views.background(rng, self._times_s)
        if draw < background_chance + self._augmentation.live_window_chance:
            return self._live_window(rng)
        return self._clip_window(rng)

    def _live_window(self, rng: Generator) -> Stream:
        """Return a window that ends at any moment of a stream."""
        take, timeline = self._timeline(rng, None)
        times_s = self._times_s - self._times_s[-1] + rng.uniform(0, timeline.duration_s)
        source_s, away = timeline.at(times_s)
        ticks = self._views.ticks(rng, take, source_s, away, times_s - times_s[0])
        return Stream(ticks, times_s, timeline.spans, soft_labels=take.soft_labels)

    def _clip_window(self, rng: Generator) -> Stream:
        """Return a window around a gesture, as `classify` cuts it."""
        take, span = self._example(rng, None)
        source_s = self._source_times(rng, take, span)
        away = np.zeros(len(source_s))
        ticks = self._views.ticks(rng, take, np.nan_to_num(source_s), away, self._times_s)
        ticks[np.isnan(source_s)] = 0
        # The gesture is labelled as ending with the window, which is when it should fire.
        end_s = self._times_s[-1]
        spans = [Span(span.label, end_s - self._timing.typical_s, end_s)]
        return Stream(ticks, self._times_s, spans, soft_labels=take.soft_labels)

    def _source_times(self, rng: Generator, take: Take, span: Span) -> Array:
        """Return the time in the take of each frame, or NaN for padding.

        A window that is shorter than the gesture lies anywhere in it.
        """
        typical_s = self._timing.typical_s
        window_s = self._times_s[-1]
        length_s = min(span.duration_s, _MAX_TYPICAL_LENGTHS * typical_s)
        covered_s = window_s
        if self._clip_fit == "stretch":
            covered_s = window_s * (length_s / typical_s)
        slack_s = max(span.duration_s - covered_s, _MIN_SLACK * length_s) / 2
        middle_s = (span.start_s + span.end_s) / 2 + rng.uniform(-slack_s, slack_s)
        offsets_s = (self._times_s - window_s / 2) * np.exp(rng.uniform(*_LOG_SPEED))
        span_s = (middle_s - length_s / 2, middle_s + length_s / 2)
        take_end_s = take.start_s + take.duration_s
        return window_times(span_s, take_end_s, offsets_s, typical_s, self._clip_fit)
