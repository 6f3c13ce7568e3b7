"""Draws training streams from the user's takes, each class equally often."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet.inputs import Input, VideoInput
from gestlet_training.augment.camera import tick_times
from gestlet_training.augment.keypoints import KeypointViews
from gestlet_training.augment.timelines import Timeline, excerpt_timeline, fidget_timeline, gesture_timeline
from gestlet_training.augment.video import VideoViews
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream


class Sampler:
    def __init__(self, takes: Sequence[Take], spec: Input, timing: Timing) -> None:
        self._timing = self.steps = timing
        """`steps` says how the ticks of a drawn stream make steps."""
        self._views = VideoViews(spec, timing) if isinstance(spec, VideoInput) else KeypointViews(spec, takes)
        self._background_share = 0.2 if isinstance(spec, VideoInput) else 0.03
        classes: defaultdict[str, dict[str | None, list[tuple[Take, Span]]]] = defaultdict(dict)
        longest_s = timing.window * timing.step_s
        self._long = [take for take in takes if not take.label or (take.label == NONE and take.duration_s > longest_s)]
        for take in takes:
            for span in take.spans:
                for group in {None, take.item.group}:  # under None stand the examples of all groups
                    classes[span.label].setdefault(group, []).append((take, span))
        self._classes = [classes[label] for label in sorted(classes)]
        durations_s = np.array([take.duration_s for take in self._long])
        self._long_weights = durations_s / max(durations_s.sum(), 1e-9)
        self._long_share = 0.4 * durations_s.sum() / sum(take.duration_s for take in takes)
        self._ends_at_start = functools.cache(self._measure_return)

    def draw(self, rng: Generator) -> Stream:
        return self.draw_pair(rng, count=1)[0]

    def draw_pair(self, rng: Generator, count: int = 2) -> list[Stream]:
        """Streams that may follow each other: by one person, where there is a choice, and through one camera.

        Otherwise a model would learn that a second movement in the same scene is always the hand's return.
        """
        streams, group, camera = [], None, int(rng.integers(1 << 62))
        for _ in range(count):
            if rng.random() < self._background_share:
                streams.append(self._views.background(rng, self._timing))
                continue
            take, line = self._timeline(rng, group)
            group, times_s = take.item.group, tick_times(rng, line.duration_s, self._timing)
            ticks = self._views.ticks(np.random.default_rng(camera), take, *line.at(times_s), times_s)
            streams.append(Stream(ticks, times_s, line.spans, soft_labels=take.soft_labels))
        return streams

    def _example(self, rng: Generator, group: str | None) -> tuple[Take, Span]:
        by_group = self._classes[rng.integers(len(self._classes))]
        examples = by_group.get(group, by_group[None])
        return examples[rng.integers(len(examples))]

    def _timeline(self, rng: Generator, group: str | None) -> tuple[Take, Timeline]:
        if rng.random() < self._long_share:
            take = self._long[rng.choice(len(self._long), p=self._long_weights)]
            return take, excerpt_timeline(rng, take, None, self._timing)
        take, span = self._example(rng, group)
        if take in self._long:
            return take, excerpt_timeline(rng, take, None if take.label else span, self._timing)
        if rng.random() < 0.04:
            return take, fidget_timeline(rng, span)
        return take, gesture_timeline(rng, span, self._timing, ends_at_start=self._ends_at_start(take, span))

    def _measure_return(self, take: Take, span: Span) -> bool:
        difference = self._views.difference(take, np.linspace(span.start_s, span.end_s, 12))
        return bool(difference[-1] < 0.5 * difference.max())
