"""Chooses the trigger's thresholds on held-out takes, and estimates how the model will do."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from numpy.random import Generator

from gestlet.clips import classify_clip
from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.padding import NOISE, held
from gestlet.evaluation.scoring import LEAD_S, TAIL_S
from gestlet.evaluation.thresholds import THRESHOLDS, Scored, event_score, with_threshold
from gestlet.inputs import VideoInput
from gestlet.manifest import Description
from gestlet.stepper import Play, step_times
from gestlet.trigger import TriggerSettings
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.takes import Take
from gestlet_training.fit.targets import Stream

_VARIED_STREAMS = 200
_MAX_TAKES = 300
_PIECE_S = 120


def usual_trigger(timing: Timing, steps: int = 1) -> TriggerSettings:
    return TriggerSettings(
        fire_at=0.6, steps=steps, rearm_below=0.25, quiet_s=round(min(0.6, 0.6 * timing.typical_s), 3)
    )


def plain_streams(take: Take, timing: Timing, rng: Generator) -> Iterator[Stream]:
    """A take as `gestlet evaluate` plays it; a long recording comes in pieces, cut between gestures."""
    clip, end_s = take.open(), take.start_s + take.duration_s
    spans = [span for span in take.spans if span.label != NONE]
    cuts = [take.start_s, end_s]
    if take.label:
        cuts, spans = [-LEAD_S, end_s + TAIL_S], [Span(span.label, 0, end_s) for span in spans]
    for time_s in np.arange(cuts[0] + _PIECE_S, end_s - 10, _PIECE_S).tolist():
        if not any(span.start_s - 1 < time_s < span.end_s + 1 for span in spans):
            cuts.insert(-1, time_s)
    for start_s, stop_s in itertools.pairwise(cuts):
        times_s = np.arange(start_s, max(stop_s, start_s + timing.frames * timing.interval_s), timing.interval_s)
        ticks = clip.ticks(clip.nearest(times_s))
        if clip.is_video:
            for index in np.flatnonzero((times_s < 0) | (times_s > clip.duration_s)):
                ticks[index] = held(ticks[index], rng, NOISE / 2, shift=1)  # as after the resize
        yield Stream(ticks, times_s, [span for span in spans if start_s <= span.start_s < stop_s])


def score_stream(stream: Stream, play: Play, timing: Timing) -> Scored:
    scores = np.stack([step.scores for step in play(stream.ticks)])
    spans = [span for span in stream.spans if span.label != NONE]
    return Scored(scores, step_times(stream.times_s, timing), spans, float(np.ptp(stream.times_s)))


def choose_trigger(streams: Sequence[Scored], description: Description) -> TriggerSettings:
    """The most gestures found, less the false events, on a curve smoothed so that no lucky peak wins."""
    labels, timing = description.labels, description.timing
    # On keypoints the held-out curve is nearly flat, and chance would pick an end of it, where new people suffer.
    # A video model is left free to go high, since it meets far more to ignore than the held-out clips show.
    off_centre = (0 if isinstance(description.input, VideoInput) else 0.4) * (np.array(THRESHOLDS) - 0.6) ** 2
    best, best_gain = usual_trigger(timing), -np.inf
    for steps in range(1, 2 + int(0.16 / timing.step_s)):  # waiting any longer would lose quick repeats
        candidates = [with_threshold(usual_trigger(timing, steps), fire_at) for fire_at in THRESHOLDS]
        scores = [event_score(streams, labels, candidate) for candidate in candidates]
        gains = np.array([len(score.delays_s) - 1.25 * score.false_events for score in scores])
        gains = np.convolve(np.pad(gains, 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
        gains -= scores[0].gestures * off_centre
        gains -= 0.1 * scores[0].gestures * steps * timing.step_s  # 0.1 s of delay costs as much as 1% missed
        if gains.max() > best_gain:
            best, best_gain = candidates[gains.argmax()], gains.max()
    return best


def validate(
    play: Play, description: Description, takes: Sequence[Take], rng: Generator
) -> tuple[Description, list[Outcome]]:
    """Return `description` with its trigger chosen, and what then happens on `takes`."""
    timing, labels = description.timing, description.labels
    takes = takes[:: -(-len(takes) // _MAX_TAKES)]
    plain = [
        (take, score_stream(stream, play, timing)) for take in takes for stream in plain_streams(take, timing, rng)
    ]
    sampler = Sampler(takes, description.input, timing)
    # The models other than the defaults take too long over a stream for these.
    count = min(_VARIED_STREAMS, 6 * len(plain)) if description.clip_fit == "mean" else 0
    varied = [score_stream(sampler.draw(rng), play, timing) for _ in range(count)]
    trigger = choose_trigger([stream for _, stream in plain] * 2 + varied, description)
    outcomes = []
    for take, stream in plain:
        named, confidence = None, 0.0
        if take.label and take.duration_s < _PIECE_S:
            answer = classify_clip(take.open(), play, description)
            named, confidence = answer.label, answer.scores[take.label]
        events = stream.events(labels, trigger)
        outcomes.append(Outcome(item=take.item, named=named, confidence=confidence, events=events, stream=stream))
    return replace(description, trigger=trigger), outcomes
