"""Guesses which gestures are held poses, and when in each clip the pose is held."""

import functools
import math
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gestlet.arrays import Array
from gestlet.data.events_csv import clean_label
from gestlet.data.spans import NONE, Span
from gestlet.errors import InputError
from gestlet.inputs import Input, KeypointInput
from gestlet_training.data.takes import Take, examples_by_label
from gestlet_training.plan import stillness
from gestlet_training.settings import Settings

_STEP_S = 0.1
_MAX_MOMENTS = 150  # those of a longer clip lie further apart
_REFERENCES = 12  # moments that are tried as the pose
_VOTES = 20  # clips of each gesture

# A clip that is still all through may yet begin as the pose settles, or end as it is dropped.
_SETTLING_S = 0.5
_MIN_STILL_SHARE = 0.5
_MAX_SETTLING_PICTURE = 20
_MAX_SETTLING_POSE = 4
# In a clip that goes from rest to a pose and back, the pose must outlast the turning point of a movement.
_MIN_PLATEAU_S = 1.0
_MIN_PLATEAU_SHARE = 0.4  # of the time away from rest
_MAX_PLATEAU_SPEED = 0.15  # of the fastest moment
_AWAY_FROM_REST = 2
# Fingers that tap move no further than a still hand sways. But they start to, where a pose only calms down.
_STIRRING_ERRORS = 2  # standard errors, so that chance seldom gives it
_MIN_STIRRING_CLIPS = 5
_NOISE_LEVELS = 5


