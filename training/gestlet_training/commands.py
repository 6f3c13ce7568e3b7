"""The verbs `train`, `export`, `tune` and `draw`. Torch is imported only when one of them runs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_args

from typer import Argument, Option

from gestlet.cli import output
from gestlet.cli.options import FpsOption, JsonOption, LayoutOption
from gestlet.data.dataset import list_dataset
from gestlet.data.hints import FileHints
from gestlet.errors import InputError, require
from gestlet.outputs.atomic import staged
from gestlet_export.request import PRECISIONS, check_request
from gestlet_training.models.design import PRESETS, SWITCHES
from gestlet_training.models.table import MODELS

if TYPE_CHECKING:
    from gestlet_export.bundling import ExportedFormat

DataArgument = Annotated[Path, Argument(help="A folder with DATA/<label>/<clip>, or with recordings and events.csv.")]
CheckpointArgument = Annotated[Path, Argument(help="The .checkpoint folder that training wrote.")]
OutputOption = Annotated[Path, Option("--output", "-o", help="The bundle to write, such as swipes.gestlet.")]


def train(
    data: DataArgument,
    bundle: OutputOption,
    input: Annotated[
        str | None, Option(help="video, body, hands or body+hands. By default, what the files hold.")
    ] = None,
    model: Annotated[str | None, Option(help=", ".join(MODELS))] = None,
    preset: Annotated[str | None, Option(help=f"A hyperframe's shape: {', '.join(PRESETS)}.")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the gestures. By default, set by their number.")] = None,
    seed: Annotated[int | None, Option(help="0 by default.")] = None,
    switches: Annotated[str | None, Option(help=f"For pose-enhanced, any of {','.join(SWITCHES)}.")] = None,
    start_from: Annotated[str | None, Option(help="imagenet, scratch, or an earlier checkpoint.")] = None,
    freeze: Annotated[bool, Option("--freeze", help="Train only a new linear classifier.")] = False,
    teacher: Annotated[str | None, Option(help="A bundle with the same gestures, to distil.")] = None,
    file: Annotated[Path | None, Option("--settings", help="A TOML file of settings. Options override it.")] = None,
    assignments: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting.")] = None,
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model, and write its bundle and checkpoint."""
    from gestlet_training.settings import from_values
    from gestlet_training.settings_file import read_assignment, read_settings, typed

    options: dict[str, Any] = {"input": input, "model": model, "preset": preset, "epochs": epochs, "seed": seed}
    options |= {"switches": switches, "start_from": start_from, "freeze": freeze or None, "teacher": teacher}
    values = (read_settings(file) if file else {}) | dict(map(read_assignment, assignments or ()))
    values |= {name: typed(name, value) for name, value in options.items() if value is not None}
    settings = from_values(values)
    items = list_dataset(data, FileHints(fps=fps, layout=layout))
    trained = require("gestlet_training.train", "train").train(items, bundle, settings, output.ConsoleProgress())
    if trained is None:  # one of several processes, and not the one that writes
        return
    description, estimate = trained.description, trained.estimate
    if estimate:
        output.note(f"Estimate, from holding out {trained.held_out}:\n  {output.figures_text(estimate)}")
    if trained.advice:
        output.note(trained.advice)
    if as_json:
        paths = {name: str(getattr(trained, name)) for name in ("bundle", "checkpoint", "report")}
        output.emit(asdict(trained) | paths | {"description": description.to_json()})
    else:
        _show_formats(trained.formats)
    output.note(
        f"Wrote {trained.bundle}, {trained.checkpoint} and {trained.report}.\nNext: "
        f"{output.command('run', trained.bundle, 'SOURCE')}"
    )


def export(
    checkpoint: CheckpointArgument,
    bundle: OutputOption,
    to: Annotated[str, Option(help="Any of onnx,executorch,coreml.")] = "onnx",
    precision: Annotated[str, Option(help=f"{', '.join(PRECISIONS)}. auto keeps int8 where it wins.")] = "auto",
    as_json: JsonOption = False,
) -> None:
    """Add formats to a bundle, or replace them; each is run against the float model first."""
    check_request(_names(to), precision)
    job = require("gestlet_training.checkpoint", "train").Checkpoint.load(checkpoint).job()
    export_bundle = require("gestlet_export.bundling", "train").export_bundle
    rows = export_bundle(job, bundle, _names(to), precision, output.ConsoleProgress())
    if as_json:
        output.emit({"bundle": str(bundle), "clips": len(job.clips), "formats": [asdict(row) for row in rows]})
    else:
        _show_formats(rows)


