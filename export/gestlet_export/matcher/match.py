"""The graph `match`: a tick's features in, a score for each example out.

A movement that has been matched is *pending* for a few ticks, in case a better or a longer match follows. Values of
examples are [N, 1], and those of the stream [1, 1]. The first example is blank. Its row of `past` holds the stream's.
"""

from typing import NamedTuple, Self

import torch
from torch import Tensor, nn

from gestlet.teaching.graphs import FIRES, HOLDS, KEYS, UNDER_WAY
from gestlet_export.matcher.columns import Features, Traits, choose, flag
from gestlet_export.matcher.costs import KINDS, Queries, tick_costs
from gestlet_export.matcher.learn import IDLE_ACTIVITY
from gestlet_export.matcher.warping import Matches, Warping

_SENSITIVITY_RANGE = 0.4  # the limits run from 0.8 to 1.2 of those that were learnt
_AWAKE_TICKS = 15.0  # after the last hand has left; then the state is blank again, and a host may rest

_TOO_LITTLE_WEIGHT = 0.1  # of the squared logarithm of how much less activity a match has than its example
_LEAST_SHARE = 0.2  # of the example's movement, and of its change of shape; with less, a match cannot fire
_CHANGE_ERROR = 0.1
_DURATION_WEIGHT = 0.03
_ARRIVAL_TICKS = 7  # raising a hand takes about half a second
_RHYTHM_TICKS = 30  # a repeat starts straight from the way back
_RECENT_MEMORY = 0.7

_WAIT_TICKS = 3
_BETTER = 1.05  # a match that is better by less does not restart the wait
_OVERLAP_TICKS = 2  # the leash lags, so a gesture's end overlaps the next one's start
_RETURN_TICKS = 7  # an opposite stroke that starts within these is the hand's way back
_OPPOSITE = -0.5
_UNFINISHED_KEYS = 12
_COVERED_SHARE = 0.65
_RESTING_ACTIVITY = 0.3
_RESTED_TICKS = 5  # a longer gesture that pauses for so long is not waited for
_JITTER = 0.45  # of activity in a tick. After a sign that is no more than a rest, though a slow drawing has as little
_SIGN_TICKS = 6
_MOVED_ON = 7.0  # a pending match that this much activity has followed was part of something else

_NEAR_POSE = 1.3  # of a pose's limit; within this, a hand still has it
_HOLDER_BONUS = 0.15
_SETTLING_TICKS = 12  # after a movement, a pose that the hand has meanwhile does not fire

_FAR = 2.0  # a clip that costs more is none of the examples
_LENGTH_POWER = 0.32
_SHARPNESS = 16


class _Stream(NamedTuple):
    awake: Tensor
    recent_activity: Tensor
    ticks_in_view: Tensor
    ticks_rested: Tensor
    # Of the pending match. `evidence` is 0 if there is none.
    evidence: Tensor
    margin: Tensor
    activity: Tensor
    ticks: Tensor
    age: Tensor
    activity_after: Tensor
    # Of the last movement that fired.
    ticks_since: Tensor
    settling: Tensor
    label: Tensor
    direction: Tensor


class _Example(NamedTuple):
    matches: Matches
    pending: Tensor
    spent: Tensor
    """A pose that the hand had during a movement, and has kept since."""
    leads: Tensor

    @classmethod
    def of(cls, rows: Tensor) -> Self:
        *matches, pending, spent, leads = rows.split([KEYS] * 4 + [1] * 3, 1)
        return cls(Matches(*matches), pending, spent, leads)


_STREAM_COLUMNS = [1] * (len(_Stream._fields) - 1) + [2]
STATE_SIZE = 4 * KEYS + 3


