"""Chooses the trigger's thresholds on held-out takes, and estimates how the model will do."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.random import Generator

from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet.evaluation.evaluator import Evaluator, Outcome
from gestlet.evaluation.thresholds import THRESHOLDS, ScoredStream, event_score, with_threshold
from gestlet.inputs import VideoInput
from gestlet.manifest import Description
from gestlet.pipeline import Pipeline
from gestlet.stepper import Play, step_times
from gestlet.trigger import TriggerSettings
from gestlet_export.capture import torch_engine
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.takes import Take, caching_reader, lazy_tracker
from gestlet_training.fit.playing import player
from gestlet_training.fit.targets import Stream
from gestlet_training.models.network import Network, StepGraph
from gestlet_training.models.table import MODELS

_VARIED_STREAMS = 200
_MAX_TAKES = 300


def usual_trigger(timing: Timing, steps: int = 1) -> TriggerSettings:
    return TriggerSettings(
        fire_at=0.6, steps=steps, rearm_below=0.25, quiet_s=round(min(0.6, 0.6 * timing.typical_s), 3)
    )


def score_stream(stream: Stream, play: Play, timing: Timing) -> ScoredStream:
    scores = np.stack([step.scores for step in play(stream.ticks)])
    spans = [span for span in stream.spans if span.label != NONE]
    return ScoredStream(scores, step_times(stream.times_s, timing), spans, float(np.ptp(stream.times_s)))


def choose_trigger(streams: Sequence[ScoredStream], description: Description) -> TriggerSettings:
    """The most gestures found, less the false events, on a curve smoothed so that no lucky peak wins."""
    labels, timing = description.labels, description.timing
    # On keypoints the held-out curve is nearly flat, and chance would pick an end of it, where new people suffer.
    # A video model is left free to go high, since it meets far more to ignore than the held-out clips show.
    off_centre = (0 if isinstance(description.input, VideoInput) else 0.4) * (np.array(THRESHOLDS) - 0.6) ** 2
    best, best_gain = usual_trigger(timing), -np.inf
    for steps in range(1, 2 + int(0.16 / timing.step_s)):  # waiting any longer would lose quick repeats
        candidates = [with_threshold(usual_trigger(timing, steps), fire_at) for fire_at in THRESHOLDS]
        scores = [event_score(streams, labels, candidate) for candidate in candidates]
        gains = np.array([len(score.delays_s) - 1.25 * score.false_events for score in scores])
        gains = np.convolve(np.pad(gains, 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
        gains -= scores[0].gestures * off_centre
        gains -= 0.1 * scores[0].gestures * steps * timing.step_s  # 0.1 s of delay costs as much as 1% missed
        if gains.max() > best_gain:
            best, best_gain = candidates[gains.argmax()], gains.max()
    return best


def validate(
    network: Network,
    description: Description,
    takes: Sequence[Take],
    tracker_models: Mapping[str, Path],
    rng: Generator,
) -> tuple[Description, list[Outcome]]:
    """Return `description` with its trigger chosen, and what `gestlet evaluate` would then find on `takes`."""
    spec = description.input
    timing = description.timing
    takes = takes[:: math.ceil(len(takes) / _MAX_TAKES)]
    play = player(network, description)
    engine = torch_engine(StepGraph(copy.deepcopy(network).cpu(), timing.step_s).eval())
    pipeline = Pipeline(description, engine, lazy_tracker(spec, tracker_models))
    evaluator = Evaluator(pipeline, reader=caching_reader(spec, tracker_models), play=play)
    outcomes = evaluator.evaluate([replace(take.item, start_s=take.start_s) for take in takes])

    sampler = Sampler(takes, spec, timing)
    held_out_s = sum(take.duration_s for take in takes)
    # The models other than the defaults take too long over a stream for these.
    count = (
        min(_VARIED_STREAMS, 6 * max(len(takes), math.ceil(held_out_s / 120)))
        if MODELS[description.model].has_cheap_steps
        else 0
    )
    varied = [score_stream(sampler.draw(rng), play, timing) for _ in range(count)]
    plain = [outcome.stream for outcome in outcomes]
    description = replace(description, trigger=choose_trigger(2 * plain + varied, description))
    return description, [outcome.replayed(description) for outcome in outcomes]
