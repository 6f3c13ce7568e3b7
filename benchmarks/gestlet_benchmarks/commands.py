"""The verbs `evaluate` and `benchmark`."""

from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gestlet.bundle import STARTER, Bundle, beside
from gestlet.cli import output
from gestlet.cli.options import (
    BackendOption,
    BundleArgument,
    FpsOption,
    JsonOption,
    LayoutOption,
    SensitivityOption,
    bare_arrays,
)
from gestlet.clips import Clip
from gestlet.data.dataset import Item, list_dataset
from gestlet.data.reading import points_clip
from gestlet.errors import InputError
from gestlet.recognizer import Recognizer
from gestlet_benchmarks import machine, tables


def evaluate(
    bundle: BundleArgument,
    data: Annotated[Path, Argument(help="Labelled clips or recordings, laid out as for training.")],
    backend: BackendOption = "onnx",
    sensitivity: SensitivityOption = 0.5,
    report: Annotated[Path | None, Option(help="The HTML page to write. By default, beside the bundle.")] = None,
    layout: LayoutOption = None,
    fps: FpsOption = None,
    as_json: JsonOption = False,
) -> None:
    """Measure accuracy and events on labelled data, through the real runtime."""
    from dataclasses import replace

    from gestlet.evaluation import evaluator as evaluation
    from gestlet.evaluation.report.page import check_report_path, write_report

    bare = bare_arrays(layout, fps)
    if report and (report.suffix != ".html" or report.is_dir()):
        raise InputError(f"--report must name an .html file, got {report}.")
    with Recognizer.load(bundle, backend=backend, sensitivity=sensitivity) as recognizer:
        description, path = recognizer.description, recognizer.bundle.path
        report = report or beside(Path(path.name) if path == STARTER else path, "evaluation.html")
        with suppress(PermissionError):  # another user's report cannot be read; that is said below
            check_report_path(report, "Name another page with --report.")
        outcomes = evaluation.evaluate(recognizer, list_dataset(data, bare), bare, output.ConsoleProgress())
        summary = evaluation.summary(outcomes, description.labels)

        def read(item: Item) -> Clip:
            if item.holds_keypoints:
                return points_clip(item.keypoints(bare), description.input, item.path)
            return recognizer.read(item.path)

        used = replace(description, trigger=description.trigger.at_sensitivity(sensitivity))
        try:
            write_report(
                report,
                f"Evaluating {path.name}",
                f"On {data.resolve().name}, with the {backend} backend.",
                used,
                outcomes,
                read,
            )
            output.note(f"Wrote {report}.")
        except OSError as error:  # a bundle may well lie in a folder that cannot be written
            output.note(f"No report was written ({error}). Name a place for it with --report.")
            report = None
    if as_json:
        output.emit(summary | {"report": report and str(report)})
    else:
        output.line(output.figures_text(summary).replace("; ", "\n"))


def benchmark(
    paths: Annotated[list[str] | None, Argument(metavar="[BUNDLE]", help="By default, the starter model.")] = None,
    device: Literal["local", "pi", "android"] = "local",
    host: Annotated[str | None, Option(help="For pi: user@pi, reached with ssh. For android: a serial.")] = None,
    video: Annotated[Path | None, Option(help="Footage to time on. A tracker is timed only with this.")] = None,
    seconds: Annotated[float, Option(min=1, max=3600, help="Of video, pushed as fast as it goes.")] = 30,
    sustain: Annotated[
        float | None, Option(min=0, max=3600, help="Seconds at a camera's pace: 60 on a device.")
    ] = None,
    compare: Annotated[bool, Option("--compare", help="Show saved results (A.json B.json) side by side.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure time per stage, CPU, memory, start-up and size on a device."""
    paths = paths or []
    if compare:
        if len(paths) < 2:
            raise InputError("--compare needs two or more results: gestlet benchmark --compare A.json B.json")
        results = tables.read_results(paths)
        output.emit(results) if as_json else output.table(*tables.side_by_side(results))
        return
    if len(paths) > 1:
        raise InputError("Give one bundle, or add --compare to show saved results.")
    bundle = Bundle.open(paths[0] if paths else "starter")
    for name in bundle.manifest.files:
        bundle.checked(name)
    sustain_s = 60 * (device != "local") if sustain is None else sustain
    if device == "android":
        from gestlet_benchmarks.devices.adb import benchmark_over_adb

        if video:
            raise InputError("--video is for local and pi; the Android benchmark makes its own frames.")
        result = benchmark_over_adb(bundle, host, seconds=seconds, sustain_s=sustain_s)
    elif host and device == "pi":
        from gestlet_benchmarks.devices.ssh import benchmark_over_ssh

        output.note(f"Measuring on {host}. The first run there also installs the runtime, which takes minutes.")
        result = benchmark_over_ssh(bundle, host, seconds=seconds, sustain_s=sustain_s, video=video)
        if not result["board"].startswith("Raspberry Pi"):
            output.note(f"{host} is not a Raspberry Pi, so these are not a Pi's figures.")
    elif host or (device == "pi" and not machine.is_raspberry_pi()):
        raise InputError(
            f"This machine ({machine.board()}) is not a Raspberry Pi. Run `gestlet benchmark --device pi` on the Pi "
            "itself, or from here with `--device pi --host user@pi`."
        )
    else:
        from gestlet_benchmarks.benchmark import run_benchmark

        result = run_benchmark(bundle, device, seconds=seconds, sustain_s=sustain_s, video=video)
    for name, reason in result["skipped"].items():
        output.note(f"{name} was not run: {reason}")
    output.emit(result) if as_json else output.table(*tables.side_by_side({device: result}))
