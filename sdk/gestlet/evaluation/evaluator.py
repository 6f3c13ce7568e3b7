"""Plays labelled files through the live pipeline. `gestlet evaluate` and training's estimate both come from here."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S, Clip, classify_clip
from gestlet.clock import Seconds
from gestlet.data.items import Item, gesture_labels
from gestlet.data.reading import ClipReader
from gestlet.data.spans import NONE, Span
from gestlet.errors import InputError
from gestlet.evaluation.padding import LEAD_S, TAIL_S, padded_frames, padded_points
from gestlet.evaluation.thresholds import ScoredStream, Timed
from gestlet.manifest import Description
from gestlet.outputs.progress import Progress
from gestlet.pipeline import Pipeline
from gestlet.recognizer import Recognizer
from gestlet.results import Classification, Result
from gestlet.stepper import Play, Stepper
from gestlet.teaching.combined import CombinedPipeline
from gestlet.teaching.teacher import Teacher


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What happened on one clip or recording."""

    item: Item
    predicted: str | None
    """What `classify` said of a trimmed clip."""
    confidence: float
    """The score that `classify` gave to the true label."""
    events: Timed
    stream: ScoredStream
    releases: Timed = field(default_factory=list)

    def replayed(self, description: Description) -> "Outcome":
        """What would have happened with the trigger of `description`."""
        events, releases = self.stream.replay(description.labels, description.trigger)
        return replace(self, events=events, releases=releases)


class Evaluator:
    """Classifies each trimmed clip, and plays every clip and recording as a stream.

    Training has quicker ways to get the same clips and their scores, and passes them as `reader` and `play`.
    """

    def __init__(
        self,
        pipeline: Pipeline | CombinedPipeline,
        *,
        reader: ClipReader | None = None,
        play: Play | None = None,
        teacher: Teacher | None = None,
    ) -> None:
        trained = pipeline.trained if isinstance(pipeline, CombinedPipeline) else pipeline
        self._pipeline = pipeline
        self._description = pipeline.description
        self._trained = trained.description
        self._teacher = teacher
        self.reader = reader or ClipReader(self._description.input, pipeline.tracker, pipeline.frame_format)
        self._play = play or Stepper(trained.engine, self._trained).play

    @classmethod
    def of(cls, recognizer: Recognizer) -> "Evaluator":
        """For all of its gestures, trained and taught."""
        if recognizer.taught:
            return cls(recognizer.live, teacher=recognizer.teacher)
        return cls(recognizer.pipeline)

    def evaluate(self, items: Sequence[Item], progress: Progress | None = None) -> list[Outcome]:
        known = self._description.gestures
        unknown = [label for label in gesture_labels(items) if label not in known]
        if unknown:
            raise InputError(
                f"The data has the gesture {unknown[0]!r}, which the model does not know; it knows "
                f"{', '.join(known)}. Rename or remove that class, or move its clips to `none`."
            )
        progress = progress or Progress()
        return [self._outcome(item) for item in progress.track(items, "Evaluating", len(items))]

    def _outcome(self, item: Item) -> Outcome:
        step_scores: list[Array] = []
        step_times_s: list[float] = []

        def record_step(scores: Array, time_s: float) -> None:
            step_scores.append(scores)
            step_times_s.append(time_s)

        events = []
        releases = []
        last_s = item.start_s
        self._pipeline.reset()
        self._pipeline.on_scores = record_step
        try:
            for time_s, result in self._push_all(item):
                last_s = time_s
                if result.event:
                    events.append((result.event.label, result.event.time_s))
                if result.released:
                    releases.append((result.released.label, result.released.time_s))
        finally:
            self._pipeline.on_scores = None

        first_s, end_s = (-LEAD_S, last_s - TAIL_S) if item.label else (item.start_s, last_s)
        item.check_duration(end_s)
        clip = self.reader.read(item) if self._can_classify(item, end_s) else None
        spans = self._true_spans(item, clip, end_s)
        scores = np.array(step_scores, np.float32).reshape(-1, len(self._description.labels))
        answer = self._classify(clip, item) if clip else None
        return Outcome(
            item=item,
            predicted=answer.label if answer else None,
            confidence=answer.scores[str(item.label)] if answer else 0,
            events=events,
            releases=releases,
            stream=ScoredStream(scores, np.array(step_times_s), spans, last_s - first_s),
        )

    def _classify(self, clip: Clip, item: Item) -> Classification | None:
        trained = classify_clip(clip, self._play, self._trained) if self._trained.gestures else None
        return self._teacher.classify(clip, item, trained) if self._teacher else trained

    def _true_spans(self, item: Item, clip: Clip | None, end_s: float) -> tuple[Span, ...]:
        """A gesture is scored as a held pose if the model or the data says that it is one."""
        poses = self._description.held_poses
        if not (item.is_gesture_clip and clip):
            return tuple(replace(span, held=span.held or span.label in poses) for span in item.spans)
        label = str(item.label)
        if label in poses or item.is_photo:  # it may show the pose from first to last, and so may its padding
            return (Span(label, -math.inf, math.inf, held=True),)
        return (Span(label, 0, end_s, rest_s=max(end_s - clip.active_span()[1], 0)),)

    def _push_all(self, item: Item) -> Iterator[tuple[float, Result]]:
        """A trimmed clip is padded, so that the model sees a rest before and after its gesture."""
        if item.holds_keypoints:
            clip = self.reader.read(item, trimmed=False)
            skeletons = zip(clip.times_s.tolist(), clip.data, strict=True)
            for time_s, points in padded_points(clip) if item.label else skeletons:
                if item.label or time_s >= item.start_s:
                    yield time_s, self._pipeline.push_keypoints(points, Seconds(time_s))
        else:
            for frame in padded_frames(item.frames()) if item.label else item.frames():
                if item.label or frame.time_s >= item.start_s:
                    yield frame.time_s, self._pipeline.push_frame(frame)

    def _can_classify(self, item: Item, duration_s: float) -> bool:
        # A model without a `none` class cannot answer it, so such clips count as streams only.
        is_none_clip = item.label == NONE and self._description.has_none_clips and duration_s <= MAX_CLIP_S
        return item.is_gesture_clip or is_none_clip
