"""What the trials suggest doing next. It is silent where they went well."""

from collections.abc import Sequence

from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.summary import class_figures, figures
from gestlet_training.fit.trials import live_score

_GOOD_SCORE = 0.8
_MOST_NAMED = 4


def advice(outcomes: Sequence[Outcome], gestures: Sequence[str], *, could_compare: bool) -> str | None:
    """`could_compare` says that the data is video, and that the settings fixed the input."""
    if not outcomes or live_score(figures(outcomes)) >= _GOOD_SCORE:
        return None
    of_classes = {label: class_figures(outcomes, label) for label in gestures}
    scores = {label: live_score(found) for label, found in of_classes.items() if found["gestures"]}
    weak = sorted((label for label in scores if scores[label] < _GOOD_SCORE), key=lambda label: scores[label])
    sentence = "Record more people, and some `none` clips."
    if weak:
        sentence = f"The held-out files did worst on {', '.join(weak[:_MOST_NAMED])}. Record more people doing those."
    if could_compare:
        return f"{sentence} Only this input was tried: without options, training compares video, hands and body."
    return sentence
