"""The graph `learn`: an example's features in; its keys, its traits and the reasons to refuse it out."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gestlet.teaching.graphs import KEYS
from gestlet_export.matcher.columns import MOVES, Features, Traits, choose, flag, length, share
from gestlet_export.matcher.costs import KINDS, Queries, keys_of, tick_costs
from gestlet_export.matcher.spans import Span, evenly, find_span, picked

FORBIDDEN = 99.0
"""The cost of what no match may do."""
IDLE_ACTIVITY = 0.1
"""What a tick counts in which nothing moves, so that a longer match explains more."""

_TIME_WEIGHT = 2.0  # against activity, in spacing the keys

# A *drawn* gesture keeps its shape and travels. Its path counts most. In a sign, the tracker's points jump about, and
# the shapes count most.
_STEADY_SHAPE, _CHANGING_SHAPE = 0.08, 0.28
_CLEAR_MOTION = 0.5
_DRAWN_SHAPE_WEIGHT = 0.6
_DRAWN_MOTION_WEIGHT = 0.7  # divided by its mean motion, so that a still hand is equally far from all drawings
_LEAST_MOTION = 0.4
_SIGN_MOTION_WEIGHT = 0.4
_POSE_MOTION_WEIGHT = 0.5

_STAY_WEIGHT = 0.7
_STAY_COST = 0.02
_RUSH_COSTS = (0, 0, 0.05, 0.2, 0.45)  # of each move, for each tick that the example spends on a key
_SLOWEST_KEY_TICKS = 3.0
_POSE_MOVE = 3  # so a pose must last six ticks
_RESTLESS_COST = 0.15  # a straight stroke is a part of most other movements
_ARRIVAL_COST = 0.5  # any hand that is raised draws a stroke upwards
_SIGN_REPEAT_TICKS = 8  # many signs repeat their movement, some people more often than others

_TOO_LIKE = 0.82  # of a known example's limit
_USUAL_LIMIT = 0.7
_ORDINARY_SHAPE = 0.4
_ORDINARY_TRAVEL = 1.0


class _Look(NamedTuple):
    """Means over an example's keys."""

    motion: Tensor
    shape_change: Tensor
    oddness: Tensor
    both: Tensor
    direction: Tensor

    @property
    def drawn(self) -> Tensor:
        is_steady = (_CHANGING_SHAPE - self.shape_change) / (_CHANGING_SHAPE - _STEADY_SHAPE)
        return is_steady.clamp(0.0, 1.0) * (self.motion / _CLEAR_MOTION).clamp_max(1.0)

    def limit(self, held: Tensor) -> Tensor:
        """The more an example differs from ordinary movement, the further from it a match may be."""
        pose = (0.42 + 0.33 * self.oddness + 0.32 * self.both).clamp_max(0.96)  # one hand must not pass for two
        drawing = 0.54 + 0.1 * self.oddness + 0.15 * (1 - length(self.direction))
        sign = 0.6 + 0.32 * self.oddness + 0.2 * self.both + 0.29 * self.motion + 0.13 * self.shape_change
        sign = torch.minimum(sign, 0.55 + 1.5 * self.shape_change + 0.3 * self.both)  # or its mean shape would match
        return choose(held, pose, choose(self.drawn, drawing, sign))


