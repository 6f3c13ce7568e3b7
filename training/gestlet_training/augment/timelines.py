"""Edits a take in time, into what a live camera sees: rests, false starts, returns and repeats."""

import itertools
from dataclasses import dataclass, field

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import clip_speed
from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet_training.data.takes import Take


@dataclass(slots=True)
class Timeline:
    """Maps the time of a stream to the time in its take, by straight lines between knots."""

    source_s: list[float]
    away: list[float] = field(default_factory=lambda: [0.0])
    """From 0 to 1, as the hand or person is moved out of the picture, or into another pose."""
    times_s: list[float] = field(default_factory=lambda: [0.0])
    spans: list[Span] = field(default_factory=list)

    @property
    def duration_s(self) -> float:
        return self.times_s[-1]

    def go(self, source_s: float, duration_s: float, away: float = 0) -> None:
        self.times_s.append(self.duration_s + duration_s)
        self.source_s.append(source_s)
        self.away.append(away)

    def wait(self, duration_s: float) -> None:
        self.go(self.source_s[-1], duration_s, self.away[-1])

    def at(self, times_s: Array) -> tuple[Array, Array]:
        return np.interp(times_s, self.times_s, self.source_s), np.interp(times_s, self.times_s, self.away)


def gesture_timeline(rng: Generator, span: Span, timing: Timing, *, ends_at_start: bool) -> Timeline:
    """One trimmed clip's gesture at some speed. Times beyond the clip's ends show its first or last frame."""
    speed = clip_speed(span.duration_s, timing, rng.uniform(0, 0.8)) * np.exp(rng.uniform(-0.35, 0.35))
    start_s, end_s = np.array([span.start_s, span.end_s]) + rng.uniform(-0.06, 0.08, 2) * [1, -1] * span.duration_s
    duration_s, lead_s = (end_s - start_s) / speed, rng.uniform(0, 0.7)
    line = Timeline([start_s - lead_s * speed])
    if rng.random() < 0.15:
        line.away[0] = 1
        line.go(line.source_s[0], rng.uniform(0.3, 0.7))
    line.go(start_s, lead_s)

    def perform() -> None:
        began_s, shares = line.duration_s, rng.dirichlet([14] * 3)
        for third, share in enumerate(shares, 1):
            line.go(start_s + (end_s - start_s) * third / 3, duration_s * share)
            if third < 3 and rng.random() < 0.06:
                line.wait(rng.uniform(0.05, 0.15 + 0.05 * duration_s))
        line.spans.append(Span(span.label, began_s, line.duration_s))

    if rng.random() < 0.07:
        share = rng.uniform(0.15, 0.45)
        line.go(start_s + share * (end_s - start_s), share * duration_s)
        line.go(start_s if rng.random() < 0.5 else line.source_s[-1], min(share * duration_s, 0.8))
        line.wait(rng.uniform(0.3, 0.8))
        return line
    perform()
    if span.label != NONE and rng.random() < (0.45 if duration_s < 1 else 0.15):
        repeats = int(rng.integers(3 if duration_s < 1 else 2))
        for remaining in range(repeats, -1, -1):
            line.wait(rng.uniform(0, 0.1) if rng.random() < 0.5 else rng.uniform(0.1, 0.6))
            # A swipe needs the hand's return before the next one; a clap is back at its start already.
            line.go(start_s, 1e-3 if ends_at_start else min(duration_s * rng.uniform(0.4, 1.6), 2.5))
            line.wait(rng.uniform(0, 0.25))
            if remaining:
                perform()
        line.wait(rng.uniform(0.5, 0.8))
    elif rng.random() < 0.15:
        line.wait(rng.uniform(0.1, 0.6))
        line.go(end_s, rng.uniform(0.3, 0.7), away=1)
        line.wait(0.5)
    else:
        tail_s = rng.uniform(0.5, 0.9) if rng.random() < 0.92 else rng.uniform(1, 3)
        line.go(end_s + tail_s * speed, tail_s)
    return line


def fidget_timeline(rng: Generator, span: Span) -> Timeline:
    """Rest before or after a gesture, with small movements back and forth."""
    centre_s, reach_s = rng.choice([span.start_s, span.end_s]), rng.uniform(0, 0.12) * span.duration_s
    line = Timeline([centre_s])
    while line.duration_s < 2:
        line.go(centre_s + rng.uniform(-reach_s, reach_s), rng.uniform(0.2, 0.8))
    return line


def excerpt_timeline(rng: Generator, take: Take, around: Span | None, timing: Timing) -> Timeline:
    """A few seconds of a recording or a long `none` clip: around one gesture, or anywhere."""
    first_s, last_s = take.start_s, take.start_s + take.duration_s
    if around:
        start_s, end_s = around.start_s - rng.uniform(0.3, 2), around.end_s + rng.uniform(0.6, 1.5)
    else:
        length_s = max(3, 1.5 * timing.typical_s)
        start_s = rng.uniform(first_s, max(last_s - length_s, first_s))
        end_s = start_s + length_s
    inside = [s for s in take.spans if s.label != NONE and s.end_s > start_s - 0.5 and s.start_s < end_s]
    start_s, end_s = max(min([start_s] + [s.start_s - 0.2 for s in inside]), first_s), min(end_s, last_s)
    line, speed = Timeline([start_s]), np.exp(rng.uniform(-0.5, 0.5))
    for begin_s, until_s in itertools.pairwise(np.linspace(start_s, end_s + 10, 2 + int(end_s + 10 - start_s))):
        line.go(until_s, (until_s - begin_s) / speed * np.exp(rng.uniform(-0.15, 0.15)))
    knots = np.array(line.source_s), np.array(line.times_s)
    line.spans = [Span(s.label, *np.interp([s.start_s, s.end_s], *knots).tolist()) for s in inside]
    # The knots ran on to place a gesture that the excerpt cuts short; now end at the excerpt's end.
    kept = max(int(np.searchsorted(knots[0], end_s)), 1)
    del line.source_s[kept:], line.times_s[kept:], line.away[kept:]
    line.go(end_s, float(np.interp(end_s, *knots)) - line.duration_s)
    if take.label == NONE:
        line.spans = [Span(NONE, 0, line.duration_s)]
    return line
