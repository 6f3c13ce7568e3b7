"""Guesses which takes are most like a new person, and holds them out."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from numpy.random import Generator

from gestlet_training.data.splits import Split
from gestlet_training.data.takes import Take, gestures_in

_HELD_OUT_SHARE = 0.2  # more would steady the estimate, and weaken the model that it is made with
_MIN_WHOLE_RECORDINGS = 3  # of fewer, a whole one is too much to hold out

# Reserved takes are never trained on, so only a few of the well-stocked classes are taken.
_MIN_EXAMPLES_TO_RESERVE = 8
_RESERVED_SHARE = 0.25  # of the held-out takes of those classes
_MAX_RESERVED = 40


def split_takes(takes: list[Take], rng: Generator) -> Split:
    held_out = _whole_groups(takes, rng)
    only_recordings = not any(take.label for take in takes)
    if held_out:
        names = sorted({str(take.item.group) for take in held_out})
        how = f"the people or scenes {', '.join(names)}"
    elif only_recordings and len(takes) < _MIN_WHOLE_RECORDINGS:
        takes, held_out = _cut_recordings(takes)
        how = "the end of each recording, which flatters: a new person or place will score lower"
    else:
        held_out = _last_files(takes)
        how = "the last files, which may flatter: the names give no usable groups (anna_1.mp4, ben_1.mp4, ...)"
    if not gestures_in(held_out):
        held_out = []
    left_out = set(held_out)
    fitted = [take for take in takes if take not in left_out]
    return Split(fitted=fitted, held_out=held_out, reserved=_reserve(held_out, takes, rng), how=how)


def _label_counts(takes: Sequence[Take]) -> Counter[str]:
    return Counter(span.label for take in takes for span in take.spans)


def _whole_groups(takes: list[Take], rng: Generator) -> list[Take]:
    """The takes of some random people or scenes, or none if the names give no usable groups."""
    groups: defaultdict[str | None, list[Take]] = defaultdict(list)
    for take in takes:
        groups[take.item.group].append(take)
    names = sorted(name for name in groups if name is not None)
    shuffled = [groups[names[index]] for index in rng.permutation(len(names))]
    picked = _pick(shuffled, takes)
    # IMG_1, IMG_2, ... make one group, and 1_a, 2_a, ... a group of each file. Neither are people.
    are_people = 1 < len(groups) < len(takes)
    return picked if are_people and gestures_in(picked) else []


def _last_files(takes: list[Take]) -> list[Take]:
    """Files that sort together were often recorded together, so take the last of each class."""
    seen: Counter[str | None] = Counter()
    place_from_end = {}
    for take in reversed(takes):
        place_from_end[take] = seen[take.label]
        seen[take.label] += 1
    last_first = sorted(place_from_end, key=lambda take: place_from_end[take])
    return _pick([[take] for take in last_first], takes)


def _pick(groups: list[list[Take]], takes: list[Take]) -> list[Take]:
    """Whole groups in their order, up to the held-out share, leaving half of every class in the fit."""
    all_counts = _label_counts(takes)
    target = _HELD_OUT_SHARE * all_counts.total()
    picked: list[Take] = []
    picked_counts: Counter[str] = Counter()
    # Small groups first, so that one large group does not take the place of several people.
    for group in sorted(groups, key=lambda group: _label_counts(group).total() > target):
        counts = _label_counts(group)
        comes_closer = not picked_counts or picked_counts.total() + counts.total() / 2 < target
        leaves_half = all(picked_counts[label] + counts[label] <= all_counts[label] / 2 for label in counts)
        if comes_closer and leaves_half:
            picked += group
            picked_counts += counts
    return picked


def _cut_recordings(takes: list[Take]) -> tuple[list[Take], list[Take]]:
    """Cut each recording between two gestures. Return all parts, and the last ones."""
    parts = []
    ends = []
    for take in takes:
        count = round(len(take.spans) * (1 - _HELD_OUT_SHARE))
        early = take.spans[:count]
        late = take.spans[count:]
        only_late_labels = {span.label for span in late} - {span.label for span in early}
        if not late or only_late_labels:
            parts.append(take)
            continue
        cut_s = (early[-1].end_s + late[0].start_s) / 2
        beginning = replace(take, duration_s=cut_s, spans=early)
        end = replace(take, start_s=cut_s, duration_s=take.duration_s - cut_s, spans=late)
        parts += [beginning, end]
        ends.append(end)
    return parts, ends


def _reserve(held_out: list[Take], takes: list[Take], rng: Generator) -> list[Take]:
    counts = _label_counts(takes)
    rare = {label for label, count in counts.items() if count < _MIN_EXAMPLES_TO_RESERVE}
    spare = [take for take in held_out if rare.isdisjoint(span.label for span in take.spans)]
    count = min(int(_RESERVED_SHARE * len(spare)), _MAX_RESERVED)
    return [spare[index] for index in sorted(rng.permutation(len(spare))[:count])]
