"""An Android device, through `adb` and the demo app's benchmark."""

import json
import secrets
import shlex
import shutil
import subprocess
from contextlib import suppress
from typing import Any

from gestlet.bundle import MANIFEST, Bundle
from gestlet.errors import GestletError

APP = "dev.gestlet.demo"
_RESULT_PREFIX = "INSTRUMENTATION_RESULT: gestlet="
_NOT_READ_ON_ANDROID = ("tracker/", "model.mlpackage/")

_COMMAND_TIMEOUT_S = 60
_CLEAN_UP_TIMEOUT_S = 5  # short, since the device may be gone
# The benchmark also warms up, and runs each format twice, perhaps on a slow phone.
_BENCHMARK_OVERHEAD_S = 300
_BENCHMARK_SLOWDOWN = 5
_ERROR_CHARACTERS = 600  # the cause stands at the end of the output


def benchmark_over_adb(
    bundle: Bundle,
    serial: str | None,
    *,
    seconds: float,
    sustain_s: float,
) -> dict[str, Any]:
    if not shutil.which("adb"):
        raise GestletError(
            "--device android needs the `adb` program. Install Android's platform tools.",
        )
    if "package:" not in _adb(serial, "shell", f"pm path {APP} || true"):
        raise GestletError(
            f"The benchmark runs in the demo app ({APP}). Install it: `gradle installRelease` in demo_app/android.",
        )
    folder = f"/data/local/tmp/gestlet-{secrets.token_hex(6)}"
    timeout_s = _BENCHMARK_OVERHEAD_S + _BENCHMARK_SLOWDOWN * (seconds + sustain_s)
    try:
        _push_bundle(serial, bundle, folder)
        script = _benchmark_script(folder, seconds, sustain_s)
        printed = _adb(serial, "shell", script, timeout_s=timeout_s)
        if not printed.strip():  # adb can exit with 0 when its device goes away
            raise _lost_device("the benchmark ended without a word")
    except BaseException:
        with suppress(GestletError):
            _adb(serial, "shell", _clean_up_script(folder), timeout_s=_CLEAN_UP_TIMEOUT_S)
        raise
    return _parse_result(printed)


def _push_bundle(serial: str | None, bundle: Bundle, folder: str) -> None:
    for name in (MANIFEST, *bundle.manifest.files):
        if not name.startswith(_NOT_READ_ON_ANDROID):
            _adb(serial, "push", str((bundle.path / name).resolve()), f"{folder}/{name}")


def _clean_up_script(folder: str) -> str:
    return f"am force-stop {APP}; rm -rf {folder}"


def _benchmark_script(folder: str, seconds: float, sustain_s: float) -> str:
    """adbd hangs up on its shell when the connection goes, so the shell itself then cleans up."""
    arguments = f"-e bundle {folder} -e seconds {seconds} -e sustain {sustain_s}"
    commands = [
        f"trap {shlex.quote(_clean_up_script(folder))} EXIT",
        "trap exit HUP INT TERM PIPE",
        f"chmod -R a+rX {folder}",
        # A shell acts on a signal while it waits for a job, but not during a command of its own.
        f"am instrument -w {arguments} {APP}/.BenchmarkInstrumentation & wait $!",
    ]
    return "; ".join(commands)


def _parse_result(printed: str) -> dict[str, Any]:
    for line in printed.splitlines():
        if line.startswith(_RESULT_PREFIX):
            result: dict[str, Any] = json.loads(line.removeprefix(_RESULT_PREFIX))
            return result
    raise GestletError(
        f"The benchmark failed on the device: {printed.strip()[-_ERROR_CHARACTERS:]}",
    )


def _adb(serial: str | None, *arguments: str, timeout_s: float = _COMMAND_TIMEOUT_S) -> str:
    """Run adb, and return what it printed."""
    device_options = ["-s", serial] if serial else []
    try:
        process = subprocess.run(
            ["adb", *device_options, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=timeout_s,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise _lost_device(f"no answer in {timeout_s:.0f} s") from None
    if process.returncode:
        printed = (process.stderr or process.stdout).strip()
        raise _lost_device(printed[-_ERROR_CHARACTERS:] or "it ended without a word")
    return process.stdout


def _lost_device(detail: str) -> GestletError:
    return GestletError(
        f"adb could not reach the device, or lost it ({detail}). "
        "Check the cable and that USB debugging is allowed; "
        "with several devices, name one from `adb devices` with --host.",
    )
