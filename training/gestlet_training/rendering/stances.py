"""How a whole body stands or moves. Lengths on a body are in heads, the height of its head."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

TRUNK = 2.5
"""From the neck to the hips, in heads."""
HALF_LEG = 1.8
"""A thigh or a shin, in heads."""
CROUCH_SHORTENING = 0.3
"""A crouching trunk leans towards the camera, and looks this much shorter for each radian."""

_REVERSED_WALK_CHANCE = 0.5  # so that neither direction is special
_UNDER_CAMERA_CHANCE = 0.45  # a walk that leaves the picture downwards, much like a swipe


def wander(rng: Generator, times_s: Array, period_s: float) -> Array:
    """Return a smooth random walk in the plane, [T], of about unit size: three sines on each axis."""
    periods_s = period_s * np.exp(rng.normal(0, 0.6, (2, 3, 1)))
    phases = rng.uniform(0, 2 * np.pi, (2, 3, 1))
    waves = np.sin(2 * np.pi / periods_s * times_s + phases)
    x, y = waves.sum(1) * 0.8  # three sines together have a spread of about 1.2
    return np.asarray(x + 1j * y)


@dataclass(frozen=True, slots=True, kw_only=True)
class Stance:
    """A body in each frame. Every field is [T]."""

    neck: Array
    """Its place in the picture."""
    head_px: Array
    """The height of the head."""
    lean: Array
    """The trunk's angle to the side, in radians."""
    crouch: Array
    """The bend of the legs, in radians."""
    stride: Array
    """The swing of the legs and arms, in radians."""


def standing(rng: Generator, times_s: Array, size: complex, heads: float, sway: float) -> Stance:
    """Someone who stays in place and sways by `sway` heads. The picture's short side is `heads` long."""
    width, height = size.real, size.imag
    head_px = min(width, height) / heads
    spare_height = max(height - 8 * head_px, 0)  # what a whole body leaves free
    neck_y = rng.uniform(1.2, 2.4) * head_px + rng.uniform(0, 1) * spare_height * 0.7
    neck = complex(width * rng.uniform(0.3, 0.7), min(neck_y, 0.75 * height))
    swaying = wander(rng, times_s, period_s=3.5) * sway
    zoom = 1 + wander(rng, times_s, period_s=5).real * sway * 0.25
    return Stance(
        neck=neck + (swaying.real + 0.4j * swaying.imag) * head_px,
        head_px=head_px * zoom,
        lean=swaying.real * 0.2,
        crouch=np.zeros(len(times_s)),
        stride=np.zeros(len(times_s)),
    )


def passing(rng: Generator, times_s: Array, size: complex) -> Stance:
    """Someone who walks across, up to or away from the camera, and may stop."""
    start_s = rng.uniform(-0.5, 0.8)
    duration_s = rng.uniform(0.7, max(times_s[-1], 1))
    progress = ((times_s - start_s) / duration_s).clip(0, 1)
    walking = (progress > 0) & (progress < 1)
    if rng.random() >= 1 - _REVERSED_WALK_CHANCE:
        progress = 1 - progress

    end_necks, end_heads_px = _walk_ends(rng, size)
    head_px = 1 / np.interp(progress, [0, 1], 1 / end_heads_px)  # the distance changes evenly
    neck = np.interp(progress, [0, 1], end_necks)
    swing = np.sin(times_s * 2 * np.pi * rng.uniform(0.7, 1.1))
    stride = np.where(walking, swing * rng.uniform(0.1, 0.5), 0)
    bobbing = 0.3j * np.abs(stride) * head_px
    return Stance(
        neck=neck + bobbing,
        head_px=head_px,
        lean=np.where(walking, rng.normal(0, 0.12), 0),
        crouch=np.zeros(len(times_s)),
        stride=stride,
    )


def _walk_ends(rng: Generator, size: complex) -> tuple[Array, Array]:
    """Return the neck's place and the head's height in pixels at the two ends of a walk, each [2]."""
    width, height = size.real, size.imag
    heads = np.exp(rng.uniform(np.log(2.5), np.log(14)))
    heads_px = height / heads * np.exp(rng.normal(0, 0.35, 2))
    across = np.array([rng.uniform(0.15, 0.85), rng.uniform(-0.3, 1.3)])  # may end out of view
    # To a camera that looks down, whoever is nearer is lower in the picture.
    down = height * rng.uniform(0.05, 0.45) + (heads_px - heads_px.min()) * rng.uniform(-1.5, 6)
    if rng.random() < _UNDER_CAMERA_CHANCE:
        heads_px = height / rng.uniform(6, 12) * np.array([1, rng.uniform(1.2, 2.6)])
        across[1] = across[0] + rng.normal(0, 0.15)
        down = height * rng.uniform([0.1, 0.9], [0.45, 1.4])
    return across * width + 1j * down, heads_px


def stooping(rng: Generator, times_s: Array, size: complex) -> Stance:
    """Someone who sits, squats, bends or lies down, or gets up again."""
    upright = standing(rng, times_s, size, heads=rng.uniform(4, 12), sway=0.2)
    start_s = rng.uniform(0, 0.9)
    move_s = rng.uniform(0.5, 1.8)
    direction = rng.choice([-1, 1])  # down first, or up first
    moves = rng.choice([1, 1, 2])  # one way, or there and back
    progress = ((times_s - start_s) / move_s).clip(0, moves)
    lowness = 0.5 + 0.5 * direction * np.cos(math.pi * progress)  # from 0 upright to 1 lowest

    crouch = lowness * rng.uniform(0.2, 1.45)
    lean = lowness * rng.choice([0.2, 1]) * rng.uniform(-1.6, 1.6)
    # How far the hips, and then the neck, are from where they would be upright, in heads.
    sinking = 2j * HALF_LEG * (1 - np.cos(crouch))
    hip_shift = sinking + lowness * rng.normal(0, 0.8) + complex(rng.normal(0, 1), rng.uniform(-2, 0.5))
    trunk = (1 - CROUCH_SHORTENING * crouch) * np.exp(1j * lean)
    neck_shift = hip_shift + 1j * TRUNK * (1 - trunk)
    return Stance(
        neck=upright.neck + upright.head_px * neck_shift,
        head_px=upright.head_px,
        lean=lean,
        crouch=crouch,
        stride=upright.stride,
    )
