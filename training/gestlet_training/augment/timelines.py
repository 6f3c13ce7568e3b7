"""Edits a take in time, into what a live camera sees: rests, false starts, returns and repeats.

A pair of numbers is a range from which a value is drawn evenly. Longer rests would be more like
life, but every tick of a stream costs training time.
"""

import itertools
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import clip_speed
from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet_training.augment.limits import NO_LIMITS, Limits
from gestlet_training.augment.settings import Augmentation
from gestlet_training.data.takes import Take

_LOG_SPEED = (-0.35, 0.35)  # from 0.7 to 1.4 times as fast: people differ
_TRIM = (-0.06, 0.08)  # the share cut from each end of a gesture, whose ends are only estimates
_EVEN_PACE = 14  # the higher, the more alike are the durations of a gesture's thirds
_FALSE_START_SHARE = (0.15, 0.45)  # under half, or it would be the gesture itself
_ENTRY_OR_EXIT_S = (0.3, 0.7)
_QUICK_S = 1  # a shorter gesture counts as quick, and is repeated more
_MAX_RETURN_S = 2.5  # the way back is direct, however long the gesture was
_JUMP_S = 1e-3  # far under a tick, so that nothing of the way is seen

_HOLD_S = (0.35, 1)
_HOLD_CHANGE_S = (0.05, 0.5)  # to bring a pose into view, or out of it
_OWN_WAY_S = 0.6  # a clip that has this long before or after its hold shows how the pose comes or goes
_LONG_AGO_S = -0.3  # the start of a hold that was there before its stream

_FIDGET_S = 2
_MAX_FIDGET_SHARE = 0.12  # of the gesture: less than the smallest false start

_MIN_EXCERPT_S = 3
_EXCERPT_LOG_SPEED = (-0.5, 0.5)
_EXCERPT_LOG_PACE = (-0.15, 0.15)  # of each second, on top of the speed
_OVERRUN_S = 10  # how far past an excerpt's end a gesture may reach and still be placed


@dataclass(slots=True)
class Timeline:
    """Maps the time of a stream to the time in its take, by straight lines between knots.

    `source_s`, `away` and `times_s` have one entry for each knot.
    """

    source_s: list[float]
    """The time in the take. Beyond the take's ends, its first or last frame is shown."""
    away: list[float] = field(default_factory=lambda: [0.0])
    """From 0 to 1, as the hand or person is moved out of the picture, or into another pose."""
    times_s: list[float] = field(default_factory=lambda: [0.0])
    """The time in the stream."""
    spans: list[Span] = field(default_factory=list)
    """The gestures, in the stream's time."""
    later_returns: list[Span] = field(default_factory=list)
    """As in `Stream`."""

    @property
    def duration_s(self) -> float:
        return self.times_s[-1]

    def play_to(self, source_s: float, duration_s: float, away: float = 0) -> None:
        """Play the take forwards or backwards up to `source_s`, taking `duration_s` for it."""
        self.times_s.append(self.duration_s + duration_s)
        self.source_s.append(source_s)
        self.away.append(away)

    def wait(self, duration_s: float) -> None:
        self.play_to(self.source_s[-1], duration_s, self.away[-1])

    def cut_at(self, source_s: float) -> None:
        """End a timeline that only plays forwards where it reaches `source_s`."""
        end_s = float(np.interp(source_s, self.source_s, self.times_s))
        kept = max(int(np.searchsorted(self.source_s, source_s)), 1)
        for knots in (self.source_s, self.times_s, self.away):
            del knots[kept:]
        self.play_to(source_s, end_s - self.duration_s)

    def at(self, times_s: Array) -> tuple[Array, Array]:
        """Return `source_s` and `away` at each of the stream's `times_s`."""
        source_s = np.interp(times_s, self.times_s, self.source_s)
        away = np.interp(times_s, self.times_s, self.away)
        return source_s, away


