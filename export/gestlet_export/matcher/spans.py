"""Finds the gesture in an example: whether it is a held pose, and which ticks show it.

All tensors run over the example's ticks and their padding, [T, ...]. A tick's number is a tensor [1].
"""

from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import avg_pool1d

from gestlet_export.matcher.columns import Features, choose, flag, length, share, squared

_USUAL_SHARE = 0.45  # of the ticks; a side that is seen in fewer may be the tracker's mistake
_ZOOM = 1.7
_SHAPE_WEIGHT = 0.5  # against a palm of travel

_STILL_TICKS = 3
_STILL = 0.22  # of change within those
_HELD_SPREAD = 0.4
_SAMPLES = 12  # between which the spread is measured

# A hand that is raised before a gesture, or lowered after it, is no part of it.
_LONGEST_WAY_TICKS = 9
_SHORT_WAY = 1.0  # in any direction
_DETOUR = 0.6
_LONGEST_RISE = 2.6  # unless the hand comes from outside the picture

_FIRST_SHARE = 0.03  # of a movement's activity; so little at either end is a twitch
_LAST_SHARE = 0.94
_LEAD_TICKS = 1  # activity shows only once a movement is under way
_SLACKENING_RATE = 0.2  # in each tick, of the activity that a movement leaves behind
_PAUSE_TICKS = 17
_PAUSE_ACTIVITY = 0.06
_FAR = 1e6


class Span(NamedTuple):
    held: Tensor
    ticks: Tensor
    """Flags [T] of those that show the gesture, and in which somebody is seen."""
    first: Tensor
    last: Tensor
    activity: Tensor
    """[T], of the sides that are usually there."""
    seen_before: Tensor
    """For how many ticks somebody was in view before it."""


class _Track(NamedTuple):
    """What tells whether a side has changed, [T, 2, ...]."""

    place: Tensor
    pose: Tensor
    """The place, and then the shape."""
    present: Tensor

    def at(self, picks: Tensor) -> "_Track":
        """`picks` [P, T] has one 1 in each row."""
        return _Track(*(picked(picks, part) for part in self))


def picked(picks: Tensor, sides: Tensor) -> Tensor:
    """The rows of `sides` [T, 2, columns] that `picks` [P, T] names."""
    return (picks @ sides.flatten(1)).reshape(len(picks), 2, -1)


def evenly(weights: Tensor, count: int) -> Tensor:
    """Picks [count, T] that divide `weights` [T] into equal parts."""
    total = weights.cumsum(0)
    marks = (torch.arange(count, dtype=torch.float32)[:, None] + 0.5) / count * total[-1]
    earlier = torch.cat([torch.zeros(1), total[:-1]])
    return flag(total >= marks) * flag(earlier < marks)


def find_span(features: Features, held: Tensor) -> Span:
    """`held` is 1 or 0 if the user has said which it is, and -1 otherwise."""
    numbers = torch.arange(len(features.tick), dtype=torch.float32)
    seen = features.present.amax(1)[:, 0]
    track = _track(features, seen)
    appears, leaves = _first(seen, numbers), _last(seen, numbers)

    later = _Track(*(torch.cat([part[_STILL_TICKS:], 0 * part[:_STILL_TICKS]]) for part in track))
    change, comparable = _apart(track, later)
    still = flag(change < _STILL**2) * comparable
    rests, last_rests = _first(still, numbers), _last(still, numbers) + _STILL_TICKS
    from_outside = flag(appears > 0)
    to_outside = flag(leaves < features.tick[:, 0].sum() - 1)
    start = choose(_is_on_the_way(track, numbers, appears, rests, from_outside), rests, appears)
    end = choose(_is_on_the_way(track, numbers, leaves, last_rests, to_outside), last_rests, leaves)

    core = seen * _within(numbers, start, end)
    held = choose(flag(held < 0), flag(_spread(track, core) < _HELD_SPREAD**2), held)

    # A movement may well begin with the example. Only a hand that came from outside was just being raised.
    was_raised = from_outside * flag(start > appears + 2)
    start = choose(was_raised, start, appears)
    end = choose(to_outside * flag(end < leaves - 2), end, leaves)
    activity = (features.activity * track.present).amax(1)[:, 0]
    after_the_rise = was_raised * (-_SLACKENING_RATE * (numbers - start).relu()).exp()
    own = _main_burst((activity - after_the_rise).relu() * _within(numbers, start, end), numbers)
    total = (own + 1e-6 * seen).cumsum(0)
    first, end = (_first(flag(total >= part * total[-1]), numbers) for part in (_FIRST_SHARE, _LAST_SHARE))
    start = torch.maximum(start, first - _LEAD_TICKS)

    ticks = choose(held, core, seen * _within(numbers, start, end))
    first = _first(ticks, numbers)
    return Span(held, ticks, first, _last(ticks, numbers), activity, first - appears)


