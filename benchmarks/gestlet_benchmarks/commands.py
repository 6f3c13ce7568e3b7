"""The verb `benchmark`. Each way to measure is imported only when used, so that `--help` is quick."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from gestlet.bundle import Bundle
from gestlet.cli import output
from gestlet.cli.options import JsonOption
from gestlet.errors import InputError
from gestlet_benchmarks import machine, tables

_DEVICE_SUSTAIN_S = 60  # long enough for a small board to warm up

Device = Literal["local", "pi", "android"]


def benchmark(
    paths: Annotated[
        list[str] | None,
        Argument(metavar="[BUNDLE]", help="By default, the starter model."),
    ] = None,
    device: Device = "local",
    host: Annotated[
        str | None,
        Option(help="For pi: user@pi, reached with ssh. For android: a serial."),
    ] = None,
    video: Annotated[
        Path | None,
        Option(help="Footage to time on. A tracker is timed only with this."),
    ] = None,
    seconds: Annotated[
        float,
        Option(min=1, max=3600, help="Of video, pushed as fast as it goes."),
    ] = 30,
    sustain: Annotated[
        float | None,
        Option(min=0, max=3600, help="Seconds at a camera's pace: 60 on a device."),
    ] = None,
    compare: Annotated[
        bool,
        Option("--compare", help="Show saved results (A.json B.json) side by side."),
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Measure time per stage, CPU, memory, start-up and size on a device."""
    if compare:
        _compare(paths or [], as_json=as_json)
        return
    bundle = _checked_bundle(paths or ["starter"])
    if sustain is None:
        sustain = 0 if device == "local" else _DEVICE_SUSTAIN_S
    result = _measure(bundle, device, host, seconds=seconds, sustain_s=sustain, video=video)
    for name, reason in result["skipped"].items():
        output.note(f"{name} was not run: {reason}")
    if as_json:
        output.emit(result)
    else:
        output.table(*tables.side_by_side({device: result}))


def _compare(paths: list[str], *, as_json: bool) -> None:
    if len(paths) < 2:
        raise InputError(
            "--compare needs two or more results: gestlet benchmark --compare A.json B.json",
        )
    results = tables.read_results(paths)
    if as_json:
        output.emit(results)
    else:
        output.table(*tables.side_by_side(results))


def _checked_bundle(paths: list[str]) -> Bundle:
    """Every file is checked here, so that a damaged one is not first sent to a device."""
    if len(paths) > 1:
        raise InputError("Give one bundle, or add --compare to show saved results.")
    bundle = Bundle.open(paths[0])
    for name in bundle.manifest.files:
        bundle.checked(name)
    return bundle


def _measure(
    bundle: Bundle,
    device: Device,
    host: str | None,
    *,
    seconds: float,
    sustain_s: float,
    video: Path | None,
) -> dict[str, Any]:
    if device == "android":
        from gestlet_benchmarks.devices.adb import benchmark_over_adb

        if video:
            raise InputError(
                "--video is for local and pi; the Android benchmark makes its own frames.",
            )
        return benchmark_over_adb(bundle, host, seconds=seconds, sustain_s=sustain_s)

    if device == "pi" and host:
        from gestlet_benchmarks.devices.ssh import benchmark_over_ssh

        output.note(
            f"Measuring on {host}. The first run there also installs the runtime, which takes minutes.",
        )
        result = benchmark_over_ssh(bundle, host, seconds=seconds, sustain_s=sustain_s, video=video)
        if not result["board"].startswith(machine.RASPBERRY_PI):
            output.note(f"{host} is not a Raspberry Pi, so these are not a Pi's figures.")
        return result

    if host or (device == "pi" and not machine.is_raspberry_pi()):
        raise InputError(
            f"This machine ({machine.board()}) is not a Raspberry Pi. "
            "Run `gestlet benchmark --device pi` on the Pi itself, "
            "or from here with `--device pi --host user@pi`.",
        )
    from gestlet_benchmarks.benchmark import run_benchmark

    return run_benchmark(bundle, device, seconds=seconds, sustain_s=sustain_s, video=video)
