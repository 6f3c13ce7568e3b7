"""Plays what a model has not been trained on, to choose its trigger and to estimate how it will do."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from gestlet.clock import Timing, picked_frames
from gestlet.data.spans import NONE
from gestlet.evaluation.evaluator import Evaluator, Outcome
from gestlet.evaluation.thresholds import ScoredStream, event_score
from gestlet.manifest import Description
from gestlet.pipeline import Pipeline
from gestlet.stepper import Play, step_times
from gestlet_export.capture import torch_engine
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.reading import caching_reader, lazy_tracker
from gestlet_training.data.takes import Take, excerpt
from gestlet_training.fit.loop import Fitted
from gestlet_training.fit.playing import player
from gestlet_training.fit.targets import Stream
from gestlet_training.fit.triggers import choose_trigger, find_returns
from gestlet_training.models.network import Network, StepGraph
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

# More takes and streams would steady the choice, and take longer.
_MAX_TAKES = 300
_MAX_AUGMENTED_STREAMS = 200
_STREAMS_PER_TAKE = 6
_TAKE_S = 120  # a long recording counts as one take for each such stretch
_REAL_STREAM_WEIGHT = 2  # an augmented stream only imitates what a camera sees

# Generated movement is played for this share of the streams that training drew, so that a short training stays short.
_GENERATED_SHARE = 0.1
_MAX_GENERATED_S = 600
_COSTLY_GENERATED_S = 20  # for a model whose steps are not cheap
_MAX_NONE_S = 1800  # of the user's own footage, in pieces that fit in memory
_NONE_PIECE_S = 60


@dataclass(frozen=True, slots=True, kw_only=True)
class Quiet:
    """How often the chosen thresholds fire where nobody gives a command."""

    budget_per_hour: float
    none_events: int
    none_minutes: float
    generated_events: int
    generated_minutes: float

    @property
    def sentence(self) -> str:
        minutes = self.none_minutes + self.generated_minutes
        per_hour = 60 * (self.none_events + self.generated_events) / minutes
        counts = f"{self.generated_events} in {self.generated_minutes:.1f} minutes of generated movement"
        if self.none_minutes:
            counts = f"{self.none_events} in {self.none_minutes:.1f} minutes of your `none` clips, and {counts}"
        sentence = f"Without commands, there are {per_hour:.1f} false events an hour: {counts}."
        if per_hour <= self.budget_per_hour:
            return f"{sentence} The budget is {self.budget_per_hour:g}."
        return f"{sentence} That is over the budget of {self.budget_per_hour:g}, but a higher threshold misses more."


@dataclass(frozen=True, slots=True)
class Validated:
    description: Description
    """With its trigger chosen."""
    outcomes: list[Outcome]
    """What `evaluate` then finds on the held-out takes."""
    quiet: Quiet


def validate(fitted: Fitted, description: Description, plan: Plan, settings: Settings, rng: Generator) -> Validated:
    """Held-out takes judge the snapshot, which has not seen them. All else is played to the final network."""
    held_out = plan.split.held_out
    takes = held_out[:: math.ceil(len(held_out) / _MAX_TAKES) or 1]
    outcomes = _outcomes(fitted.snapshot, description, plan, takes)
    streams = _REAL_STREAM_WEIGHT * [outcome.stream for outcome in outcomes]
    if takes and MODELS[plan.model].has_cheap_steps:
        # A few clips show too little to ignore, such as false starts and the hand's return.
        sampler = Sampler(takes, description.input, description.timing, settings.augmentation)
        play = player(fitted.snapshot, description)
        drawn = (sampler.draw(rng) for _ in range(_augmented_count(takes)))
        streams += [_scored(stream, play, description.timing) for stream in drawn if stream.spans]

    play = player(fitted.network, description)
    own = [outcome.stream for outcome in outcomes if outcome.item.label == NONE]
    own += _none_footage(plan.split.fitted, play, description.timing)
    generated = _generated_movement(plan, description, settings, play, rng)
    trigger = replace(description.trigger, returns=find_returns(plan.split.fitted, play, description))
    trigger = choose_trigger(streams, own, generated, replace(description, trigger=trigger), settings.false_per_hour)

    description = replace(description, trigger=trigger)
    own_score, generated_score = (event_score(part, description.labels, trigger) for part in (own, generated))
    quiet = Quiet(
        budget_per_hour=settings.false_per_hour,
        none_events=own_score.false_events,
        none_minutes=own_score.duration_s / 60,
        generated_events=generated_score.false_events,
        generated_minutes=generated_score.duration_s / 60,
    )
    return Validated(description, [outcome.replayed(description) for outcome in outcomes], quiet)


def _outcomes(network: Network, description: Description, plan: Plan, takes: Sequence[Take]) -> list[Outcome]:
    spec = description.input
    engine = torch_engine(StepGraph(copy.deepcopy(network).cpu(), description.timing.step_s).eval())
    pipeline = Pipeline(description, engine, lazy_tracker(spec, plan.data.tracker_models))
    reader = caching_reader(spec, plan.data.tracker_models)
    evaluator = Evaluator(pipeline, reader=reader, play=player(network, description))
    return evaluator.evaluate([replace(take.item, start_s=take.start_s) for take in takes])


def _scored(stream: Stream, play: Play, timing: Timing) -> ScoredStream:
    scores = np.stack([step.scores for step in play(stream.ticks)])
    spans = [span for span in stream.spans if span.label != NONE]
    duration_s = float(np.ptp(stream.times_s))
    return ScoredStream(scores, step_times(stream.times_s, timing), spans, duration_s)


def _augmented_count(takes: Sequence[Take]) -> int:
    total_s = sum(take.duration_s for take in takes)
    amount = max(len(takes), math.ceil(total_s / _TAKE_S))
    return min(_STREAMS_PER_TAKE * amount, _MAX_AUGMENTED_STREAMS)


def _none_footage(takes: Sequence[Take], play: Play, timing: Timing) -> list[ScoredStream]:
    scored: list[ScoredStream] = []
    pieces = [
        (take, start_s)
        for take in takes
        if take.label == NONE or not take.spans
        for start_s in np.arange(0, take.duration_s, _NONE_PIECE_S).tolist()
    ]
    for take, start_s in pieces:
        clip = excerpt(take.open(), start_s, start_s + _NONE_PIECE_S)
        picked = picked_frames(clip.times_s, timing.interval_s)
        if len(picked) > timing.frames:
            scored.append(_scored(Stream(clip.ticks(picked), clip.times_s[picked], ()), play, timing))
        if sum(stream.duration_s for stream in scored) > _MAX_NONE_S:
            break
    return scored


def _generated_movement(
    plan: Plan, description: Description, settings: Settings, play: Play, rng: Generator
) -> list[ScoredStream]:
    sampler = Sampler(plan.split.finally_fitted, description.input, description.timing, settings.augmentation)
    wanted_s = _MAX_GENERATED_S if MODELS[plan.model].has_cheap_steps else _COSTLY_GENERATED_S
    scored = []
    total_s = 0.0
    for _ in range(math.ceil(_GENERATED_SHARE * plan.schedule.updates * plan.schedule.batch)):
        scored.append(_scored(sampler.background(rng), play, description.timing))
        total_s += scored[-1].duration_s
        if total_s >= wanted_s:
            break
    return scored