class Match(nn.Module):
    keys_done: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.queries = Queries()
        self.warping = Warping()
        self.register_buffer("keys_done", torch.arange(1.0, KEYS + 1))

    def forward(
        self, features: Tensor, settings: Tensor, keys: Tensor, traits: Tensor, past: Tensor
    ) -> tuple[Tensor, ...]:
        """`settings` has each example's label as a number, and its sensitivity. Below 0, it only votes on clips."""
        tick = Features.of(features[0])
        label, sensitivity = settings.split(1, 1)
        learnt = Traits.of(traits)
        learnt = learnt._replace(limit=learnt.limit * (1 + _SENSITIVITY_RANGE * (sensitivity - 0.5)))
        may_fire = flag(sensitivity >= 0)
        stream = _Stream(*past[:1, : sum(_STREAM_COLUMNS)].split(_STREAM_COLUMNS, 1))
        before = _Example.of(past)

        squares = nn.functional.linear(self.queries(tick), keys.flatten(0, 1))
        costs = tick_costs(squares.reshape(KINDS, 2, -1, 2, KEYS))
        activity = tick.activity.amax(0, keepdim=True) + IDLE_ACTIVITY
        is_in_rhythm = flag((label - stream.label).abs() < 0.5) * flag(stream.ticks_since < _RHYTHM_TICKS)
        start_cost = learnt.restless_cost * stream.recent_activity * (1 - is_in_rhythm)
        start_cost = start_cost + learnt.arrival_cost * flag(stream.ticks_in_view < _ARRIVAL_TICKS)
        matches = self.warping(before.matches, costs, start_cost, activity, tick.change.amax(0, keepdim=True), learnt)
        stream = _aged(stream, tick.present.amax(0, keepdim=True), activity)

        cost = _whole_cost(matches, learnt)
        margin = (learnt.limit * may_fire * _does_enough(matches, learnt) - cost) / learnt.limit.clamp_min(0.1)
        unfinished = self._unfinished_activity(matches, learnt) * may_fire
        stream, pending = _with_best(stream, before.pending, margin, matches, learnt, label)
        pending_label = _most(pending * label)
        is_sign = flag(_most(pending * learnt.repeat_ticks) > _SIGN_TICKS)  # which may repeat its own movement
        longer = _most(unfinished * torch.maximum(is_sign, flag((label - pending_label).abs() > 0.5)))
        is_covered = flag(longer > _COVERED_SHARE * stream.activity + 0.8 * stream.activity_after + 0.5)
        only_jitters = (
            is_sign * flag(stream.age > _RESTED_TICKS + 1) * flag(stream.activity_after < _JITTER * stream.age)
        )
        is_waiting = is_covered * flag(stream.ticks_rested < _RESTED_TICKS) * (1 - only_jitters)
        is_decided = flag(stream.evidence > 0) * flag(stream.age >= _WAIT_TICKS) * (1 - is_waiting)
        fires = is_decided * flag(stream.activity_after < _MOVED_ON)

        is_near = learnt.held * may_fire * flag(costs.amin(1, keepdim=True) < _NEAR_POSE * learnt.limit)
        spent = is_near * torch.maximum(before.spent, flag(stream.settling + fires > 0))
        standing = learnt.held * (1 - spent) * flag(margin > 0) * (margin + _HOLDER_BONUS * before.leads)
        leads = flag(standing > 0) * flag(standing >= _most(standing)) * flag(stream.evidence <= 0)

        is_under_way = flag(unfinished > 2) * flag(stream.ticks_rested < _RESTED_TICKS) + pending
        levels = [
            _firing_score(stream.margin) * pending * fires,
            _firing_score(margin) * leads,
            HOLDS * is_near * (1 - spent),
            UNDER_WAY * flag(is_under_way > 0),
            0.9 * UNDER_WAY * (1 + 2 * margin).clamp(0.0, 1.0),
        ]
        scores = torch.cat(levels, 1).amax(1)
        vote = (_FAR - cost).relu() * (matches.activity[:, -1:] + 2) ** _LENGTH_POWER
        ago = choose(fires, torch.cat([stream.ticks + stream.age, stream.age], 1), torch.tensor([[6.0, 0.0]]))

        stream = _decided(stream, is_decided, fires, pending_label, _most(pending * (learnt.direction + 1)) - 1)
        rows = torch.cat([*matches, pending * (1 - is_decided), spent, leads], 1)
        first_row = torch.cat([*stream, torch.zeros(1, STATE_SIZE - sum(_STREAM_COLUMNS))], 1)
        is_example = flag(learnt.limit > 0)
        next_past = (rows * is_example + first_row * (1 - is_example)) * flag(stream.awake > 0)
        return scores * is_example[:, 0], ((vote / _FAR) ** _SHARPNESS * is_example)[:, 0], ago, next_past

    def _unfinished_activity(self, matches: Matches, traits: Traits) -> Tensor:
        """What each movement's longest good match explains that has some way to go."""
        is_good = flag(matches.cost < traits.limit * self.keys_done)
        return (matches.activity * is_good)[:, :_UNFINISHED_KEYS].amax(1, keepdim=True) * (1 - traits.held)


