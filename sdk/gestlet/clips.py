"""A finished clip in the form that a model reads, and how it is named."""

from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.data import activity
from gestlet.keypoints.points import with_presence
from gestlet.manifest import ClipFit, Description
from gestlet.results import Classification
from gestlet.stepper import Play

MAX_CLIP_S = 300
"""Longer files are recordings, for `run` or for training with an events.csv."""

CLIP_TAIL_S = 0.3
"""For how long after a gesture its steps still count towards its name."""

_SPEEDS = (0.8, 1, 1.25)


@dataclass(frozen=True, slots=True)
class Clip:
    """Squares [T, S, S] or [T, S, S, 3], or points [T, J, D] with NaN where missing, and their times from 0."""

    times_s: Array
    data: Array

    @property
    def is_video(self) -> bool:
        return bool(self.data.dtype == np.uint8)

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1])

    def nearest(self, times_s: Array) -> Array:
        """The index of the frame nearest to each time."""
        return np.asarray(np.searchsorted((self.times_s[1:] + self.times_s[:-1]) / 2, times_s))

    def ticks(self, indices: Array | list[int]) -> Array:
        """The frames at `indices`, ready for the graph."""
        return np.asarray(self.data[indices]) if self.is_video else with_presence(self.data[indices])

    def active_span(self) -> tuple[float, float]:
        """When the movement starts and ends, leaving out pauses before and after."""
        # Past the limit for a clip, the frames are taken further apart, so that memory does not grow with the time.
        step_s = activity.STEP_S * max(1, self.duration_s / MAX_CLIP_S)
        times_s = np.arange(0, self.duration_s + 2 * step_s, step_s)
        frames = (self.data[:, ::3, ::3] if self.is_video else self.data)[self.nearest(times_s)]
        change = activity.picture_change(frames) if self.is_video else activity.point_change(frames)
        if not (found := activity.changing(change)):
            return 0, self.duration_s
        start, end = found
        if not self.is_video:
            start += activity.jittering(frames[start : end + 1])
            end -= activity.jittering(frames[start : end + 1][::-1])
        return float(times_s[start]), min(float(times_s[end]), self.duration_s)


def clip_speed(duration_s: float, timing: Timing, pull: float = 0.5) -> float:
    """The speed that brings a gesture part of the way (`pull`, 0 to 1) to the typical duration."""
    return float((max(duration_s, 0.2 * timing.typical_s) / timing.typical_s) ** pull)


def window_times(span_s: tuple[float, float], clip_s: float, offsets_s: Array, typical_s: float, fit: ClipFit) -> Array:
    """When in a clip the frames of one window are taken, given their `offsets_s` from its middle. NaN is masked."""
    middle_s, reach_s = sum(span_s) / 2, offsets_s[-1]
    if fit == "stretch":
        return middle_s + offsets_s * max((span_s[1] - span_s[0]) / typical_s, 0.2)
    if 2 * reach_s <= clip_s:
        return np.asarray(np.clip(middle_s, reach_s, clip_s - reach_s) + offsets_s)
    if fit == "mask":
        return np.where(np.abs(offsets_s) <= clip_s / 2, clip_s / 2 + offsets_s, np.nan)
    return np.asarray(clip_s / 2 + np.sign(offsets_s) * (np.abs(offsets_s) - reach_s + clip_s / 2).clip(0))


def classify_clip(clip: Clip, play: Play, description: Description) -> Classification:
    votes = (_window_votes if description.reads_windows else _stream_votes)(clip, play, description)
    first = 0 if description.has_none_clips else 1
    mean = np.exp(np.log(np.add(votes, 1e-12)).mean(0)[first:])
    scores = dict(zip(description.labels[first:], (mean / mean.sum()).tolist(), strict=True))
    label = max(scores, key=scores.__getitem__)
    return Classification(label=label, score=scores[label], scores=scores)


def _window_votes(clip: Clip, play: Play, description: Description) -> list[Array]:
    timing = description.timing
    offsets_s = (np.arange(timing.frames) - (timing.frames - 1) / 2) * timing.interval_s
    times_s = window_times(clip.active_span(), clip.duration_s, offsets_s, timing.typical_s, description.clip_fit)
    ticks = clip.ticks(clip.nearest(times_s))
    ticks[np.isnan(times_s)] = 0
    return [play(ticks)[0].clip_scores]


def _stream_votes(clip: Clip, play: Play, description: Description) -> list[Array]:
    """Play the clip's movement at three speeds."""
    timing, votes = description.timing, []
    start_s, end_s = clip.active_span()
    after = 1 + int((CLIP_TAIL_S - 0.05) / timing.step_s)
    for factor in _SPEEDS:
        spacing_s = timing.interval_s * factor * clip_speed(end_s - start_s, timing)
        steps = int(np.ceil((end_s - start_s) / (spacing_s * timing.hop))) + after + 1
        back = np.arange(timing.frames + timing.hop * (steps - 1))[::-1] - (after - 0.5) * timing.hop
        played = play(clip.ticks(clip.nearest(end_s - back * spacing_s)))[-1 if description.clip_fit == "last" else 1 :]
        votes.append(np.exp(np.mean([np.log(step.clip_scores + 1e-12) for step in played], 0)))
    return votes
