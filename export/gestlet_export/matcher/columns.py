"""The rows that pass between the graphs, and the arithmetic that all of them use. A flag is a float, 0 or 1."""

from typing import NamedTuple, Self

import torch
from torch import Tensor

from gestlet.teaching.graphs import KEYS

BONES = 20
SPANS = 21
SHAPE = 2 * BONES + SPANS
"""Each bone's x, then each bone's y, then distances between joints. A mirror negates the first BONES values."""

MOVES = 5
"""In one tick, a match may stay at its key, or go on by up to four."""


class Features(NamedTuple):
    """Of one side at one tick. All but `tick` are 0 while the side is out of view."""

    shape: Tensor
    motion: Tensor
    """Where it has just been going, in x, y and towards the camera. Its length is 0 at rest, and at most 1."""
    between: Tensor
    """The way to the other side. Its length nears 1 as they part."""
    step: Tensor
    """How far it has gone since it was last seen, in the axes of `motion`."""
    place: Tensor
    """Its x and y, and the length of a palm, all in the picture's unit."""
    present: Tensor
    both: Tensor
    """Whether the other side is in view too."""
    activity: Tensor
    """How much it moves or changes its shape."""
    change: Tensor
    """The part of that which is its shape's."""
    oddness: Tensor
    """How far its shape is from those that people make without meaning anything."""
    tick: Tensor
    """Always 1, which tells a tick from the padding after an example."""

    @classmethod
    def of(cls, rows: Tensor) -> Self:
        return cls(*rows.split([SHAPE, 3, 2, 3, 3, 1, 1, 1, 1, 1, 1], -1))


class Traits(NamedTuple):
    """Of one example."""

    move_costs: Tensor
    """[MOVES * KEYS]: what it costs to reach each key by each move."""
    limit: Tensor
    """A match counts if it costs less than this."""
    held: Tensor
    stay_weight: Tensor
    """What a tick counts that stays at its key, where a key counts 1."""
    activity: Tensor
    change: Tensor
    """Of its shape, in all, where that is a part of the gesture."""
    ticks: Tensor
    direction: Tensor
    """Where it goes in all, in x and y. Its length is nearly 1 for a straight stroke, and 0 for a loop."""
    restless_cost: Tensor
    """For starting in the midst of other movement."""
    arrival_cost: Tensor
    """For starting just as a hand comes into view."""
    repeat_ticks: Tensor
    """The least time before its gesture may start again."""

    @classmethod
    def of(cls, rows: Tensor) -> Self:
        return cls(*rows.split([MOVES * KEYS, 1, 1, 1, 1, 1, 1, 2, 1, 1, 1], -1))


def flag(condition: Tensor) -> Tensor:
    return condition.float()


def choose(which: Tensor, if_set: Tensor, otherwise: Tensor) -> Tensor:
    return otherwise + which * (if_set - otherwise)


def squared(vectors: Tensor) -> Tensor:
    """The squared length along the last axis, which is kept."""
    return (vectors * vectors).sum(-1, keepdim=True)


def length(vectors: Tensor) -> Tensor:
    return squared(vectors).sqrt()


def share(part: Tensor, whole: Tensor) -> Tensor:
    """0 where both are 0."""
    return part / whole.clamp_min(1e-12)


def other_side(sides: Tensor) -> Tensor:
    """[..., 2, columns] with the sides exchanged."""
    return torch.cat([sides[..., 1:, :], sides[..., :1, :]], -2)
