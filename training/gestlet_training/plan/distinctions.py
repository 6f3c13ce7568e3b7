"""Finds the classes that differ only in something which augmentation changes: speed, repetition, place or side."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import NONE
from gestlet_training.augment.limits import Limits
from gestlet_training.plan.looks.record import BEGINNINGS, Look, Looks, class_distances, spreads, usual_ways

Pair = tuple[str, str]

# Examples are alike if they are no further apart than this many times those of one class, plus a little.
_ALIKE_SPREADS = 1.25
_ALIKE_MARGIN = 0.08
_ALIKE_AT_MOST = 0.6  # where a class varies more, its looks tell too little
_MIRROR_GAIN = 0.8  # a mirror must bring the distance down to this share
_SPEEDS_APART = 1.15  # between the slower examples of the quick class, and the quicker ones of the slow class
_SPEED_MARGIN = 1.15  # on each side of the duration that divides them
_PLACE_SPREADS = 3
_LONGER = 1.3  # a gesture that goes on after another has ended lasts at least this many times as long
_TOLD_BY_SHARE = 0.8  # by this share of its duration, it has shown that it goes on
_WAIT_S = (0.3, 0.6)  # any longer, and people would try again
_COMMANDS_SHARE = 1 / 3  # where this many gestures go one way, they are commands such as swipes, and not signs
_NAMES_A_SIDE = re.compile(r"(?<![a-z])(left|right)|wise", re.IGNORECASE)


@dataclass(frozen=True, slots=True, kw_only=True)
class Distinctions:
    by_speed: Sequence[Pair] = ()
    """The quicker class comes first."""
    by_going_on: Sequence[Pair] = ()
    """The second class begins as the first."""
    by_place: Sequence[Pair] = ()
    limits: Mapping[str, Limits] = field(default_factory=dict)


def find_distinctions(looks: Looks, *, shows_sides: bool) -> Distinctions:
    """`shows_sides` says that a model can tell which hand moves, as it can from keypoints."""
    if not looks:
        return Distinctions()
    forms = _Forms(looks)
    alike = [
        (first, second) for first, second in forms.pairs(forms.plain) if looks[first][0].held == looks[second][0].held
    ]
    by_speed = [pair for pair in alike if _is_quicker(looks[pair[0]], looks[pair[1]])]
    by_place = [pair for pair in alike if pair[0] < pair[1] and _lie_apart(looks[pair[0]], looks[pair[1]])]
    by_going_on = [
        (short, long) for long, short in forms.pairs(forms.beginnings) if _goes_on(looks[short], looks[long])
    ]

    mirrors = {} if by_place else _mirror_labels(looks, forms, shows_sides=shows_sides)
    limits = {label: Limits(mirrored=mirrors.get(label), keeps_place=bool(by_place)) for label in (NONE, *looks)}
    for quick, slow in by_speed:
        between_s = math.sqrt(_duration_s(looks[quick]) * _duration_s(looks[slow]))
        limits[quick] = replace(limits[quick], longest_s=min(limits[quick].longest_s, between_s / _SPEED_MARGIN))
        limits[slow] = replace(limits[slow], shortest_s=max(limits[slow].shortest_s, between_s * _SPEED_MARGIN))
    for short, long in by_going_on:
        wait_s = float(np.clip(_TOLD_BY_SHARE * _duration_s(looks[long]) - _duration_s(looks[short]), *_WAIT_S))
        limits[short] = replace(limits[short], wait_s=max(limits[short].wait_s, wait_s))
        limits[long] = replace(limits[long], begins_as_another=True)
    for label, twin in mirrors.items():  # a mirror image would be timed as the wrong one of the two
        if replace(limits[label], mirrored=None) != replace(limits[twin], mirrored=None):
            limits[label] = replace(limits[label], mirrored=None)
    return Distinctions(by_speed=by_speed, by_going_on=by_going_on, by_place=by_place, limits=limits)


class _Forms:
    """Distances [C, C] from each class, as it is or changed, to each class as it is."""

    def __init__(self, looks: Looks) -> None:
        self._labels = list(looks)
        self.plain = class_distances(looks, _form, _form)
        self.backwards = class_distances(looks, lambda look: look.backwards, _form)
        self.beginnings = np.min([self._of_beginning(looks, row) for row in range(len(BEGINNINGS))], axis=0)
        self._near = (_ALIKE_SPREADS * spreads(self.plain) + _ALIKE_MARGIN).clip(max=_ALIKE_AT_MOST)
        shapes = class_distances(looks, lambda look: look.hand_shape, lambda look: look.hand_shape)
        self._same_hand_shape = (
            np.maximum(shapes, shapes.T) <= _ALIKE_SPREADS * np.add.outer(*[spreads(shapes)] * 2) / 2
        )

    @staticmethod
    def _of_beginning(looks: Looks, row: int) -> Array:
        return class_distances(looks, lambda look: look.beginnings[row], _form)

    def pairs(self, distances: Array) -> list[Pair]:
        """Of two gestures, of which the first is as near to the second as that one's own examples are."""
        alike = np.argwhere((distances < self._near) & self._same_hand_shape)
        pairs = [(self._labels[row], self._labels[column]) for row, column in alike]
        return [pair for pair in pairs if pair[0] != pair[1] and NONE not in pair]

    def most_like_backwards(self) -> dict[str, str]:
        return dict(zip(self._labels, (self._labels[column] for column in self.backwards.argmin(1)), strict=True))


