"""Draws training streams from the user's takes, each class equally often."""

import functools
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet.inputs import Input, KeypointInput, VideoInput
from gestlet_training.augment.camera import tick_times
from gestlet_training.augment.keypoints import KeypointViews
from gestlet_training.augment.settings import DEFAULT_AUGMENTATION, Augmentation
from gestlet_training.augment.timelines import (
    Timeline,
    excerpt_timeline,
    fidget_timeline,
    gesture_timeline,
    hold_timeline,
    run_timeline,
)
from gestlet_training.augment.video import VideoViews
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream

Example = tuple[Take, Span]
"""One gesture, and the take that shows it."""

# A gesture ends at its start if its end differs from its start by under half of the most that any
# moment does. A dozen moments are enough to find that most.
_BACK_AT_START = 0.5
_MOMENTS_COMPARED = 12


class Views(Protocol):
    """Augments what a stream looks like, for one kind of input. A `Timeline` augments its timing."""

    background_chance: float
    """How often a stream is a background, which has no gesture and comes from no take."""
    background_s: float
    """How long such a stream is."""
    mirror_chance: float

    def background(self, rng: Generator, times_s: Array) -> Stream: ...

    def ticks(self, rng: Generator, take: Take, source_s: Array, away: Array, times_s: Array) -> Array:
        """Return a tick for each of `times_s`. `source_s` and `away` come from `Timeline.at`."""

    def mirrored(self, ticks: Array) -> Array: ...

    def difference(self, take: Take, times_s: Array) -> Array:
        """Return how much the take at each time differs from the take at the first, [T]."""


_VIEWS: dict[str, Callable[..., Views]] = {
    VideoInput.kind: VideoViews,
    KeypointInput.kind: KeypointViews,
}


