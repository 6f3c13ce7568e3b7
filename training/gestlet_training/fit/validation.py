"""Chooses the trigger of the model that ships, and checks it on that model."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.summary import Figures, figures
from gestlet.evaluation.thresholds import event_score
from gestlet.manifest import Description
from gestlet_training.data.takes import Take, gestures_in
from gestlet_training.fit.scoring_streams import Scorer
from gestlet_training.fit.trials import HeldOut
from gestlet_training.fit.triggers import choose_trigger, find_returns
from gestlet_training.models.network import Network
from gestlet_training.plan.record import Plan
from gestlet_training.settings import Settings

# Of the user's own files, played to the model that ships.
_CHECKED_FILES = 24
_CHECKED_S = 120


@dataclass(frozen=True, slots=True, kw_only=True)
class Quiet:
    """How often the chosen thresholds fire where nobody gives a command."""

    budget_per_hour: float
    none_events: int
    none_minutes: float
    generated_events: int
    generated_minutes: float

    @property
    def sentence(self) -> str:
        minutes = self.none_minutes + self.generated_minutes
        per_hour = 60 * (self.none_events + self.generated_events) / minutes
        counts = f"{self.generated_events} in {self.generated_minutes:.1f} minutes of generated movement"
        if self.none_minutes:
            counts = f"{self.none_events} in {self.none_minutes:.1f} minutes of your `none` clips, and {counts}"
        sentence = f"Without commands, there are {per_hour:.1f} false events an hour: {counts}."
        if per_hour <= self.budget_per_hour:
            return f"{sentence} The budget is {self.budget_per_hour:g}."
        return f"{sentence} That is over the budget of {self.budget_per_hour:g}, but a higher threshold misses more."


@dataclass(frozen=True, slots=True, kw_only=True)
class Validated:
    description: Description
    """With its trigger chosen."""
    outcomes: list[Outcome]
    """What `evaluate` then finds for the trials, on the held-out files."""
    check: Figures
    """What it finds for the model that ships, on some files that it was trained on."""
    quiet: Quiet


def validate(
    network: Network, held_out: HeldOut, val: Sequence[Item], plan: Plan, settings: Settings, rng: Generator
) -> Validated:
    """The trials stand for new people. But their scores are not those of `network`, which is played all else.

    The user's own `val` files, if they show gestures, take the place of both.
    """
    scorer = Scorer(network, plan, settings)
    description = scorer.description
    checked = scorer.outcomes(_files_to_check(plan.split.fitted, rng))
    streams = [*held_out.streams, *(outcome.stream for outcome in checked)]
    given = [outcome.stream for outcome in scorer.outcomes(list(val))] if val else []
    streams = [stream for stream in given if stream.spans] or streams

    unseen = set(plan.split.held_out)
    own = [outcome.stream for outcome in held_out.outcomes if outcome.item.label == NONE]
    own += scorer.none_footage([take for take in plan.split.fitted if take not in unseen])
    own += [stream for stream in given if not stream.spans]
    generated = scorer.generated_movement(rng)
    trigger = replace(description.trigger, returns=find_returns(plan.split.fitted, scorer.play, description))
    trigger = choose_trigger(streams, own, generated, replace(description, trigger=trigger), settings.false_per_hour)

    description = replace(description, trigger=trigger)
    own_score, generated_score = (event_score(part, description.labels, trigger) for part in (own, generated))
    return Validated(
        description=description,
        outcomes=[outcome.replayed(description) for outcome in held_out.outcomes],
        check=figures([outcome.replayed(description) for outcome in checked]),
        quiet=Quiet(
            budget_per_hour=settings.false_per_hour,
            none_events=own_score.false_events,
            none_minutes=own_score.duration_s / 60,
            generated_events=generated_score.false_events,
            generated_minutes=generated_score.duration_s / 60,
        ),
    )


def _files_to_check(takes: Sequence[Take], rng: Generator) -> list[Item]:
    """Of a long recording, only the end."""
    own = [take for take in takes if not take.is_kept and gestures_in([take])]
    items = []
    left_s = float(_CHECKED_S)
    for index in rng.permutation(len(own))[:_CHECKED_FILES].tolist():
        take = own[index]
        end_s = take.start_s + take.duration_s
        start_s = 0 if take.label else float(np.clip(end_s - left_s, 0, max(take.spans[-1].start_s - 1, 0)))
        items.append(replace(take.item, start_s=start_s))
        left_s -= take.duration_s
        if left_s <= 0:
            break
    return items
