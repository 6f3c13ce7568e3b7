"""`train`, `evaluate` and `export` for programs and notebooks. Each imports what it needs only as it runs."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gestlet.data.hints import FileHints
from gestlet.engines import Backend
from gestlet.errors import require
from gestlet.outputs.progress import Progress
from gestlet.pixels import Region
from gestlet.trigger import AS_TRAINED

if TYPE_CHECKING:
    from gestlet.evaluation.evaluating import Evaluation
    from gestlet_training.exporting import Exported
    from gestlet_training.train import Trained

AnyPath = str | os.PathLike[str]


def train(
    data: AnyPath,
    bundle: AnyPath,
    *,
    fps: float | None = None,
    layout: str | None = None,
    settings: AnyPath | None = None,
    quiet: bool = False,
    **values: Any,
) -> "Trained":
    """Train a model, and write its bundle, its checkpoint and its report. This needs the [train] extra.

    Args:
        fps: with `layout`, for files that do not state their frame rate or their joints.
        settings: a TOML file of settings.
        quiet: show no progress.
        values: any settings, such as `input="hands"` or `seed=1`. They override the file.
    """
    from gestlet.data.splits import list_splits

    file = Path(settings) if settings else None
    chosen = require("gestlet_training.settings_file", "train").gather_settings(file, (), values)
    parts = list_splits(Path(data), FileHints(fps=fps, layout=layout))
    trained: Trained | None = require("gestlet_training.train", "train").train(
        parts.train, Path(bundle), chosen, _progress(quiet), val=parts.val, test=parts.test
    )
    if trained is None:  # of several processes, only the first has a result to go on with
        raise SystemExit
    return trained


def evaluate(
    bundle: AnyPath,
    data: AnyPath,
    *,
    backend: Backend = "onnx",
    sensitivity: float = AS_TRAINED,
    region: Region | None = None,
    report: AnyPath | None = None,
    fps: float | None = None,
    layout: str | None = None,
    quiet: bool = False,
) -> "Evaluation":
    """Measure accuracy and events on labelled data, and write the page `report`, by default beside the bundle."""
    from gestlet.evaluation.evaluating import evaluate_folder

    return evaluate_folder(
        os.fspath(bundle),
        Path(data),
        backend=backend,
        sensitivity=sensitivity,
        region=region,
        report=Path(report) if report else None,
        hints=FileHints(fps=fps, layout=layout),
        progress=_progress(quiet),
    )


def export(
    checkpoint: AnyPath,
    bundle: AnyPath,
    to: str | Sequence[str] = "onnx",
    *,
    precision: str = "auto",
    quiet: bool = False,
) -> "Exported":
    """Add formats to a bundle, or replace them: any of onnx, executorch and coreml. This needs the [train] extra."""
    export_checkpoint = require("gestlet_training.exporting", "train").export_checkpoint
    exported: Exported = export_checkpoint(Path(checkpoint), Path(bundle), to, precision, _progress(quiet))
    return exported


def _progress(quiet: bool) -> Progress:
    from gestlet.cli.output import ConsoleProgress
    from gestlet.outputs.notebook import NotebookProgress, is_in_notebook

    if quiet:
        return Progress()
    return NotebookProgress() if is_in_notebook() else ConsoleProgress()
