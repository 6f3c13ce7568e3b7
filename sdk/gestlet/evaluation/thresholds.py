"""Replays recorded scores through the trigger, to see what other thresholds would do."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet.evaluation.scoring import EventScore
from gestlet.trigger import Trigger, TriggerSettings

THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.92, 0.96)
"""Those that are tried. They lie closer towards 1, where a small step changes the odds most."""

REARM_BELOW = 0.25
"""Well under any usual threshold, so that a score which wavers does not fire twice."""

Timed = list[tuple[str, float]]
"""The label and time of each event, or of each release."""


@dataclass(frozen=True, slots=True)
class ScoredStream:
    """A stream's scores [S, classes], the time of each step, and the true gestures."""

    scores: Array
    times_s: Array
    spans: Sequence[Span]
    duration_s: float

    def replay(self, labels: Sequence[str], settings: TriggerSettings) -> tuple[Timed, Timed]:
        """The events and the releases that a trigger with `settings` gives."""
        trigger = Trigger(settings)
        events: Timed = []
        releases: Timed = []
        is_loud = (self.scores[:, 1:].max(1) >= settings.rearm_below).tolist()
        for step, time_s in enumerate(self.times_s.tolist()):
            if trigger.is_idle and not is_loud[step]:
                continue
            index = trigger.update(self.scores[step], time_s)
            if trigger.released:
                releases.append((labels[trigger.released.gesture], time_s))
            if index is not None:
                events.append((labels[index], time_s))
        return events, releases


def with_threshold(settings: TriggerSettings, fire_at: float) -> TriggerSettings:
    return replace(settings, fire_at=fire_at, rearm_below=min(settings.rearm_below, fire_at / 2))


def event_score(streams: Sequence[ScoredStream], labels: Sequence[str], settings: TriggerSettings) -> EventScore:
    total = EventScore()
    for stream in streams:
        events, releases = stream.replay(labels, settings)
        total.add(events, stream.spans, stream.duration_s, releases)
    return total
