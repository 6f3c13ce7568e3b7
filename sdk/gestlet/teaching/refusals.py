"""Why an example is not taught."""

from collections.abc import Collection, Sequence

from gestlet.errors import BadExampleError
from gestlet.results import Event
from gestlet.teaching.examples import Example, Figure
from gestlet.teaching.matcher import Lesson

_FEWEST_TICKS = 4
_COVERED_END = 0.35  # of an example, at either end; a trained gesture that leaves out more is only a part of it
_EVENT_ERROR_S = 0.1


def check_seen(seen_ticks: int, figure: Figure, name: str) -> None:
    if seen_ticks < _FEWEST_TICKS:
        what = "hand" if figure == "hands" else "body"
        raise BadExampleError(
            f"There is no {what} in view in {name}, or only for a moment. Show the gesture nearer, and in good light.",
            reason="unseen",
        )


def check_lesson(lesson: Lesson, label: str, known: Sequence[Example], trained_like: str | None, name: str) -> None:
    """`trained_like` is the trained gesture that the example was taken for."""
    alike = [(likeness, example.label) for likeness, example in zip(lesson.likeness.tolist(), known, strict=True)]
    likeness, like = max(alike, default=(0, label))
    is_like_its_own = likeness > 0 and like == label
    if likeness <= 0:
        like = trained_like or label
    if like != label:
        raise BadExampleError(
            f"The gesture in {name} is too like {like!r}, which is known already. Choose one that differs more.",
            reason="too-like",
            like=like,
        )
    if lesson.is_ordinary and not is_like_its_own:
        raise BadExampleError(
            f"The gesture in {name} is too like ordinary movement, and would fire by accident. "
            "Make it larger, or give it a clearer pose.",
            reason="ordinary",
        )


def taken_for(lesson: Lesson, events: Sequence[Event], poses: Collection[str], began_s: float) -> str | None:
    """The trained gesture that is the whole example, given its `events`. On their clock, it `began_s`."""
    events = [event for event in events if (event.label in poses) == lesson.held]
    if len(events) != 1:
        return None
    (event,) = events
    slack_s = _COVERED_END * (lesson.end_s - lesson.start_s) + _EVENT_ERROR_S
    covers = event.start_s - began_s <= lesson.start_s + slack_s and event.end_s - began_s >= lesson.end_s - slack_s
    return event.label if lesson.held or covers else None
