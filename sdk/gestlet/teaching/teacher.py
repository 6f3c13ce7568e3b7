"""Teaches, forgets and classifies for one recognizer: reads an example, checks it, and hands it to the matcher."""

from collections import Counter
from collections.abc import Collection
from dataclasses import asdict, dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip, whole_steps
from gestlet.clock import Seconds, picked_frames
from gestlet.data.items import Item
from gestlet.data.reading import ClipReader
from gestlet.data.spans import NONE
from gestlet.engines import Backend
from gestlet.errors import InputError
from gestlet.pipeline import Pipeline
from gestlet.pixels import RGB
from gestlet.results import Classification, Event
from gestlet.stepper import Stepper
from gestlet.teaching.combined import CombinedPipeline
from gestlet.teaching.examples import FIGURE_INPUTS, Example, checked_label, figure_of
from gestlet.teaching.graphs import FIRES, MAX_EXAMPLES, MAX_TICKS, TICK_S
from gestlet.teaching.matcher import Matcher
from gestlet.teaching.recent import MAX_S
from gestlet.teaching.refusals import check_lesson, check_seen, taken_for
from gestlet.tracking import NO_TRACKER, LazyTracker, shipped_hand_tracker
from gestlet.tracking.hand_tracker import HandTracker

_TAIL_TICKS = 12  # in which a gesture that ends with its clip may still fire


@dataclass(frozen=True, slots=True, kw_only=True)
class TaughtGesture:
    label: str
    examples: int
    held: bool
    """Whether it is a held pose, and not a movement."""


