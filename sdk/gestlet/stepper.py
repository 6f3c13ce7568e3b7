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
        self._engine, self._timing, self._state_size = engine, description.timing, description.state_size
        self._window = description.input.blank(self._timing.frames)[None]
        self._needs_flow = description.input.flow
        self.reset()

    def reset(self) -> None:
        self._filled, self._flow = 0, Flow() if self._needs_flow else None
        self._state: Array = np.zeros((1, self._state_size), np.float32)

    def tick(self, data: Array) -> Step | None:
        """Add one resized frame, or one skeleton with its presence column. Run the graph if a step is full."""
        window, timing = self._window[0], self._timing
        window[self._filled] = self._flow(data) if self._flow else data
        self._filled += 1
        if self._filled < timing.frames:
            return None
        self._filled -= timing.hop
        outputs = self._engine(self._window, self._state)
        self._state = outputs["next_past"]
        window[: self._filled] = window[timing.hop :]
        return Step(outputs["scores"][0], outputs["clip_scores"][0], outputs["ago_s"][0])

    def play(self, ticks: Array) -> list[Step]:
        self.reset()
        return [step for data in ticks if (step := self.tick(data))]
