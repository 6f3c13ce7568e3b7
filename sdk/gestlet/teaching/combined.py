"""The live path with taught gestures: the trained model's pipeline, a second one on the matcher, and the arbiter."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Seconds
from gestlet.data.spans import NONE
from gestlet.manifest import TAUGHT_MODEL, Description
from gestlet.pipeline import Pipeline
from gestlet.results import Event, Hand, Result
from gestlet.skeletons import HAND, HANDS
from gestlet.sources import Frame
from gestlet.teaching.arbiter import Arbiter
from gestlet.teaching.examples import FIGURE_INPUTS, figure_of
from gestlet.teaching.graphs import UNDER_WAY
from gestlet.teaching.matcher import Matcher
from gestlet.teaching.recent import Recent
from gestlet.tracking import NO_TRACKER
from gestlet.tracking.hand_tracker import HandTracker

_NOTHING = Result(event=None, scores={})


class CombinedPipeline:
    """Has the methods of a `Pipeline`. While nothing is taught, it gives the trained one's results as they are."""

    def __init__(self, trained: Pipeline, hand_tracker: HandTracker | None) -> None:
        self.trained = trained
        self.taught: Pipeline | None = None
        self.hand_tracker = hand_tracker
        self.description = trained.description
        self.tracker = trained.tracker
        self.frame_format = trained.frame_format
        self.recent = Recent()
        self.on_scores: Callable[[Array, float], None] | None = None
        self._figure = figure_of(trained.description.input)
        self._reads_video = trained.description.input.kind == "video"
        self._arbiter = Arbiter(trained.description.held_poses)
        self._is_joined = False
        self._released: Event | None = None
        self._time_s = 0.0

    def use(self, matcher: Matcher, labels: Collection[str] | None) -> None:
        """Take the matcher's examples as they are now. Only `labels` may fire. A taught pose's hold ends."""
        if self.taught and self.taught.held and self._arbiter.held:
            self._released = self._arbiter.end_hold(self._time_s)
        if not self._is_joined:
            self._arbiter.held = self.trained.held
            self._is_joined = True
        self.taught = None
        self.description = self.trained.description
        if matcher.examples:
            description, engine = matcher.model()
            allowed = None if labels is None else [label for label in labels if label in description.labels]
            self.taught = Pipeline(description, engine, NO_TRACKER, labels=allowed, warns=False)
            self.description = _merged(self.trained.description, description)

    def push(self, pixels: Array, time_s: float) -> Result:
        result = self.trained.push(pixels, time_s)
        if self.hand_tracker:
            result = replace(result, hands=self.hand_tracker.push(pixels, time_s))
        return self._joined(result, time_s)

    def push_frame(self, frame: Frame) -> Result:
        result = self.trained.push_frame(frame)
        if self.hand_tracker:
            result = replace(result, hands=self.hand_tracker.push_frame(frame))
        return self._joined(result, frame.time_s)

    def push_keypoints(
        self,
        points: Any,
        time_s: float,
        joints: Sequence[str] | None = None,
        image_size: tuple[int, int] | None = None,
    ) -> Result:
        return self._joined(self.trained.push_keypoints(points, time_s, joints, image_size), time_s)

    def release(self) -> Event | None:
        trained = self.trained.release()
        if not self._is_joined:
            return trained
        taught = self.taught.release() if self.taught else None
        released = self._arbiter.release(trained) or self._arbiter.release(taught) or self._released
        self._released = None
        return released

    def reset(self) -> None:
        for part in (self.trained, self.taught, self.hand_tracker, self.recent, self._arbiter):
            if part:
                part.reset()
        self._released = None

    def _joined(self, trained: Result, time_s: float) -> Result:
        if not self._figure or (self._reads_video and not self.hand_tracker):
            return trained
        self._time_s = time_s = float(time_s)
        points = _in_slots(trained.hands) if self._reads_video else self.trained.observed
        self.recent.note(points, trained, time_s)
        if not self._is_joined:
            return trained

        taught = self.taught.push_keypoints(points, Seconds(time_s)) if self.taught else _NOTHING
        best_taught = 1 - taught.scores.get(NONE, 1)
        event, released = self._arbiter.join(
            trained, taught, best_taught > 0.95 * UNDER_WAY and not taught.held, time_s
        )
        released, self._released = released or self._released, None

        scores = {**trained.scores}
        for label, score in taught.scores.items():
            scores[label] = max(score, scores.get(label, 0))
        scores[NONE] = min(trained.scores[NONE], 1 - best_taught)
        if self.on_scores:
            self.on_scores(np.fromiter(scores.values(), np.float32), time_s)
        return replace(
            trained, event=event, released=released, held=self._arbiter.held, scores=MappingProxyType(scores)
        )


def _in_slots(hands: Sequence[Hand]) -> Array:
    """In any order, which the matcher does not mind."""
    points = np.full((len(HANDS), FIGURE_INPUTS["hands"].axes), np.nan, np.float32)
    for slot, hand in enumerate(hands):
        points[slot * len(HAND) : (slot + 1) * len(HAND)] = hand.points[:, :2]
    return points


def _merged(trained: Description, taught: Description) -> Description:
    """What an app sees. A label may be both trained and taught."""
    labels = tuple(dict.fromkeys(trained.labels + taught.labels))
    poses = {*trained.held_poses, *taught.held_poses}
    held = tuple(index for index, label in enumerate(labels) if label in poses)
    trigger = replace(trained.trigger, held=held)
    return replace(trained, model=TAUGHT_MODEL, labels=labels, has_none_clips=True, trigger=trigger)