def gesture_timeline(
    rng: Generator,
    span: Span,
    timing: Timing,
    augmentation: Augmentation,
    *,
    ends_at_start: bool,
    limits: Limits = NO_LIMITS,
) -> Timeline:
    """Return a trimmed clip's gesture at a random speed, with what comes before and after it."""
    performer = _Performer(rng, span, timing, augmentation, limits)
    performer.lead_in()
    if rng.random() < augmentation.false_start_chance and not limits.begins_as_another:
        performer.give_up()
        return performer.timeline

    performer.perform()
    return_chance = augmentation.quick_return_chance if performer.is_quick else augmentation.slow_return_chance
    if span.label != NONE and rng.random() < return_chance:
        performer.return_and_repeat(ends_at_start=ends_at_start)
    elif rng.random() < augmentation.exit_chance:
        performer.leave()
    else:
        performer.stay()
    if limits.wait_s:
        performer.timeline.wait(limits.wait_s)
    return performer.timeline


class _Performer:
    """Adds the parts of one performance to a timeline."""

    def __init__(self, rng: Generator, span: Span, timing: Timing, augmentation: Augmentation, limits: Limits) -> None:
        self._rng = rng
        self._limits = limits
        self._augmentation = augmentation
        self._label = span.label
        self._speed = clip_speed(span.duration_s, timing, 0 if limits.keeps_speed else rng.uniform(0, 0.8))
        self._speed *= np.exp(rng.uniform(*_LOG_SPEED))
        # The start and end are times in the take; the duration is in the stream.
        self._start_s = span.start_s + rng.uniform(*_TRIM) * span.duration_s
        self._end_s = span.end_s - rng.uniform(*_TRIM) * span.duration_s
        length_s = self._end_s - self._start_s
        self._duration_s = min(max(length_s / self._speed, limits.shortest_s), limits.longest_s)
        self._lead_s = rng.uniform(0, 0.7)
        self.is_quick = self._duration_s < _QUICK_S
        self.timeline = Timeline([self._start_s - self._lead_s * self._speed])

    def lead_in(self) -> None:
        """Perhaps come into view, then play what the take has before the gesture."""
        timeline = self.timeline
        if self._rng.random() < self._augmentation.entry_chance:
            timeline.away[0] = 1
            timeline.play_to(timeline.source_s[0], self._rng.uniform(*_ENTRY_OR_EXIT_S))
        timeline.play_to(self._start_s, self._lead_s)

    def start_at_once(self) -> None:
        self.timeline.source_s[0] = self._start_s

    def give_up(self) -> None:
        """Begin the gesture, then stop or go back."""
        share = self._rng.uniform(*_FALSE_START_SHARE)
        stop_s = self._start_s + share * (self._end_s - self._start_s)
        self.timeline.play_to(stop_s, share * self._duration_s)
        goes_back = self._rng.random() < self._augmentation.false_start_return_chance
        rest_at_s = self._start_s if goes_back else stop_s
        self.timeline.play_to(rest_at_s, min(share * self._duration_s, 0.8))
        self.timeline.wait(self._rng.uniform(0.3, 0.8))

    def perform(self) -> None:
        """Play the whole gesture, each third at a pace of its own."""
        timeline = self.timeline
        began_s = timeline.duration_s
        shares = self._rng.dirichlet([_EVEN_PACE] * 3)
        for third, share in enumerate(shares, 1):
            until_s = self._start_s + (self._end_s - self._start_s) * third / 3
            timeline.play_to(until_s, self._duration_s * share)
            if third < 3 and self._rng.random() < self._augmentation.hesitation_chance and not self._limits.keeps_speed:
                timeline.wait(self._rng.uniform(0.05, 0.15 + 0.05 * self._duration_s))
        timeline.spans.append(Span(self._label, began_s, timeline.duration_s))

    def return_and_repeat(self, *, ends_at_start: bool) -> None:
        """Go back to the start, and perhaps perform and go back again."""
        most_repeats = 3 if self.is_quick else 1
        repeats = 0 if self._limits.wait_s else int(self._rng.integers(most_repeats + 1))
        self._return(ends_at_start=ends_at_start)
        for _ in range(repeats):
            self.perform()
            self._return(ends_at_start=ends_at_start)
        self.timeline.wait(self._rng.uniform(0.5, 0.8))

    def _return(self, *, ends_at_start: bool) -> None:
        rng = self._rng
        if rng.random() < self._augmentation.immediate_return_chance:
            self.timeline.wait(rng.uniform(0, 0.1))
        else:
            self.timeline.wait(rng.uniform(0.1, 0.6))
        if ends_at_start:  # a clap is back at its start already
            self.timeline.play_to(self._start_s, _JUMP_S)
        else:  # a swipe's return is the swipe played backwards
            return_s = self._duration_s * rng.uniform(0.4, 1.6)
            began_s = self.timeline.duration_s
            self.timeline.play_to(self._start_s, min(return_s, _MAX_RETURN_S))
            if len(self.timeline.spans) > 1:
                self.timeline.later_returns.append(Span(self._label, began_s, self.timeline.duration_s))
        self.timeline.wait(rng.uniform(0, 0.25))

    def leave(self) -> None:
        self.timeline.wait(self._rng.uniform(0.1, 0.6))
        self.timeline.play_to(self._end_s, self._rng.uniform(*_ENTRY_OR_EXIT_S), away=1)
        self.timeline.wait(0.5)

    def stay(self) -> None:
        """Play what the take has after the gesture."""
        is_short = self._rng.random() < 1 - self._augmentation.long_rest_chance
        rest_s = self._rng.uniform(0.5, 0.9) if is_short else self._rng.uniform(1, 3)
        self.timeline.play_to(self._end_s + rest_s * self._speed, rest_s)