class Learn(nn.Module):
    pose_moves: Tensor
    rush_costs: Tensor
    stays: Tensor
    impossible: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.queries = Queries()
        move = torch.arange(MOVES).repeat_interleave(KEYS)
        keys_done = torch.arange(1, KEYS + 1).repeat(MOVES)
        self.register_buffer("pose_moves", FORBIDDEN * flag(move != keys_done.clamp_max(_POSE_MOVE)))
        self.register_buffer("rush_costs", torch.tensor(_RUSH_COSTS)[move])
        self.register_buffer("stays", flag(move == 0))
        lingers_at_the_end = (move == 0) & (keys_done == KEYS)
        self.register_buffer("impossible", FORBIDDEN * flag((move > keys_done) | lingers_at_the_end))

    def forward(self, features: Tensor, held: Tensor, keys: Tensor, traits: Tensor) -> tuple[Tensor, ...]:
        """`keys` and `traits` are those of the known examples."""
        ticks = Features.of(features)
        span = find_span(ticks, held)
        moving = 1 - span.held
        chosen = Features.of(picked(evenly(span.ticks * (_TIME_WEIGHT + moving * span.activity), KEYS), features))
        chosen = chosen._replace(motion=chosen.motion * moving)
        weight = _side_weights(chosen, moving)
        look = _look(chosen, weight)

        shape_weight = 1 - look.drawn * (1 - _DRAWN_SHAPE_WEIGHT)
        motion_weight = _DRAWN_MOTION_WEIGHT / look.motion.clamp_min(_LEAST_MOTION)
        motion_weight = moving * _SIGN_MOTION_WEIGHT + look.drawn * (motion_weight - _SIGN_MOTION_WEIGHT)
        motion_weight = motion_weight + span.held * _POSE_MOTION_WEIGHT
        own_keys = keys_of(chosen._replace(both=chosen.both * look.both), weight, shape_weight, motion_weight)

        travel = (length(ticks.step).amax(1)[:, 0] * span.ticks).sum() * moving
        is_ordinary = flag(look.oddness < _ORDINARY_SHAPE) * flag(travel * look.motion < _ORDINARY_TRAVEL)
        seen_ticks = ticks.present.amax(1).sum(0)
        change = (ticks.change.amax(1)[:, 0] * span.ticks).sum() * moving * (1 - look.drawn)
        facts = torch.cat([seen_ticks, span.held, is_ordinary, span.first, span.last])
        likeness = self._likeness(chosen, span.held, keys, Traits.of(traits))
        return own_keys.transpose(0, 1).flatten(0, 1)[None], self._traits(span, look, change)[None], facts, likeness

    def _traits(self, span: Span, look: _Look, change: Tensor) -> Tensor:
        ticks = span.last - span.first + 1
        key_ticks = ticks / KEYS
        stay_weight = 1 / key_ticks.clamp_min(1.0)
        moves = self.rush_costs * key_ticks.clamp_max(_SLOWEST_KEY_TICKS) + self.stays * _STAY_COST * stay_weight
        upwards = (-look.direction[1:]).relu()
        traits = Traits(
            move_costs=span.held * self.pose_moves + (1 - span.held) * (moves + self.impossible),
            limit=look.limit(span.held),
            held=span.held,
            stay_weight=_STAY_WEIGHT * stay_weight,
            activity=((span.activity + IDLE_ACTIVITY) * span.ticks).sum(0, keepdim=True),
            change=change,
            ticks=ticks,
            direction=look.direction,
            restless_cost=_RESTLESS_COST * length(look.direction) ** 2,
            arrival_cost=_ARRIVAL_COST * upwards**2 * flag(span.seen_before > 2),
            repeat_ticks=_SIGN_REPEAT_TICKS * (1 - look.drawn),
        )
        return torch.cat(traits)

    def _likeness(self, chosen: Features, held: Tensor, keys: Tensor, known: Traits) -> Tensor:
        """[N]. It is above 0 where a known example is too like this one, key for key."""
        by_key = keys.reshape(-1, KEYS, keys.shape[-1]).permute(1, 2, 0)
        squares = (self.queries(chosen) @ by_key).reshape(KEYS, KINDS, 2, -1, 2).permute(1, 2, 3, 4, 0)
        cost = tick_costs(squares, or_mirrored=False).mean(1, keepdim=True)
        return ((_TOO_LIKE * known.limit.clamp_max(_USUAL_LIMIT) - cost).relu() * (1 - (known.held - held).abs()))[:, 0]


def _side_weights(keys: Features, moving: Tensor) -> Tensor:
    """[KEYS, 2, 1]. A side counts by how often it is there, and by how much it does."""
    activity = share(keys.activity.sum(0), keys.present.sum(0))
    weight = keys.present * keys.present.mean(0) * (1 + moving * activity)
    return share(weight, weight.sum(1, keepdim=True))


def _look(keys: Features, weight: Tensor) -> _Look:
    def mean(values: Tensor) -> Tensor:
        return (values * weight).sum(1).mean(0)

    usual_shape = share(keys.shape.sum(0), keys.present.sum(0))
    ways = (keys.motion[..., :2] * weight).sum(1)
    return _Look(
        motion=mean(length(keys.motion)),
        shape_change=mean(length(keys.shape - usual_shape)),
        oddness=mean(keys.oddness).clamp_max(1.0),
        both=mean(keys.both),
        direction=ways.sum(0) / (length(ways).sum() + 1),
    )
