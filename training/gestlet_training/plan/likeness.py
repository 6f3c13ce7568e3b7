"""What the pre-trained video model already makes of the user's gestures."""

from collections.abc import Mapping

import numpy as np

from gestlet.data.spans import NONE
from gestlet_training.plan.looks.record import Looks, told_apart
from gestlet_training.rendering.paths import KINDS

_LIKE = 0.08  # a low bar, since teaching against a gesture costs more than leaving a shape out
_KNOWN = 0.4  # the mean chance of a gesture's best shape
# Of `told_apart`. The hand-shape reader costs CPU, so it is added only where it has something to add.
_MOVEMENT_SUFFICES = 0.7
_SHAPES_HELP = 0.15


def _gestures(looks: Looks) -> Looks:
    return {label: found for label, found in looks.items() if label != NONE}


def other_shapes(looks: Looks) -> tuple[str, ...]:
    """The shapes that training can show as `none`, so that a new movement is not given to the nearest gesture."""
    if not looks:
        return ()
    every = (look for found in _gestures(looks).values() for look in found)
    like = {name for look in every for name, chance in look.chances.items() if chance > _LIKE}
    return tuple(kind[0] for kind in KINDS if like.isdisjoint(kind))


def known_shapes(looks: Looks) -> dict[str, Mapping[str, float]]:
    """The gestures that are plainly a shape which the model knows, each with the mean chance of every shape."""
    known: dict[str, Mapping[str, float]] = {}
    for label, found in _gestures(looks).items():
        chances = {name: float(np.mean([look.chances[name] for look in found])) for name in found[0].chances}
        if max(chances.values(), default=0) > _KNOWN:
            known[label] = chances
    return known


def needs_hand_shapes(looks: Looks) -> bool:
    """Whether movement alone confuses new people's gestures, while the shape of the hand tells something."""
    gestures = _gestures(looks)
    if not gestures or told_apart(gestures, lambda look: look.form) >= _MOVEMENT_SUFFICES:
        return False
    return told_apart(gestures, lambda look: look.hand_shape) > _SHAPES_HELP
