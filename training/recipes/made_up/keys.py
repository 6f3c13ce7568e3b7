"""A made-up gesture is a few *keys* of numbers, through which each performance passes."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from gestlet.arrays import Array

Performance = Callable[[Generator, Array], Array]
"""From the share of the gesture that is done at each frame, [T], to points [T, J, D]. Outside 0 to 1 is rest."""


def through(rng: Generator, keys: Array, shares: Array) -> Array:
    """Values [T, ...] that ease from each of `keys` to the next, at an uneven pace."""
    if len(keys) == 1:
        return np.repeat(keys, len(shares), 0)
    moments = np.r_[0, rng.dirichlet([12] * (len(keys) - 1)).cumsum()]
    progress = np.interp(shares, moments, np.arange(len(keys)))
    earlier = np.minimum(progress.astype(int), len(keys) - 2)
    eased = (1 - np.cos(np.pi * (progress - earlier))) / 2
    return np.asarray(keys[earlier] + (keys[earlier + 1] - keys[earlier]) * eased.reshape(-1, *[1] * (keys.ndim - 1)))


def key_order(rng: Generator, *, held: bool) -> list[int]:
    """Which key comes when: one throughout, a change, there and back, or to and fro."""
    orders = ([0], [0], [0, 1], [0, 1], [0, 1, 0], [0, 1, 2], [0, 1, 0, 1], [0, 1, 0, 1, 0, 1])
    return [0] if held else orders[rng.integers(len(orders))]
