"""Replays recorded scores through the trigger, to see what other thresholds would do."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet.evaluation.scoring import EventScore
from gestlet.trigger import Trigger, TriggerSettings

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.92, 0.96)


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
        steps = np.flatnonzero(loud | np.roll(loud, 1))
        fired = ((trigger.update(self.scores[at], self.times_s[at]), self.times_s[at]) for at in steps)
        return [(labels[index], float(time_s)) for index, time_s in fired if index]


def with_threshold(settings: TriggerSettings, fire_at: float) -> TriggerSettings:
    return TriggerSettings(
        fire_at=fire_at, steps=settings.steps, rearm_below=min(0.25, fire_at / 2), quiet_s=settings.quiet_s
    )


def event_score(streams: Sequence[ScoredStream], labels: Sequence[str], settings: TriggerSettings) -> EventScore:
    total = EventScore()
    for stream in streams:
        total.add(stream.events(labels, settings), stream.spans, stream.duration_s)
    return total
