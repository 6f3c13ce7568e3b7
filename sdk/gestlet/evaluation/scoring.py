"""Scores events against the true gestures."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestlet.data.spans import Span

_EARLIEST_S, _LATEST_S = 0.5, 1.0


def match_events(events: Iterable[tuple[str, float]], spans: Sequence[Span]) -> list[Span | None]:
    """For each event (label, time), the true gesture that it is right for, or None if it is false."""
    unmatched, matches = list(spans), []
    for label, time_s in events:
        fitting = (
            span
            for span in unmatched
            if span.label == label
            and span.start_s + min(_EARLIEST_S, span.duration_s / 2) <= time_s <= span.end_s + _LATEST_S
        )
        matches.append(match := next(fitting, None))
        if match:
            unmatched.remove(match)
    return matches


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
        self.delays_s += [time_s - span.end_s for (_, time_s), span in zip(events, matches, strict=True) if span]

    def figures(self) -> dict[str, float | None]:
        """A figure that the streams cannot give is None."""
        hours, delays = self.duration_s / 3600, self.delays_s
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