def _form(look: Look) -> Array:
    return look.form


def _duration_s(looks: Sequence[Look], share: float = 0.5) -> float:
    return float(np.quantile([look.duration_s for look in looks], share))


def _is_quicker(quick: Sequence[Look], slow: Sequence[Look]) -> bool:
    return not quick[0].held and _SPEEDS_APART * _duration_s(quick, 0.85) < _duration_s(slow, 0.15)


def _goes_on(short: Sequence[Look], long: Sequence[Look]) -> bool:
    return not (short[0].held or long[0].held) and _duration_s(long) > _LONGER * _duration_s(short)


def _lie_apart(first: Sequence[Look], second: Sequence[Look]) -> bool:
    places = [np.stack([look.place for look in looks]) for looks in (first, second)]
    apart = np.abs(np.median(places[0], 0) - np.median(places[1], 0))
    spread = (places[0].std(0) + places[1].std(0)) / 2
    return bool((apart > np.maximum(_PLACE_SPREADS * spread, 1)).any())


def _mirror_labels(looks: Looks, forms: _Forms, *, shows_sides: bool) -> dict[str, str]:
    """The label of each class's mirror image, for the classes that may be mirrored."""
    gestures = [label for label in looks if label != NONE]
    ways = {label: usual_ways(looks[label]) for label in gestures}
    one_way = [label for label in gestures if ways[label][0] != ways[label][1]]
    twins = _twins({label: ways[label] for label in one_way}, forms)
    are_signs = shows_sides and not twins and len(one_way) < _COMMANDS_SHARE * len(gestures)

    need_side = {label for label in gestures if _NAMES_A_SIDE.search(label)}
    need_side.update(label for label in gestures if np.mean([look.is_of_legs for look in looks[label]]) > 0.5)
    need_side.update(itertools.chain(*_mirror_images(looks)), [] if are_signs else one_way)
    mirrors = {label: label for label in gestures if label not in need_side} | twins
    if len(mirrors) == len(gestures):  # otherwise the mirror image of what must not fire might be a gesture
        mirrors[NONE] = NONE
    return mirrors


def _twins(ways: Mapping[str, tuple[str, str]], forms: _Forms) -> dict[str, str]:
    """Gestures that are the same but for their direction, as left and right are."""
    backwards = forms.most_like_backwards()
    return {
        label: other
        for label, other in backwards.items()
        if label in ways and ways.get(other) == ways[label][::-1] and all(ways[label]) and backwards[other] == label
    }


def _mirror_images(looks: Looks) -> list[Pair]:
    """Classes of which the first, in a mirror, is like the second: more than it was before, and than like itself."""
    plain = class_distances(looks, lambda look: look.sided, lambda look: look.sided)
    mirrored = class_distances(looks, lambda look: look.mirrored, lambda look: look.sided)
    near = 2 * spreads(plain) + _ALIKE_MARGIN  # nobody's other hand is an exact mirror image
    bound = np.minimum(_MIRROR_GAIN * np.minimum(plain, np.diag(mirrored)[:, None]), near)
    labels = list(looks)
    found = {(labels[row], labels[column]) for row, column in np.argwhere(mirrored < bound)}
    # Chance seldom gives it both ways. But `none` holds many things, of which one is enough.
    return [(label, other) for label, other in found if other == NONE or (other, label) in found]
