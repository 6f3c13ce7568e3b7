"""Facts about the machine that a benchmark runs on."""

import platform
import shutil
import subprocess
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from gestlet.version import __version__

RASPBERRY_PI = "Raspberry Pi"
"""How the name of every such board starts."""

_BOARD = Path("/proc/device-tree/model")
_TEMPERATURE = Path("/sys/class/thermal/thermal_zone0/temp")
# The bits of `vcgencmd get_throttled` that tell of the present. The higher ones tell of the past.
_THROTTLING_BY_BIT = {
    0b0001: "under-voltage",
    0b0010: "frequency capped",
    0b0100: "throttled",
    0b1000: "soft temperature limit",
}


def board() -> str:
    """The name of a single-board computer, or else that of the processor."""
    if _BOARD.is_file():
        return _BOARD.read_text().strip("\0\n ")
    if platform.system() == "Linux":
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            key, _, value = line.partition(":")
            if key.strip() == "model name":
                return value.strip()
    return platform.processor()


def is_raspberry_pi() -> bool:
    return board().startswith(RASPBERRY_PI)


def describe() -> dict[str, object]:
    versions = {"python": platform.python_version(), "gestlet": __version__}
    for name in ("numpy", "onnxruntime", "executorch"):
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return {
        "board": board(),
        "os": platform.platform(),
        "architecture": platform.machine(),
        "versions": versions,
    }


def temperature_c() -> float | None:
    if not _TEMPERATURE.is_file():
        return None
    millidegrees = int(_TEMPERATURE.read_text())
    return millidegrees / 1000


def throttling() -> list[str] | None:
    """What a Raspberry Pi's firmware is doing now to hold the CPU back; None on other machines."""
    if not shutil.which("vcgencmd"):
        return None
    answer = subprocess.run(
        ["vcgencmd", "get_throttled"],
        capture_output=True,
        text=True,
        check=False,
    )
    if answer.returncode:  # the user is not in the `video` group
        return None
    flags = int(answer.stdout.partition("=")[2], 16)  # it prints, say, throttled=0x50005
    return [name for bit, name in _THROTTLING_BY_BIT.items() if flags & bit]
