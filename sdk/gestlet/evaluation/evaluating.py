"""Measures a bundle on a data folder, and writes the report."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from gestlet.bundle import BUILT_IN, beside
from gestlet.data.dataset import list_dataset
from gestlet.data.hints import FileHints
from gestlet.data.splits import folder_to_evaluate
from gestlet.engines import Backend
from gestlet.errors import InputError
from gestlet.evaluation.evaluator import Evaluator
from gestlet.evaluation.report.page import check_report_path, write_report
from gestlet.evaluation.summary import Figures, summary
from gestlet.outputs.notebook import report_frame
from gestlet.outputs.progress import Progress
from gestlet.pixels import Region
from gestlet.recognizer import Recognizer


@dataclass(frozen=True, slots=True, kw_only=True)
class Evaluation:
    """A notebook shows it as its report."""

    figures: Figures
    """Such as `accuracy`, `detection_rate`, `false_per_gesture` and `false_per_hour`."""
    per_class: dict[str, Figures]
    per_person: dict[str, Figures]
    confusion: dict[str, dict[str, int]]
    """For each true label, how many of its clips got each label."""
    report: Path | None
    """None if its folder cannot be written."""

    def _repr_html_(self) -> str | None:
        return report_frame(self.report)


def evaluate_folder(
    bundle: str,
    data: Path,
    *,
    backend: Backend,
    sensitivity: float,
    region: Region | None,
    report: Path | None,
    hints: FileHints,
    progress: Progress,
) -> Evaluation:
    if report and (report.suffix != ".html" or report.is_dir()):
        raise InputError(f"--report must name an .html file, got {report}.")
    with Recognizer.load(bundle, backend=backend, sensitivity=sensitivity, region=region) as recognizer:
        description = recognizer.description
        path = Path(f"{bundle}.gestlet" if bundle in BUILT_IN else bundle)
        report = report or beside(path, "evaluation.html")
        with suppress(PermissionError):  # another user's report cannot be read; that is said below
            check_report_path(report, "Name another page with --report.")
        folder = folder_to_evaluate(data)
        if folder != data:
            progress.note(f"The data is divided into parts. This evaluates {folder}.")
        evaluator = Evaluator.of(recognizer)
        outcomes = evaluator.evaluate(list_dataset(folder, hints), progress)
        try:
            write_report(
                report,
                f"Evaluating {path.name}",
                f"On {folder.resolve().name}, with the {backend} backend.",
                replace(description, trigger=description.trigger.at_sensitivity(sensitivity)),
                outcomes,
                evaluator.reader.read,
            )
            progress.note(f"Wrote {report}.")
        except OSError as error:  # a bundle may well lie in a folder that cannot be written
            progress.note(f"No report was written ({error}). Name a place for it with --report.")
            report = None
    figures = summary(outcomes, description.labels)
    tables = {name: figures.pop(name) for name in ("per_class", "per_person", "confusion")}
    return Evaluation(figures=figures, report=report, **tables)
