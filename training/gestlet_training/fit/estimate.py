"""Turns the trials' figures into the range in which those of new people are likely to lie."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.summary import figures

_COUNTED_BY = {"accuracy": "clips", "detection_rate": "gestures", "false_per_gesture": "gestures"}

_NEW_PEOPLE = 5  # the range is for the mean of about this many; a single person may well lie outside it
_DEVIATIONS = 1.45  # which gives a range that holds six times in seven
# A few people say little about how people differ. So a usual spread counts as this many more of them.
_USUAL_SPREAD = 0.25  # times the root of the share right times the share wrong
_USUAL_WEIGHT = 2
_FEWEST_ERRORS = 0.12  # the share that is assumed for that, since a few faultless clips prove little
_FEWER_ERRORS = 0.25  # the share of a trial's errors that the model which ships is spared by more people and time
_WIDEST = 0.25


@dataclass(frozen=True, slots=True)
class Range:
    low: float
    high: float
    is_rough: bool
    """Whether so few people would call for a wider range than is of any use."""


def ranges(outcomes: Sequence[Outcome], *, by_people: bool) -> dict[str, Range]:
    """For each figure that `outcomes` give."""
    groups = defaultdict(list)
    for outcome in outcomes:
        groups[outcome.item.group if by_people else None].append(outcome)
    of_groups = [figures(group) for group in groups.values()]
    found = {}
    for name, counted_by in _COUNTED_BY.items():
        known = np.array([(each[name], each[counted_by]) for each in of_groups if each[name] is not None])
        if not len(known):
            continue
        values, counts = known.T
        if name == "false_per_gesture":
            found[name] = _error_range(values, counts)
        else:
            errors = _error_range(1 - values, counts)
            found[name] = Range(max(round(1 - errors.high, 2), 0), round(1 - errors.low, 2), errors.is_rough)
    return found


def _error_range(errors: Sequence[float], counts: Sequence[float]) -> Range:
    """From each person's errors per example, and number of examples."""
    mean = float(np.average(errors, weights=counts))
    share = min(max(mean, _FEWEST_ERRORS), 0.5)
    usual = share * (1 - share) * (_USUAL_SPREAD**2 + 1 / float(np.mean(counts)))
    seen = float(np.square(np.subtract(errors, mean)).sum())
    variance = (seen + _USUAL_WEIGHT * usual) / (len(errors) - 1 + _USUAL_WEIGHT)
    reach = _DEVIATIONS * math.sqrt(variance * (1 / len(errors) + 1 / _NEW_PEOPLE))

    middle = (1 - _FEWER_ERRORS) * mean
    low = round(max(middle - min(reach, _WIDEST / 2), 0), 2)
    high = min(middle + reach, low + _WIDEST)
    return Range(low, round(high, 2), is_rough=middle + reach - max(middle - reach, 0) > _WIDEST)


def expectation(found: dict[str, Range]) -> str:
    templates = {
        "accuracy": "accuracy {:.0%} to {:.0%}",
        "detection_rate": "{:.0%} to {:.0%} of gestures detected",
        "false_per_gesture": "{:.2f} to {:.2f} false events per gesture",
    }
    parts = "; ".join(templates[name].format(each.low, each.high) for name, each in found.items())
    if any(each.is_rough for each in found.values()):
        return f"Expect for new people: {parts}. So few people and clips were held out that even this is rough."
    return f"Expect for new people: {parts}."
