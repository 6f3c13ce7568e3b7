"""Accuracy and event figures of a bundle on labelled data, through the real runtime."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S
from gestlet.data.dataset import Item, gesture_labels
from gestlet.data.keypoint_files import BareArrays
from gestlet.data.reading import points_clip
from gestlet.data.spans import NONE, Span
from gestlet.errors import InputError
from gestlet.evaluation.padding import held, held_points, lead_times, tail_times
from gestlet.evaluation.scoring import LEAD_S, TAIL_S, EventScore
from gestlet.evaluation.thresholds import Scored
from gestlet.outputs.progress import Progress
from gestlet.recognizer import Recognizer
from gestlet.results import Result
from gestlet.sources import Frame, frames


@dataclass(frozen=True, slots=True, kw_only=True)
class Outcome:
    """What happened on one clip or recording."""

    item: Item
    named: str | None
    """What `classify` said of a trimmed clip."""
    confidence: float
    """The score that `classify` gave to the true label."""
    events: list[tuple[str, float]]
    """The label and time of each."""
    stream: Scored


def evaluate(
    recognizer: Recognizer, items: Sequence[Item], bare: BareArrays | None = None, progress: Progress | None = None
) -> list[Outcome]:
    """Classify each trimmed clip, and play every clip and recording as a stream."""
    if unknown := [label for label in gesture_labels(list(items)) if label not in recognizer.labels]:
        raise InputError(
            f"The data has the gesture {unknown[0]!r}, which the model does not know; it knows "
            f"{', '.join(recognizer.labels)}. Rename or remove that class, or move its clips to `none`."
        )
    return [
        _outcome(recognizer, item, bare) for item in (progress or Progress()).track(items, "Evaluating", len(items))
    ]


def _outcome(recognizer: Recognizer, item: Item, bare: BareArrays | None) -> Outcome:
    description = recognizer.description
    recognizer.reset()
    if item.holds_keypoints:
        clip = points_clip(item.keypoints(bare), description.input, item.path)
        ticks = (
            held_points(clip.times_s, clip.data) if item.label else zip(clip.times_s.tolist(), clip.data, strict=True)
        )
        played = _record((time_s, recognizer.push_keypoints(points, time_s)) for time_s, points in ticks)
    else:
        source = _held_video(item) if item.label else frames(item.path)
        played = _record((frame.time_s, recognizer.push_frame(frame)) for frame in source)
    events, times_s, scores, last_s = played
    end_s = last_s - TAIL_S if item.label else last_s
    item.check_duration(end_s)
    named, confidence = None, 0.0
    # A model without a `none` class cannot answer it, so such clips count as streams only.
    if item.label and (item.label != NONE or (description.has_none_clips and end_s <= MAX_CLIP_S)):
        answer = recognizer.classify(clip if item.holds_keypoints else item.path)
        named, confidence = answer.label, answer.scores[item.label]
    stream = Scored(
        np.array(scores, np.float32).reshape(-1, len(description.labels)),
        np.array(times_s),
        [Span(item.label, 0, end_s)] if item.label and item.label != NONE else item.spans,
        last_s + LEAD_S * bool(item.label),
    )
    return Outcome(item=item, named=named, confidence=confidence, events=events, stream=stream)


def _record(results: Iterator[tuple[float, Result]]) -> tuple[list[tuple[str, float]], list[float], list[Array], float]:
    events, times_s, scores, latest, time_s = [], [], [], None, 0.0
    for time_s, result in results:
        if result.scores is not latest:  # a step has run
            latest = result.scores
            times_s.append(time_s)
            scores.append(np.fromiter(latest.values(), np.float32))
        if result.event:
            events.append((result.event.label, time_s))
    return events, times_s, scores, time_s


def _held_video(item: Item) -> Iterator[Frame]:
    rng = np.random.default_rng(0)

    def holding(frame: Frame, times_s: Array) -> Iterator[Frame]:
        return (Frame(time_s, lambda: held(frame.pixels, rng)) for time_s in times_s.tolist())

    for index, frame in enumerate(frames(item.path)):
        if index == 0:
            yield from holding(frame, lead_times())
        yield frame
    yield from holding(frame, tail_times(frame.time_s))


def figures(outcomes: Sequence[Outcome]) -> dict[str, float | None]:
    score = EventScore()
    for outcome in outcomes:
        score.add(outcome.events, outcome.stream.spans, outcome.stream.duration_s)
    right = [outcome.named == outcome.item.label for outcome in outcomes if outcome.named]
    return {"clips": len(right), "accuracy": float(np.mean(right)) if right else None} | score.figures()


def class_figures(outcomes: Sequence[Outcome], label: str) -> dict[str, float | None]:
    """The figures of one class: its clips, its true gestures, and the events that bear its name."""
    score = EventScore()
    for outcome in outcomes:
        events = [event for event in outcome.events if event[0] == label]
        score.add(events, [span for span in outcome.stream.spans if span.label == label], outcome.stream.duration_s)
    clips = figures([outcome for outcome in outcomes if outcome.item.label == label])
    return clips | score.figures()


def grouped(outcomes: Sequence[Outcome], key: Callable[[Outcome], str | None]) -> dict[str, list[Outcome]]:
    groups = defaultdict(list)
    for outcome in outcomes:
        if name := key(outcome):
            groups[name].append(outcome)
    return dict(sorted(groups.items()))


def summary(outcomes: Sequence[Outcome], labels: Sequence[str]) -> dict[str, Any]:
    """Everything that `gestlet evaluate --json` prints."""
    by_label = grouped(outcomes, lambda outcome: outcome.named and outcome.item.label)
    return figures(outcomes) | {
        "per_class": {label: class_figures(outcomes, label) for label in labels},
        "per_person": {
            name: figures(part) for name, part in grouped(outcomes, lambda outcome: outcome.item.group).items()
        },
        "confusion": {
            label: {named: len(cell) for named, cell in grouped(row, lambda outcome: outcome.named).items()}
            for label, row in by_label.items()
        },
    }
