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
"""Per step: whether a hand acts, its place, and its three moves."""

_PICTURES = [(160, 120)] * 4 + [(160, 90)] * 2 + [(120, 160), (90, 160), (160, 160)]


def any_picture(rng: Generator) -> tuple[int, int]:
    """The width and height that some camera's frame has inside the model's square."""
    return _PICTURES[rng.integers(len(_PICTURES))]


def padded(frames: Array, size: int = SIZE) -> Array:
    """Centre frames [T, H, W, ...] in the model's square, as the runtime's resize does."""
    count, height, width, *channels = frames.shape
    top, left = (size - height) // 2, (size - width) // 2
    square = np.zeros((count, size, size, *channels), frames.dtype)
    square[:, top : top + height, left : left + width] = frames
    return square


def rendered_stream(rng: Generator, script: Script | None, timing: Timing, duration_s: float = 2.4) -> Stream:
    """Film `script`, or with no script, `duration_s` of a scene in which nobody gestures."""
    width, height = any_picture(rng)
    times_s = tick_times(rng, script.duration_s if script else duration_s, timing)
    taken_s, order = np.unique(times_s, return_inverse=True)
    footage = film(rng, script, taken_s, width, height)
    facts = np.zeros((len(step_inputs(order, timing)), HAND_FACTS), np.float32)
    if footage.hand:
        facts[:] = _hand_facts(footage.hand, step_inputs(order, timing), complex(width, height))
    return Stream(padded(footage.frames)[order], times_s, script.spans if script else (), facts)


def _hand_facts(hand: Hand, steps: Array, size: complex) -> Array:
    tips = (hand.tip[steps] - size / 2) / (SIZE / 2)
    last, moves = tips[:, -1], np.diff(tips, axis=1)
    inside = (np.abs(last.real) < size.real / SIZE) & (np.abs(last.imag) < size.imag / SIZE)
    acts = inside & (hand.away[steps[:, -1]] < 0.7)
    return np.asarray(np.c_[acts, last.real, last.imag, moves.real, moves.imag])
