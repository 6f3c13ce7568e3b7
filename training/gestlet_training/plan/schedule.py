"""Guesses how long to train, from how many examples there are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from gestlet_training.data.takes import Take
from gestlet_training.models.table import Hyperparameters
from gestlet_training.settings import Settings

_FROZEN_RATE = 1e-2  # a linear classifier alone bears a higher rate than a whole network
# Where the first weights know the gestures already, a lower rate keeps what they know and a few clips do not show.
_GENTLEST = 0.3  # as a share of the usual rate
_FULL_RATE_FROM = 100  # examples
_GENTLE_UPDATES = 0.75  # of the usual fewest
_MIN_UPDATES = 2

# A longer trial would be nearer to the model that ships, and leave time for fewer folds.
_TRIAL_SHARE = 0.45
_MAX_TRIALS = 3
_SHORTEST_REPEATED = 50  # testing a shorter trial takes longer than training it
_LONGEST_TRIAL = 600
_SPARED_SHARE = 0.5  # of the first trial's updates, from which the last fit goes on


@dataclass(frozen=True, slots=True, kw_only=True)
class Schedule:
    updates: int
    batch: int
    rate: float
    decay: float
    trial_updates: int
    most_trials: int
    final_updates: int
    """In place of `updates`, after a trial."""


def choose_schedule(
    usual: Hyperparameters, takes: Sequence[Take], settings: Settings, *, recognises: bool, extends: bool
) -> Schedule:
    """The first weights may already recognise all gestures, or be those of a model that the data extends."""
    examples = sum(len(take.spans) for take in takes)
    rate_share = 1.0
    if recognises or extends:
        rate_share = _GENTLEST if extends else min(max(examples / _FULL_RATE_FROM, _GENTLEST), 1)
    if settings.epochs:
        draws = settings.epochs * examples
    else:
        filmed_holds = sum(span.held for take in takes for span in take.spans if take.picture)
        draws = usual.epochs * (examples + filmed_holds)  # their streams are short, and pixels are slow to tell fingers
        draws = max(draws, round(usual.min_updates * usual.batch * (_GENTLE_UPDATES if rate_share < 1 else 1)))
        draws = min(draws, usual.max_updates * usual.batch)
    batch = settings.batch or usual.batch
    usual_rate = _FROZEN_RATE if settings.freeze else usual.rate * rate_share
    updates = max(math.ceil(draws / batch), _MIN_UPDATES)
    trial_updates = min(math.ceil(_TRIAL_SHARE * updates), _LONGEST_TRIAL)
    affordable = usual.trial_updates // trial_updates if trial_updates >= _SHORTEST_REPEATED else 1
    return Schedule(
        updates=updates,
        batch=batch,
        rate=settings.rate or usual_rate,
        decay=usual.decay,
        trial_updates=trial_updates,
        most_trials=min(max(affordable, 1), _MAX_TRIALS),
        final_updates=updates - int(_SPARED_SHARE * trial_updates),
    )
