"""Chooses between video, hands and body by trying each on the same held-out people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from gestlet.data.items import Item
from gestlet.errors import GestletError
from gestlet.evaluation.summary import Figures
from gestlet_training.costs import live_cost_ms
from gestlet_training.earlier import Earlier
from gestlet_training.fit.fitter import Fitter
from gestlet_training.fit.trials import HeldOut, judge_trials, live_score
from gestlet_training.models.network import Network
from gestlet_training.plan.input import why_not_tracked
from gestlet_training.plan.planner import make_plan
from gestlet_training.plan.record import Plan
from gestlet_training.settings import InputName, Settings

_COSTLIER: tuple[InputName, ...] = ("hands", "body")  # than video, and each than the one before it
_TIE = 0.05  # of the live score; a few people cannot show a smaller difference
_MAX_FOOTAGE_S = 3600  # tracking any more would take longer than the rest of training


@dataclass(frozen=True, slots=True)
class Tried:
    plan: Plan
    networks: Sequence[Network]
    """One for each fold."""
    held_out: HeldOut
    """In the first process only, but for its figures."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Compared:
    """One row of the comparison."""

    input: str
    figures: Figures | None = None
    """On the held-out people."""
    cpu_ms_per_s: float | None = None
    chosen: bool = False
    skipped: str = ""
    """Why there are no figures."""

    @property
    def text(self) -> str:
        if not self.figures:
            return f"{self.input}: not tried, since {self.skipped}."
        return (
            f"{self.input}: {self.figures['detection_rate']:.0%} detected, "
            f"with {self.figures['false_per_gesture']:.2f} "
            f"false events per gesture, for about {self.cpu_ms_per_s:.0f} ms of CPU a second."
            + (" Chosen." if self.chosen else "")
        )


def try_inputs(items: Sequence[Item], earlier: Earlier | None, fitter: Fitter) -> tuple[Tried, list[Compared]]:
    """Return the input that won, and the comparison. That is empty if the settings or the files leave no choice."""
    settings = fitter.settings
    best = video = _try(items, settings, earlier, fitter, None)
    if not settings.leaves_input_open or any(item.holds_keypoints for item in items):
        return best, []
    rows = [_row(video)]
    for name in _COSTLIER:
        try:
            skipped = _why_not(name, best, items, fitter)
            if skipped:
                rows.append(Compared(input=name, skipped=skipped))
                continue
            fitter.progress.note(f"Trying {name} on the same held-out files.")
            tried = _try(items, replace(settings, input=name), None, fitter, video.plan)
        except GestletError as error:  # as when the tracker finds nobody in a whole class
            rows.append(Compared(input=name, skipped=f"this went wrong: {str(error).rstrip('.')}"))
            continue
        rows.append(_row(tried))
        if _score(tried) > _score(best) + _TIE:
            best = tried
    return best, [replace(row, chosen=row.input == best.plan.data.spec.name) for row in rows]


def _try(
    items: Sequence[Item], settings: Settings, earlier: Earlier | None, fitter: Fitter, like: Plan | None
) -> Tried:
    with fitter.accelerator.local_main_process_first():  # the others then find all in the cache
        plan = make_plan(items, settings, fitter.progress, earlier, like.split if like else None)
    for decision in plan.decisions:
        fitter.progress.note(f"{decision.topic}: {decision.sentence}")
    networks = fitter.trials(plan)
    held_out = judge_trials(networks, plan, settings) if fitter.is_main else HeldOut()
    return Tried(plan, networks, replace(held_out, figures=fitter.from_main(held_out.figures)))


def _score(tried: Tried) -> float:
    return live_score(tried.held_out.figures) if tried.held_out.figures else 0


def _why_not(name: InputName, best: Tried, items: Sequence[Item], fitter: Fitter) -> str:
    if not best.held_out.figures:
        return "there is nothing to compare on"
    if _score(best) + _TIE >= 1:
        return f"it could not do plainly better than {best.plan.data.spec.name}, and costs more"
    if sum(take.duration_s for take in best.plan.data.takes) > _MAX_FOOTAGE_S:
        return f"tracking over an hour of video takes long. To try it, add --input {name}"
    with fitter.accelerator.local_main_process_first():
        reason = why_not_tracked(name, items, fitter.progress)
    return fitter.from_main(reason)


def _row(tried: Tried) -> Compared:
    name = tried.plan.data.spec.name
    if not tried.held_out.figures:
        return Compared(input=name, skipped="too few clips can be held out. It is the cheapest, and so is chosen")
    return Compared(input=name, figures=tried.held_out.figures, cpu_ms_per_s=round(live_cost_ms(tried.plan), 1))