def _main_burst(activity: Tensor, numbers: Tensor) -> Tensor:
    """Without what a long pause divides from the liveliest stretch."""
    around = avg_pool1d(activity[None, None], _PAUSE_TICKS, 1, _PAUSE_TICKS // 2)[0, 0]
    pauses_before = flag(around < _PAUSE_ACTIVITY).cumsum(0)
    peak = _first(flag(around >= around.amax(0)), numbers)
    own_pauses = (pauses_before * _within(numbers, peak, peak)).sum(0, keepdim=True)
    return activity * flag((pauses_before - own_pauses).abs() < _PAUSE_TICKS // 2)


def _track(features: Features, seen: Tensor) -> _Track:
    shares = share(features.present.sum(0), seen.sum())
    present = features.present * flag(shares >= shares.amax(0).clamp_max(_USUAL_SHARE))
    centre, size = features.place.split([2, 1], -1)
    usual_size = share(size.sum(), features.present.sum())
    place = torch.cat([share(centre, usual_size), _ZOOM * (share(size, usual_size) + 1e-6).log()], -1)
    return _Track(place, torch.cat([place, _SHAPE_WEIGHT * features.shape], -1), present)


def _apart(one: _Track, other: _Track) -> tuple[Tensor, Tensor]:
    """The squared change of the side that changes most, and whether any side is in both."""
    in_both = one.present * other.present
    return (squared(one.pose - other.pose) * in_both).amax(-2)[..., 0], in_both.amax(-2)[..., 0]


def _spread(track: _Track, ticks: Tensor) -> Tensor:
    """The mean squared change between any two of `ticks`."""
    samples = track.at(evenly(ticks, _SAMPLES))
    change, comparable = _apart(*(_Track(*(part.unsqueeze(axis) for part in samples)) for axis in (0, 1)))
    return share(change.sum(), comparable.sum())


def _is_on_the_way(track: _Track, numbers: Tensor, edge: Tensor, rest: Tensor, is_outside: Tensor) -> Tensor:
    """Whether all between the ticks `edge` and `rest` is only the way to or from where the gesture is made."""
    at_edge, at_rest = (track.at(_within(numbers, tick, tick)[None]) for tick in (edge, rest))
    ways = ((at_edge.place - at_rest.place) * at_edge.present * at_rest.present)[0]
    lengths = length(ways)
    across, down, _ = choose(flag(lengths[0] >= lengths[1]), ways[0], ways[1]).split(1)
    is_below = flag(down > across.abs()) * torch.maximum(is_outside, flag(down < _LONGEST_RISE))
    between = _within(numbers, torch.minimum(edge, rest), torch.maximum(edge, rest))
    furthest = (length(track.place - at_rest.place) * track.present * at_rest.present * between[:, None, None]).amax(0)
    is_direct = flag(furthest.amax(0) < lengths.amax(0) + _DETOUR)
    return (
        flag((edge - rest).abs() <= _LONGEST_WAY_TICKS)
        * is_direct
        * torch.maximum(flag(lengths.amax(0) < _SHORT_WAY), is_below)
    )


def _within(numbers: Tensor, first: Tensor, last: Tensor) -> Tensor:
    return flag(numbers >= first) * flag(numbers <= last)


def _first(flags: Tensor, numbers: Tensor) -> Tensor:
    """Far off if there is none."""
    return (numbers + _FAR * (1 - flags)).amin(0, keepdim=True)


def _last(flags: Tensor, numbers: Tensor) -> Tensor:
    return (numbers - _FAR * (1 - flags)).amax(0, keepdim=True)
