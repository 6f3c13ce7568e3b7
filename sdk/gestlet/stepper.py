"""Gathers ticks into steps, and carries the graph's state from one step to the next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.engines import Engine
from gestlet.manifest import Description
from gestlet.sources.flow import Flow


class Step(NamedTuple):
    scores: Array
    """The probability that each label should fire now."""
    clip_scores: Array
    """This step's vote on which gesture is under way, as probabilities."""
    ago_s: Array
    """How long ago the gesture started, and ended."""


Play = Callable[[Array], list[Step]]
"""Runs the ticks of a finished stream from a blank state."""


def step_inputs(ticks: Array, timing: Timing) -> Array:
    """View the ticks [T, ...] of a finished stream as the steps [S, frames, ...] that a Stepper would run."""
    windows = np.lib.stride_tricks.sliding_window_view(ticks, timing.frames, axis=0)[:: timing.hop]
    return np.moveaxis(windows, -1, 1)


def step_times(times_s: Array, timing: Timing) -> Array:
    """When each of those steps runs, given when the ticks were taken."""
    return times_s[timing.frames - 1 :: timing.hop]


class Stepper:
    def __init__(self, engine: Engine, description: Description) -> None:
        self._engine = engine
        self._description = description
        self._step_input = description.input.blank(description.timing.frames)[None]
        self.reset()

    def reset(self) -> None:
        self._filled = 0
        self._idle_step: Step | None = None
        self._flow = Flow() if self._description.input.flow else None
        self._state: Array = np.zeros((1, self._description.state_size), np.float32)

    def tick(self, data: Array) -> Step | None:
        """Add one resized frame, or one skeleton with its presence column. Run the graph if a step is full."""
        timing = self._description.timing
        ticks = self._step_input[0]
        ticks[self._filled] = self._flow(data) if self._flow else data
        self._filled += 1
        if self._filled < timing.frames:
            return None
        step = self._run()
        self._filled -= timing.hop
        ticks[: self._filled] = ticks[timing.hop :]  # the next step shares these
        return step

    def _run(self) -> Step:
        """Once blank input leaves the state as it was, as in an empty room, the answer cannot change and is reused."""
        is_blank = not self._step_input.any()
        if is_blank and self._idle_step:
            return self._idle_step
        outputs = self._engine(self._step_input, self._state)
        step = Step(outputs["scores"][0], outputs["clip_scores"][0], outputs["ago_s"][0])
        self._idle_step = step if is_blank and np.array_equal(outputs["next_past"], self._state) else None
        self._state = outputs["next_past"]
        return step

    def play(self, ticks: Array) -> list[Step]:
        self.reset()
        steps = [self.tick(data) for data in ticks]
        return [step for step in steps if step is not None]
