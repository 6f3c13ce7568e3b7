"""Pass 5: run a written file on clips and on a long stream, against the float model."""

import itertools
import time
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import classify_clip
from gestlet.engines import Engine
from gestlet.manifest import Description
from gestlet.stepper import Stepper, step_inputs
from gestlet_export.events import Fired, changed_events, replay, unmatched
from gestlet_export.job import Job

MIN_AGREEMENT = 0.97
_ROUNDS, _ROUND_S, _TIMED_STEPS = 9, 0.01, 20  # the quickest of so many short rounds repeats within a few percent
_NEAR_TIE = 0.02  # scores this close may change places through rounding alone


@dataclass(frozen=True, slots=True)
class Answers:
    """What one engine says about a job's clips and stream."""

    labels: list[str]
    right: int
    scores: Array
    """[steps, classes], on the stream and then on blank input."""
    events: list[Fired]

    @property
    def accuracy(self) -> float:
        return self.right / len(self.labels)


def answers(engine: Engine, job: Job) -> Answers:
    description = job.description
    play = Stepper(engine, description).play
    labels = [classify_clip(clip, play, description).label for _, clip in job.clips]
    steps = play(job.stream) + play(description.input.blank(description.timing.frames + 2 * description.timing.hop))
    right = sum(label == truth for label, (truth, _) in zip(labels, job.clips, strict=True))
    scores = np.stack([step.scores for step in steps])
    return Answers(labels, right, scores, replay(scores, description))


def agreement(got: Answers, reference: Answers) -> float:
    """The share of clips and of stream steps with the float model's label."""
    return float(
        np.mean([*np.equal(got.labels, reference.labels), *(got.scores.argmax(1) == reference.scores.argmax(1))])
    )


def same_events(got: Answers, reference: Answers) -> int:
    """How many of the float model's events are in `got` too."""
    return len(reference.events) - len(unmatched(reference.events, got.events))


def loss(got: Answers, reference: Answers, description: Description) -> str | None:
    """What is wrong with `got`, in words, or None if it passes."""
    if not np.isfinite(got.scores).all():
        return "it gives scores that are not finite"
    if reference.right - got.right > max(1, 0.01 * len(got.labels)):
        return f"its accuracy falls from {reference.accuracy:.1%} to {got.accuracy:.1%}"
    # A near tie in the float model may go either way; that is no loss.
    chosen = np.take_along_axis(reference.scores, got.scores.argmax(1)[:, None], 1)[:, 0]
    same = np.mean(chosen > reference.scores.max(1) - _NEAR_TIE)
    if same < MIN_AGREEMENT:
        return f"it agrees with the float model on only {same:.1%} of a stream's steps"
    return changed_events(got.scores, reference.scores, description)


def step_times_ms(engines: list[Engine], job: Job) -> list[float]:
    """The CPU time of each engine's step, in the quickest of several rounds. The engines take turns."""
    count = 1 if job.description.reads_windows else _TIMED_STEPS
    steps = np.ascontiguousarray(step_inputs(job.stream, job.description.timing)[:count, None])
    state = np.zeros((1, job.description.state_size), np.float32)
    rounds = [[_round_ms(engine, steps, state) for engine in engines] for _ in range(_ROUNDS)]
    return [float(time_ms) for time_ms in np.min(rounds, 0)]


def _round_ms(engine: Engine, steps: Array, state: Array) -> float:
    """Windows' CPU clock ticks only every 16 ms. A round ends just after a tick, so the next one starts on it."""
    began_s = time.process_time()
    for calls, step in enumerate(itertools.cycle(steps), 1):
        engine(step, state)
        spent_s = time.process_time() - began_s
        if spent_s >= _ROUND_S:
            return spent_s / calls * 1e3
    raise AssertionError("a job's stream has at least one step")
