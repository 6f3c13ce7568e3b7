"""The numbers behind the report's charts. templates/pictures.svg.jinja draws them."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestlet.data.spans import Span
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.scoring import match_events
from gestlet.evaluation.thresholds import THRESHOLDS, ScoredStream, event_score, with_threshold
from gestlet.manifest import Description

_AXIS_STEP = 0.1  # the axis of false events ends at a round number
_AXIS_HEADROOM = 1.05  # keeps the last point off the edge
_MAX_PEAKS = 900  # one for each pixel of the page's width
_SHORTEST_S = 1e-3  # stands in for the length of a recording with a single step


@dataclass(frozen=True, slots=True, kw_only=True)
class CurvePoint:
    """What one threshold would give."""

    fire_at: float
    false_per_gesture: float
    detection_rate: float


@dataclass(frozen=True, slots=True, kw_only=True)
class ThresholdCurve:
    points: list[CurvePoint]
    chosen: CurvePoint
    axis_end: float
    """The most false events per gesture that the chart shows."""


def threshold_curve(outcomes: Sequence[Outcome], description: Description) -> ThresholdCurve:
    """Detection against false events, for each threshold. The outcomes must hold a gesture."""
    streams = [outcome.stream for outcome in outcomes]
    trigger = description.trigger
    points = {}
    for fire_at in sorted({*THRESHOLDS, trigger.fire_at}):
        score = event_score(streams, description.labels, with_threshold(trigger, fire_at))
        points[fire_at] = CurvePoint(
            fire_at=fire_at,
            false_per_gesture=score.false_events / score.gestures,
            detection_rate=score.detected / score.gestures,
        )
    most_false = max(point.false_per_gesture for point in points.values())
    axis_steps = max(math.ceil(most_false * _AXIS_HEADROOM / _AXIS_STEP), 1)
    return ThresholdCurve(
        points=list(points.values()),
        chosen=points[trigger.fire_at],
        axis_end=axis_steps * _AXIS_STEP,
    )


@dataclass(frozen=True, slots=True, kw_only=True)
class Timeline:
    """What happened when, in one recording."""

    name: str
    start_s: float
    end_s: float
    gestures: list[tuple[Span, bool]]
    """Each true gesture, and whether it was detected."""
    events: list[tuple[str, float, bool]]
    """Each event's label and time, and whether it was right."""
    peaks: list[tuple[float, float]]
    """Times, each with the best gesture's score."""

    def share(self, time_s: float) -> float:
        """How far into the recording that time lies, from 0 to 1."""
        return (time_s - self.start_s) / max(self.end_s - self.start_s, _SHORTEST_S)


def timeline(outcome: Outcome) -> Timeline:
    stream = outcome.stream
    matches = match_events(outcome.events, stream.spans)
    return Timeline(
        name=outcome.item.name,
        start_s=float(stream.times_s[0]),
        end_s=float(stream.times_s[-1]),
        gestures=[(span, span in matches) for span in stream.spans],
        events=[
            (label, time_s, match is not None) for (label, time_s), match in zip(outcome.events, matches, strict=True)
        ],
        peaks=_peaks(stream),
    )


def _peaks(stream: ScoredStream) -> list[tuple[float, float]]:
    """A long recording is thinned to the highest score of each stretch, so that no peak is lost."""
    best_scores = stream.scores[:, 1:].max(1)
    steps_per_peak = math.ceil(len(best_scores) / _MAX_PEAKS)
    starts = np.arange(0, len(best_scores), steps_per_peak)
    highest = np.maximum.reduceat(best_scores, starts)
    return list(zip(stream.times_s[starts].tolist(), highest.tolist(), strict=True))
