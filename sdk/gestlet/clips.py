"""A finished clip in the form that a model reads, and how it is classified."""

import math
from dataclasses import dataclass

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Timing, picked_frames
from gestlet.data import activity
from gestlet.data.picture_change import changed_share, picture_change, thumbnails
from gestlet.keypoints.points import with_presence
from gestlet.manifest import ClipFit, Description
from gestlet.results import Classification
from gestlet.stepper import Play, Step

MAX_CLIP_S = 300
"""Longer files are recordings, for `run` or for training with an events.csv."""

CLIP_TAIL_S = 0.3
"""For how long after a gesture its steps still count towards its label."""

_WHOLE_TAIL_S = 0.75
_SPEEDS = (0.8, 1, 1.25)  # three plays of a clip vote, which evens out where its steps happen to fall
_SHORTEST_SHARE = 0.2  # of the typical duration; a shorter movement is not slowed down any further
_SETTLING_SHARE = 0.025  # of the change in a video: an arm that has stopped still sways
_PIXEL_STRIDE = 3  # every third row and column is enough to see that something moves
_LEAST_WEIGHT = 0.05  # of a step in which no pose scores, where one that scores fully adds 1
_TINY = 1e-12  # keeps the logarithm of a score of 0 finite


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
        midpoints_s = (self.times_s[1:] + self.times_s[:-1]) / 2
        return np.asarray(np.searchsorted(midpoints_s, times_s))

    def ticks(self, indices: Array | list[int]) -> Array:
        """The frames at `indices`, ready for the graph."""
        return np.asarray(self.data[indices]) if self.is_video else with_presence(self.data[indices])

    def active_span(self, *, generous: bool = False) -> tuple[float, float]:
        """When the movement starts and ends, leaving out pauses before and after.

        A `generous` span of video takes in the slightest movement too. That suits a window, which must miss nothing.
        """
        # Past the limit for a clip, the frames are taken further apart, so that memory does not grow with the time.
        step_s = activity.STEP_S * max(1, self.duration_s / MAX_CLIP_S)
        times_s = np.arange(0, self.duration_s + 2 * step_s, step_s)
        if self.is_video:
            found = _moving_pictures(self.data, self.nearest(times_s), generous=generous)
        else:
            found = _moving_points(self.data[self.nearest(times_s)])
        if not found:
            return 0, self.duration_s
        start, end = found
        return float(times_s[start]), min(float(times_s[end]), self.duration_s)


def _moving_pictures(squares: Array, indices: Array, *, generous: bool) -> tuple[int, int] | None:
    if generous:
        return activity.moving_frames(changed_share(squares[:, ::_PIXEL_STRIDE, ::_PIXEL_STRIDE][indices]))
    return activity.moving_frames(picture_change(thumbnails(squares)[indices]), _SETTLING_SHARE)


def _moving_points(points: Array) -> tuple[int, int] | None:
    found = activity.moving_frames(activity.point_change(points))
    if not found:
        return None
    start, end = found
    start += activity.jittering_frames(points[start : end + 1])
    end -= activity.jittering_frames(points[start : end + 1][::-1])
    return start, end


def clip_speed(duration_s: float, timing: Timing, pull: float = 0.5) -> float:
    """The speed that brings a gesture part of the way (`pull`, 0 to 1) to the typical duration."""
    duration_s = max(duration_s, _SHORTEST_SHARE * timing.typical_s)
    return float((duration_s / timing.typical_s) ** pull)


def window_times(span_s: tuple[float, float], clip_s: float, offsets_s: Array, typical_s: float, fit: ClipFit) -> Array:
    """When in a clip the frames of one window are taken, given their `offsets_s` from its middle. NaN is masked."""
    start_s, end_s = span_s
    middle_s = (start_s + end_s) / 2
    if fit == "stretch":
        return middle_s + offsets_s * max((end_s - start_s) / typical_s, _SHORTEST_SHARE)
    reach_s = offsets_s[-1]
    if 2 * reach_s <= clip_s:  # the window fits into the clip
        return np.asarray(np.clip(middle_s, reach_s, clip_s - reach_s) + offsets_s)
    if fit == "mask":
        return np.where(np.abs(offsets_s) <= clip_s / 2, clip_s / 2 + offsets_s, np.nan)
    # The window's ends lie on the clip's, and the centre frame is repeated to fill the rest.
    from_centre_s = (np.abs(offsets_s) - reach_s + clip_s / 2).clip(0)
    return np.asarray(clip_s / 2 + np.sign(offsets_s) * from_centre_s)


def classify_clip(clip: Clip, play: Play, description: Description) -> Classification:
    if description.reads_windows:
        votes = [_window_vote(clip, play, description)]
    elif description.clip_fit == "best":
        votes = [np.max([step.clip_scores for step in whole_steps(clip, play, description)], 0)]
    else:
        span_s = clip.active_span()
        votes = [_stream_vote(clip, span_s, speed, play, description) for speed in _SPEEDS]
    first = 0 if description.has_none_clips else 1
    mean = _geometric_mean(votes)[first:]
    scores = dict(zip(description.labels[first:], (mean / mean.sum()).tolist(), strict=True))
    label = max(scores, key=lambda label: scores[label])
    return Classification(label=label, score=scores[label], scores=scores)


def whole_steps(clip: Clip, play: Play, description: Description) -> list[Step]:
    """Play all of a clip at its own speed, and then its last frame for as long as an event may take."""
    interval_s = description.timing.interval_s
    picked = picked_frames(clip.times_s, interval_s)
    return play(clip.ticks(picked + picked[-1:] * math.ceil(_WHOLE_TAIL_S / interval_s)))


def _geometric_mean(votes: list[Array], weights: list[float] | None = None) -> Array:
    return np.asarray(np.exp(np.average(np.log(np.add(votes, _TINY)), 0, weights)))


def _window_vote(clip: Clip, play: Play, description: Description) -> Array:
    timing = description.timing
    offsets_s = (np.arange(timing.frames) - (timing.frames - 1) / 2) * timing.interval_s
    span_s = clip.active_span(generous=True)
    times_s = window_times(span_s, clip.duration_s, offsets_s, timing.typical_s, description.clip_fit)
    ticks = clip.ticks(clip.nearest(times_s))
    ticks[np.isnan(times_s)] = 0
    return play(ticks)[0].clip_scores


def _stream_vote(clip: Clip, span_s: tuple[float, float], speed: float, play: Play, description: Description) -> Array:
    """Play the clip's movement, with one step before it and a few after it."""
    timing = description.timing
    start_s, end_s = span_s
    spacing_s = timing.interval_s * speed
    if not description.keeps_speed:
        spacing_s *= clip_speed(end_s - start_s, timing)
    steps_during = math.ceil((end_s - start_s) / (spacing_s * timing.hop))
    steps_after = 1 + int((CLIP_TAIL_S - 0.05) / timing.step_s)  # safely within what training counts as the gesture's
    tick_count = timing.frames + timing.hop * (steps_during + steps_after)
    # The movement ends half-way through a step.
    ticks_before_end = np.arange(tick_count)[::-1] - (steps_after - 0.5) * timing.hop
    steps = play(clip.ticks(clip.nearest(end_s - ticks_before_end * spacing_s)))
    voting = steps[-1:] if description.clip_fit == "last" else steps[1:]
    # A pose is named by the steps that show it, and not by those in which the hand comes and goes.
    poses = list(description.trigger.held)
    weights = [_LEAST_WEIGHT + step.scores[poses].sum() for step in voting]
    return _geometric_mean([step.clip_scores for step in voting], weights)
