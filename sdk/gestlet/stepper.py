"""Gathers ticks into steps, and carries the graph's state from one step to the next."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.dozing import Dozing
from gestlet.engines import Engine
from gestlet.inputs import VideoInput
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
    def __init__(self, engine: Engine, description: Description, *, dozes: bool = False) -> None:
        """If it `dozes`, it repeats its last answer for as long as a video's picture stays the same."""
        self._dozing = Dozing(description.timing) if dozes and description.input.kind == VideoInput.kind else None
        self._engine = engine
        self._description = description
        self._step_input = description.input.blank(description.timing.frames)[None]
        self.reset()

    def reset(self) -> None:
        self._filled = 0
        self._last_step: Step | None = None
        self._is_idle = False
        if self._dozing:
            self._dozing.reset()
        self._flow = Flow() if self._description.input.flow else None
        self._state: Array = np.zeros((1, self._description.state_size), np.float32)

    def can_skip(self, ticks: int) -> bool:
        """Whether the next `ticks` may repeat the last one unseen: it dozes, and they end no step."""
        if not (self._dozing and self._dozing.is_asleep):
            return False
        return self._filled + ticks < self._description.timing.frames

    def tick(self, data: Array) -> Step | None:
        """Add one resized frame, or one skeleton with its presence column. Run the graph if a step is full."""
        timing = self._description.timing
        ticks = self._step_input[0]
        ticks[self._filled] = self._flow(data) if self._flow else data
        self._filled += 1
        if self._filled < timing.frames:
            return None
        if self._dozing:
            self._dozing.watch(data)
        if not self._last_step or self._needs_run():
            self._last_step = self._run()
        self._filled -= timing.hop
        ticks[: self._filled] = ticks[timing.hop :]  # the next step shares these
        return self._last_step

    def _needs_run(self) -> bool:
        """Once blank input leaves the state as it was, as in an empty room, the answer cannot change."""
        if self._is_idle and not self._step_input.any():
            return False
        return not (self._dozing and self._dozing.is_asleep)

    def _run(self) -> Step:
        outputs = self._engine(self._step_input, self._state)
        self._is_idle = not self._step_input.any() and np.array_equal(outputs["next_past"], self._state)
        self._state = outputs["next_past"]
        return Step(outputs["scores"][0], outputs["clip_scores"][0], outputs["ago_s"][0])

    def play(self, ticks: Array) -> list[Step]:
        self.reset()
        steps = [self.tick(data) for data in ticks]
        return [step for step in steps if step is not None]
