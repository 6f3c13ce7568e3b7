"""Scores events against the true gestures."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestlet.data.spans import Span

_EARLIEST_S = 0.5  # into a gesture, or half of a short one; an earlier event is a guess
_LATEST_S = 1.0  # after its end; by then the user has tried again
_EARLIEST_HOLD_S = 0.1  # into a held pose


def match_events(events: Iterable[tuple[str, float]], spans: Sequence[Span]) -> list[Span | None]:
    """For each event (label, time), the true gesture that it is right for, or None if it is false."""
    unmatched = list(spans)
    matches = []
    for label, time_s in events:
        match = next((span for span in unmatched if _is_right(label, time_s, span)), None)
        matches.append(match)
        if match:
            unmatched.remove(match)
    return matches


def _is_right(label: str, time_s: float, span: Span) -> bool:
    if label != span.label:
        return False
    if span.held:
        return span.start_s + _EARLIEST_HOLD_S <= time_s <= span.end_s
    earliest_s = span.start_s + min(_EARLIEST_S, span.duration_s / 2)
    return earliest_s <= time_s <= span.end_s + _LATEST_S


@dataclass(slots=True)
class EventScore:
    """Totals over any number of streams."""

    gestures: int = 0
    detected: int = 0
    false_events: int = 0
    duration_s: float = 0
    delays_s: list[float] = field(default_factory=list)
    """From the end of each movement to its event."""
    hold_delays_s: list[float] = field(default_factory=list)
    """From the start of each hold to its event, where that start is known."""
    release_delays_s: list[float] = field(default_factory=list)
    quiet_events: int = 0
    quiet_s: float = 0
    """The length of the streams without any gesture. `quiet_events` fired in those."""

    def add(
        self,
        events: Sequence[tuple[str, float]],
        spans: Sequence[Span],
        duration_s: float,
        releases: Sequence[tuple[str, float]] = (),
    ) -> None:
        matches = match_events(events, spans)
        self.gestures += len(spans)
        self.false_events += matches.count(None)
        self.duration_s += duration_s
        if not spans:
            self.quiet_events += len(events)
            self.quiet_s += duration_s
        for (_, time_s), span in zip(events, matches, strict=True):
            if span:
                self._add_detection(time_s, span, releases)

    def _add_detection(self, time_s: float, span: Span, releases: Sequence[tuple[str, float]]) -> None:
        self.detected += 1
        if not span.held:
            self.delays_s.append(time_s - span.moves_until_s)
        elif math.isfinite(span.duration_s):
            self.hold_delays_s.append(time_s - span.start_s)
            released_s = next((at_s for label, at_s in releases if label == span.label and at_s > time_s), None)
            if released_s is not None:
                self.release_delays_s.append(released_s - span.end_s)

    def figures(self) -> dict[str, float | None]:
        """A figure that the streams cannot give is None."""
        hours = self.duration_s / 3600
        return {
            "gestures": self.gestures,
            "detection_rate": self.detected / self.gestures if self.gestures else None,
            "false_events": self.false_events,
            "false_per_gesture": self.false_events / self.gestures if self.gestures else None,
            "false_per_hour": self.false_events / hours if hours else None,
            "hours": hours,
            "quiet_false_per_hour": 3600 * self.quiet_events / self.quiet_s if self.quiet_s else None,
            "quiet_minutes": self.quiet_s / 60,
            "delay_median_s": _percentile(self.delays_s, 50),
            "delay_p95_s": _percentile(self.delays_s, 95),
            "hold_delay_p95_s": _percentile(self.hold_delays_s, 95),
            "release_delay_p95_s": _percentile(self.release_delays_s, 95),
        }


def _percentile(values: Sequence[float], percent: int) -> float | None:
    return float(np.percentile(values, percent)) if values else None
