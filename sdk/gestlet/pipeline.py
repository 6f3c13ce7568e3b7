"""The live path from a frame to an event: clock, resize or tracker, graph, trigger.

Apps reach it through `Recognizer`. Training, `evaluate` and `benchmark` run this very class too.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any, Protocol, TypeVar

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Clock, RateWatch
from gestlet.data.spans import NONE
from gestlet.engines import Engine
from gestlet.errors import InputError
from gestlet.manifest import Description
from gestlet.pixels import RGB, FrameFormat
from gestlet.results import Event, Result
from gestlet.sources import Frame
from gestlet.stepper import Step, Stepper
from gestlet.tracking import LazyTracker
from gestlet.trigger import AS_TRAINED, Trigger

Work = TypeVar("Work", bound=Callable[..., Any])


class StageWrapper(Protocol):
    """Is given each stage's name and function, and returns the function to call. A benchmark times them so."""

    def __call__(self, stage: str, work: Work) -> Work: ...


def _unwrapped(stage: str, work: Work) -> Work:
    return work


class Pipeline:
    """Serves one stream. The arguments are those of `Recognizer.load`."""

    def __init__(
        self,
        description: Description,
        engine: Engine,
        tracker: LazyTracker,
        *,
        frame_format: FrameFormat = RGB,
        sensitivity: float = AS_TRAINED,
        labels: Collection[str] | None = None,
        wrap_stage: StageWrapper = _unwrapped,
        warns: bool = True,
    ) -> None:
        """If it `warns`, it says when frames come too slowly."""
        self.description = description
        self.engine = engine
        self.tracker = tracker
        self.frame_format = frame_format
        self.on_scores: Callable[[Array, float], None] | None = None
        """If set, it is told each step's scores and time, and the blank scores with which a stream starts."""
        self._clock = Clock(description.timing.interval_s)
        self._rate_watch = RateWatch(description.timing.interval_s, silent=not warns)
        self._stepper = Stepper(wrap_stage("model", engine), description, dozes=True)
        self._trigger = Trigger(description.trigger.at_sensitivity(sensitivity), _muted(description, labels))
        self._advance_clock = wrap_stage("clock", self._clock.advance)
        self._observe = wrap_stage(description.input.stage, description.input.observe)
        self._update_trigger = wrap_stage("trigger", self._trigger.update)
        self._blank_scores = np.equal(description.labels, NONE).astype(np.float32)
        self.held: Event | None = None
        self._released: Event | None = None
        self._time_s = 0.0
        self.observed: Array = np.empty(0)
        """The last square or skeleton that the model was given."""
        self._restart(0)

    def push(self, pixels: Array, time_s: float) -> Result:
        self.frame_format.picture_size(pixels)  # a bad frame is refused even if the clock would skip it
        filled = self._advance(time_s)
        if not filled:
            return self._latest
        if self._stepper.can_skip(filled):
            return self._feed(self.observed, filled, time_s)
        return self._feed_frame(pixels, self.frame_format, filled, time_s)

    def push_frame(self, frame: Frame) -> Result:
        filled = self._advance(frame.time_s)
        if not filled:
            return self._latest
        if self._stepper.can_skip(filled):
            return self._feed(self.observed, filled, frame.time_s)
        pixels, frame_format = frame.cheapest(self.description.input)
        return self._feed_frame(pixels, frame_format.followed_by(self.frame_format), filled, frame.time_s)

    def push_keypoints(
        self,
        points: Any,
        time_s: float,
        joints: Sequence[str] | None = None,
        image_size: tuple[int, int] | None = None,
    ) -> Result:
        observed = self.description.input.observe_points(points, self.frame_format, joints, image_size)
        if observed.ndim != 2:
            raise InputError(f"push_keypoints takes one skeleton [J, D], got {list(observed.shape)}.")
        return self.push_observed(observed, time_s)

    def push_observed(self, observed: Array, time_s: float) -> Result:
        """Take a resized square, or a skeleton as the model reads it."""
        filled = self._advance(time_s)
        if not filled:
            return self._latest
        self.observed = observed
        return self._feed(observed, filled, time_s)

    def release(self) -> Event | None:
        """End any hold now, and return its release."""
        if self.held:
            self._trigger.release()
            self._note_release()
        released, self._released = self._released, None
        self._latest = self._result()
        return released

    def reset(self) -> None:
        self._clock.reset()
        self._rate_watch.reset()
        self.held = None
        self._restart(0)

    def _restart(self, time_s: float) -> None:
        self._stepper.reset()
        self._trigger.reset()
        self.tracker.reset()
        self._began_s = time_s
        self._points: Array | None = None
        self.observed = np.empty(0)
        self._scores = self._by_label(self._blank_scores)
        self._latest = self._result()

    def _advance(self, time_s: float) -> int:
        """Return how many ticks the frame fills."""
        filled, starts_stream = self._advance_clock(time_s)
        if filled:
            self._rate_watch.note_frame(float(time_s))
        if starts_stream:
            self._time_s = float(time_s)
            self._released = self.release()  # a hold does not outlast a gap in the stream
            self._restart(float(time_s))
            if self.on_scores:
                self.on_scores(self._blank_scores, float(time_s))
        return filled

    def _feed_frame(self, pixels: Array, frame_format: FrameFormat, filled: int, time_s: float) -> Result:
        self.observed, self._points = self._observe(pixels, frame_format, time_s, self.tracker.get)
        return self._feed(self.observed, filled, time_s)

    def _feed(self, observed: Array, filled: int, time_s: float) -> Result:
        self._time_s = time_s = float(time_s)
        tick = self.description.input.ticks(observed)
        event = None
        for _ in range(filled):
            step = self._stepper.tick(tick)
            if step is None:
                continue
            event = self._event_of(step, time_s) or event
            self._scores = self._by_label(step.scores)
            if self.on_scores:
                self.on_scores(step.scores, time_s)
        self._latest = self._result()
        if not (event or self._released):
            return self._latest
        released, self._released = self._released, None
        return replace(self._latest, event=event, released=released)

    def _by_label(self, scores: Array) -> Mapping[str, float]:
        return MappingProxyType(dict(zip(self.description.labels, scores.tolist(), strict=True)))

    def _result(self) -> Result:
        return Result(event=None, scores=self._scores, points=self._points, hands=self.tracker.hands, held=self.held)

    def _event_of(self, step: Step, time_s: float) -> Event | None:
        index = self._update_trigger(step.scores, time_s)
        self._note_release()
        if index is None:
            return None
        since_start_s, since_end_s = step.ago_s.clip(0).tolist()
        is_pose = index == self._trigger.held
        start_s = max(time_s - since_start_s, self._began_s)
        event = Event(
            label=self.description.labels[index],
            score=float(step.scores[index]),
            time_s=time_s,
            start_s=start_s,
            end_s=time_s if is_pose else max(time_s - since_end_s, start_s),
        )
        if is_pose:
            self.held = event
        return event

    def _note_release(self) -> None:
        release = self._trigger.released
        if release and self.held:
            self._released = replace(self.held, time_s=self._time_s, end_s=release.end_s)
            self.held = None


def _muted(description: Description, labels: Collection[str] | None) -> frozenset[int]:
    """The indices of the gestures that are not among `labels`."""
    if labels is None:
        return frozenset()
    return frozenset(index for index, label in enumerate(description.labels) if label not in labels)