def hold_timeline(rng: Generator, span: Span, take_s: float, augmentation: Augmentation) -> Timeline:
    """Return a pose that forms, is held and ends. Its clip lasts `take_s`, and may show only the holding."""
    timeline = Timeline([rng.uniform(span.start_s, span.end_s)])
    began_s = _LONG_AGO_S
    if rng.random() < augmentation.hold_entry_chance:
        _form(rng, timeline, span)
        began_s = timeline.duration_s
    until_s = timeline.duration_s + rng.uniform(*_HOLD_S) * (4 if rng.random() < augmentation.long_rest_chance else 1)
    is_frozen = rng.random() < augmentation.frozen_hold_chance
    while timeline.duration_s < until_s:
        target_s = timeline.source_s[-1] if is_frozen else rng.uniform(span.start_s, span.end_s)
        natural_s = abs(target_s - timeline.source_s[-1])
        timeline.play_to(target_s, max(natural_s * rng.uniform(0.6, 1.5), 0.1))
    ended_s = np.inf
    if rng.random() < augmentation.hold_exit_chance:
        ended_s = _drop(rng, timeline, span, take_s)
    timeline.spans.append(Span(span.label, began_s, ended_s, held=True))
    return timeline


def _form(rng: Generator, timeline: Timeline, span: Span) -> None:
    """Play the clip's own way into the pose, if it has one. Otherwise bring the hand into view."""
    rest_s = rng.uniform(0.1, 0.8)
    if span.start_s > _OWN_WAY_S and rng.integers(3):
        lead_s = min(span.start_s, 1 + rest_s)
        timeline.source_s[0] = span.start_s - lead_s
        timeline.play_to(span.start_s, lead_s * rng.uniform(0.6, 1.4))
    else:
        timeline.away[0] = 1
        timeline.wait(rest_s)
        timeline.play_to(timeline.source_s[0], rng.uniform(*_HOLD_CHANGE_S))


