"""The verb `benchmark`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from gestlet.bundle import Bundle
from gestlet.cli import output
from gestlet.cli.options import (
    JsonOption,
)
from gestlet.errors import InputError
from gestlet_benchmarks import machine, tables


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