class Sampler:
    """Picks a take, edits it in time, and shows it through a random camera."""

    def __init__(
        self,
        takes: Sequence[Take],
        spec: Input,
        timing: Timing,
        augmentation: Augmentation = DEFAULT_AUGMENTATION,
    ) -> None:
        self.steps = timing
        """How the ticks of a drawn stream make steps."""
        self._timing = timing
        self._augmentation = augmentation
        self._views = _VIEWS[spec.kind](takes, spec, timing, augmentation)
        self._limits_of = takes[0].limits_of
        self._classes = _examples_by_class(takes)
        self._ends_at_start = functools.cache(self._measure_ends_at_start)

        self._long_takes = [take for take in takes if _is_long(take, timing)]
        long_s = np.array([take.duration_s for take in self._long_takes])
        total_s = sum(take.duration_s for take in takes)
        self._long_weights = long_s / max(long_s.sum(), 1e-9)
        self._excerpt_chance = augmentation.excerpt_chance * long_s.sum() / total_s

    def draw(self, rng: Generator) -> Stream:
        return self.draw_pair(rng, count=1)[0]

    def draw_pair(self, rng: Generator, count: int = 2) -> list[Stream]:
        """Return streams that may follow each other: through one camera, and by one person if possible.

        Otherwise a model would learn that a second movement in the same scene is always the
        hand's return.
        """
        camera_seed = int(rng.integers(1 << 62))
        group = None
        streams = []
        for _ in range(count):
            if rng.random() < self._views.background_chance:
                streams.append(self.background(rng))
                continue
            run = self._run(rng, camera_seed) if rng.random() < self._augmentation.run_chance else None
            if run:
                streams.append(run)
                continue
            take, timeline = self._timeline(rng, group)
            group = take.item.group
            times_s = tick_times(rng, timeline.duration_s, self._timing, self._augmentation)
            source_s, away = timeline.at(times_s)
            ticks = self._views.ticks(np.random.default_rng(camera_seed), take, source_s, away, times_s)
            stream = Stream(ticks, times_s, self._with_waits(timeline.spans), soft_labels=take.soft_labels)
            streams.append(replace(stream, later_returns=timeline.later_returns))
        if rng.random() < self._views.mirror_chance:
            return [self._mirrored(stream) for stream in streams]
        return streams

    def _with_waits(self, spans: Sequence[Span]) -> list[Span]:
        waits_s = [self._limits_of(span.label).wait_s for span in spans]
        return [
            replace(span, end_s=span.end_s + wait_s, rest_s=wait_s) for span, wait_s in zip(spans, waits_s, strict=True)
        ]

    def _mirrored(self, stream: Stream) -> Stream:
        """Return the stream as it is if any of its classes needs its side."""
        labels = {span.label: self._limits_of(span.label).mirrored for span in stream.spans}
        if not all(labels.values() or [self._limits_of(NONE).mirrored]):
            return stream

        def renamed(spans: Sequence[Span]) -> list[Span]:
            return [replace(span, label=str(labels[span.label])) for span in spans]

        keeps_labels = all(label == mirrored for label, mirrored in labels.items())
        return replace(
            stream,
            ticks=self._views.mirrored(stream.ticks),
            spans=renamed(stream.spans),
            later_returns=renamed(stream.later_returns),
            soft_labels=stream.soft_labels if keeps_labels else None,
        )

    def background(self, rng: Generator) -> Stream:
        """Return generated movement that holds no gesture."""
        times_s = tick_times(rng, self._views.background_s, self._timing, self._augmentation)
        return self._views.background(rng, times_s)

    def _run(self, rng: Generator, camera_seed: int) -> Stream | None:
        """Return two movements by one person in a row, or None if the examples drawn are not such."""
        first = self._example(rng, None)
        examples = [first, self._example(rng, first[0].item.group)]
        if any(not take.item.is_gesture_clip or span.held for take, span in examples):
            return None
        if any(limits.keeps_speed or limits.wait_s for limits in (self._limits_of(span.label) for _, span in examples)):
            return None
        timelines = [
            run_timeline(rng, span, self._timing, self._augmentation, first=index == 0)
            for index, (_, span) in enumerate(examples)
        ]
        change_s = timelines[0].duration_s
        times_s = tick_times(rng, change_s + timelines[1].duration_s, self._timing, self._augmentation)
        parts = [times_s[times_s < change_s], times_s[times_s >= change_s] - change_s]
        if not len(parts[1]):
            return None
        ticks = [
            self._views.ticks(np.random.default_rng(camera_seed), take, *timeline.at(part_s), part_s)
            for (take, _), timeline, part_s in zip(examples, timelines, parts, strict=True)
        ]
        (earlier,), (later,) = (timeline.spans for timeline in timelines)
        later = replace(later, start_s=later.start_s + change_s, end_s=later.end_s + change_s)
        return Stream(np.concatenate(ticks), times_s, [earlier, later])

    def _example(self, rng: Generator, group: str | None) -> Example:
        """Pick a class, then one of its examples: from `group`, if that has any."""
        by_group = self._classes[rng.integers(len(self._classes))]
        examples = by_group.get(group, by_group[None])
        return examples[rng.integers(len(examples))]

    def _timeline(self, rng: Generator, group: str | None) -> tuple[Take, Timeline]:
        if rng.random() < self._excerpt_chance:
            take = self._long_takes[rng.choice(len(self._long_takes), p=self._long_weights)]
            return take, excerpt_timeline(rng, take, None, self._timing)
        take, span = self._example(rng, group)
        if take in self._long_takes:
            around = None if take.label == NONE else span
            return take, excerpt_timeline(rng, take, around, self._timing)
        if span.held:
            return take, hold_timeline(rng, span, take.duration_s, self._augmentation)
        if rng.random() < self._augmentation.fidget_chance:
            return take, fidget_timeline(rng, span)
        return take, gesture_timeline(
            rng,
            span,
            self._timing,
            self._augmentation,
            ends_at_start=self._ends_at_start(take, span),
            limits=self._limits_of(span.label),
        )

    def _measure_ends_at_start(self, take: Take, span: Span) -> bool:
        """Whether the gesture ends where it began, as a clap does and a swipe does not."""
        times_s = np.linspace(span.start_s, span.end_s, _MOMENTS_COMPARED)
        difference = self._views.difference(take, times_s)
        return bool(difference[-1] < _BACK_AT_START * difference.max())


def _is_long(take: Take, timing: Timing) -> bool:
    """Whether a take is shown in excerpts: a recording, or a `none` clip longer than the window."""
    if take.label == NONE:
        return take.duration_s > timing.window * timing.step_s
    return not take.label


def _examples_by_class(takes: Sequence[Take]) -> list[dict[str | None, list[Example]]]:
    """Return each class's examples by group. The key None has the examples of all groups."""
    classes: defaultdict[str, dict[str | None, list[Example]]] = defaultdict(dict)
    for take in takes:
        for span in take.spans:
            for group in {None, take.item.group}:
                classes[span.label].setdefault(group, []).append((take, span))
    return [classes[label] for label in sorted(classes)]
