"""Guesses how long to train, from how many examples there are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gestlet_training.data.takes import Take
from gestlet_training.models.table import Hyperparameters
from gestlet_training.settings import Settings

_FROZEN_RATE = 1e-2  # a linear classifier alone bears a higher rate than a whole network
_MIN_UPDATES = 2  # one without the held-out takes, and one with them


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    updates: int
    batch: int
    rate: float
    decay: float


def choose_schedule(usual: Hyperparameters, takes: Sequence[Take], settings: Settings) -> Schedule:
    examples = sum(len(take.spans) for take in takes)
    if settings.epochs:
        draws = settings.epochs * examples
    else:
        filmed_holds = sum(span.held for take in takes for span in take.spans if take.picture)
        draws = usual.epochs * (examples + filmed_holds)  # their streams are short, and pixels are slow to tell fingers
        draws = max(draws, usual.min_updates * usual.batch)
        draws = min(draws, usual.max_updates * usual.batch)
    batch = settings.batch or usual.batch
    usual_rate = _FROZEN_RATE if settings.freeze else usual.rate
    return Schedule(
        updates=max(math.ceil(draws / batch), _MIN_UPDATES),
        batch=batch,
        rate=settings.rate or usual_rate,
        decay=usual.decay,
    )
