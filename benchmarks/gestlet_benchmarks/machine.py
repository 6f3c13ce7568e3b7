"""Facts about the machine that a benchmark runs on."""

import platform
import shutil
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from gestlet.version import __version__

_BOARD = Path("/proc/device-tree/model")
_TEMPERATURE = Path("/sys/class/thermal/thermal_zone0/temp")
_THROTTLE_BITS = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")


def board() -> str:
    if _BOARD.is_file():
        return _BOARD.read_text().strip("\0\n ")
    lines = Path("/proc/cpuinfo").read_text().splitlines() if platform.system() == "Linux" else []
    return next(
        (line.partition(":")[2].strip() for line in lines if line.startswith("model name")), platform.processor()
    )


def is_raspberry_pi() -> bool:
    return board().startswith("Raspberry Pi")


def describe() -> dict[str, object]:
    versions = {"python": platform.python_version(), "gestlet": __version__}
    for name in ("numpy", "onnxruntime", "executorch", "ai-edge-litert"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {"board": board(), "os": platform.platform(), "architecture": platform.machine(), "versions": versions}


def temperature_c() -> float | None:
    return int(_TEMPERATURE.read_text()) / 1000 if _TEMPERATURE.is_file() else None


def throttling() -> list[str] | None:
    """What a Raspberry Pi's firmware is doing now to hold the CPU back; None on other machines."""
    if not shutil.which("vcgencmd"):
        return None
    answer = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, text=True, check=False)
    if answer.returncode:  # the user is not in the `video` group
        return None
    flags = int(answer.stdout.partition("=")[2], 16)
    return [name for bit, name in enumerate(_THROTTLE_BITS) if flags >> bit & 1]