def _drop(rng: Generator, timeline: Timeline, span: Span, take_s: float) -> float:
    """The reverse of `_form`. Returns when the pose ended."""
    rest_s = rng.uniform(0.3, 0.8)
    if take_s - span.end_s > _OWN_WAY_S and rng.integers(3):
        timeline.play_to(span.end_s, _JUMP_S)
        ended_s = timeline.duration_s
        tail_s = min(take_s - span.end_s, 0.7 + rest_s)
        timeline.play_to(span.end_s + tail_s, tail_s * rng.uniform(0.6, 1.4))
        return ended_s
    ended_s = timeline.duration_s
    timeline.play_to(timeline.source_s[-1], rng.uniform(*_HOLD_CHANGE_S), away=1)
    timeline.wait(rest_s)
    return ended_s


def run_timeline(rng: Generator, span: Span, timing: Timing, augmentation: Augmentation, *, first: bool) -> Timeline:
    """Return one of two gestures in a run, with hardly a pause between them."""
    performer = _Performer(rng, span, timing, augmentation, NO_LIMITS)
    if first:
        performer.lead_in()
    else:
        performer.start_at_once()
    performer.perform()
    performer.timeline.wait(rng.uniform(0, 0.15) if first else 0.7)
    return performer.timeline


def fidget_timeline(rng: Generator, span: Span) -> Timeline:
    """Return the rest before or after a gesture, with small movements back and forth."""
    centre_s = rng.choice([span.start_s, span.end_s])
    reach_s = rng.uniform(0, _MAX_FIDGET_SHARE) * span.duration_s
    timeline = Timeline([centre_s])
    while timeline.duration_s < _FIDGET_S:
        timeline.play_to(centre_s + rng.uniform(-reach_s, reach_s), rng.uniform(0.2, 0.8))
    return timeline


def excerpt_timeline(rng: Generator, take: Take, around: Span | None, timing: Timing) -> Timeline:
    """Return a few seconds of a recording or a long `none` clip: around one gesture, or anywhere."""
    start_s, end_s = _excerpt_bounds(rng, take, around, timing)
    # A gesture that ended just before the excerpt may still fire in it, so it counts too.
    gestures = [
        span for span in take.spans if span.label != NONE and span.end_s > start_s - 0.5 and span.start_s < end_s
    ]
    for span in gestures:  # never begin in the middle of a gesture
        start_s = min(start_s, span.start_s - 0.2)
    start_s = max(start_s, take.start_s)
    end_s = min(end_s, take.start_s + take.duration_s)

    keeps_speed = any(take.limits_of(span.label).keeps_speed for span in gestures)
    timeline = _unevenly_played(
        rng, start_s, end_s + _OVERRUN_S, 0 if keeps_speed else rng.uniform(*_EXCERPT_LOG_SPEED)
    )
    for span in gestures:
        ends_s = np.interp([span.start_s, span.end_s], timeline.source_s, timeline.times_s)
        timeline.spans.append(replace(span, start_s=float(ends_s[0]), end_s=float(ends_s[1])))
    timeline.cut_at(end_s)
    if take.label == NONE:
        timeline.spans = [Span(NONE, 0, timeline.duration_s)]
    return timeline


def _excerpt_bounds(rng: Generator, take: Take, around: Span | None, timing: Timing) -> tuple[float, float]:
    if around:
        return around.start_s - rng.uniform(0.3, 2), around.end_s + rng.uniform(0.6, 1.5)
    length_s = max(_MIN_EXCERPT_S, 1.5 * timing.typical_s)
    latest_start_s = max(take.start_s + take.duration_s - length_s, take.start_s)
    start_s = rng.uniform(take.start_s, latest_start_s)
    return start_s, start_s + length_s


def _unevenly_played(rng: Generator, start_s: float, end_s: float, log_speed: float) -> Timeline:
    """Play a stretch of a take at a speed that varies about once a second."""
    timeline = Timeline([start_s])
    speed = np.exp(log_speed)
    knots_s = np.linspace(start_s, end_s, 2 + int(end_s - start_s))
    for from_s, until_s in itertools.pairwise(knots_s):
        pace = np.exp(rng.uniform(*_EXCERPT_LOG_PACE))
        timeline.play_to(until_s, (until_s - from_s) / speed * pace)
    return timeline