@dataclass(frozen=True, slots=True)
class _Moments:
    """A stretch of a take, about ten times a second."""

    times_s: Array
    data: Array
    measure: Callable[[Array, Array], Array]
    max_settling: float

    def change_from(self, index: int) -> Array:
        """The median over three moments drops a tracker's single wild or missing frames."""
        change = self.measure(self.data, self.data[index])
        return np.asarray(np.sort(sliding_window_view(np.pad(change, 1, "edge"), 3), 1)[:, 1])

    def is_blank(self, index: int) -> bool:
        return bool(np.isnan(self.data[index]).all())

    def longest_still(self, among: Array) -> slice:
        """The longest run of moments that are like one of those that `among` marks. It may be empty."""
        candidates = np.flatnonzero(among)
        longest = slice(0, 0)
        for index in candidates[:: max(len(candidates) // _REFERENCES, 1)].tolist():
            unlike = np.flatnonzero(self.change_from(index) > 1)
            first = int(unlike[unlike <= index].max(initial=-1)) + 1
            stop = int(unlike[unlike >= index].min(initial=len(self.data)))
            if stop - first > longest.stop - longest.start:
                longest = slice(first, stop)
        return longest

    def speeds(self) -> Array:
        """How much changes from each moment to the next, however little. The unit is arbitrary."""
        moves = np.abs(np.nan_to_num(np.diff(self.data.astype(np.float32), axis=0))).reshape(len(self.data) - 1, -1)
        if self.data.dtype == np.uint8:
            return np.asarray((moves - _NOISE_LEVELS).clip(0).sum(1) + 1)
        return np.asarray(moves.sum(1) + 1e-9)

    def stirring(self) -> float:
        """The logarithm of how many times more the second half moves than the first, within limits."""
        speeds = self.speeds()
        half = max(len(speeds) // 2, 1)
        return float(np.clip(np.log(speeds[-half:].sum() / speeds[:half].sum()), -1, 1))


def _moments(take: Take, span: Span, spec: Input) -> _Moments:
    """Of a whole trimmed clip, or of one gesture in a recording."""
    start_s, end_s = (0, take.duration_s) if take.label else (span.start_s, span.end_s)
    count = min(round((end_s - start_s) / _STEP_S) + 1, _MAX_MOMENTS)
    times_s = np.linspace(start_s, end_s, max(count, 2))
    clip = take.open()
    data = clip.data[clip.nearest(times_s)]
    if isinstance(spec, KeypointInput):
        measure = functools.partial(stillness.pose_change, skeleton=spec.skeleton)
        return _Moments(times_s, data, measure, _MAX_SETTLING_POSE)
    return _Moments(times_s, stillness.thumbnails(data), stillness.picture_change, _MAX_SETTLING_PICTURE)


def _still_throughout(moments: _Moments, *, trimmed: bool) -> slice | None:
    times_s = moments.times_s
    still = moments.longest_still(np.ones(len(times_s), bool))
    if still.stop - still.start < _MIN_STILL_SHARE * len(times_s):
        return None
    if max(times_s[still.start] - times_s[0], times_s[-1] - times_s[still.stop - 1]) > _SETTLING_S:
        return None
    if not trimmed:  # the user's own times say that this is the pose
        return still
    if still.start > 0 and still.stop < len(times_s):  # it comes and goes, which `_plateau` judges
        return None
    change = moments.change_from((still.start + still.stop) // 2)
    is_quick_movement_and_pause = change[np.isfinite(change)].max(initial=0) > moments.max_settling
    return None if is_quick_movement_and_pause else still


def _plateau(moments: _Moments) -> slice | None:
    """The pose that a clip reaches from rest, and from which it returns. Rest may be out of view."""
    count = len(moments.times_s)
    starts_out_of_view = moments.is_blank(0)
    if starts_out_of_view:
        is_away = np.array([not moments.is_blank(index) for index in range(count)])
    else:
        is_away = moments.change_from(0) > _AWAY_FROM_REST
    still = moments.longest_still(is_away)
    length = still.stop - still.start
    if length < max(2, _MIN_PLATEAU_SHARE * is_away.sum()):
        return None
    if moments.times_s[still.stop - 1] - moments.times_s[still.start] < _MIN_PLATEAU_S:
        return None
    speeds = moments.speeds()
    if not starts_out_of_view and np.median(speeds[still.start : still.stop - 1]) > _MAX_PLATEAU_SPEED * speeds.max():
        return None  # a hand that stays before the chest may be moving all the time
    return still if starts_out_of_view or not is_away[-1] else None


def _guess(examples: Sequence[tuple[Take, Span]], spec: Input) -> Literal["held", "stirs", "moves"]:
    """Each clip has a vote. A gesture `stirs` if it is as still as a pose, but its clips move more as they go on."""
    votes = 0
    stirrings = []
    examples = examples[:: max(len(examples) // _VOTES, 1)]
    for take, span in examples:
        moments = _moments(take, span, spec)
        if _still_throughout(moments, trimmed=bool(take.label)):
            votes += 1
            stirrings += [moments.stirring()] if take.label else []
        elif take.label and _plateau(moments):
            votes += 1
    if votes <= len(examples) / 2:
        return "moves"
    if len(stirrings) < _MIN_STIRRING_CLIPS:
        return "held"
    standard_error = statistics.stdev(stirrings) / math.sqrt(len(stirrings))
    return "stirs" if statistics.mean(stirrings) > _STIRRING_ERRORS * standard_error else "held"


def find_held_poses(takes: Sequence[Take], spec: Input, settings: Settings) -> tuple[str, ...]:
    """The settings decide first, then the column `held` of events.csv, then photos, and then the clips."""
    by_label = examples_by_label(takes)
    stated = _stated_in_rows(takes)
    for name in (*settings.held, *settings.moving):
        label = clean_label(name)
        if label not in by_label:
            raise InputError(f"The data has no gesture {label!r}; it has {', '.join(sorted(by_label))}.")
        stated[label] = name in settings.held

    for label, examples in by_label.items():
        if any(take.item.is_photo for take, _ in examples) and not stated.setdefault(label, True):
            raise InputError(f"{label!r} is to be a movement, but a photo shows none. Record clips of it.")

    guesses = {label: _guess(examples, spec) for label, examples in by_label.items() if label not in stated}
    # Among poses, one that stirs is most likely a pose too.
    among_movements = list(guesses.values()).count("moves") > len(by_label) / 2
    for label, guess in guesses.items():
        stated[label] = guess == "held" or (guess == "stirs" and not among_movements)
    return tuple(label for label in sorted(by_label) if stated[label])


def _stated_in_rows(takes: Sequence[Take]) -> dict[str, bool]:
    stated: dict[str, bool] = {}
    for row in (row for take in takes for row in take.item.rows):
        label = row.span.label
        if row.held is not None and label != NONE and stated.setdefault(label, row.held) != row.held:
            raise InputError(f"{row.where}: {label!r} is held in one row, and not in another. Make them agree.")
    return stated


def with_holds(takes: Sequence[Take], poses: Sequence[str], spec: Input) -> list[Take]:
    """Mark the spans of `poses` as held. That of a trimmed clip becomes the time for which its pose is still."""
    marked = []
    for take in takes:
        spans = tuple(replace(span, held=span.label in poses) for span in take.spans)
        if take.label in poses:
            spans = (_hold_in(take, spec),)
        marked.append(replace(take, spans=spans))
    return marked


def _hold_in(take: Take, spec: Input) -> Span:
    (span,) = take.spans
    moments = _moments(take, span, spec)
    count = len(moments.times_s)
    still = _still_throughout(moments, trimmed=True) or _plateau(moments)
    if not still:  # the pose is most likely what the clip ends with, or has in its middle
        still = moments.longest_still(np.arange(count) >= count // 2)
    times_s = moments.times_s[still] if still.stop > still.start else moments.times_s
    return Span(span.label, float(times_s[0]), float(times_s[-1]), held=True)
