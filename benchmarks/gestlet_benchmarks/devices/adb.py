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
_ANSWER = "INSTRUMENTATION_RESULT: gestlet="


def _lost(detail: str) -> GestletError:
    return GestletError(
        f"adb could not reach the device, or lost it ({detail}). Check the cable and that USB debugging is allowed; "
        "with several devices, name one from `adb devices` with --host."
    )


def benchmark_over_adb(bundle: Bundle, serial: str | None, *, seconds: float, sustain_s: float) -> dict[str, Any]:
    if not shutil.which("adb"):
        raise GestletError("--device android needs the `adb` program. Install Android's platform tools.")

    def adb(*arguments: str, timeout_s: float = 60) -> str:
        command = ["adb", *(["-s", serial] if serial else []), *arguments]
        try:
            done = subprocess.run(
                command,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                text=True,
                errors="replace",
                timeout=timeout_s,
                check=False,
            )
            if not done.returncode:
                return done.stdout
            detail = (done.stderr or done.stdout).strip()[-400:] or "it ended without a word"
        except subprocess.TimeoutExpired:
            detail = f"no answer in {timeout_s:.0f} s"
        raise _lost(detail)

    if "package:" not in adb("shell", f"pm path {APP} || true"):
        raise GestletError(
            f"The benchmark runs in the demo app ({APP}). Install it: `gradle installDebug` in demo_app/android."
        )
    folder = f"/data/local/tmp/gestlet-{secrets.token_hex(6)}"
    clean_up = f"am force-stop {APP}; rm -rf {folder}"
    measure = [
        "am",
        "instrument",
        "-w",
        "-e",
        "bundle",
        folder,
        "-e",
        "seconds",
        str(seconds),
        "-e",
        "sustain",
        str(sustain_s),
    ]
    try:
        for name in (MANIFEST, *bundle.manifest.files):
            if not name.startswith(("tracker/", "model.mlpackage/")):
                adb("push", str((bundle.path / name).resolve()), f"{folder}/{name}")
        # adbd hangs up on its shell when the connection goes, so the shell itself then cleans up.
        script = (
            f"trap {shlex.quote(clean_up)} EXIT; trap exit HUP INT TERM PIPE; chmod -R a+rX {folder}; "
            f"{shlex.join([*measure, f'{APP}/.BenchmarkInstrumentation'])} & wait $!"
        )
        said = adb("shell", script, timeout_s=300 + 5 * (seconds + sustain_s))
        if not said.strip():  # adb can exit with 0 when its device goes away
            raise _lost("the benchmark ended without a word")
    except BaseException:
        with suppress(GestletError):
            adb("shell", clean_up, timeout_s=5)
        raise
    for line in said.splitlines():
        if line.startswith(_ANSWER):
            result: dict[str, Any] = json.loads(line.removeprefix(_ANSWER))
            return result
    raise GestletError(f"The benchmark failed on the device: {said.strip()[-600:]}")
