"""Training streams that come from the renderer."""

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.stepper import step_inputs
from gestlet_training.augment.camera import tick_times
from gestlet_training.fit.targets import Stream
from gestlet_training.models.default.hyperframe_sequence import SIZE
from gestlet_training.rendering.actors import Hand
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import Script

HAND_FACTS = 9
"""Per step: 1 if a hand acts, its fingertips' x and y, their three moves in x, and those in y."""

# One is drawn. Most cameras are 4:3 or 16:9; the rest are upright or square.
_PICTURES = [(160, 120)] * 4 + [(160, 90)] * 2 + [(120, 160), (90, 160), (160, 160)]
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


def rendered_stream(rng: Generator, script: Script | None, timing: Timing, duration_s: float = 2.4) -> Stream:
    """Film `script`, or with no script, `duration_s` of a scene in which nobody gestures."""
    width, height = any_picture(rng)
    times_s = tick_times(rng, script.duration_s if script else duration_s, timing)
    # A slow camera fills several ticks with one frame.
    frame_times_s, frame_of_tick = np.unique(times_s, return_inverse=True)
    footage = film(rng, script, frame_times_s, width, height)

    frames_of_step = step_inputs(frame_of_tick, timing)
    facts = np.zeros((len(frames_of_step), HAND_FACTS), np.float32)
    if footage.hand:
        facts[:] = _hand_facts(footage.hand, frames_of_step, complex(width, height))
    spans = script.spans if script else ()
    return Stream(padded(footage.frames)[frame_of_tick], times_s, spans, facts)


def _hand_facts(hand: Hand, frames_of_step: Array, size: complex) -> Array:
    """Return [steps, HAND_FACTS]. Places run from -1 to 1 across the model's square."""
    tips = (hand.tip[frames_of_step] - size / 2) / (SIZE / 2)
    last = tips[:, -1]
    moves = np.diff(tips, axis=1)
    in_view = (np.abs(last.real) < size.real / SIZE) & (np.abs(last.imag) < size.imag / SIZE)
    acts = in_view & (hand.away[frames_of_step[:, -1]] < _PUT_DOWN)
    return np.asarray(np.c_[acts, last.real, last.imag, moves.real, moves.imag])
