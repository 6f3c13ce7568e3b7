"""Training streams that come from the renderer."""

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.stepper import step_inputs
from gestlet_training.camera_faults import tick_times
from gestlet_training.models.hyperframe_sequence import SIZE
from gestlet_training.rendering.hand_poses import POSE_FACTS, HandPose
from gestlet_training.rendering.held_hands import held_hands
from gestlet_training.rendering.scenes import film
from gestlet_training.rendering.scripts import Script
from gestlet_training.streams.targets import Stream

HAND_FACTS = 14 + POSE_FACTS
"""Per step: whether a hand acts; the places of its tip and palm; its three moves; its direction, size and shape."""

_PICTURES = [(160, 120)] * 4 + [(160, 90), (90, 160)] * 2 + [(120, 160), (160, 160)]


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
    if hand := footage.hand:
        for row, step in zip(facts, step_inputs(order, timing), strict=True):
            last = step[-1]
            row[:] = _hand_facts(hand.tip[step], hand.to_wrist[last], hand.poses[last], complex(width, height))
            row[0] *= hand.away[last] < 0.7
    return Stream(padded(footage.frames)[order], times_s, script.spans if script else (), facts)


def held_steps(rng: Generator, timing: Timing, count: int, first: int) -> tuple[Array, Array]:
    """Single hyperframes, each of another hand shape, and their facts."""
    (width, height), times_s = any_picture(rng), np.arange(timing.frames) * timing.interval_s
    hands = list(held_hands(rng, times_s, width, height, count, first))
    facts = [_hand_facts(hand.tip, hand.to_wrist, hand.pose, complex(width, height)) for hand in hands]
    return np.stack([padded(hand.frames) for hand in hands]), np.array(facts, np.float32)


def _hand_facts(tips: Array, to_wrist: complex, pose: HandPose, size: complex) -> Array:
    tips, to_wrist = (tips - size / 2) / (SIZE / 2), to_wrist / (SIZE / 2)
    tip, palm, moves, length = tips[-1], tips[-1] + 0.55 * to_wrist, np.diff(tips), abs(to_wrist)
    inside = abs(tip.real) < size.real / SIZE and abs(tip.imag) < size.imag / SIZE
    stance = [0.5 + to_wrist.real / length / 2, 0.5 + to_wrist.imag / length / 2, min(length / 1.5, 1)]
    return np.asarray(
        np.r_[inside, tip.real, tip.imag, palm.real, palm.imag, moves.real, moves.imag, stance, pose.facts()]
    )
