"""Every model's accuracy against its cost: `python -m figures.comparison DATA WORK`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from figures.runs import train_by_command
from gestlet import Recognizer
from gestlet.bundle import Bundle, beside
from gestlet.data.dataset import list_dataset
from gestlet.evaluation.cost import bundle_cost_ms
from gestlet_benchmarks import machine
from gestlet_training.models.table import DEFAULT_KEYPOINT_MODEL, DEFAULT_VIDEO_MODEL, MODELS
from gestlet_training.settings import from_values

_TIMED_S = 10
_TIMING_ROUNDS = 3  # the quickest counts, since other work on the machine only ever adds time
_HEADER = [
    "Model",
    "Data",
    "Backbone, parameters",
    "Input",
    "Updates × batch, CPU time",
    "Accuracy",
    "ms per second",
]
_COST_TICKS_MS = [1, 3, 10, 30, 100]

Figures = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Experiment:
    """One line of the table."""

    name: str
    model: str
    settings: dict[str, Any]
    """Sizes and epochs are what two cores train in some minutes."""
    data: str = "air-draw"
    starts_from: str | None = None
    """The experiment whose checkpoint gives the first weights."""


_LIGHT_BACKBONE = MODELS["hyperframe"].defaults.backbone
_ON_DEPTH = "default on utd-depth"

EXPERIMENTS = [
    Experiment("default", DEFAULT_VIDEO_MODEL, {}),
    Experiment("single-frame", "single-frame", {"size": 96, "epochs": 60}),
    Experiment("hyperframe", "hyperframe", {"size": 96, "epochs": 150}),
    Experiment(
        "hyperframe, scratch",
        "hyperframe",
        {"size": 96, "epochs": 150, "start_from": "scratch"},
    ),
    Experiment("hyperframe, RGB", "hyperframe", {"size": 96, "epochs": 120, "planes": "rgb"}),
    Experiment("multi-scale", "multi-scale", {"size": 96, "epochs": 80}),
    Experiment("cnn-lstm", "cnn-lstm", {"size": 64, "epochs": 25}),
    Experiment("c3d", "c3d", {"size": 64, "width": 0.125, "epochs": 70}),
    Experiment("two-stream", "two-stream", {"size": 64, "epochs": 100}),
    Experiment("fused-two-stream", "fused-two-stream", {"size": 64, "frames": 11, "epochs": 18}),
    Experiment(
        "i3d",
        "i3d",
        {"backbone": _LIGHT_BACKBONE, "size": 64, "frames": 9, "interval_s": 0, "epochs": 60},
    ),
    Experiment(_ON_DEPTH, DEFAULT_VIDEO_MODEL, {}, data="utd-depth"),
    Experiment(
        "from utd-depth, frozen",
        DEFAULT_VIDEO_MODEL,
        {"freeze": True, "epochs": 25},
        starts_from=_ON_DEPTH,
    ),
    Experiment(
        "from utd-depth, fine-tuned",
        DEFAULT_VIDEO_MODEL,
        {"epochs": 25},
        starts_from=_ON_DEPTH,
    ),
    Experiment("pose-base", "pose-base", {"epochs": 15}, data="signs"),
    Experiment("pose-enhanced", "pose-enhanced", {"epochs": 15}, data="signs"),
    Experiment("pose-stream", "pose-stream", {"epochs": 15}, data="signs"),
]


def _bundle_path(work: Path, name: str) -> Path:
    stem = name.replace(",", "").replace(" ", "-")
    return work / f"{stem}.gestlet"


def _train_options(experiment: Experiment, work: Path) -> list[str]:
    precision = "auto" if experiment.model == DEFAULT_VIDEO_MODEL else "float"
    settings = experiment.settings | {"model": experiment.model, "precision": precision}
    if experiment.starts_from:
        earlier_bundle = _bundle_path(work, experiment.starts_from)
        settings["start_from"] = str(beside(earlier_bundle, "checkpoint"))
    return [f"--set={name}={json.dumps(value)}" for name, value in settings.items()]


def _accuracy(bundle: Path, test_data: Path) -> float:
    with Recognizer.load(bundle) as recognizer:
        items = list_dataset(test_data)
        correct = [recognizer.classify(item.path).label == item.label for item in items]
    return float(np.mean(correct))


def _train_and_test(experiment: Experiment, data: Path, work: Path) -> Figures:
    """Figures that `work` has from an earlier run are used as they are."""
    bundle = _bundle_path(work, experiment.name)
    saved = beside(bundle, "json")
    if not saved.is_file():
        options = _train_options(experiment, work)
        trained = train_by_command(data / experiment.data / "train", bundle, *options)
        accuracy = _accuracy(bundle, data / experiment.data / "test")
        saved.write_text(json.dumps(trained | {"accuracy": accuracy}))
    figures: Figures = json.loads(saved.read_text())
    return figures


def _cpu_ms_per_s(experiment: Experiment, data: Path, work: Path) -> float:
    bundle = _bundle_path(work, experiment.name)
    clip = list_dataset(data / "air-draw" / "test")[0].path
    return min(bundle_cost_ms(bundle, clip, _TIMED_S) for _ in range(_TIMING_ROUNDS))


def _cells(experiment: Experiment, figures: Figures, work: Path) -> list[str]:
    model = MODELS[experiment.model]
    design = from_values(experiment.settings).design_for(experiment.model)
    backbone = design.backbone.partition("_")[0] if "backbone" in model.choices else "its own"
    if model.reads == "keypoints":
        description = Bundle.open(_bundle_path(work, experiment.name)).manifest.description
        model_input = f"{description.timing.window} steps"
    else:
        model_input = f"{design.frames} × {design.size}²"
    schedule = figures["schedule"]
    training_minutes = figures["training_cpu_s"] / 60
    return [
        experiment.name,
        f"`{experiment.data}`",
        f"{backbone}, {figures['parameters'] / 1e6:.1f} M",
        model_input,
        f"{schedule['updates']} × {schedule['batch']}, {training_minutes:.0f} min",
        f"{figures['accuracy']:.1%}",
        f"{figures['cpu_ms_per_s']:.1f}",
    ]


def _markdown_table(results: dict[str, Figures], work: Path) -> str:
    rows = [_HEADER, ["---"] * len(_HEADER)]
    rows += [_cells(experiment, results[experiment.name], work) for experiment in EXPERIMENTS]
    lines = [f"| {' | '.join(cells)} |" for cells in rows]
    return "\n".join([*lines, "", f"Hardware: {machine.board()}", ""])


def _plot_data_set(axes: Axes, data: str, results: dict[str, Figures]) -> None:
    for name in (experiment.name for experiment in EXPERIMENTS if experiment.data == data):
        place = (results[name]["cpu_ms_per_s"], 100 * results[name]["accuracy"])
        if name in ("default", DEFAULT_KEYPOINT_MODEL):
            axes.scatter(*place, color="tab:red", zorder=3)
            name_offset = (-14, 7)  # above the point, clear of its neighbours' names
        else:
            axes.scatter(*place, color="tab:blue", zorder=2)
            name_offset = (6, -3)
        axes.annotate(name, place, xytext=name_offset, textcoords="offset points", fontsize=8)
    axes.set(title=data, xscale="log", xlabel="CPU, ms per second of video", ylim=(0, 103))
    axes.set_xticks(_COST_TICKS_MS, [str(tick) for tick in _COST_TICKS_MS])
    axes.grid(alpha=0.3, which="both")


def _plot(results: dict[str, Figures], path: Path) -> None:
    figure = Figure((10, 4.6), layout="constrained")
    video_axes, keypoint_axes = figure.subplots(1, 2, width_ratios=[2.4, 1], sharey=True)
    _plot_data_set(video_axes, "air-draw", results)
    _plot_data_set(keypoint_axes, "signs", results)
    video_axes.set_ylabel("accuracy, %")
    figure.savefig(path, dpi=100)


def main(
    data: Annotated[Path, typer.Argument(help="A folder with air-draw, utd-depth and signs.")],
    work: Annotated[
        Path,
        typer.Argument(help="For the bundles, table.md and models.png. Finished lines are kept."),
    ],
    only: Annotated[
        list[str] | None,
        typer.Option(help="Train only this line of the table, to share the work out."),
    ] = None,
) -> None:
    chosen = [experiment for experiment in EXPERIMENTS if not only or experiment.name in only]
    results = {experiment.name: _train_and_test(experiment, data, work) for experiment in chosen}
    if only:
        return
    for experiment in EXPERIMENTS:
        results[experiment.name]["cpu_ms_per_s"] = _cpu_ms_per_s(experiment, data, work)
    table = _markdown_table(results, work)
    (work / "table.md").write_text(table, encoding="utf-8")
    _plot(results, work / "models.png")
    typer.echo(table)


if __name__ == "__main__":
    typer.run(main)
