"""Reads the user's files, and makes each guess about them in turn."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from numpy.random import Generator

from gestlet.data.items import Item, gesture_labels
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.outputs.progress import Progress
from gestlet_training.data.data_set import load_data_set, with_cached_flow
from gestlet_training.data.hand_outlines import with_hand_outlines
from gestlet_training.data.soft_labels import load_teacher, with_soft_labels
from gestlet_training.data.takes import Take
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.table import MODELS
from gestlet_training.plan.decisions import describe
from gestlet_training.plan.holding_out import split_takes
from gestlet_training.plan.holds import find_held_poses, with_holds
from gestlet_training.plan.likeness import with_other_shapes
from gestlet_training.plan.movement import body_travels
from gestlet_training.plan.record import Plan
from gestlet_training.plan.schedule import choose_schedule
from gestlet_training.plan.timing import blueprint_for
from gestlet_training.settings import Settings


def make_plan(items: Sequence[Item], settings: Settings, rng: Generator, progress: Progress) -> Plan:
    gestures = gesture_labels(items)
    if not gestures:
        raise InputError("The data holds no gesture, only `none`. Add a folder of clips for each gesture.")
    labels = (NONE, *gestures)
    # First, so that an unsuitable teacher is refused before the long work.
    teacher = load_teacher(settings.teacher, gestures) if settings.teacher else None

    data = load_data_set(items, settings, progress)
    held_poses = find_held_poses(data.takes, data.spec, settings)
    takes = with_holds(data.takes, held_poses, data.spec)
    data = replace(data, takes=with_hand_outlines(takes, progress))
    model = data.model
    blueprint = blueprint_for(model, settings.design_for(model), data.takes, data.spec, len(labels))
    if settings.origin_for(model) == "rendered":
        data = replace(data, takes=with_other_shapes(data.takes))
    if data.spec.flow:
        data = replace(data, takes=with_cached_flow(data.takes, blueprint.timing.interval_s, progress))
    if teacher:
        data = replace(data, takes=with_soft_labels(teacher, data.takes, labels, progress))

    split = split_takes(data.takes, rng)
    plan = Plan(
        data=data,
        labels=labels,
        held_poses=held_poses,
        blueprint=blueprint,
        favours_path=_should_favour_path(model, blueprint, split.fitted, settings),
        split=split,
        schedule=choose_schedule(MODELS[model].hyperparameters, data.takes, settings),
    )
    return replace(plan, decisions=describe(plan, settings))


def _should_favour_path(model: str, blueprint: Blueprint, takes: Sequence[Take], settings: Settings) -> bool:
    """In 2D a posture looks different from every side, so a few people's mislead. A path does not."""
    if not MODELS[model].can_favour_path:
        return False
    if isinstance(settings.start_from, Path):
        return False  # a checkpoint has already learned what to weigh
    spec = blueprint.keypoints
    return spec.axes == 2 and body_travels(takes, spec.skeleton)
