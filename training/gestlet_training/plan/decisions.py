"""Puts a plan into words, so that a user can notice a wrong guess."""

import statistics
from collections.abc import Callable

from gestlet_training.data.takes import gestures_in
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Decision, Plan
from gestlet_training.plan.timing import timing_note
from gestlet_training.settings import Settings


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
    sentence = f"{len(plan.data.takes)} files, {len(plan.labels) - 1} gestures. The model reads {spec.summary}"
    if spec.tracking:
        return f"{sentence}, tracked in the video."
    return f"{sentence}."


def _hands(plan: Plan, settings: Settings) -> str | None:
    tracking = plan.data.spec.tracking
    if not tracking or tracking.body:
        return None
    if tracking.hands == 2:
        return "A gesture shows two hands, so the tracker follows both."
    return "No sampled gesture shows two hands, so the tracker follows one, which is cheaper."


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
        return "The gestures move alike, so the model also reads the shape of the hand."
    if was_set:
        return "As set, the model does not read the shape of the hand."
    return "Movement seems to tell the gestures apart. To read the hand's shape too, add --set shapes=true."


def _body(plan: Plan, settings: Settings) -> str | None:
    if not plan.favours_path:
        return None
    return "The whole body travels in these gestures, so its path counts for more than its posture."


def _held_out(plan: Plan, settings: Settings) -> str:
    if not plan.split.held_out:
        return "Too few clips to hold any out: the thresholds come from generated movement, and there is no estimate."
    return f"The thresholds and the estimate come from {plan.split.how}."


def _training(plan: Plan, settings: Settings) -> str:
    schedule = plan.schedule
    sentence = f"{schedule.updates} updates of {schedule.batch} examples each"
    if settings.epochs:
        return f"{sentence}, for --epochs {settings.epochs}."
    return f"{sentence}, chosen by the amount of data. --epochs changes it."


_TOPICS: dict[str, Callable[[Plan, Settings], str | None]] = {
    "Input": _input,
    "Hands": _hands,
    "Holds": _holds,
    "Spans": _spans,
    "Timing": _timing,
    "Hand shape": _hand_shape,
    "Body": _body,
    "Held out": _held_out,
    "Schedule": _training,
}
