"""Runs on the Pi, with its own Python and nothing else: sets up a private environment, measures, and cleans up."""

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

SILENCE_S = 20


def run(command: list[str], folder: str, *, quiet: bool = True) -> None:
    """Run a command for as long as the other machine keeps sending its heartbeat."""
    child = subprocess.Popen(
        command, cwd=folder, stdin=subprocess.DEVNULL, stdout=sys.stderr if quiet else None, start_new_session=True
    )
    try:
        while child.poll() is None:
            if not select.select([0], [], [], SILENCE_S)[0] or not os.read(0, 1 << 16):
                sys.exit("The connection was lost.")
    finally:
        if child.poll() is None:
            os.killpg(child.pid, signal.SIGKILL)
    if child.wait():
        sys.exit(
            f"`python {' '.join(command[1:3])}` failed. The Pi needs python3-venv, and the internet for the first run."
        )


def main() -> None:
    for number in (signal.SIGHUP, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit("Stopped."))
    if platform.machine() != "aarch64" or sys.maxsize < 2**32 or tuple(sys.version_info) < (3, 11):
        sys.exit(
            f"It has Python {platform.python_version()} on {platform.machine()}; Gestlet needs a 64-bit "
            "Raspberry Pi OS with Python 3.11 or later."
        )
    data = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
    with tempfile.TemporaryDirectory(prefix="gestlet-") as folder:
        zipfile.ZipFile(io.BytesIO(data)).extractall(folder)
        job = json.loads(Path(folder, "job.json").read_text())
        key = hashlib.sha256(repr((sys.version, job["requirements"])).encode()).hexdigest()[:12]
        environment = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "gestlet", f"benchmark-{key}")
        python = str(environment / "bin" / "python")
        if not (environment / "ready").exists():
            shutil.rmtree(environment, ignore_errors=True)
            run([sys.executable, "-m", "venv", str(environment)], folder)
            run(
                [python, "-m", "pip", "install", "-q", "--no-compile", "--only-binary=:all:", *job["requirements"]],
                folder,
            )
            (environment / "ready").touch()
        os.environ["PYTHONPATH"] = folder
        run([python, "-m", "gestlet_benchmarks.benchmark", json.dumps(job["request"])], folder, quiet=False)


if __name__ == "__main__":
    main()
