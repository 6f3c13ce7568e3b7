"""The verb `evaluate`."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gestlet.bundle import BUILT_IN, beside
from gestlet.cli import output
from gestlet.cli.options import (
    BackendOption,
    BundleArgument,
    FpsOption,
    JsonOption,
    LayoutOption,
    RegionOption,
    SensitivityOption,
    parse_region,
)
from gestlet.data.dataset import list_dataset
from gestlet.data.hints import FileHints
from gestlet.errors import InputError
from gestlet.evaluation.evaluator import Evaluator
from gestlet.evaluation.summary import summary
from gestlet.recognizer import Recognizer
from gestlet.trigger import AS_TRAINED


def evaluate(
    bundle: BundleArgument,
    data: Annotated[Path, Argument(help="Labelled clips or recordings, laid out as for training.")],
    backend: BackendOption = "onnx",
    sensitivity: SensitivityOption = AS_TRAINED,
    region: RegionOption = None,
    report: Annotated[Path | None, Option(help="The HTML page to write. By default, beside the bundle.")] = None,
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure accuracy and events on labelled data, through the real runtime."""
    from gestlet.evaluation.report.page import check_report_path, write_report  # slow to import

    hints = FileHints(fps=fps, layout=layout)
    if report and (report.suffix != ".html" or report.is_dir()):
        raise InputError(f"--report must name an .html file, got {report}.")
    with Recognizer.load(bundle, backend=backend, sensitivity=sensitivity, region=parse_region(region)) as recognizer:
        description = recognizer.description
        path = Path(f"{bundle}.gestlet" if bundle in BUILT_IN else bundle)
        report = report or beside(path, "evaluation.html")
        with suppress(PermissionError):  # another user's report cannot be read; that is said below
            check_report_path(report, "Name another page with --report.")
        evaluator = Evaluator.of(recognizer)
        outcomes = evaluator.evaluate(list_dataset(data, hints), output.ConsoleProgress())
        try:
            write_report(
                report,
                f"Evaluating {path.name}",
                f"On {data.resolve().name}, with the {backend} backend.",
                replace(description, trigger=description.trigger.at_sensitivity(sensitivity)),
                outcomes,
                evaluator.reader.read,
            )
            output.note(f"Wrote {report}.")
        except OSError as error:  # a bundle may well lie in a folder that cannot be written
            output.note(f"No report was written ({error}). Name a place for it with --report.")
            report = None
    figures = summary(outcomes, description.labels)
    if as_json:
        output.emit(figures | {"report": report and str(report)})
    else:
        output.line(output.figures_text(figures).replace("; ", "\n"))
