"""Tells a gesture from the pauses before and after it, in frames that lie `STEP_S` apart."""

import warnings

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from gestlet.arrays import Array

STEP_S = 0.05

_PAUSE, _MARGIN = 20, 8  # frames


def picture_change(frames: Array) -> Array:
    """How much differs between each frame and the next but one."""
    flat = frames.reshape(len(frames), -1).astype(np.int16)
    return np.asarray(np.sqrt((np.abs(flat[2:] - flat[:-2]) > 8).mean(1)))


def point_change(points: Array) -> Array:
    return np.asarray(np.nan_to_num(np.linalg.norm(points[2:] - points[:-2], axis=-1), posinf=0).mean(1))


def changing(change: Array) -> tuple[int, int] | None:
    """The first and last frame of nearly all `change` that is not noise; None where there is no such."""
    excess = (change - np.quantile(change, 0.1)).clip(0) if len(change) > 4 else np.zeros(1)
    if not excess.any():
        return None
    usual, high, peak = np.quantile(excess, [0.75, 0.9, 0.99])
    # Where pauses fill most of a long clip, its usual change is noise, which adds up over their length.
    noise = 2.5 * usual if usual < 0.15 * peak and len(change) * STEP_S > 6 else 0
    excess = (excess - max(0.1 * high, 0.06 * peak, noise)).clip(0)
    start, end = np.searchsorted(excess.cumsum(), excess.sum() * np.array([0.01, 0.99])).tolist()
    return start, end + 2


def jittering(points: Array) -> int:
    """How many frames at the start are a pause, in which a tracker only trembles around the first pose."""
    if len(points) <= _PAUSE:
        return 0
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # points may be missing
        away = np.nanmean(np.linalg.norm(points - np.nanmedian(points[:6], 0), axis=2), 1)
        away = np.median(sliding_window_view(np.pad(np.nan_to_num(away, posinf=0), 3, "edge"), 7), 1)
        stay = int(np.argmax(away > 0.2 * away.max()))
        moves = np.nan_to_num(np.diff(points[: max(stay - _MARGIN, 0) : 2], axis=0), posinf=0, neginf=0)
    # A small but real movement, as of fingers, goes on in its direction. Trembling turns back.
    goes_on = (moves[1:] * moves[:-1]).sum() > 0.15 * (moves * moves).sum()
    return 0 if stay <= _PAUSE or goes_on else stay - _MARGIN