def tune(
    data: DataArgument,
    target: Annotated[Path | None, Option("--output", "-o", help="A new TOML file for the best settings.")] = None,
    budget: Annotated[float | None, Option(min=0, help="The most CPU to spend, in ms per second of video.")] = None,
    input: Annotated[str | None, Option(help="The inputs to try. video; with --budget, video,hands,body.")] = None,
    frames: Annotated[str, Option(help="The hyperframes' frame counts to try.")] = "4,8",
    interval: Annotated[str, Option(help="Their intervals in seconds; 0 covers a typical gesture.")] = "0,0.067,0.167",
    size: Annotated[str, Option(help="Their sizes.")] = "112,160",
    epochs: Annotated[int, Option(min=1, help="For each trial.")] = 15,
    seed: int = 0,
    as_json: JsonOption = False,
) -> None:
    """Train several models briefly, and name the most accurate one within a CPU budget."""
    from gestlet_training.settings import InputName
    from gestlet_training.settings_file import read_assignment, settings_text

    if target and target.exists():
        raise InputError(f"{target} exists, so it is left alone. Choose another name.")
    inputs = _names(input or ("video" if budget is None else "video,hands,body"))
    if not inputs or set(inputs) - set(get_args(InputName)):
        raise InputError(f"--input takes any of {','.join(get_args(InputName))}, got {input!r}.")
    grid = {
        name: [read_assignment(f"{name}={value}")[1] for value in _names(text)]
        for name, text in (("frames", frames), ("interval_s", interval), ("size", size))
    }
    tuning, progress = require("gestlet_training.tune", "train"), output.ConsoleProgress()
    trials = tuning.search(list_dataset(data), inputs, grid, epochs=epochs, seed=seed, progress=progress)
    if not as_json:
        output.table(["settings", "accuracy", "ms per second", ""], [trial.cells() for trial in trials])
    best = tuning.best_trial(trials, budget)
    if target:
        with staged(target, replace=False) as fresh:
            fresh.write_text(settings_text(best.settings), encoding="utf-8")
    if as_json:
        output.emit({"best": asdict(best), "trials": [asdict(trial) for trial in trials]})
    chosen = ["--settings", target] if target else [f"--set={name}={value}" for name, value in best.settings.items()]
    output.note(f"Next: {output.command('train', data, '-o', 'my.gestlet', *chosen)}")


def draw(
    checkpoint: CheckpointArgument,
    picture: Annotated[Path, Option("--output", "-o", help="The .png file to write.")],
    clip: Annotated[Path | None, Option(help="Draw what the model gets from the middle of this clip instead.")] = None,
) -> None:
    """Draw a video model's first-layer filters, or one hyperframe, with time from left to right."""
    if picture.suffix.lower() != ".png":
        raise InputError(f"--output must name a .png file, got {picture}.")
    saved = require("gestlet_training.checkpoint", "train").Checkpoint.load(checkpoint)
    require("gestlet_training.models.drawing", "train").draw(saved, picture, clip)
    output.note(f"Wrote {picture}.")


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in text.split(",") if name.strip())


def _show_formats(rows: "list[ExportedFormat]") -> None:
    output.table(
        ["format", "precision", "size", "accuracy", "agreement", "events", "time per step", "verified"],
        [
            [
                row.format,
                row.precision,
                output.size_text(row.size_bytes),
                f"{row.accuracy:.1%}",
                f"{row.agreement:.1%}",
                f"{row.same_events} of {row.float_events}",
                "not timed" if row.step_ms is None else f"{row.step_ms:.2f} ms",
                row.verified,
            ]
            for row in rows
        ],
    )
    for row in rows:
        output.note(f"{row.format}: kept {row.precision} ({row.reason}).")
