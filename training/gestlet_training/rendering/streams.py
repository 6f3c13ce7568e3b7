"""Training streams that come from the renderer."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.data.spans import Span
from gestlet.resize import fitted
from gestlet.stepper import step_inputs
from gestlet_training.augment.camera import expose
from gestlet_training.augment.settings import Augmentation
from gestlet_training.fit.targets import Stream
from gestlet_training.models.default.hyperframe_sequence import SIZE
from gestlet_training.rendering.disturbances import disturb
from gestlet_training.rendering.props import DRAWN, Props
from gestlet_training.rendering.scenes import Footage, stage
from gestlet_training.rendering.scripts import Script

HAND_FACTS = 9
"""Per step: 1 if a hand acts, its fingertips' x and y, their three moves in x, and those in y."""

# One is drawn. Most cameras are 4:3 or 16:9; the rest are upright or square.
_PICTURES = [(160, 120)] * 4 + [(160, 90)] * 2 + [(120, 160), (90, 160), (160, 160)]
_CUT_CHANCE = 0.06  # a scene without a gesture changes to another, as on television
_PUT_DOWN = 0.7  # a hand that is further `away` than this no longer acts


def any_picture(rng: Generator) -> tuple[int, int]:
    """Return the width and height that some camera's frame has inside the model's square."""
    return _PICTURES[rng.integers(len(_PICTURES))]


def padded(frames: Array, size: int = SIZE) -> Array:
    """Centre frames [T, H, W, ...] in the model's square, as the runtime's resize does."""
    count, height, width, *channels = frames.shape
    top = (size - height) // 2
    left = (size - width) // 2
    square = np.zeros((count, size, size, *channels), frames.dtype)
    square[:, top : top + height, left : left + width] = frames
    return square


@dataclass(frozen=True, slots=True)
class Shot:
    """A scene that is staged once, and can be filmed many times."""

    footage: Footage
    times_s: Array
    """Of the ticks. A slow camera fills several of them with one frame."""
    spans: Sequence[Span]
    later_returns: Sequence[Span]


def shoot(
    rng: Generator,
    script: Script | None,
    times_s: Array,
    augmentation: Augmentation,
    size: int = SIZE,
    props: Props = DRAWN,
) -> Shot:
    """Stage `script`, or with no script, a scene in which nobody gestures."""
    width, height = fitted(*any_picture(rng), size)
    frame_times_s = np.unique(times_s)
    footage = stage(rng, script, frame_times_s, width, height, augmentation=augmentation, props=props)
    if not script and rng.random() < _CUT_CHANCE:
        cut = rng.integers(len(frame_times_s))
        other = stage(rng, None, frame_times_s, width, height, augmentation=augmentation, props=props)
        footage.frames[cut:] = other.frames[cut:]
    return Shot(footage, times_s, script.spans, script.later_returns) if script else Shot(footage, times_s, (), ())


def filmed_ticks(rng: Generator, shot: Shot, augmentation: Augmentation) -> tuple[Array, Array | None]:
    """Return the ticks [T, S, S] in a random room and light, and any fingertips' place in them, [T].

    Places run from -1 to 1 across the square, and are NaN while the hand does not act.
    """
    frame_times_s, frame_of_tick = np.unique(shot.times_s, return_inverse=True)
    hand = shot.footage.hand
    path = hand.tip[hand.away == 0] if hand and shot.spans else None
    frames, scale, shifts = disturb(rng, shot.footage.frames, frame_times_s, augmentation, path)
    frames = expose(rng, frames, frame_times_s, augmentation)
    height, width = frames.shape[1:]
    side = max(width, height)
    ticks = padded(frames, side)[frame_of_tick]
    if not hand:
        return ticks, None
    in_view = (hand.tip.real > 0) & (hand.tip.real < width) & (hand.tip.imag > 0) & (hand.tip.imag < height)
    tips = (hand.tip * scale + shifts - complex(width, height) / 2) / (side / 2)
    return ticks, np.where(in_view & (hand.away < _PUT_DOWN), tips, np.nan)[frame_of_tick]


def filmed_stream(rng: Generator, shot: Shot, timing: Timing, augmentation: Augmentation) -> Stream:
    """The same as a stream, with facts about the hand."""
    ticks, tips = filmed_ticks(rng, shot, augmentation)
    tips_of_step = step_inputs(np.full(len(ticks), np.nan) if tips is None else tips, timing)
    last = tips_of_step[:, -1]
    moves = np.diff(tips_of_step, axis=1)
    facts = np.c_[np.isfinite(last), last.real, last.imag, moves.real, moves.imag]
    return Stream(
        ticks, shot.times_s, shot.spans, np.nan_to_num(facts).astype(np.float32), later_returns=shot.later_returns
    )
