"""Decides who is held out of the fit."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from numpy.random import Generator

from gestlet.data.spans import NONE
from gestlet_training.data.takes import Take

_HELD_OUT_SHARE = 0.2
_MAX_RESERVED = 40


@dataclass(frozen=True, slots=True)
class Split:
    """`held_out` stays out of the fit until the thresholds are chosen; its part `reserved` stays out for good."""

    fitted: list[Take]
    held_out: list[Take]
    reserved: list[Take]
    how: str
    """What was held out, in words."""

    @property
    def finally_fitted(self) -> list[Take]:
        return self.fitted + [take for take in self.held_out if take not in self.reserved]


def split_takes(takes: list[Take], rng: Generator) -> Split:
    groups: defaultdict[str | None, list[Take]] = defaultdict(list)
    for take in takes:
        groups[take.item.group].append(take)
    named = sorted(name for name in groups if name is not None)
    held_out = _pick([groups[named[index]] for index in rng.permutation(len(named))], takes)
    if held_out and _labels(held_out).keys() - {NONE} and 1 < len(groups) < len(takes):
        how = "the people or scenes " + ", ".join(sorted({str(take.item.group) for take in held_out}))
    elif len(takes) < 3 and not any(take.label for take in takes):
        takes, held_out = _cut_recordings(takes)
        how = "the end of each recording, which flatters: a new person or place will score lower"
    else:
        # Files that sort together were often recorded together, so the last of each class are most like a new person.
        counters: defaultdict[str | None, Iterator[int]] = defaultdict(itertools.count)
        ranks = {take: next(counters[take.label]) for take in reversed(takes)}
        held_out = _pick([[take] for take in sorted(ranks, key=ranks.__getitem__)], takes)
        how = "the last files, which may flatter: the names give no usable groups (anna_1.mp4, ben_1.mp4, ...)"
    if not _labels(held_out).keys() - {NONE}:
        held_out = []
    counts = _labels(takes)
    spare = [take for take in held_out if all(counts[span.label] >= 8 for span in take.spans)]
    reserved = [spare[index] for index in sorted(rng.permutation(len(spare))[: min(len(spare) // 4, _MAX_RESERVED)])]
    out = set(held_out)
    return Split([take for take in takes if take not in out], held_out, reserved, how)


def _labels(takes: Sequence[Take]) -> Counter[str]:
    return Counter(span.label for take in takes for span in take.spans)


def _pick(groups: list[list[Take]], takes: list[Take]) -> list[Take]:
    """Whole groups in their order, to about a fifth of the gestures, leaving half of every class in the fit."""
    total, gone = _labels(takes), Counter[str]()
    target, picked = _HELD_OUT_SHARE * total.total(), list[Take]()
    # Small groups first, so that one large group does not take the place of several people.
    for group in sorted(groups, key=lambda group: _labels(group).total() > target):
        counts = _labels(group)
        closer = not gone or gone.total() + counts.total() / 2 < target
        if closer and all(gone[label] + count <= total[label] / 2 for label, count in counts.items()):
            picked, gone = picked + group, gone + counts
    return picked


def _cut_recordings(takes: list[Take]) -> tuple[list[Take], list[Take]]:
    """Cut each recording between two gestures. Return all parts, and the last ones."""
    parts, ends = [], []
    for take in takes:
        count = round(len(take.spans) * (1 - _HELD_OUT_SHARE))
        early, late = take.spans[:count], take.spans[count:]
        if not late or {span.label for span in late} - {span.label for span in early}:
            parts.append(take)
            continue
        cut_s = (early[-1].end_s + late[0].start_s) / 2
        ends.append(replace(take, start_s=cut_s, duration_s=take.duration_s - cut_s, spans=late))
        parts += [replace(take, duration_s=cut_s, spans=early), ends[-1]]
    return parts, ends