def _most(values: Tensor) -> Tensor:
    """Over all examples."""
    return values.amax(0, keepdim=True)


def _firing_score(margin: Tensor) -> Tensor:
    """A margin of a third is as good as they come."""
    return (FIRES + 1.2 * margin).clamp_max(1.0)


def _does_enough(matches: Matches, traits: Traits) -> Tensor:
    """A hand that stays still, or keeps its shape, may yet be near many keys of an example that does not."""
    movement = (matches.activity - IDLE_ACTIVITY * matches.ticks)[:, -1:]
    moves = flag(movement > _LEAST_SHARE * (traits.activity - IDLE_ACTIVITY * traits.ticks))
    changes = flag(matches.change[:, -1:] > _LEAST_SHARE * traits.change - _CHANGE_ERROR)
    return torch.maximum(traits.held, moves * changes)


def _whole_cost(matches: Matches, traits: Traits) -> Tensor:
    """Of the match that has reached the last key. A movement pays for being much smaller, quicker or slower."""
    too_little = ((matches.activity[:, -1:] + 0.5) / (traits.activity + 0.5)).log().clamp_max(0.0)
    duration = ((matches.ticks[:, -1:] + 1) / (traits.ticks + 1)).log()
    unlike = _TOO_LITTLE_WEIGHT * too_little * too_little + _DURATION_WEIGHT * duration * duration
    return matches.cost[:, -1:] / KEYS + (1 - traits.held) * unlike


def _aged(stream: _Stream, in_view: Tensor, activity: Tensor) -> _Stream:
    return stream._replace(
        awake=torch.maximum(stream.awake - 1, _AWAKE_TICKS * in_view),
        recent_activity=_RECENT_MEMORY * stream.recent_activity + (1 - _RECENT_MEMORY) * activity,
        ticks_in_view=(stream.ticks_in_view + 1) * in_view,
        ticks_rested=(stream.ticks_rested + 1) * flag(activity < _RESTING_ACTIVITY),
        age=stream.age + 1,
        activity_after=stream.activity_after + activity,
        ticks_since=stream.ticks_since + 1,
        settling=(stream.settling - 1).relu(),
    )


def _with_best(
    stream: _Stream, pending: Tensor, margin: Tensor, matches: Matches, traits: Traits, label: Tensor
) -> tuple[_Stream, Tensor]:
    """Let the best movement that ends now take the place of a pending one that it overlaps and beats."""
    activity, ticks = matches.activity[:, -1:], matches.ticks[:, -1:]
    gap = stream.ticks_since - ticks
    is_opposite = flag((traits.direction * stream.direction).sum(1, keepdim=True) < _OPPOSITE)
    least_gap = traits.repeat_ticks * flag((label - stream.label).abs() < 0.5) - _OVERLAP_TICKS
    is_new = flag(gap >= least_gap) * (1 - is_opposite * flag(gap < _RETURN_TICKS))
    overlaps = flag(ticks > (stream.age + _OVERLAP_TICKS) * flag(stream.evidence > 0))
    evidence = margin.relu() * (activity + 2) ** 1.5 * is_new * overlaps * (1 - traits.held)

    best = _most(evidence)
    wins = flag(best > stream.evidence)
    is_best = flag(evidence >= best)
    found = _most(torch.cat([evidence, margin.relu(), activity, ticks], 1) * is_best)
    kept = torch.cat([stream.evidence, stream.margin, stream.activity, stream.ticks], 1)
    evidence, margin, activity, ticks = choose(wins, found, kept).split(1, 1)
    stream = stream._replace(
        age=stream.age * flag(best <= _BETTER * stream.evidence),
        activity_after=stream.activity_after * (1 - wins),
        evidence=evidence,
        margin=margin,
        activity=activity,
        ticks=ticks,
    )
    return stream, choose(wins, is_best, pending)


def _decided(stream: _Stream, is_decided: Tensor, fires: Tensor, label: Tensor, direction: Tensor) -> _Stream:
    return stream._replace(
        evidence=stream.evidence * (1 - is_decided),
        ticks_since=choose(fires, stream.age, stream.ticks_since),
        settling=torch.maximum(stream.settling, _SETTLING_TICKS * fires),
        label=choose(fires, label, stream.label),
        direction=choose(fires, direction, stream.direction),
    )
