"""What the figures suggest doing next, in plain words."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from gestlet.data.spans import NONE
from gestlet.manifest import Description

_FEW = 0.8


def advise(summary: Mapping[str, Any], description: Description) -> list[str]:
    advice = []
    pairs: Counter[tuple[str, ...]] = Counter()
    for label, row in summary["confusion"].items():
        pairs.update({tuple(sorted((label, named))): count for named, count in row.items() if named != label})
    for (first, second), count in pairs.most_common(3):
        remedy = (
            "record more of both" if NONE not in (first, second) else "record more of both, and make the gesture larger"
        )
        advice.append(f"“{first}” and “{second}” are confused ({count} of the clips): {remedy}.")
    rates = {label: figures["detection_rate"] for label, figures in summary["per_class"].items()}
    if missed := [label for label, rate in rates.items() if rate is not None and rate < _FEW]:
        names = ", ".join(f"“{label}”" for label in sorted(missed, key=rates.__getitem__)[:5])
        advice.append(
            f"Often missed in a stream: {names}. Record more clips, by more people, or raise the sensitivity."
        )
    if (summary["false_per_gesture"] or 0) > 0.1 or (not summary["gestures"] and summary["false_events"]):
        advice.append(
            "There are many false events. Film some minutes without gestures, collect the events with "
            "“gestlet run BUNDLE FILE --save-false DATA”, and train again."
        )
    people = {name: figures["accuracy"] for name, figures in summary["per_person"].items() if figures["clips"] >= 5}
    if len(people) > 1 and people[worst := min(people, key=people.__getitem__)] < summary["accuracy"] - 0.15:
        advice.append(f"“{worst}” scores well below the others ({people[worst]:.0%}): record more clips like theirs.")
    if not description.has_none_clips and summary["clips"]:
        advice.append(
            "The model was given no “none” clips. Ordinary movement from your app's setting is the "
            "best guard against false events."
        )
    if 0 < summary["gestures"] < 50:
        advice.append(
            f"These figures rest on {summary['gestures']} gestures, so each one moves them by "
            f"{1 / summary['gestures']:.0%}."
        )
    return advice or ["Nothing stands out. Try the model live, on people and in places that it has not seen."]
