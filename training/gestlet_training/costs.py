"""What a planned model will cost live, timed on this machine before there is a bundle to time."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gestlet.arrays import Array
from gestlet.evaluation.cost import push_cost
from gestlet.evaluation.footage import RATE, recorded
from gestlet.pipeline import Pipeline
from gestlet.recognizer import Recognizer
from gestlet_training.data.reading import lazy_tracker
from gestlet_training.data.takes import gestures_in
from gestlet_training.plan.record import Plan

_TIMED_S = 4
_WITH_HAND_SHAPES = 1.4  # the cost of a video model with that reader, against one without


def live_cost_ms(plan: Plan) -> float:
    """Roughly, in CPU milliseconds for each second of the user's video at 640×480."""
    item = gestures_in(plan.data.takes)[0][0].item
    pipeline = _tracker_alone(plan) if plan.data.spec.tracking else _starter_at_the_same_pace(plan)
    cost_ms = push_cost(pipeline, recorded(item.path, _TIMED_S, item.hints), _TIMED_S * RATE).cpu_ms_per_s
    return cost_ms * (_WITH_HAND_SHAPES if plan.blueprint.design.shapes else 1)


def _starter_at_the_same_pace(plan: Plan) -> Pipeline:
    """It has the default video model's layers."""
    starter = Recognizer.load("starter").pipeline
    return Pipeline(replace(starter.description, timing=plan.blueprint.timing), starter.engine, starter.tracker)


def _tracker_alone(plan: Plan) -> Pipeline:
    """The model behind a tracker adds less than a tenth."""
    zeros = np.zeros((1, len(plan.labels)), np.float32)

    def no_model(step: Array, state: Array) -> Mapping[str, Array]:
        return {"scores": zeros, "clip_scores": zeros, "ago_s": zeros[:, :2], "next_past": state}

    return Pipeline(plan.description, no_model, lazy_tracker(plan.data.spec, plan.data.tracker_models))
