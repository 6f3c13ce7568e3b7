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
from gestlet_training.data.data_set import load_data_set
from gestlet_training.data.takes import Take
from gestlet_training.models.table import KEYPOINT_MODELS, MODELS
from gestlet_training.plan.timing import blueprint_for, covers_a_gesture, span_s
from gestlet_training.settings import Settings, from_values
from gestlet_training.train import train

_GRID_MODEL = "hyperframe"  # the default video model has no frames, interval or size to choose
_TIMED_S = 8  # of video, for each trial's cost; more would be steadier, and slower


@dataclass(frozen=True, slots=True)
class Trial:
    settings: dict[str, Any]
    accuracy: float | None = None
    """Of held-out clips, or for recordings, the gestures detected less the false events."""
    cpu_ms_per_s: float | None = None
    skipped: str = ""
    """Why there are no figures."""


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
    # All of them first, so that a wrong value is refused before any training.
    candidates = list(_candidates(items, inputs, grid, progress))
    trials = []
    for trial in candidates:
        progress.note(f"Trial: {trial.settings}")
        if not trial.skipped:
            try:
                trial = _run(items, trial.settings, epochs, seed, progress)
            except GestletError as error:
                # A tracker or a backbone may be out of reach. The other trials still count.
                trial = Trial(trial.settings, skipped=str(error))
        trials.append(trial)
    return trials


def best_trial(trials: Sequence[Trial], budget: float | None) -> Trial:
    """The most accurate within `budget`; of equals, the cheapest."""
    measured = [trial for trial in trials if not trial.skipped]
    if not measured:
        raise InputError(f"No trial could be made. {trials[0].skipped}")
    affordable = [trial for trial in measured if budget is None or _cost(trial) <= budget]
    if not affordable:
        cheapest = min(map(_cost, measured))
        raise InputError(f"No model fits {budget:g} ms per second; the cheapest takes {cheapest:.1f}. Raise --budget.")
    return max(affordable, key=lambda trial: (trial.accuracy, -_cost(trial)))


def _cost(trial: Trial) -> float:
    return trial.cpu_ms_per_s or 0


def _candidates(
    items: list[Item], inputs: Sequence[str], grid: Mapping[str, Sequence[Any]], progress: Progress
) -> Iterator[Trial]:
    """Trials without figures yet. Those that are not worth training are already marked as skipped."""
    if all(item.holds_keypoints for item in items):
        for model in KEYPOINT_MODELS:
            yield Trial({"model": model})
        return
    for name in inputs:
        yield Trial({"input": name})
    if "video" in inputs:
        takes = load_data_set(items, Settings(), progress).takes
        for combination in itertools.product(*grid.values()):
            values = {"model": _GRID_MODEL} | dict(zip(grid, combination, strict=True))
            yield Trial(values, skipped=_reason_to_skip(values, takes))


def _reason_to_skip(values: Mapping[str, Any], takes: Sequence[Take]) -> str:
    design = from_values(values).design_for(_GRID_MODEL)
    spec = MODELS[_GRID_MODEL].video_input(design)
    blueprint = blueprint_for(_GRID_MODEL, design, takes, spec, classes=2)  # only its timing is used
    if design.interval_s and not covers_a_gesture(blueprint):
        return f"spans {span_s(blueprint):.1f} s of a {blueprint.timing.typical_s:.1f} s gesture"
    return ""


def _run(items: list[Item], values: dict[str, Any], epochs: int, seed: int, progress: Progress) -> Trial:
    settings = from_values(values | {"epochs": epochs, "seed": seed})
    videos = (item.path for item in items if item.label != NONE and not item.holds_keypoints)
    with tempfile.TemporaryDirectory() as folder:
        trained = train(items, Path(folder, "trial.gestlet"), settings, progress)
        if not trained or not trained.estimate:
            raise InputError("There are too few clips to hold any out. Record at least three of each gesture.")
        cpu_ms = bundle_cost_ms(trained.bundle, next(videos, None), _TIMED_S)
    return Trial(values, _accuracy(trained.estimate), round(cpu_ms, 2))


def _accuracy(estimate: Mapping[str, float | None]) -> float:
    if estimate["accuracy"] is not None:
        return estimate["accuracy"]
    return (estimate["detection_rate"] or 0) - (estimate["false_per_gesture"] or 0)
