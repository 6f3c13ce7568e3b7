"""What the scripts that measure have in common: timed processes, training and printing."""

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

# `ru_maxrss` counts bytes on macOS, and kilobytes elsewhere.
MAXRSS_PER_MB = 1e6 if sys.platform == "darwin" else 1e3
# A command may name a thousand files, which would bury the error.
_WORDS_IN_ERROR = 8
# Enough for a share given as a percentage with two decimals.
_DECIMALS = 4


@dataclass(frozen=True, slots=True, kw_only=True)
class FinishedProcess:
    output: str
    wall_s: float
    cpu_s: float
    memory_mb: float


def run_python(*arguments: object, cache: str | None = None) -> FinishedProcess:
    """Run Python with `arguments`, and measure the process.

    Its cache is `cache`, else the one in GESTLET_CACHE, else an empty one.
    """
    command = [sys.executable, *map(str, arguments)]
    with tempfile.TemporaryDirectory() as empty_cache:
        cache = cache or os.environ.get("GESTLET_CACHE") or empty_cache
        environment = {**os.environ, "GESTLET_CACHE": cache}
        began_s = time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as child:
            output = child.stdout.read() if child.stdout else ""
            _, status, usage = os.wait4(child.pid, 0)
    if status:
        exit_code = os.waitstatus_to_exitcode(status)
        raise subprocess.CalledProcessError(exit_code, command[:_WORDS_IN_ERROR])
    return FinishedProcess(
        output=output,
        wall_s=time.monotonic() - began_s,
        cpu_s=usage.ru_utime + usage.ru_stime,
        memory_mb=usage.ru_maxrss / MAXRSS_PER_MB,
    )


def run_gestlet(*arguments: object, cache: str | None = None) -> FinishedProcess:
    return run_python("-m", "gestlet", *arguments, cache=cache)


def train_by_command(
    data: Path,
    bundle: Path,
    *options: str,
    cache: str | None = None,
) -> dict[str, Any]:
    """Run `gestlet train`, and return what it took and what it made."""
    process = run_gestlet("train", data, "-o", bundle, "--json", *options, cache=cache)
    trained = json.loads(process.output)
    first_format = trained["formats"][0]
    return {
        "training_s": process.wall_s,
        "training_cpu_s": process.cpu_s,
        "training_memory_mb": process.memory_mb,
        "parameters": trained["parameters"],
        "schedule": trained["schedule"],
        "input": (trained["description"]["input"].get("tracking") or trained["description"]["input"]["kind"]),
        "threshold": trained["description"]["trigger"]["fire_at"],
        "comparison": trained["comparison"],
        "ranges": trained["ranges"],
        "advice": trained["advice"],
        "precision": first_format["precision"],
        "size_bytes": first_format["size_bytes"],
        "step_ms": first_format["step_ms"],
    }


def link_dataset(items: Iterable[Item], folder: Path) -> Path:
    """Make `folder` a data set of links to these clips, and return it."""
    for item in items:
        class_folder = folder / str(item.label)
        class_folder.mkdir(parents=True, exist_ok=True)
        (class_folder / item.name).symlink_to(item.path.resolve())
    return folder


def print_figures(figures: dict[str, Any]) -> None:
    """Print one line of JSON."""
    typer.echo(json.dumps(_rounded(figures)))


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(inner) for key, inner in value.items()}
    if isinstance(value, float):
        return round(value, _DECIMALS)
    return value
