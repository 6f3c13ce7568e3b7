"""Tests each trial's network on the fold that it has not seen."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.summary import Figures, figures
from gestlet.evaluation.thresholds import ScoredStream
from gestlet_training.fit.scoring_streams import Scorer
from gestlet_training.fit.triggers import choose_trigger, find_returns
from gestlet_training.models.network import Network
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

_MAX_FILES = 300  # over all folds; more would steady the estimate, and take longer
_REAL_STREAM_WEIGHT = 2  # an augmented stream only imitates what a camera sees


@dataclass(frozen=True, slots=True, kw_only=True)
class HeldOut:
    outcomes: Sequence[Outcome] = ()
    """What `evaluate` finds on all folds."""
    streams: Sequence[ScoredStream] = ()
    """All on which a trigger is chosen."""
    figures: Figures | None = None
    """With the trigger that suits them best."""


def judge_trials(networks: Sequence[Network], plan: Plan, settings: Settings) -> HeldOut:
    if not networks:
        return HeldOut()
    rng = np.random.default_rng([settings.seed, 1])
    outcomes: list[Outcome] = []
    augmented: list[ScoredStream] = []
    for network, fold in zip(networks, plan.split.folds, strict=True):
        scorer = Scorer(network, plan, settings)
        outcomes += scorer.outcomes(fold.items[:: math.ceil(len(fold.items) * len(networks) / _MAX_FILES)])
        augmented += scorer.augmented(fold.takes, rng)
    streams = _REAL_STREAM_WEIGHT * [outcome.stream for outcome in outcomes] + augmented

    description = scorer.description
    trigger = replace(description.trigger, returns=find_returns(plan.split.fitted, scorer.play, description))
    description = replace(
        description, trigger=choose_trigger(streams, [], [], replace(description, trigger=trigger), 0)
    )
    return HeldOut(
        outcomes=outcomes, streams=streams, figures=figures([outcome.replayed(description) for outcome in outcomes])
    )


def live_score(found: Figures) -> float:
    """The share of gestures that are detected, less the false events per gesture."""
    return (found["detection_rate"] or 0) - (found["false_per_gesture"] or 0)