class Teacher:
    def __init__(
        self, live: CombinedPipeline, backend: Backend, sensitivity: float, labels: Collection[str] | None
    ) -> None:
        """If `labels` are given, only those may fire, and whatever is taught later."""
        self._live = live
        self._backend = backend
        self._sensitivity = sensitivity
        self._allowed = None if labels is None else set(labels)
        spec = live.trained.description.input
        figure = figure_of(spec)
        self._matcher = figure and Matcher(figure, backend, sensitivity)
        self._reads_video = spec.kind == "video"
        self._reader = ClipReader(spec, live.tracker, live.frame_format)
        self._points_reader = self._reader
        if self._reads_video:
            tracker = LazyTracker(lambda: shipped_hand_tracker(2, backend))
            self._points_reader = ClipReader(FIGURE_INPUTS["hands"], tracker, live.frame_format)

    @property
    def matcher(self) -> Matcher:
        if not self._matcher:
            raise InputError(
                f"Gestures can be taught on hands or on a body, but this model reads {self._reader.spec.summary} of "
                "another skeleton. Add the gesture with `gestlet train --start-from`."
            )
        return self._matcher

    @property
    def examples(self) -> list[Example]:
        return self._matcher.examples if self._matcher else []

    def gestures(self) -> dict[str, TaughtGesture]:
        poses = self._live.taught.description.held_poses if self._live.taught else ()
        counts = Counter(example.label for example in self.examples)
        return {label: TaughtGesture(label=label, examples=counts[label], held=label in poses) for label in counts}

    def teach_file(self, label: str, item: Item, held: bool | None) -> TaughtGesture:
        label = self._checked(label)
        clip = self._points_reader.read(item)
        return self.teach_clip(label, clip, item, str(item.path), True if item.is_photo else held)

    def teach_clip(self, label: str, clip: Clip, item: Item | None, name: str, held: bool | None) -> TaughtGesture:
        """`clip` holds keypoints. A video model is played the `item` that they are from, if there is one."""
        events = []
        if self._live.trained.description.gestures and not self._reads_video:
            events = self._trained_events(clip)
        elif self._reads_video and item and not item.holds_keypoints:
            events = self._trained_events(self._reader.read(item))
        return self._teach(self._checked(label), clip, events, name, held)

    def teach_recent(self, label: str, seconds: float, held: bool | None) -> TaughtGesture:
        label = self._checked(label)
        if self._reads_video and not self._live.hand_tracker:
            raise InputError(
                "This model reads video, so no hand has been followed. To teach it from the stream, "
                "pass hands=2 to Recognizer.load."
            )
        clip, events = self._live.recent.last(seconds)
        return self._teach(label, clip, events, f"the last {seconds:g} s", held)

    def read_points(self, item: Item) -> Clip:
        """Of a whole recording."""
        return self._points_reader.read(item, trimmed=False)

    def restore(self, examples: list[Example]) -> None:
        """Take stored examples, which were checked when they were taught."""
        if examples:
            self.matcher.add(examples, [self.matcher.learn(one.points, one.held, compare=False) for one in examples])
            self._changed()

    def forget(self, label: str) -> None:
        label = checked_label(label)
        if label not in self.gestures():
            why = "was trained, and only `labels=` can leave it out"
            why = why if label in self._live.description.labels else "was never taught"
            raise InputError(f"{label!r} {why}. The taught gestures are: {', '.join(self.gestures()) or 'none'}.")
        self.matcher.remove(label)
        self._changed()

    def classify(self, clip: Clip, item: Item | None, trained: Classification | None) -> Classification:
        """`clip` is as the trained model reads it. A taught gesture that would fire overrules that model's answer."""
        taught = self._live.taught
        if not taught or (clip.is_video and not item):
            return trained or Classification(label=NONE, score=1.0, scores={NONE: 1.0})
        clip = self._points_reader.read(item) if clip.is_video and item else clip
        points = taught.description.input.observe_points(clip.data, RGB, None)
        steps = whole_steps(
            Clip(clip.times_s, points), Stepper(taught.engine, taught.description).play, taught.description
        )
        scores = dict.fromkeys(self._live.description.labels, 0.0)
        would_fire = max(step.scores[1:].max() for step in steps) >= FIRES
        if trained and trained.label != NONE and not would_fire:
            return Classification(label=trained.label, score=trained.score, scores=scores | dict(trained.scores))
        votes = np.max([step.clip_scores for step in steps], 0)
        scores |= dict(zip(taught.description.labels, (votes / votes.sum()).tolist(), strict=True))
        label = max(scores, key=lambda label: scores[label])
        return Classification(label=label, score=scores[label], scores=scores)

    def _checked(self, label: str) -> str:
        if len(self.matcher.examples) >= MAX_EXAMPLES:
            raise InputError(f"{MAX_EXAMPLES} examples have been taught, which is the limit. Forget a gesture first.")
        return checked_label(label)

    def _ticks(self, clip: Clip) -> Array:
        """The figure's points [ticks, joints, 2]."""
        points = clip.data[picked_frames(clip.times_s, TICK_S)]
        return FIGURE_INPUTS[self.matcher.figure].observe_points(points, RGB, None)

    def _teach(self, label: str, clip: Clip, events: list[Event], name: str, held: bool | None) -> TaughtGesture:
        points = self._ticks(clip)
        seen = np.flatnonzero(np.isfinite(points).any((1, 2)))
        check_seen(len(seen), self.matcher.figure, name)
        first = max(seen[0] - 1, 0)  # one empty tick shows that the hand came from outside
        points = points[first : seen[-1] + 2].copy()
        if len(points) > MAX_TICKS:
            raise InputError(f"An example may last {MAX_S:g} s, and {name} is longer. Cut it down to one gesture.")

        lesson = self.matcher.learn(points, held)
        check_seen(lesson.seen_ticks, self.matcher.figure, name)
        trained_like = taken_for(lesson, events, self._live.trained.description.held_poses, first * TICK_S)
        check_lesson(lesson, label, self.examples, trained_like, name)
        self.matcher.add([Example(label=label, held=lesson.held, points=points)], [lesson])
        if self._allowed is not None:
            self._allowed.add(label)
        self._changed()
        return self.gestures()[label]

    def _trained_events(self, clip: Clip) -> list[Event]:
        trained = self._live.trained
        allowed = None if self._allowed is None else self._allowed.intersection(trained.description.labels)
        pipeline = Pipeline(
            trained.description, trained.engine, NO_TRACKER, sensitivity=self._sensitivity, labels=allowed, warns=False
        )
        times_s = np.concatenate([clip.times_s, clip.duration_s + TICK_S * np.arange(1, _TAIL_TICKS)])
        results = (
            pipeline.push_observed(clip.data[index], Seconds(time_s))
            for index, time_s in zip(clip.nearest(times_s), times_s.tolist(), strict=True)
        )
        return [result.event for result in results if result.event]

    def _changed(self) -> None:
        live = self._live
        if self._reads_video and not live.hand_tracker:
            live.hand_tracker = HandTracker(backend=self._backend, **asdict(live.frame_format))
        live.use(self.matcher, self._allowed)
