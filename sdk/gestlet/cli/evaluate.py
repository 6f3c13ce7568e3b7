"""The verb `evaluate`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from gestlet import workflow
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
    result = workflow.evaluate(
        bundle,
        data,
        backend=backend,
        sensitivity=sensitivity,
        region=parse_region(region),
        report=report,
        fps=fps,
        layout=layout,
    )
    if as_json:
        tables = {"per_class": result.per_class, "per_person": result.per_person, "confusion": result.confusion}
        output.emit({**result.figures, **tables, "report": result.report and str(result.report)})
    else:
        output.line(output.figures_text(result.figures).replace("; ", "\n"))
