"""The graph `describe`: one tick's points in, the features of both sides out."""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.functional import linear

from gestlet_export.matcher.columns import (
    BONES,
    SHAPE,
    SPANS,
    Features,
    choose,
    flag,
    length,
    other_side,
    share,
    squared,
)
from gestlet_export.matcher.figures import Figure

_SHORT_BONE = 0.3  # a bone that points at the camera has no clear direction, and counts less
_NEAR = 1.5  # sides that are this far apart get half of the greatest length in `between`

_REMEMBERED_TICKS = 7  # a side that is gone for longer comes back as a new one
_JUMP = 6.0  # in one tick; further away, the tracker has found something else
_NEW_SIDE = 3.0  # a side further than this from where one was is as likely a new one

# `motion` is a leash, by which a side drags a point behind it. Its direction is the same at any speed or frame rate.
_LEASH = 0.45
_SLACKENING = 0.8  # in each tick
_JITTER = 0.15  # of the leash

_SHAPE_MEMORY = 0.5
_SLOW_MEMORY = 0.7  # of the shape with which the present one is compared
_SIZE_MEMORY = 0.7
_SHAPE_JITTER = 0.25
_MOST_ACTIVITY = 1.5


class _Memory(NamedTuple):
    """Of one side."""

    shape: Tensor
    slow_shape: Tensor
    leash: Tensor
    centre: Tensor
    size: Tensor
    ticks_left: Tensor

    @classmethod
    def of(cls, past: Tensor) -> Self:
        return cls(*past.reshape(-1, 2, STATE_SIZE // 2).split([SHAPE, SHAPE, 3, 2, 1, 1], -1))


STATE_SIZE = 2 * (2 * SHAPE + 7)


class Shapes(nn.Module):
    """Points [B, J, 3] with their presence, to each side's shape, centre, size and presence, [B, 2, SHAPE + 4]."""

    differences: Tensor
    averages: Tensor
    weights: Tensor

    def __init__(self, figure: Figure) -> None:
        super().__init__()
        self.register_buffer("differences", torch.from_numpy(figure.differences()))
        self.register_buffer("averages", torch.from_numpy(figure.averages()))
        self.register_buffer("weights", torch.tensor([weight for *_, weight in figure.pairs()]))
        self._counts = [BONES, SPANS, len(figure.rulers)]

    def forward(self, points: Tensor) -> Tensor:
        axes = points.transpose(1, 2)
        pairs = linear(axes[:, :2], self.differences).unflatten(-1, (2, -1))
        in_view = flag(linear(axes[:, 2], self.differences.abs()) > 1.5).unflatten(-1, (2, -1))
        x, y = pairs[:, 0] * in_view, pairs[:, 1] * in_view
        lengths = (x * x + y * y).sqrt()
        _, spans, rulers = (lengths * self.weights).split(self._counts, -1)
        size = share(rulers.sum(-1, keepdim=True), in_view[..., BONES + SPANS :].sum(-1, keepdim=True))

        scales = share(self.weights, lengths + _SHORT_BONE * size)
        sums, counted = linear(axes, self.averages).transpose(1, 2).split([2, 1], -1)
        present = flag(size * counted > 0)
        shape = [(x * scales)[..., :BONES], (y * scales)[..., :BONES], share(spans, size)]
        return torch.cat([*shape, share(sums, counted), size, present], -1) * present


class Describe(nn.Module):
    ordinary: Tensor

    def __init__(self, figure: Figure, ordinary: Tensor) -> None:
        """`ordinary` holds the points [M, J, 3] of poses that mean nothing."""
        super().__init__()
        self.shapes = Shapes(figure)
        self._zoom = figure.zoom
        self._are_apart = float(figure.are_apart)
        shapes = self.shapes(ordinary)[:, 0, :SHAPE].half().float()  # which halves the files
        self.register_buffer("ordinary", shapes.T.contiguous())

    def forward(self, step: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        """`step` is [B, 1, J, 3]. Returns features [B, 2, columns], and the next `past`."""
        before = _Memory.of(past)
        sides = _in_the_same_order(self.shapes(step[:, 0]), before)
        seen_shape, centre, seen_size, present = sides.split([SHAPE, 2, 1, 1], -1)

        is_near = flag(length(centre - before.centre) < _JUMP * seen_size)
        goes_on = present * flag(before.ticks_left > 0) * is_near
        size = choose(goes_on * _SIZE_MEMORY, before.size, seen_size)
        growth = share(size, before.size).clamp(0.1, 10.0).log()
        moved = torch.cat([share(centre - before.centre, size), self._zoom * growth], -1) * goes_on

        leash = before.leash * _SLACKENING * (1 - present + goes_on) + moved / _LEASH
        leash = leash / length(leash).clamp_min(1.0)
        pull = (length(leash) - _JITTER).relu() / (1 - _JITTER)
        motion = leash * share(pull, length(leash))

        shape = choose(goes_on * _SHAPE_MEMORY, before.shape, seen_shape)
        slow_shape = choose(goes_on * _SLOW_MEMORY, before.slow_shape, shape)
        change = (length(shape - slow_shape) - _SHAPE_JITTER).relu()
        activity = (pull + change).clamp_max(_MOST_ACTIVITY)

        both = present * other_side(present) * self._are_apart
        way = share(2 * (other_side(centre) - centre), size + other_side(size))
        between = way / (length(way) + _NEAR) * both

        place = torch.cat([centre, size], -1)
        oddness = self._oddness(shape)
        seen = torch.cat([shape, motion, between, moved, place, present, both, activity, change, oddness], -1)
        features = torch.cat([seen * present, torch.ones_like(present)], -1)

        kept = _Memory(shape, slow_shape, leash, centre, size, present * _REMEMBERED_TICKS)
        fading = before._replace(leash=leash, ticks_left=(before.ticks_left - 1).relu())
        memory = torch.cat(kept, -1) * present + torch.cat(fading, -1) * (1 - present) * flag(fading.ticks_left > 0)
        return features, memory.reshape(-1, STATE_SIZE)

    def _oddness(self, shape: Tensor) -> Tensor:
        closeness: Tensor = 2 * shape @ self.ordinary - (self.ordinary * self.ordinary).sum(0)
        return (squared(shape) - closeness.amax(-1, keepdim=True)).relu().sqrt()


def _in_the_same_order(sides: Tensor, before: _Memory) -> Tensor:
    """A tracker may exchange two hands, or find one again in the other slot."""

    def travel(ordered: Tensor) -> Tensor:
        _, centre, size, present = ordered.split([SHAPE, 2, 1, 1], -1)
        distance = share(length(centre - before.centre), size).clamp_max(_JUMP)
        each: Tensor = present * (_NEW_SIDE + flag(before.ticks_left > 0) * (distance - _NEW_SIDE))
        return each.sum(-2, keepdim=True)

    exchanged = other_side(sides)
    is_exchanged = flag(travel(exchanged) < travel(sides) - 0.01)
    return exchanged * is_exchanged + sides * (1 - is_exchanged)


def described(describe: Describe, ticks: Tensor) -> Features:
    """Streams of ticks [B, T, J, 3] to their features [B, T, 2, ...]."""
    past = torch.zeros(len(ticks), STATE_SIZE)
    rows = []
    for tick in ticks.split(1, 1):
        features, past = describe(tick, past)
        rows.append(features)
    return Features.of(torch.stack(rows, 1))
