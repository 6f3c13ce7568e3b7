"""Tells a gesture from the pauses before and after it, in frames that lie `STEP_S` apart."""

import warnings

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gestlet.arrays import Array

STEP_S = 0.05

_FEWEST_CHANGES = 5  # fewer tell nothing about what is usual in a clip
_LONG_CLIP_S = 6  # only over such a length does noise add up to more than a gesture
_STRAY_SHARE = 0.01  # of all change; so little at either end is a twitch
# As shares of the most change in a clip.
_PLAIN_MOVEMENT = 0.45
_MOST_SWAY = 0.2
_SHORTEST_RESTLESS_PAUSE = 30  # frames; a shorter stretch of little movement may be part of the gesture

_SHORTEST_PAUSE = 20  # frames; a shorter stillness may be part of the gesture
_LEAD_IN = 8  # frames kept before the movement, which starts slowly
_FIRST_POSE_FRAMES = 6  # their median is the resting pose, without the tracker's jitter
_SMOOTHED_FRAMES = 7  # a median over these drops the tracker's single wild frames
_LEFT_THE_POSE = 0.2  # of the greatest distance from it
_STEADY_DIRECTION = 0.15  # correlation of one move with the next; that of jitter is below zero


def point_change(points: Array) -> Array:
    """The mean distance that keypoints travel between each frame and the next but one."""
    distances = np.linalg.norm(points[2:] - points[:-2], axis=-1)
    return np.asarray(np.nan_to_num(distances, posinf=0).mean(1))


def moving_frames(change: Array, stray_share: float = _STRAY_SHARE) -> tuple[int, int] | None:
    """The first and last frame of `change` that is not noise, less `stray_share` of it at the end; or else None."""
    if len(change) < _FEWEST_CHANGES:
        return None
    first = _restless_pause(change)
    change = change[first : len(change) - _restless_pause(change[::-1])]
    quietest = np.quantile(change, 0.1)
    excess = (change - quietest).clip(0)
    if not excess.any():
        return None
    usual, high, peak = np.quantile(excess, [0.75, 0.9, 0.99])
    # A higher floor would cut off a gesture's slow start and end, and a lower one would keep fidgeting.
    floor = max(0.1 * high, 0.06 * peak)
    mostly_pauses = usual < 0.15 * peak
    if mostly_pauses and len(change) * STEP_S > _LONG_CLIP_S:  # the usual change is then noise
        floor = max(floor, 2.5 * usual)
    excess = (excess - floor).clip(0)
    start, end = np.searchsorted(excess.cumsum(), excess.sum() * np.array([_STRAY_SHARE, 1 - stray_share])).tolist()
    return first + start, first + end + 2  # each change reaches two frames ahead


def _restless_pause(change: Array) -> int:
    """How many frames at the start are a long pause. Its small sways would add up to more than a gesture."""
    smooth = np.convolve(np.pad(change, _SMOOTHED_FRAMES // 2, "edge"), np.ones(_SMOOTHED_FRAMES), "valid")
    plainly_moves_at = int(np.argmax(smooth >= _PLAIN_MOVEMENT * smooth.max()))
    if plainly_moves_at <= _SHORTEST_RESTLESS_PAUSE:
        return 0
    sway = np.median(smooth[:plainly_moves_at])
    if sway > _MOST_SWAY * smooth.max():
        return 0
    calm = np.flatnonzero(smooth[:plainly_moves_at] <= max(1.5 * sway, _MOST_SWAY / 3 * smooth.max()))
    return int(calm[-1])


def jittering_frames(points: Array) -> int:
    """How many frames at the start are a pause, in which a tracker only jitters around the first pose."""
    if len(points) <= _SHORTEST_PAUSE:
        return 0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # points may be missing
        first_pose = np.nanmedian(points[:_FIRST_POSE_FRAMES], 0)
        distance = np.nanmean(np.linalg.norm(points - first_pose, axis=2), 1)
        distance = np.pad(np.nan_to_num(distance, posinf=0), _SMOOTHED_FRAMES // 2, "edge")
        distance = np.median(sliding_window_view(distance, _SMOOTHED_FRAMES), 1)
        leaves_at = int(np.argmax(distance > _LEFT_THE_POSE * distance.max()))
        if leaves_at <= _SHORTEST_PAUSE:
            return 0
        pause = points[: leaves_at - _LEAD_IN]
        moves = np.nan_to_num(np.diff(pause[::2], axis=0), posinf=0, neginf=0)
    # A small but real movement, as of fingers, goes on in its direction. Jitter turns back.
    if (moves[1:] * moves[:-1]).sum() > _STEADY_DIRECTION * (moves * moves).sum():
        return 0
    return len(pause)
