"""What is known of each example, and how classes are compared by it."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet_training.data.takes import Take, examples_by_label

BEGINNINGS = (1 / 3, 1 / 2)
"""Of a gesture that is another one done twice: with the hand's way back between the two, and without."""

_FEWEST_EXAMPLES = 2
_MOST_EXAMPLES = 10
_USUAL_SPREAD = 0.3  # stands in where no class has two examples


@dataclass(frozen=True, slots=True, kw_only=True)
class Look:
    """One example. Each vector is of about length 1, and knows nothing of speed or place."""

    label: str
    group: str | None
    held: bool
    form: Array
    """What is done."""
    backwards: Array
    """The form, if the example is played backwards."""
    beginnings: Array
    """The form of each of its `BEGINNINGS`, in rows."""
    sided: Array
    """A description that tells one hand from the other..."""
    mirrored: Array
    """...and the same of the mirror image."""
    ways: tuple[str, str]
    """The stroke or figure that it draws, such as `left`, and that which its mirror image draws. Either may be ''."""
    duration_s: float
    place: Array
    """Where it is done, and in video how large. Places that are 1 apart are plainly different."""
    is_of_legs: bool = False
    """Whether a leg moves most. People have no other leg to do it with, as they have another hand."""
    hand_shape: Array = field(default_factory=lambda: np.zeros(1))
    """In video, what the hand-shape reader sees."""
    chances: Mapping[str, float] = field(default_factory=dict)
    """In video, how likely the pre-trained model finds each shape that can be rendered."""


Looks = Mapping[str, Sequence[Look]]
"""By label."""


def look_at(takes: Sequence[Take], describe: Callable[[Take, Span], Look], budget: int) -> Looks:
    """Describe about `budget` examples in all, or none if that would leave too few of each class."""
    examples = examples_by_label(takes, with_none=True)
    each = min(budget // len(examples), _MOST_EXAMPLES)
    if each < _FEWEST_EXAMPLES:
        return {}
    return {label: [describe(*example) for example in _in_pairs(found)[:each]] for label, found in examples.items()}


def _in_pairs(examples: Sequence[tuple[Take, Span]]) -> list[tuple[Take, Span]]:
    """Two of each person, then two more, and so on. One person's examples show best how little a class varies."""
    seen: Counter[str | None] = Counter()
    rounds = []
    for take, _ in examples:
        rounds.append(seen[take.item.group] // 2)
        seen[take.item.group] += 1
    return [examples[index] for index in np.argsort(rounds, kind="stable")]


def _distances(rows: Array, columns: Array) -> Array:
    squares = np.square(rows).sum(1)[:, None] + np.square(columns).sum(1) - 2 * rows @ columns.T
    return np.asarray(np.sqrt(squares.clip(0)))


def class_distances(looks: Looks, seek: Callable[[Look], Array], among: Callable[[Look], Array]) -> Array:
    """Return [C, C]: how far the first class's examples typically are from their nearest in the second.

    An example is never compared with itself, so a class of one is infinitely far from itself.
    """
    every = [look for found in looks.values() for look in found]
    distances = _distances(np.stack([seek(look) for look in every]), np.stack([among(look) for look in every]))
    np.fill_diagonal(distances, np.inf)
    starts = np.cumsum([0, *map(len, looks.values())])[:-1]
    nearest = np.minimum.reduceat(distances, starts, axis=1)
    return np.stack([np.median(rows, 0) for rows in np.split(nearest, starts[1:])])


def spreads(distances: Array) -> Array:
    """Each class's distance from itself, [C], given `class_distances` of one description."""
    own = np.diag(distances)
    known = own[np.isfinite(own)]
    return np.where(np.isfinite(own), own, np.median(known) if len(known) else _USUAL_SPREAD)


def told_apart(looks: Looks, by: Callable[[Look], Array]) -> float:
    """How well the nearest example of another person gives the label, from 0 (chance) to 1."""
    every = [look for found in looks.values() for look in found]
    same_label = np.equal.outer(*[[look.label for look in every]] * 2)
    candidates = np.not_equal.outer(*[[str(look.group) for look in every]] * 2)
    if not (same_label & candidates).any():
        # Only as a last resort, since one person's habits may pass for a gesture's.
        candidates = ~np.eye(len(every), dtype=bool)
    can_be_right = (same_label & candidates).any(axis=1)
    if not can_be_right.any() or len(looks) < 2:
        return 1  # one clip a class tells nothing, and nor does a single class
    chance = same_label[candidates].mean()
    vectors = np.stack([by(look) for look in every])
    nearest = np.where(candidates, _distances(vectors, vectors), np.inf).argmin(axis=1)
    is_right = same_label[np.arange(len(every)), nearest]
    return float((is_right[can_be_right].mean() - chance) / (1 - chance))


def usual_ways(looks: Sequence[Look]) -> tuple[str, str]:
    """The `ways` of at least two in three examples of a class."""
    counts = [Counter(ways).most_common(1)[0] for ways in zip(*(look.ways for look in looks), strict=True)]
    plain, mirrored = (way if 3 * count >= 2 * len(looks) else "" for way, count in counts)
    return plain, mirrored
