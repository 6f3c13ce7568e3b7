"""Replays recorded scores through the trigger, to see what other thresholds would do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet.evaluation.scoring import EventScore
from gestlet.trigger import Trigger, TriggerSettings

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.92, 0.96)
"""Those that are tried. They lie closer towards 1, where a small step changes the odds most."""

REARM_BELOW = 0.25
"""Well under any usual threshold, so that a score which wavers does not fire twice."""


@dataclass(frozen=True, slots=True)
class ScoredStream:
    """A stream's scores [S, classes], the time of each step, and the true gestures."""

    scores: Array
    times_s: Array
    spans: Sequence[Span]
    duration_s: float

    def events(self, labels: Sequence[str], settings: TriggerSettings) -> list[tuple[str, float]]:
        trigger = Trigger(settings)
        # Of a stretch in which nothing scores, only the first step can change the trigger.
        loud = self.scores[:, 1:].max(1) >= settings.rearm_below
        events = []
        for step in np.flatnonzero(loud | np.roll(loud, 1)):
            time_s = float(self.times_s[step])
            index = trigger.update(self.scores[step], time_s)
            if index is not None:
                events.append((labels[index], time_s))
        return events


def with_threshold(settings: TriggerSettings, fire_at: float) -> TriggerSettings:
    return replace(settings, fire_at=fire_at, rearm_below=min(REARM_BELOW, fire_at / 2))


def event_score(streams: Sequence[ScoredStream], labels: Sequence[str], settings: TriggerSettings) -> EventScore:
    total = EventScore()
    for stream in streams:
        total.add(stream.events(labels, settings), stream.spans, stream.duration_s)
    return total
