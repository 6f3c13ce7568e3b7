"""A small search over input, frames, interval and size, judged on held-out people."""

import itertools
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from gestlet.data.items import Item
from gestlet.data.spans import NONE
from gestlet.errors import GestletError, InputError
from gestlet.evaluation.cost import bundle_cost_ms
from gestlet.outputs.progress import Progress
from gestlet_training.data.cache_limit import cache_in_use
from gestlet_training.data.takes import load_material
from gestlet_training.models.table import MODELS
from gestlet_training.plan.timing import COVERING, plan_for, span_s
from gestlet_training.settings import Settings, from_values
from gestlet_training.train import train

_TIMED_S = 8


@dataclass(frozen=True, slots=True)
class Trial:
    settings: dict[str, Any]
    accuracy: float | None = None
    """Of held-out clips, or for recordings, the gestures detected less the false events."""
    cpu_ms_per_s: float | None = None
    skipped: str = ""


@cache_in_use()
def search(
    items: list[Item],
    inputs: Sequence[str],
    grid: Mapping[str, Sequence[Any]],
    *,
    epochs: int,
    seed: int,
    progress: Progress,
) -> list[Trial]:
    """One seed holds the same people out of every trial."""
    trials = []
    for values, fault in list(_candidates(items, inputs, grid, progress)):
        progress.note(f"Trial: {values}")
        try:
            trials.append(Trial(values, skipped=fault) if fault else _tried(items, values, epochs, seed, progress))
        except GestletError as error:  # a tracker or a backbone may be out of reach; the other trials still count
            trials.append(Trial(values, skipped=str(error)))
    return trials


def best_trial(trials: Sequence[Trial], budget: float | None) -> Trial:
    """The most accurate within `budget`; of equals, the cheapest."""
    if not (measured := [trial for trial in trials if not trial.skipped]):
        raise InputError(f"No trial could be made. {trials[0].skipped}")
    if not (affordable := [trial for trial in measured if budget is None or (trial.cpu_ms_per_s or 0) <= budget]):
        cheapest = min(trial.cpu_ms_per_s or 0 for trial in measured)
        raise InputError(f"No model fits {budget:g} ms per second; the cheapest takes {cheapest:.1f}. Raise --budget.")
    return max(affordable, key=lambda trial: (trial.accuracy, -(trial.cpu_ms_per_s or 0)))


def _candidates(
    items: list[Item], inputs: Sequence[str], grid: Mapping[str, Sequence[Any]], progress: Progress
) -> Iterator[tuple[dict[str, Any], str]]:
    """Settings, each with the reason, if any, not to try them."""
    if all(item.holds_keypoints for item in items):
        yield from (({"model": name}, "") for name, model in MODELS.items() if model.reads == "keypoints")
        return
    yield from (({"input": name}, "") for name in inputs)
    if "video" not in inputs:
        return
    takes = load_material(items, Settings(), progress).takes
    for choice in itertools.product(*grid.values()):
        values = {"model": "hyperframe"} | dict(zip(grid, choice, strict=True))
        design = from_values(values).design_for("hyperframe")
        plan = plan_for("hyperframe", design, takes, MODELS["hyperframe"].video_input(design), 2)
        typical_s = plan.timing.typical_s
        short = design.interval_s and span_s(plan) < COVERING * typical_s
        yield values, f"spans {span_s(plan):.1f} s of a {typical_s:.1f} s gesture" if short else ""


def _tried(items: list[Item], values: dict[str, Any], epochs: int, seed: int, progress: Progress) -> Trial:
    with tempfile.TemporaryDirectory() as folder:
        trained = train(
            items, Path(folder, "x.gestlet"), from_values(values | {"epochs": epochs, "seed": seed}), progress
        )
        if not trained or not trained.estimate:
            raise InputError("There are too few clips to hold any out. Record at least three of each gesture.")
        video = next((item.path for item in items if item.label != NONE and not item.holds_keypoints), None)
        cpu_ms = bundle_cost_ms(trained.bundle, video, _TIMED_S)
    figures = trained.estimate
    events = (figures["detection_rate"] or 0) - (figures["false_per_gesture"] or 0)
    return Trial(values, events if figures["accuracy"] is None else figures["accuracy"], round(cpu_ms, 2))
