"""Runs on the Pi, with only its own Python: sets up a private environment, measures, cleans up."""

import hashlib
import io
import json
import os
import platform
import select
import shutil
import signal
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

SILENCE_S = 20  # ten missed heartbeats
OLDEST_PYTHON = (3, 11)


def hears_heartbeat() -> bool:
    """Wait for the other machine's next sign of life."""
    stdin = sys.stdin.fileno()
    readable, _, _ = select.select([stdin], [], [], SILENCE_S)
    return bool(readable) and bool(os.read(stdin, io.DEFAULT_BUFFER_SIZE))


def run(command: list[str], folder: str, *, prints_result: bool = False) -> None:
    """Run a command for as long as the other machine keeps sending its heartbeat."""
    child = subprocess.Popen(
        command,
        cwd=folder,
        stdin=subprocess.DEVNULL,
        stdout=sys.stdout if prints_result else sys.stderr,
        start_new_session=True,
    )
    try:
        while child.poll() is None:
            if not hears_heartbeat():
                sys.exit("The connection was lost.")
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    if child.wait():
        sys.exit(
            f"`python {' '.join(command[1:3])}` failed. The Pi needs python3-venv, and the internet for the first run.",
        )


def check_system() -> None:
    is_64_bit_arm = platform.machine() == "aarch64" and sys.maxsize > 2**32
    if not is_64_bit_arm or tuple(sys.version_info) < OLDEST_PYTHON:
        sys.exit(
            f"It has Python {platform.python_version()} on {platform.machine()}; "
            "Gestlet needs a 64-bit Raspberry Pi OS with Python 3.11 or later.",
        )


def python_with(requirements: list[str], folder: str) -> str:
    """Return the Python of an environment that has `requirements`. It is kept for later runs."""
    key = hashlib.sha256(repr((sys.version, requirements)).encode()).hexdigest()[:12]
    cache = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    environment = Path(cache, "gestlet", f"benchmark-{key}")
    python = str(environment / "bin" / "python")
    ready_mark = environment / "ready"
    if not ready_mark.exists():
        shutil.rmtree(environment, ignore_errors=True)
        run([sys.executable, "-m", "venv", str(environment)], folder)
        install = [python, "-m", "pip", "install", "-q", "--no-compile", "--only-binary=:all:"]
        run([*install, *requirements], folder)
        ready_mark.touch()
    return python


def main() -> None:
    # Exiting by an exception lets the clean-up below run.
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit("Stopped."))
    check_system()
    archive_size = int(sys.stdin.buffer.readline())
    archive = sys.stdin.buffer.read(archive_size)
    with tempfile.TemporaryDirectory(prefix="gestlet-") as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        job = json.loads(Path(folder, "job.json").read_text())
        python = python_with(job["requirements"], folder)
        os.environ["PYTHONPATH"] = folder
        request = json.dumps(job["request"])
        run([python, "-m", "gestlet_benchmarks.benchmark", request], folder, prints_result=True)


if __name__ == "__main__":
    main()
