"""The verbs `train`, `export`, `tune` and `draw`.

A base install has this module too, so whatever needs the [train] extra is imported as a verb runs.
"""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gestlet.cli import output
from gestlet.cli.options import FpsOption, JsonOption, LayoutOption
from gestlet.data.hints import FileHints
from gestlet.data.splits import list_splits
from gestlet.errors import InputError, require
from gestlet.outputs.atomic import staged
from gestlet_export.request import PRECISIONS
from gestlet_training.exporting import export_checkpoint
from gestlet_training.models.design import PRESETS, SWITCHES
from gestlet_training.models.table import MODELS

if TYPE_CHECKING:
    from types import ModuleType

    from gestlet_export.bundling import ExportedFormat
    from gestlet_training.train import Trained
    from gestlet_training.tune import Trial

DataArgument = Annotated[Path, Argument(help="A folder with DATA/<label>/<clip>, or with recordings and events.csv.")]
CheckpointArgument = Annotated[Path, Argument(help="The .checkpoint folder that training wrote.")]
OutputOption = Annotated[Path, Option("--output", "-o", help="The bundle to write, such as swipes.gestlet.")]


def train(
    data: DataArgument,
    bundle: OutputOption,
    input: Annotated[
        str | None, Option(help="video, body, hands or body+hands. By default, whichever does best on held-out people.")
    ] = None,
    model: Annotated[str | None, Option(help=", ".join(MODELS))] = None,
    preset: Annotated[str | None, Option(help=f"A hyperframe's shape: {', '.join(PRESETS)}.")] = None,
    held: Annotated[list[str] | None, Option(help="A gesture that is a held pose; may be repeated.")] = None,
    moving: Annotated[list[str] | None, Option(help="A gesture that is not; may be repeated.")] = None,
    epochs: Annotated[int | None, Option(help="Passes over the gestures. By default, set by their number.")] = None,
    seed: Annotated[int | None, Option(help="0 by default.")] = None,
    switches: Annotated[str | None, Option(help=f"For pose-enhanced, any of {','.join(SWITCHES)}.")] = None,
    start_from: Annotated[
        str | None, Option(help="starter or a checkpoint, to add gestures to; imagenet; or scratch.")
    ] = None,
    freeze: Annotated[bool, Option("--freeze", help="Train only a new linear classifier.")] = False,
    teacher: Annotated[str | None, Option(help="A bundle with the same gestures, or starter, to distil.")] = None,
    file: Annotated[Path | None, Option("--settings", help="A TOML file of settings. Options override it.")] = None,
    assignments: Annotated[list[str] | None, Option("--set", metavar="KEY=VALUE", help="Any setting.")] = None,
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model, and write its bundle and checkpoint."""
    options = {
        "input": input,
        "model": model,
        "preset": preset,
        "held": held,
        "moving": moving,
        "epochs": epochs,
        "seed": seed,
        "switches": switches,
        "start_from": start_from,
        "freeze": freeze or None,  # an absent flag must not override the file
        "teacher": teacher,
    }
    settings = _module("settings_file").gather_settings(file, assignments or (), options)
    parts = list_splits(data, FileHints(fps=fps, layout=layout))
    progress = output.ConsoleProgress()
    trained = _module("train").train(parts.train, bundle, settings, progress, val=parts.val, test=parts.test)
    if trained is not None:  # of several processes, only the first has a result
        _show_trained(trained, as_json)


def _show_trained(trained: "Trained", as_json: bool) -> None:
    if trained.estimate:
        figures = output.figures_text(trained.estimate)
        output.note(f"Estimate, from holding out {trained.held_out}:\n  {figures}")
        output.note(_module("fit.estimate").expectation(trained.ranges))
    check = trained.check
    output.note(
        f"With its thresholds, the finished model detects {check['detection_rate']:.0%} of {check['gestures']} "
        f"gestures that it was trained on, with {check['false_events']} false event(s)."
    )
    output.note(trained.quiet.sentence)
    if trained.test:
        output.note(f"On the test data:\n  {output.figures_text(trained.test)}")
    if trained.advice:
        output.note(trained.advice)
    if as_json:
        values = asdict(trained)
        values["description"] = trained.description.to_json()
        for name in ("bundle", "checkpoint", "report"):
            values[name] = str(values[name])
        output.emit(values)
    else:
        _show_formats(trained.formats)
    output.note(f"Wrote {trained.bundle}, {trained.checkpoint} and {trained.report}.")
    output.note(f"Next: {output.command('run', trained.bundle, 'SOURCE')}")


def export(
    checkpoint: CheckpointArgument,
    bundle: OutputOption,
    to: Annotated[str, Option(help="Any of onnx,executorch,coreml.")] = "onnx",
    precision: Annotated[str, Option(help=f"{', '.join(PRECISIONS)}. auto keeps int8 where it wins.")] = "auto",
    as_json: JsonOption = False,
) -> None:
    """Add formats to a bundle, or replace them; each is run against the float model first."""
    exported = export_checkpoint(checkpoint, bundle, to, precision, output.ConsoleProgress())
    if as_json:
        output.emit(asdict(exported) | {"bundle": str(bundle)})
    else:
        _show_formats(exported.formats)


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
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train several models briefly, and name the most accurate one within a CPU budget."""
    settings_file = _module("settings_file")
    if target and target.exists():
        raise InputError(f"{target} exists, so it is left alone. Choose another name.")
    inputs = _inputs_to_try(input, budget)
    grid = {}
    for name, text in {"frames": frames, "interval_s": interval, "size": size}.items():
        grid[name] = [settings_file.read_assignment(f"{name}={value}")[1] for value in _comma_list(text)]

    tuning = _module("tune")
    items = list_splits(data, FileHints(fps=fps, layout=layout)).train
    trials = tuning.search(items, inputs, grid, epochs=epochs, seed=seed, progress=output.ConsoleProgress())
    if not as_json:
        output.table(["settings", "accuracy", "ms per second", ""], map(_trial_cells, trials))
    best = tuning.best_trial(trials, budget)

    if target:
        with staged(target, replace=False) as fresh:
            fresh.write_text(settings_file.settings_text(best.settings), encoding="utf-8")
        options = ["--settings", str(target)]
    else:
        options = [f"--set={name}={value}" for name, value in best.settings.items()]
    options += [f"--{name}={value}" for name, value in {"layout": layout, "fps": fps}.items() if value]
    if as_json:
        output.emit({"best": asdict(best), "trials": [asdict(trial) for trial in trials]})
    output.note(f"Next: {output.command('train', data, '-o', 'my.gestlet', *options)}")


def _inputs_to_try(text: str | None, budget: float | None) -> tuple[str, ...]:
    if not text:
        return ("video",) if budget is None else ("video", "hands", "body")
    inputs = _comma_list(text)
    known = _module("settings").INPUT_NAMES
    if not inputs or set(inputs) - set(known):
        raise InputError(f"--input takes any of {','.join(known)}, got {text!r}.")
    return inputs


def _trial_cells(trial: "Trial") -> list[str]:
    settings = " ".join(f"{name}={value}" for name, value in trial.settings.items())
    if trial.skipped:
        return [settings, "", "", trial.skipped]
    return [settings, f"{trial.accuracy:.1%}", f"{trial.cpu_ms_per_s:.1f}", ""]


def draw(
    checkpoint: CheckpointArgument,
    picture: Annotated[Path, Option("--output", "-o", help="The .png file to write.")],
    clip: Annotated[Path | None, Option(help="Draw what the model gets from the middle of this clip instead.")] = None,
) -> None:
    """Draw a video model's first-layer filters, or one hyperframe, with time from left to right."""
    if picture.suffix.lower() != ".png":
        raise InputError(f"--output must name a .png file, got {picture}.")
    loaded = _module("checkpoint").Checkpoint.load(checkpoint)
    _module("models.drawing").draw(loaded, picture, clip)
    output.note(f"Wrote {picture}.")


def _module(name: str) -> "ModuleType":
    """A module of this package, or the error that names the missing extra."""
    return require(f"gestlet_training.{name}", "train")


def _comma_list(text: str) -> tuple[str, ...]:
    return tuple(part.strip().lower() for part in text.split(",") if part.strip())


def _show_formats(rows: "list[ExportedFormat]") -> None:
    header = ["format", "precision", "size", "accuracy", "agreement", "events", "time per step", "verified"]
    output.table(header, map(_format_cells, rows))
    for row in rows:
        output.note(f"{row.format}: kept {row.precision} ({row.reason}).")


def _format_cells(row: "ExportedFormat") -> list[str]:
    return [
        row.format,
        row.precision,
        output.size_text(row.size_bytes),
        f"{row.accuracy:.1%}",
        f"{row.agreement:.1%}",
        f"{row.same_events} of {row.float_events}",
        "not timed" if row.step_ms is None else f"{row.step_ms:.2f} ms",
        row.verified,
    ]
