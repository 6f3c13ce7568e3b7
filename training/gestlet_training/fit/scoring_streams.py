"""Plays takes and generated movement to a network, and keeps the scores. Any trigger can then be tried on them."""

import copy
import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestlet.clock import Timing, picked_frames
from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.evaluation.evaluator import Evaluator, Outcome
from gestlet.evaluation.thresholds import ScoredStream
from gestlet.pipeline import Pipeline
from gestlet.stepper import Play, step_times
from gestlet_export.capture import torch_engine
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.reading import caching_reader, lazy_tracker
from gestlet_training.data.takes import Take, excerpt
from gestlet_training.fit.playing import player
from gestlet_training.fit.targets import Stream
from gestlet_training.models.network import Network, StepGraph
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

# More streams would steady the choice of a trigger, and take longer.
_MAX_AUGMENTED_STREAMS = 200  # over all folds
_STREAMS_PER_TAKE = 5
_TAKE_S = 120  # a long recording counts as one take for each such stretch

_DRAWN_SHARE = 0.1  # of the streams that training draws, at most, so that a short training stays short
_MAX_GENERATED_S = 600
_COSTLY_GENERATED_S = 20  # for a model whose steps are not cheap
_MAX_NONE_S = 1800  # of the user's own footage, in pieces that fit in memory
_NONE_PIECE_S = 60


class Scorer:
    def __init__(self, network: Network, plan: Plan, settings: Settings) -> None:
        self.description = replace(plan.description, state_size=network.state_size)
        self.play = player(network, self.description)
        self._network = network
        self._plan = plan
        self._settings = settings
        self._most_streams = math.ceil(_DRAWN_SHARE * plan.schedule.updates * plan.schedule.batch)

    def outcomes(self, items: Sequence[Item]) -> list[Outcome]:
        """What `evaluate` finds."""
        data = self._plan.data
        engine = torch_engine(StepGraph(copy.deepcopy(self._network).cpu(), self.description.timing.step_s).eval())
        pipeline = Pipeline(self.description, engine, lazy_tracker(data.spec, data.tracker_models))
        return Evaluator(pipeline, reader=caching_reader(data.spec, data.tracker_models), play=self.play).evaluate(
            items
        )

    def augmented(self, takes: Sequence[Take], rng: Generator) -> list[ScoredStream]:
        """A few clips show too little to ignore, such as false starts and the hand's return."""
        if not takes or not MODELS[self._plan.model].has_cheap_steps:
            return []
        amount = max(len(takes), math.ceil(sum(take.duration_s for take in takes) / _TAKE_S))
        most = min(_MAX_AUGMENTED_STREAMS, self._most_streams) // len(self._plan.split.folds)
        count = min(_STREAMS_PER_TAKE * amount, most)
        sampler = self._sampler(takes)
        drawn = (sampler.draw(rng) for _ in range(count))
        return [_scored(stream, self.play, self.description.timing) for stream in drawn if stream.spans]

    def none_footage(self, takes: Sequence[Take]) -> list[ScoredStream]:
        timing = self.description.timing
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
                scored.append(_scored(Stream(clip.ticks(picked), clip.times_s[picked], ()), self.play, timing))
            if sum(stream.duration_s for stream in scored) > _MAX_NONE_S:
                break
        return scored

    def generated_movement(self, rng: Generator) -> list[ScoredStream]:
        plan = self._plan
        sampler = self._sampler(plan.split.fitted)
        wanted_s = _MAX_GENERATED_S if MODELS[plan.model].has_cheap_steps else _COSTLY_GENERATED_S
        scored = []
        total_s = 0.0
        for _ in range(self._most_streams):
            scored.append(_scored(sampler.background(rng), self.play, self.description.timing))
            total_s += scored[-1].duration_s
            if total_s >= wanted_s:
                break
        return scored

    def _sampler(self, takes: Sequence[Take]) -> Sampler:
        return Sampler(takes, self.description.input, self.description.timing, self._settings.augmentation)


def _scored(stream: Stream, play: Play, timing: Timing) -> ScoredStream:
    scores = np.stack([step.scores for step in play(stream.ticks)])
    spans = [span for span in stream.spans if span.label != NONE]
    duration_s = float(np.ptp(stream.times_s))
    return ScoredStream(scores, step_times(stream.times_s, timing), spans, duration_s)
