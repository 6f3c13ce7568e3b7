"""What the figures suggest doing next, in plain words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from gestlet.data.spans import NONE
from gestlet.manifest import TAUGHT_MODEL, Description

# Longer lists go unread.
_MAX_CONFUSED_PAIRS = 3
_MAX_MISSED_CLASSES = 5

_LOW_DETECTION_RATE = 0.8  # users notice when one gesture in five is missed
_MANY_FALSE_PER_GESTURE = 0.1  # and when one in ten brings a false event
_MIN_CLIPS_PER_PERSON = 5  # with fewer, one mistake would single a person out
_LARGE_ACCURACY_GAP = 0.15  # a smaller one is usual between people
_FEW_GESTURES = 50  # with fewer, each one moves a figure by more than 2%

Summary = Mapping[str, Any]
"""What `gestlet.evaluation.summary.summary` returns."""


def advise(summary: Summary, description: Description) -> list[str]:
    advice = [
        *_confused_classes(summary),
        *_missed_classes(summary),
        *_false_events(summary, description),
        *_weakest_person(summary),
        *_no_none_clips(summary, description),
        *_few_gestures(summary),
    ]
    if not advice:
        return [
            "Nothing stands out. Try the model live, on people and in places that it has not seen.",
        ]
    return advice


def _confused_classes(summary: Summary) -> Iterator[str]:
    mistakes: Counter[tuple[str, ...]] = Counter()
    for label, predictions in summary["confusion"].items():
        for predicted, count in predictions.items():
            if predicted != label:
                mistakes[tuple(sorted((label, predicted)))] += count
    for (first, second), count in mistakes.most_common(_MAX_CONFUSED_PAIRS):
        remedy = "record more of both"
        if NONE in (first, second):
            remedy += ", and make the gesture larger"
        yield f"“{first}” and “{second}” are confused ({count} of the clips): {remedy}."


def _missed_classes(summary: Summary) -> Iterator[str]:
    rates = {label: figures["detection_rate"] for label, figures in summary["per_class"].items()}
    missed = [label for label, rate in rates.items() if rate is not None and rate < _LOW_DETECTION_RATE]
    if missed:
        missed.sort(key=lambda label: rates[label])
        names = ", ".join(f"“{label}”" for label in missed[:_MAX_MISSED_CLASSES])
        yield (f"Often missed in a stream: {names}. Record more clips, by more people, or raise the sensitivity.")


def _false_events(summary: Summary, description: Description) -> Iterator[str]:
    if summary["gestures"]:
        are_many = summary["false_per_gesture"] > _MANY_FALSE_PER_GESTURE
    else:
        are_many = summary["false_events"] > 0
    if are_many and description.model == TAUGHT_MODEL:
        yield "There are many false events. Teach gestures that differ more, or lower the sensitivity."
    elif are_many:
        yield (
            "There are many false events. Film some minutes without gestures, collect the events "
            "with “gestlet run BUNDLE FILE --save-false DATA”, and train again."
        )


def _weakest_person(summary: Summary) -> Iterator[str]:
    accuracies = {
        person: figures["accuracy"]
        for person, figures in summary["per_person"].items()
        if figures["clips"] >= _MIN_CLIPS_PER_PERSON
    }
    if len(accuracies) < 2:
        return
    weakest = min(accuracies, key=lambda person: accuracies[person])
    if accuracies[weakest] < summary["accuracy"] - _LARGE_ACCURACY_GAP:
        yield (f"“{weakest}” scores well below the others ({accuracies[weakest]:.0%}): record more clips like theirs.")


def _no_none_clips(summary: Summary, description: Description) -> Iterator[str]:
    if summary["clips"] and not description.has_none_clips:
        yield (
            "The model was given no “none” clips. Ordinary movement from your app's setting is the "
            "best guard against false events."
        )


def _few_gestures(summary: Summary) -> Iterator[str]:
    count = summary["gestures"]
    if 0 < count < _FEW_GESTURES:
        yield f"These figures rest on {count} gestures, so each one moves them by {1 / count:.0%}."
