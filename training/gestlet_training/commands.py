"""The verbs `train` and `export`. Torch is imported only when one of them runs."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from gestlet.cli import output
from gestlet.cli.options import FpsOption, JsonOption, LayoutOption, bare_arrays
from gestlet.data.dataset import list_dataset
from gestlet.errors import require
from gestlet_export.request import PRECISIONS, check_request
from gestlet_training.settings import INPUTS, KEYPOINT_MODELS, SWITCHES, VIDEO_MODELS, Settings

if TYPE_CHECKING:
    from gestlet_export.bundling import Row

OutputOption = Annotated[Path, Option("--output", "-o", help="The bundle to write, such as swipes.gestlet.")]


def train(
    data: Annotated[Path, Argument(help="A folder with DATA/<label>/<clip>, or with recordings and events.csv.")],
    bundle: OutputOption,
    input: Annotated[str | None, Option(help=f"{', '.join(INPUTS)}. By default, what the files hold.")] = None,
    model: Annotated[str | None, Option(help=", ".join(VIDEO_MODELS + KEYPOINT_MODELS))] = None,
    epochs: Annotated[int | None, Option(help="Passes over the gestures. By default, set by their number.")] = None,
    seed: int = 0,
    switches: Annotated[str, Option(help="The additions that pose-enhanced has.")] = ",".join(SWITCHES),
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Train a model, and write its bundle and checkpoint."""
    bare = bare_arrays(layout, fps)
    settings = Settings(input=input, model=model, epochs=epochs, seed=seed, switches=_names(switches), bare=bare)
    items = list_dataset(data, bare)
    trained = require("gestlet_training.training", "train").train(items, bundle, settings, output.ConsoleProgress())
    description, estimate = trained.description, trained.estimate
    if estimate:
        output.note(f"Estimate, from holding out {trained.held_out}:\n  {output.figures_text(estimate)}")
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
    checkpoint: Annotated[Path, Argument(help="The .checkpoint folder that training wrote.")],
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


def _names(text: str) -> tuple[str, ...]:
    return tuple(name.strip().lower() for name in text.split(",") if name.strip())


def _show_formats(rows: "list[Row]") -> None:
    output.table(
        ["format", "precision", "size", "accuracy", "agreement", "time per step", "verified"],
        [
            [
                row.format,
                row.precision,
                output.size_text(row.size_bytes),
                f"{row.accuracy:.1%}",
                f"{row.agreement:.1%}",
                "not timed" if row.step_ms is None else f"{row.step_ms:.2f} ms",
                row.verified,
            ]
            for row in rows
        ],
    )
    for row in rows:
        output.note(f"{row.format}: kept {row.precision} ({row.reason}).")
