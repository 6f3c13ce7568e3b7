"""Every model's accuracy against its cost: `python -m figures.comparison DATA WORK`."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from figures.runs import train_by_command
from gestlet import Recognizer
from gestlet.bundle import Bundle, beside
from gestlet.data.dataset import list_dataset
from gestlet.evaluation.cost import bundle_cost_ms
from gestlet_benchmarks import machine
from gestlet_training.models.table import MODELS
from gestlet_training.settings import from_values


@dataclass(frozen=True, slots=True)
class Row:
    name: str
    model: str
    settings: dict[str, Any]
    """Sizes and epochs are what two cores train in some minutes."""
    data: str = "air-draw"
    after: str | None = None
    """The row whose checkpoint it starts from."""


ROWS = [
    Row("default", "hyperframe-sequence", {}),
    Row("single-frame", "single-frame", {"size": 96, "epochs": 60}),
    Row("hyperframe", "hyperframe", {"size": 96, "epochs": 150}),
    Row("hyperframe, scratch", "hyperframe", {"size": 96, "epochs": 150, "start_from": "scratch"}),
    Row("hyperframe, RGB", "hyperframe", {"size": 96, "epochs": 120, "planes": "rgb"}),
    Row("multi-scale", "multi-scale", {"size": 96, "epochs": 80}),
    Row("cnn-lstm", "cnn-lstm", {"size": 64, "epochs": 25}),
    Row("c3d", "c3d", {"size": 64, "width": 0.125, "epochs": 70}),
    Row("two-stream", "two-stream", {"size": 64, "epochs": 100}),
    Row("fused-two-stream", "fused-two-stream", {"size": 64, "frames": 11, "epochs": 18}),
    Row(
        "i3d",
        "i3d",
        {"backbone": MODELS["hyperframe"].defaults.backbone, "size": 64, "frames": 9, "interval_s": 0, "epochs": 60},
    ),
    Row("default on utd-depth", "hyperframe-sequence", {}, "utd-depth"),
    Row("from utd-depth, frozen", "hyperframe-sequence", {"freeze": True, "epochs": 25}, after="default on utd-depth"),
    Row("from utd-depth, fine-tuned", "hyperframe-sequence", {"epochs": 25}, after="default on utd-depth"),
    *(Row(name, name, {"epochs": 15}, "signs") for name in ("pose-base", "pose-enhanced", "pose-stream")),
]
_TIMED_S = 10


def _bundle(work: Path, name: str) -> Path:
    return work / f"{name.replace(',', '').replace(' ', '-')}.gestlet"


def _result(row: Row, data: Path, work: Path) -> dict[str, Any]:
    """Train and test `row`, unless `work` has its result already."""
    bundle = _bundle(work, row.name)
    if not beside(bundle, "json").is_file():
        settings = row.settings | {"model": row.model, "precision": "auto" if "sequence" in row.model else "float"}
        settings |= {"start_from": str(beside(_bundle(work, row.after), "checkpoint"))} if row.after else {}
        options = [f"--set={name}={json.dumps(value)}" for name, value in settings.items()]
        trained = train_by_command(data / row.data / "train", bundle, *options)
        with Recognizer.load(bundle) as recognizer:
            right = [
                recognizer.classify(item.path).label == item.label for item in list_dataset(data / row.data / "test")
            ]
        beside(bundle, "json").write_text(json.dumps(trained | {"accuracy": float(np.mean(right))}))
    result: dict[str, Any] = json.loads(beside(bundle, "json").read_text())
    return result


def _cpu_ms(row: Row, data: Path, work: Path) -> float:
    bundle, clip = Bundle.open(_bundle(work, row.name)), list_dataset(data / "air-draw" / "test")[0].path
    return min(bundle_cost_ms(bundle.path, clip, _TIMED_S) for _ in range(3))


def _cells(row: Row, result: dict[str, Any], work: Path) -> list[str]:
    design, schedule = from_values(row.settings).design_for(row.model), result["schedule"]
    description, model = Bundle.open(_bundle(work, row.name)).manifest.description, MODELS[row.model]
    backbone = design.backbone.partition("_")[0] if "backbone" in model.choices else "its own"
    shape = f"{design.frames} × {design.size}²" if model.reads != "keypoints" else f"{description.timing.window} steps"
    return [
        row.name,
        f"`{row.data}`",
        f"{backbone}, {result['parameters'] / 1e6:.1f} M",
        shape,
        f"{schedule['updates']} × {schedule['batch']}, {result['training_cpu_s'] / 60:.0f} min",
        f"{result['accuracy']:.1%}",
        f"{result['cpu_ms_per_s']:.1f}",
    ]


def _plot(results: dict[str, dict[str, Any]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((10, 4.6), layout="constrained")
    for axes, data in zip(
        figure.subplots(1, 2, width_ratios=[2.4, 1], sharey=True), ("air-draw", "signs"), strict=True
    ):
        for row in (row for row in ROWS if row.data == data):
            place = results[row.name]["cpu_ms_per_s"], 100 * results[row.name]["accuracy"]
            is_default = row.name in ("default", "pose-stream")
            axes.scatter(*place, color="tab:red" if is_default else "tab:blue", zorder=2 + is_default)
            offset = (-14, 7) if is_default else (6, -3)
            axes.annotate(row.name, place, xytext=offset, textcoords="offset points", fontsize=8)
        axes.set(title=data, xscale="log", xlabel="CPU, ms per second of video", ylim=(0, 103))
        axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
        axes.grid(alpha=0.3, which="both")
    figure.axes[0].set_ylabel("clips named rightly, %")
    figure.savefig(path, dpi=100)


def main(
    data: Annotated[Path, typer.Argument(help="A folder with air-draw, utd-depth and signs.")],
    work: Annotated[Path, typer.Argument(help="For the bundles, table.md and models.png. Finished rows are kept.")],
    only: Annotated[list[str] | None, typer.Option(help="Train only this row, to share the work out.")] = None,
) -> None:
    results = {row.name: _result(row, data, work) for row in ROWS if not only or row.name in only}
    if only:
        return
    for row in ROWS:
        results[row.name]["cpu_ms_per_s"] = _cpu_ms(row, data, work)
    header = ["Model", "Data", "Backbone, parameters", "Input", "Updates × batch, CPU time", "Named", "ms per second"]
    lines = [header, ["---"] * len(header), *(_cells(row, results[row.name], work) for row in ROWS)]
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in lines) + f"\nHardware: {machine.board()}\n"
    (work / "table.md").write_text(table, encoding="utf-8")
    _plot(results, work / "models.png")
    typer.echo(table)


if __name__ == "__main__":
    typer.run(main)
