"""Chooses the trigger's thresholds on held-out takes, and estimates how the model will do."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet.evaluation.evaluator import Evaluator, Outcome
from gestlet.evaluation.thresholds import REARM_BELOW, THRESHOLDS, ScoredStream, event_score, with_threshold
from gestlet.manifest import Description
from gestlet.pipeline import Pipeline
from gestlet.stepper import Play, step_times
from gestlet.trigger import TriggerSettings
from gestlet_export.capture import torch_engine
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.reading import caching_reader, lazy_tracker
from gestlet_training.data.takes import Take
from gestlet_training.fit.playing import player
from gestlet_training.fit.targets import Stream
from gestlet_training.kinds import kind_of
from gestlet_training.models.network import Network, StepGraph
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

_USUAL_THRESHOLD = 0.6  # a little over an even chance
# The trigger's quiet time, as a share of a typical gesture and at most. A longer one would stop
# more double events, and lose more quick repeats.
_QUIET_SHARE = 0.6
_MAX_QUIET_S = 0.6
_MAX_WAIT_S = 0.16  # for further steps to confirm an event; any longer would lose quick repeats

# What a trigger is charged, where finding a gesture earns 1.
_FALSE_EVENT_COST = 1.25
_DELAY_COST_PER_S = 0.1  # so 0.1 s of delay costs as much as missing 1% of the gestures
_SMOOTHING = (0.25, 0.5, 0.25)  # over neighbouring thresholds, so that no lucky peak wins

# More takes and streams would steady the choice, and take longer.
_MAX_TAKES = 300
_MAX_AUGMENTED_STREAMS = 200
_STREAMS_PER_TAKE = 6
_TAKE_S = 120  # a long recording counts as one take for each such stretch
_REAL_STREAM_WEIGHT = 2  # an augmented stream only imitates what a camera sees


def usual_trigger(timing: Timing, steps: int = 1) -> TriggerSettings:
    quiet_s = min(_MAX_QUIET_S, _QUIET_SHARE * timing.typical_s)
    return TriggerSettings(fire_at=_USUAL_THRESHOLD, steps=steps, rearm_below=REARM_BELOW, quiet_s=round(quiet_s, 3))


def score_stream(stream: Stream, play: Play, timing: Timing) -> ScoredStream:
    scores = np.stack([step.scores for step in play(stream.ticks)])
    spans = [span for span in stream.spans if span.label != NONE]
    duration_s = float(np.ptp(stream.times_s))
    return ScoredStream(scores, step_times(stream.times_s, timing), spans, duration_s)


def choose_trigger(streams: Sequence[ScoredStream], description: Description) -> TriggerSettings:
    """The threshold and the number of confirming steps that gain most on `streams`."""
    timing = description.timing
    best = usual_trigger(timing)
    best_gain = -np.inf
    most_steps = 1 + int(_MAX_WAIT_S / timing.step_s)
    for steps in range(1, most_steps + 1):
        candidates = [with_threshold(usual_trigger(timing, steps), fire_at) for fire_at in THRESHOLDS]
        gains = _gains(candidates, streams, description)
        if gains.max() > best_gain:
            best = candidates[gains.argmax()]
            best_gain = gains.max()
    return best


def _gains(candidates: Sequence[TriggerSettings], streams: Sequence[ScoredStream], description: Description) -> Array:
    """The gestures that each finds, less its costs. `candidates` differ only in their rising thresholds."""
    scores = [event_score(streams, description.labels, candidate) for candidate in candidates]
    gains = np.array([len(score.delays_s) - _FALSE_EVENT_COST * score.false_events for score in scores])
    gains = np.convolve(np.pad(gains, 1, mode="edge"), _SMOOTHING, "valid")

    gestures = scores[0].gestures
    distances = np.array([candidate.fire_at - _USUAL_THRESHOLD for candidate in candidates])
    unusual_cost = kind_of(description.input).threshold_pull * distances**2
    delay_cost = _DELAY_COST_PER_S * candidates[0].steps * description.timing.step_s
    return np.asarray(gains - gestures * (unusual_cost + delay_cost))


def validate(
    network: Network, description: Description, plan: Plan, settings: Settings, rng: Generator
) -> tuple[Description, list[Outcome]]:
    """Return `description` with its trigger chosen, and what `evaluate` then finds on the held-out takes."""
    spec = description.input
    timing = description.timing
    held_out = plan.split.held_out
    takes = held_out[:: math.ceil(len(held_out) / _MAX_TAKES)]

    play = player(network, description)
    engine = torch_engine(StepGraph(copy.deepcopy(network).cpu(), timing.step_s).eval())
    pipeline = Pipeline(description, engine, lazy_tracker(spec, plan.data.tracker_models))
    evaluator = Evaluator(pipeline, reader=caching_reader(spec, plan.data.tracker_models), play=play)
    outcomes = evaluator.evaluate([replace(take.item, start_s=take.start_s) for take in takes])

    streams = _REAL_STREAM_WEIGHT * [outcome.stream for outcome in outcomes]
    if MODELS[plan.model].has_cheap_steps:
        # A few clips show too little to ignore, such as false starts and the hand's return.
        sampler = Sampler(takes, spec, timing, settings.augmentation)
        streams += [score_stream(sampler.draw(rng), play, timing) for _ in range(_augmented_count(takes))]
    description = replace(description, trigger=choose_trigger(streams, description))
    return description, [outcome.replayed(description) for outcome in outcomes]


def _augmented_count(takes: Sequence[Take]) -> int:
    total_s = sum(take.duration_s for take in takes)
    amount = max(len(takes), math.ceil(total_s / _TAKE_S))
    return min(_STREAMS_PER_TAKE * amount, _MAX_AUGMENTED_STREAMS)
