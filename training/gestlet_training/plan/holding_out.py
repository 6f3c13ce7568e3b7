"""Guesses which takes are most like a new person, and holds them out of a trial."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from numpy.random import Generator

from gestlet_training.data.splits import Fold, Split
from gestlet_training.data.takes import Take, gestures_in

_HELD_OUT_SHARE = 0.24  # more would steady the estimate, and weaken the model that it is made with
_LEFT_SHARE = 1 / 3  # of each class, at least
_MIN_WHOLE_RECORDINGS = 3  # of fewer, a whole one is too much to hold out

# Reserved takes are never trained on, so only a data set that will not miss them gives any.
_MIN_EXAMPLES_TO_RESERVE = 20
_RESERVED_SHARE = 0.02
_RESERVED = (10, 40)


def split_takes(takes: list[Take], rng: Generator, most_folds: int, known_people: Collection[str] = ()) -> Split:
    """`known_people` are held out only if nobody else can be."""
    own = [take for take in takes if not take.is_kept]
    parts = _whole_groups(own, rng, most_folds, known_people)
    by_people = bool(parts)
    if by_people:
        how = "the people or scenes " + ", then ".join(map(_names, parts))
    elif not any(take.label for take in own) and len(own) < _MIN_WHOLE_RECORDINGS:
        cut, ends = _cut_recordings(own)
        takes, parts = cut + [take for take in takes if take.is_kept], [ends]
        how = "the end of each recording, which flatters: a new person or place will score lower"
    else:
        parts = _folds([[take] for take in _last_first(own)], own, most_folds)
        how = f"the last files, which may flatter: {_why_no_people(own)}"
    folds = [
        Fold(part, [replace(take.item, start_s=take.start_s) for take in part]) for part in parts if gestures_in(part)
    ]
    reserved = _reserve(folds[0].takes, takes, rng) if folds else []
    fitted = [take for take in takes if take not in reserved]
    return Split(fitted=fitted, reserved=reserved, folds=folds, by_people=by_people, how=how)


def split_like(other: Split, takes: list[Take]) -> Split:
    """The same files' takes for another input, with the same folds."""
    cuts_s = {take.item.path: take.start_s for take in other.held_out if take.start_s}
    takes = [part for take in takes for part in _cut_at(take, cuts_s.get(take.item.path))]

    def among(wanted: Sequence[Take]) -> list[Take]:
        keys = {(take.item.path, take.start_s) for take in wanted}
        return [take for take in takes if (take.item.path, take.start_s) in keys]

    folds = [Fold(among(fold.takes), fold.items) for fold in other.folds]
    return replace(other, fitted=among(other.fitted), reserved=among(other.reserved), folds=folds)


def _names(takes: Sequence[Take]) -> str:
    return " and ".join(sorted({str(take.item.group) for take in takes}))


def _why_no_people(takes: Sequence[Take]) -> str:
    groups = {take.item.group for take in takes}
    if None in groups:
        return "the names give no usable groups (anna_1.mp4, ben_1.mp4, ...)"
    if len(groups) == 1:
        return f"all names begin with {groups.pop()}_, so they give no usable groups. Record a second person"
    return "the names give no usable groups, since none has several files and leaves enough of each class"


def _label_counts(takes: Sequence[Take]) -> Counter[str]:
    return Counter(span.label for take in takes for span in take.spans)


def _whole_groups(takes: list[Take], rng: Generator, most: int, known_people: Collection[str]) -> list[list[Take]]:
    """Folds of random people or scenes, or none if the names give no usable groups."""
    groups: defaultdict[str | None, list[Take]] = defaultdict(list)
    for take in takes:
        groups[take.item.group].append(take)
    # IMG_1, IMG_2, ... make one group, and 1_a, 2_a, ... a group of each file. Neither are people.
    if not 1 < len(groups) < len(takes):
        return []
    names = sorted(name for name in groups if name is not None)
    names = [names[index] for index in rng.permutation(len(names))]
    new_people = _folds([groups[name] for name in names if name not in known_people], takes, most)
    return new_people or _folds([groups[name] for name in names], takes, most)


def _last_first(takes: list[Take]) -> list[Take]:
    """Files that sort together were often recorded together, so begin with the last of each class."""
    seen: Counter[str | None] = Counter()
    place_from_end = {}
    for take in reversed(takes):
        place_from_end[take] = seen[take.label]
        seen[take.label] += 1
    return sorted(place_from_end, key=lambda take: place_from_end[take])


def _folds(groups: list[list[Take]], takes: list[Take], most: int) -> list[list[Take]]:
    folds: list[list[Take]] = []
    while len(folds) < most and gestures_in(picked := _pick(groups, takes)):
        folds.append(picked)
        taken = set(picked)
        groups = [group for group in groups if group[0] not in taken]
    return folds


def _pick(groups: list[list[Take]], takes: list[Take]) -> list[Take]:
    """Whole groups in their order, up to the held-out share, leaving enough of every class."""
    all_counts = _label_counts(takes)
    target = _HELD_OUT_SHARE * all_counts.total()
    picked: list[Take] = []
    picked_counts: Counter[str] = Counter()
    # Small groups first, so that one large group does not take the place of several people.
    for group in sorted(groups, key=lambda group: _label_counts(group).total() > target):
        counts = _label_counts(group)
        comes_closer = not picked_counts or picked_counts.total() + counts.total() / 2 < target
        leaves_enough = all(
            picked_counts[label] + counts[label] <= (1 - _LEFT_SHARE) * all_counts[label] for label in counts
        )
        if comes_closer and leaves_enough:
            picked += group
            picked_counts += counts
    return picked


def _cut_recordings(takes: list[Take]) -> tuple[list[Take], list[Take]]:
    """Cut each recording between two gestures. Return all parts, and the last ones."""
    parts = []
    for take in takes:
        count = round(len(take.spans) * (1 - _HELD_OUT_SHARE))
        early = take.spans[:count]
        late = take.spans[count:]
        can_be_cut = late and {span.label for span in late} <= {span.label for span in early}
        parts += _cut_at(take, (early[-1].end_s + late[0].start_s) / 2 if can_be_cut else None)
    return parts, [part for part in parts if part.start_s]


def _cut_at(take: Take, cut_s: float | None) -> list[Take]:
    if cut_s is None:
        return [take]
    early = tuple(span for span in take.spans if span.start_s < cut_s)
    late = take.spans[len(early) :]
    return [
        replace(take, duration_s=cut_s, spans=early),
        replace(take, start_s=cut_s, duration_s=take.duration_s - cut_s, spans=late),
    ]


def _reserve(held_out: list[Take], takes: list[Take], rng: Generator) -> list[Take]:
    counts = _label_counts(takes)
    rare = {label for label, count in counts.items() if count < _MIN_EXAMPLES_TO_RESERVE}
    spare = [take for take in held_out if rare.isdisjoint(span.label for span in take.spans)]
    fewest, most = _RESERVED
    count = min(int(_RESERVED_SHARE * len(takes)), len(spare), most)
    return [spare[index] for index in sorted(rng.permutation(len(spare))[:count])] if count >= fewest else []
