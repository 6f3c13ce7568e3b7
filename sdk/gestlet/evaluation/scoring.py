"""Scores events against the true gestures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestlet.data.spans import Span

_EARLIEST_S = 0.5  # into a gesture, or half of a short one; an earlier event is a guess
_LATEST_S = 1.0  # after its end; by then the user has tried again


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
    earliest_s = span.start_s + min(_EARLIEST_S, span.duration_s / 2)
    return earliest_s <= time_s <= span.end_s + _LATEST_S


@dataclass(slots=True)
class EventScore:
    """Totals over any number of streams."""

    gestures: int = 0
    false_events: int = 0
    duration_s: float = 0
    delays_s: list[float] = field(default_factory=list)

    def add(self, events: Sequence[tuple[str, float]], spans: Sequence[Span], duration_s: float) -> None:
        matches = match_events(events, spans)
        self.gestures += len(spans)
        self.false_events += matches.count(None)
        self.duration_s += duration_s
        for (_, time_s), span in zip(events, matches, strict=True):
            if span:
                self.delays_s.append(time_s - span.end_s)

    def figures(self) -> dict[str, float | None]:
        """A figure that the streams cannot give is None."""
        hours = self.duration_s / 3600
        delays = self.delays_s
        return {
            "gestures": self.gestures,
            "detection_rate": len(delays) / self.gestures if self.gestures else None,
            "false_events": self.false_events,
            "false_per_gesture": self.false_events / self.gestures if self.gestures else None,
            "false_per_hour": self.false_events / hours if hours else None,
            "hours": hours,
            "delay_median_s": float(np.median(delays)) if delays else None,
            "delay_p95_s": float(np.percentile(delays, 95)) if delays else None,
        }
