"""Puts a plan into words, so that a user can notice a wrong guess."""

import statistics
from collections.abc import Callable

from gestlet_training.data.takes import gestures_in
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Decision, Plan
from gestlet_training.plan.timing import timing_note
from gestlet_training.settings import Settings

_MOST_PAIRS = 3


def describe(plan: Plan, settings: Settings) -> tuple[Decision, ...]:
    """One decision for each topic that applies to this plan."""
    decisions = []
    for topic, sentence_for in _TOPICS.items():
        sentence = sentence_for(plan, settings)
        if sentence:
            decisions.append(Decision(topic, sentence))
    return tuple(decisions)


def _input(plan: Plan, settings: Settings) -> str:
    spec = plan.data.spec
    files = sum(not take.is_kept for take in plan.data.takes)
    sentence = f"{files} files, {len(plan.labels) - 1} gestures. The model reads {spec.summary}"
    if spec.tracking:
        return f"{sentence}, tracked in the video."
    return f"{sentence}."


def _hands(plan: Plan, settings: Settings) -> str | None:
    tracking = plan.data.spec.tracking
    if not tracking or tracking.body:
        return None
    if plan.earlier:
        return f"The tracker follows {'both hands' if tracking.hands == 2 else 'one hand'}, as for {plan.earlier.name}."
    if tracking.hands == 2:
        return "A gesture shows two hands, so the tracker follows both."
    return "No gesture shows two hands, so the tracker follows one, which is cheaper."


def _holds(plan: Plan, settings: Settings) -> str:
    poses = plan.held_poses
    moving = [label for label in plan.labels[1:] if label not in poses]
    if not poses:
        return "All gestures are movements. If one is a pose that is held, add --held with its name."
    sentence = f"These are held poses, which fire as they form and are released as they end: {', '.join(poses)}."
    if moving:
        return f"{sentence} These are movements: {', '.join(moving)}. --held and --moving change that."
    return f"{sentence} If one is a movement, add --moving with its name."


def _spans(plan: Plan, settings: Settings) -> str:
    gestures = gestures_in(plan.data.takes)
    shares = [span.duration_s / take.duration_s for take, span in gestures if take.label and not span.held]
    sentences = []
    if shares:
        share = statistics.median(shares)
        sentences.append(f"A clip's gesture is taken to be its movement, typically {share:.0%} of the clip.")
    if not all(take.label for take, _ in gestures):
        sentences.append("A recording's gestures are those in events.csv, and the rest of it is `none`.")
    return " ".join(sentences)


def _timing(plan: Plan, settings: Settings) -> str:
    return timing_note(plan.model, plan.blueprint)


def _hand_shape(plan: Plan, settings: Settings) -> str | None:
    if "shapes" not in MODELS[plan.model].choices:
        return None
    was_set = settings.design.get("shapes") is not None
    if plan.blueprint.design.shapes:
        if was_set:
            return "As set, the model also reads the shape of the hand."
        if plan.held_poses:
            return "There are held poses, so the model also reads the shape of the hand."
        return "Movement alone confuses the gestures, so the model also reads the shape of the hand."
    if was_set:
        return "As set, the model does not read the shape of the hand."
    return "The shape of the hand does not seem to be needed. To read it too, add --set shapes=true."


def _differences(plan: Plan, settings: Settings) -> str:
    found = plan.distinctions
    kinds = (
        (found.by_speed, "{} is like a quicker {}", "so their speeds are kept"),
        (found.by_going_on, "{} is like the start of {}", "so the shorter one waits a moment before it fires"),
        (found.by_place, "{} is like {} in another place or size", "so the model reads where a gesture is done"),
    )
    sentences = []
    for pairs, template, effect in kinds:
        if pairs:
            more = f", and {len(pairs) - _MOST_PAIRS} more such pairs" if len(pairs) > _MOST_PAIRS else ""
            sentences.append(f"{', '.join(template.format(*pair) for pair in pairs[:_MOST_PAIRS])}{more}, {effect}.")
    return " ".join(sentences)


def _sides(plan: Plan, settings: Settings) -> str | None:
    limits = plan.distinctions.limits
    if not limits:
        return None
    sided = [label for label in plan.labels[1:] if not limits[label].mirrored]
    if not sided:
        return "Clips are mirrored too, so that either hand works."
    if len(sided) == len(plan.labels) - 1:
        return "The gestures seem to need their side or direction, so none is mirrored."
    return f"These seem to need their side or direction: {', '.join(sided)}. The others work with either hand."


def _held_out(plan: Plan, settings: Settings) -> str:
    if not plan.split.folds:
        return "Too few clips to hold any out: the thresholds come from generated movement, and there is no estimate."
    sentence = f"The thresholds and the estimate come from {plan.split.how}."
    if plan.earlier and plan.earlier_knows_held_out:
        return f"{sentence} {plan.earlier.name} may know them, so the trials start without it."
    return sentence


def _training(plan: Plan, settings: Settings) -> str:
    schedule = plan.schedule
    sentence = f"{schedule.updates} updates of {schedule.batch} examples each"
    trials = f" A trial has {schedule.trial_updates}." if plan.split.folds else ""
    if settings.epochs:
        return f"{sentence}, for --epochs {settings.epochs}.{trials}"
    return f"{sentence}, chosen by the amount of data. --epochs changes it.{trials}"


_TOPICS: dict[str, Callable[[Plan, Settings], str | None]] = {
    "Input": _input,
    "Hands": _hands,
    "Holds": _holds,
    "Spans": _spans,
    "Timing": _timing,
    "Hand shape": _hand_shape,
    "Differences": _differences,
    "Sides": _sides,
    "Held out": _held_out,
    "Schedule": _training,
}
