"""Chooses the trigger's thresholds on held-out takes, and estimates how the model will do."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clips import MAX_CLIP_S, classify_clip
from gestlet.clock import Timing
from gestlet.manifest import Description
from gestlet.scoring import LEAD_S, TAIL_S, EventScore
from gestlet.spans import NONE, Span
from gestlet.stepper import Play, step_times
from gestlet.trigger import Trigger, TriggerSettings
from gestlet_benchmarks.held_frames import NOISE, held
from gestlet_training.streams.sampler import Sampler
from gestlet_training.streams.targets import Stream
from gestlet_training.takes import Take

_THRESHOLDS = (0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.92, 0.96)
_VARIED_STREAMS = 200
_PIECE_S = 120


@dataclass(frozen=True, slots=True)
class Scored:
    """A stream's scores [S, classes] at each step."""

    scores: Array
    times_s: Array
    spans: Sequence[Span]


def usual_trigger(timing: Timing, fire_at: float = 0.6, steps: int = 1) -> TriggerSettings:
    quiet_s = round(min(0.6, 0.6 * timing.typical_s), 3)
    return TriggerSettings(fire_at=fire_at, steps=steps, rearm_below=min(0.25, fire_at / 2), quiet_s=quiet_s)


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
    for start_s, stop_s in zip(cuts, cuts[1:], strict=False):
        times_s = np.arange(start_s, max(stop_s, start_s + timing.frames * timing.interval_s), timing.interval_s)
        ticks = clip.ticks(clip.nearest(times_s))
        if clip.is_video:
            for index in np.flatnonzero((times_s < 0) | (times_s > clip.duration_s)):
                ticks[index] = held(ticks[index], rng, NOISE / 2, shift=1)  # as after the resize
        yield Stream(ticks, times_s, [span for span in spans if start_s <= span.start_s < stop_s])


def score_stream(stream: Stream, play: Play, timing: Timing) -> Scored:
    scores = np.stack([step.scores for step in play(stream.ticks)])
    return Scored(scores, step_times(stream.times_s, timing), [span for span in stream.spans if span.label != NONE])


def event_score(streams: Sequence[Scored], labels: Sequence[str], settings: TriggerSettings) -> EventScore:
    total, trigger = EventScore(), Trigger(settings)
    for stream in streams:
        trigger.reset()
        # Of a stretch in which nothing scores, only the first step can change the trigger.
        loud = stream.scores[:, 1:].max(1) >= settings.rearm_below
        steps = np.flatnonzero(loud | np.roll(loud, 1))
        fired = ((trigger.update(stream.scores[at], stream.times_s[at]), stream.times_s[at]) for at in steps)
        events = [(labels[index], float(time_s)) for index, time_s in fired if index]
        total.add(events, stream.spans, float(np.ptp(stream.times_s)))
    return total


def choose_trigger(streams: Sequence[Scored], labels: Sequence[str], timing: Timing) -> TriggerSettings:
    """The most gestures found, less the false events, on a curve smoothed so that no lucky peak wins."""
    best, best_gain = usual_trigger(timing), -np.inf
    for steps in range(1, 2 + int(0.21 / timing.step_s)):
        candidates = [usual_trigger(timing, fire_at, steps) for fire_at in _THRESHOLDS]
        scores = [event_score(streams, labels, candidate) for candidate in candidates]
        gains = np.array([len(score.delays_s) - 1.25 * score.false_events for score in scores])
        gains = np.convolve(np.pad(gains, 1, mode="edge"), [0.25, 0.5, 0.25], "valid")
        gains -= 0.1 * scores[0].gestures * steps * timing.step_s  # 0.1 s of delay costs as much as 1% missed
        if gains.max() > best_gain:
            best, best_gain = candidates[gains.argmax()], gains.max()
    return best


def validate(
    play: Play, description: Description, takes: Sequence[Take], rng: Generator
) -> tuple[Description, dict[str, float | None]]:
    """Return `description` with its trigger chosen, and the figures on `takes`."""
    timing, labels = description.timing, description.labels
    plain = [score_stream(stream, play, timing) for take in takes for stream in plain_streams(take, timing, rng)]
    sampler = Sampler(takes, description.input, timing)
    varied = [score_stream(sampler.draw(rng), play, timing) for _ in range(min(_VARIED_STREAMS, 6 * len(plain)))]
    trigger = choose_trigger(plain * 2 + varied, labels, timing)
    clips = [take for take in takes if take.label and take.duration_s <= MAX_CLIP_S]
    right = [classify_clip(take.open(), play, description).label == take.label for take in clips]
    figures = {"clips": len(right), "accuracy": float(np.mean(right)) if right else None}
    return replace(description, trigger=trigger), figures | event_score(plain, labels, trigger).figures()
