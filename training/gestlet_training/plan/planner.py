"""Reads the user's files, and makes each guess about them in turn."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestlet.data.items import Item, gesture_labels
from gestlet.data.spans import NONE
from gestlet.errors import InputError
from gestlet.inputs import KeypointInput
from gestlet.outputs.progress import Progress
from gestlet_training.data.data_set import DataSet, load_data_set, with_cached_flow
from gestlet_training.data.hand_outlines import with_hand_outlines
from gestlet_training.data.kept import kept_takes
from gestlet_training.data.soft_labels import load_teacher, with_soft_labels
from gestlet_training.data.splits import Split
from gestlet_training.data.takes import examples_by_label
from gestlet_training.earlier import Earlier
from gestlet_training.kinds import kind_of
from gestlet_training.models.design import Design
from gestlet_training.models.table import MODELS
from gestlet_training.plan.decisions import describe
from gestlet_training.plan.distinctions import Distinctions, find_distinctions
from gestlet_training.plan.holding_out import split_like, split_takes
from gestlet_training.plan.holds import find_held_poses, with_holds
from gestlet_training.plan.likeness import known_shapes, needs_hand_shapes, other_shapes
from gestlet_training.plan.looks.record import Looks
from gestlet_training.plan.record import Plan
from gestlet_training.plan.schedule import choose_schedule
from gestlet_training.plan.timing import blueprint_for
from gestlet_training.settings import Settings

_PICTURE_SIDE = 640  # any would do; points from the usual camera then stay as they are


def make_plan(
    items: Sequence[Item],
    settings: Settings,
    progress: Progress,
    earlier: Earlier | None = None,
    like: Split | None = None,
) -> Plan:
    """With `like`, the same files are held out as in that split."""
    gestures = gesture_labels(items)
    if not gestures:
        raise InputError("The data holds no gesture, only `none`. Add a folder of clips for each gesture.")
    # First, so that an unsuitable teacher is refused before the long work.
    teacher = load_teacher(settings.teacher, gestures) if settings.teacher else None
    rng = np.random.default_rng(settings.seed)

    data = load_data_set(items, settings, progress, earlier.description.input if earlier else None)
    if earlier and earlier.description.input != data.spec:
        raise earlier.mismatch()
    extended = earlier if earlier and earlier.is_extended_by(gestures, settings) else None
    kept = kept_takes(extended, data.takes, rng) if extended else []
    held_poses = find_held_poses(data.takes, data.spec, settings)
    if extended:
        held_poses += tuple(label for label in extended.description.held_poses if label not in gestures)
    takes = with_hand_outlines(with_holds([*data.takes, *kept], held_poses, data.spec), progress)
    labels = (NONE, *examples_by_label(takes))
    held_poses = tuple(label for label in labels if label in held_poses)

    model = MODELS[data.model]
    kind = kind_of(data.spec)
    looks = kind.looks(takes, data.spec) if model.has_cheap_steps else {}
    distinctions = find_distinctions(looks, shows_sides=not kind.has_pictures)
    design = _design(data.model, settings, looks, distinctions, has_holds=bool(held_poses))
    data = replace(data, takes=takes)
    if design.places and not earlier:
        data = _in_one_picture_size(data, items, settings, progress, held_poses)
    shapes = other_shapes(looks) if kind.has_pictures else ()
    data = replace(data, takes=[replace(take, other_shapes=shapes, limits=distinctions.limits) for take in data.takes])

    earlier_timing = extended.description.timing if extended else None
    blueprint = blueprint_for(data.model, design, data.takes, data.spec, len(labels), earlier_timing)
    if data.spec.flow:
        data = replace(data, takes=with_cached_flow(data.takes, blueprint.timing.interval_s, progress))
    if teacher:
        data = replace(data, takes=with_soft_labels(teacher, data.takes, labels, progress))

    known = known_shapes(looks) if settings.origin_for(data.model) == "rendered" else {}
    recognises = len(known) == len(labels) - 1
    schedule = choose_schedule(
        model.hyperparameters, data.takes, settings, recognises=recognises, extends=bool(extended)
    )
    known_people = earlier.people or () if earlier else ()
    plan = Plan(
        data=data,
        labels=labels,
        held_poses=held_poses,
        blueprint=blueprint,
        distinctions=distinctions,
        known_shapes=known,
        earlier=earlier,
        split=split_like(like, data.takes)
        if like
        else split_takes(data.takes, rng, schedule.most_trials, known_people),
        schedule=schedule,
    )
    return replace(plan, decisions=describe(plan, settings))


def _design(model: str, settings: Settings, looks: Looks, distinctions: Distinctions, *, has_holds: bool) -> Design:
    """The settings' design, with all filled in that they leave to the data."""
    design = settings.design_for(model)
    choices = MODELS[model].choices
    if "shapes" in choices and design.shapes is None:
        design = replace(design, shapes=has_holds or needs_hand_shapes(looks))
    if "places" in choices and design.places is None:
        design = replace(design, places=bool(distinctions.by_place))
    return design


def _in_one_picture_size(
    data: DataSet, items: Sequence[Item], settings: Settings, progress: Progress, held_poses: Sequence[str]
) -> DataSet:
    """A tracked place in pixels would mean something else through each camera."""
    if not (isinstance(data.spec, KeypointInput) and data.spec.tracking):
        return data
    scaled = load_data_set(items, settings, progress, replace(data.spec, picture_side=_PICTURE_SIDE))
    return replace(scaled, takes=with_holds(scaled.takes, held_poses, scaled.spec))
