"""What the recipes that measure have in common."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import typer

from gestlet.data.items import Item


@dataclass(frozen=True, slots=True)
class Run:
    output: str
    wall_s: float
    cpu_s: float
    memory_mb: float


def run(*command: object, cache: str | None = None) -> Run:
    """A Python process and what it took. Its cache is `cache`, else that in GESTLET_CACHE, else an empty one."""
    with tempfile.TemporaryDirectory() as empty:
        began_s, words = time.monotonic(), [sys.executable, *map(str, command)]
        environment = {**os.environ, "GESTLET_CACHE": cache or os.environ.get("GESTLET_CACHE") or empty}
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as process:
            output = process.stdout.read() if process.stdout else ""
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise subprocess.CalledProcessError(os.waitstatus_to_exitcode(status), words[:8])
    memory_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return Run(output, time.monotonic() - began_s, usage.ru_utime + usage.ru_stime, memory_mb)


def train_by_command(data: Path, bundle: Path, *options: str, cache: str | None = None) -> dict[str, Any]:
    done = run("-m", "gestlet", "train", data, "-o", bundle, "--json", *options, cache=cache)
    trained = json.loads(done.output)
    spent = {"training_s": done.wall_s, "training_cpu_s": done.cpu_s, "training_memory_mb": done.memory_mb}
    facts = {key: trained[key] for key in ("parameters", "schedule", "advice")}
    return spent | facts | {key: trained["formats"][0][key] for key in ("precision", "size_bytes", "step_ms")}


def linked(items: Iterable[Item], folder: Path) -> Path:
    for item in items:
        (folder / str(item.label)).mkdir(parents=True, exist_ok=True)
        (folder / str(item.label) / item.name).symlink_to(item.path.resolve())
    return folder


def show(figures: dict[str, Any]) -> None:
    rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in figures.items()}
    typer.echo(json.dumps(rounded))
