"""Adds outcomes up into figures: overall, by class and by person."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.scoring import EventScore

Figures = dict[str, float | None]
"""A figure that the data cannot give is None."""


def figures(outcomes: Sequence[Outcome]) -> Figures:
    score = EventScore()
    for outcome in outcomes:
        score.add(outcome.events, outcome.stream.spans, outcome.stream.duration_s, outcome.releases)
    return _clip_figures(outcomes) | score.figures()


def class_figures(outcomes: Sequence[Outcome], label: str) -> Figures:
    """The figures of one class: its clips, its true gestures, and the events that bear its name."""
    score = EventScore()
    for outcome in outcomes:
        events = [event for event in outcome.events if event[0] == label]
        spans = [span for span in outcome.stream.spans if span.label == label]
        score.add(events, spans, outcome.stream.duration_s, outcome.releases)
    own_figures = {name: value for name, value in score.figures().items() if not name.startswith("quiet_")}
    return _clip_figures([outcome for outcome in outcomes if outcome.item.label == label]) | own_figures


def _clip_figures(outcomes: Sequence[Outcome]) -> Figures:
    right = [outcome.predicted == outcome.item.label for outcome in outcomes if outcome.predicted]
    return {"clips": len(right), "accuracy": sum(right) / len(right) if right else None}


def summary(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, Any]:
    """Everything that `gestlet evaluate --json` prints."""
    by_person = defaultdict(list)
    confusion: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for outcome in outcomes:
        if outcome.item.group:
            by_person[outcome.item.group].append(outcome)
        if outcome.item.label and outcome.predicted:
            confusion[outcome.item.label][outcome.predicted] += 1
    return figures(outcomes) | {
        "per_class": {label: class_figures(outcomes, label) for label in labels},
        "per_person": {person: figures(by_person[person]) for person in sorted(by_person)},
        "confusion": {label: dict(sorted(confusion[label].items())) for label in sorted(confusion)},
    }
