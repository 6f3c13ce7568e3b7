"""Replays the trigger on two sets of scores for one stream, and tells whether their events are the same."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gestlet.arrays import Array
from gestlet.manifest import Description
from gestlet.trigger import Trigger

ODDS_MARGIN = 2
"""Any rounding tips a score that lies on a threshold, so a score's odds may be off by this factor: 0.67 for 0.5.

Rounding disturbs the logits, so the margin is set in odds, where it is as wide at a threshold of 0.96 as at 0.5.
Sound int8 files of the default video model are off by up to 1.8.
"""
MAX_SHIFT_STEPS = 1
"""A rising score may cross its threshold one step sooner or later."""
MAX_TIPPED_SHARE = 0.2
"""Chance tips a few events. If more are tipped, the scores have moved as a whole. One is always allowed."""


class Fired(NamedTuple):
    label: str
    step: int


def replay(scores: Array, description: Description) -> list[Fired]:
    """The events that a host would give for `scores` [steps, classes]."""
    trigger, events = Trigger(description.trigger), []
    for step, row in enumerate(scores):
        index = trigger.update(row, step * description.timing.step_s)
        if index is not None:
            events.append(Fired(description.labels[index], step))
    return events


def unmatched(events: Sequence[Fired], others: Sequence[Fired]) -> list[Fired]:
    """Those of `events` that have no partner in `others`, with the same label and at the same time."""
    free, left = list(others), []
    for event in events:
        near = [
            other for other in free if other.label == event.label and abs(other.step - event.step) <= MAX_SHIFT_STEPS
        ]
        if near:
            free.remove(near[0])
        else:
            left.append(event)
    return left


def changed_events(got: Array, reference: Array, description: Description) -> str | None:
    """How the events of the scores `got` differ from those of `reference`, in words, or None if they do not."""
    expected, fired = replay(reference, description), replay(got, description)
    lost, added = unmatched(expected, fired), unmatched(fired, expected)
    if not lost and not added:
        return None
    # A difference that goes away once the scores are moved within the margin came from a score on a threshold.
    forgiven = replay(_moved_towards(got, reference), description)
    only_tipped = not unmatched(expected, forgiven) and not unmatched(forgiven, expected)
    if only_tipped and max(len(lost), len(added)) <= max(1, MAX_TIPPED_SHARE * len(expected)):
        return None
    first = min(lost + added, key=lambda event: event.step)
    return (
        f"it changes a stream's events: of the float model's {len(expected)} it loses {len(lost)}, and it adds "
        f"{len(added)}, beginning with {first.label!r} at {first.step * description.timing.step_s:.1f} s"
    )


def _moved_towards(scores: Array, goal: Array) -> Array:
    """`scores`, each as near to its `goal` as the margin allows."""
    lowest = scores / (scores + (1 - scores) * ODDS_MARGIN)
    highest = scores / (scores + (1 - scores) / ODDS_MARGIN)
    return np.asarray(np.clip(goal, lowest, highest))
