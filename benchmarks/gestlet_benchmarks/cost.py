"""What a bundle costs on this machine: time per stage, CPU per second of video, memory and start-up."""

import itertools
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.bundle.checks import TOLERANCE, check_error
from gestlet.engines import Backend, open_engine
from gestlet.errors import GestletError
from gestlet.evaluation.cost import push_cost, push_function
from gestlet.evaluation.footage import RATE, there_and_back
from gestlet.pipeline import Pipeline, Work
from gestlet.tracking import LazyTracker

_COLD_START = Path(__file__).with_name("cold_start.py")
_SHORTEST_S = 2  # of video; less gives too few steps for a median


def percentiles(times_ms: Sequence[float]) -> dict[str, float]:
    """No sample is dropped, however slow."""
    median, p95, p99 = np.percentile(times_ms, [50, 95, 99]).round(4).tolist()
    return {"median_ms": median, "p95_ms": p95, "p99_ms": p99, "calls": len(times_ms)}


def measure_format(bundle: Bundle, backend: Backend, footage: list[Array], seconds: float) -> dict[str, Any]:
    """Push `seconds` of video through the live pipeline: once as it is, and once with a stopwatch on each stage."""
    description = bundle.manifest.description
    entry = bundle.manifest.formats[backend]
    two_steps_s = 2 * description.timing.frames * description.timing.interval_s
    count = round(max(seconds, _SHORTEST_S, two_steps_s) * RATE)
    engine = open_engine(bundle, backend)
    tracker = LazyTracker.of_bundle(bundle)
    cost = push_cost(Pipeline(description, engine, tracker), footage, count)
    stopwatch = _Stopwatch()
    push = push_function(Pipeline(description, engine, tracker, wrap_stage=stopwatch.timed), footage)
    for frame, time_s in itertools.islice(there_and_back(footage), count):
        push(frame, time_s)
    times_ms = stopwatch.times_ms | {"push": cost.push_times_ms}
    return {
        "precision": entry.precision,
        "size_bytes": bundle.size_bytes(entry.path),
        "stages": {stage: percentiles(times) for stage, times in times_ms.items()},
        "cpu_ms_per_s": round(cost.cpu_ms_per_s, 3),
        "cpu_share": round(cost.cpu_ms_per_s / 1e3, 5),
        **_cold_start(bundle, backend, footage[0]),
        "checks_passed": check_error(bundle, backend, engine) <= TOLERANCE,
    }


class _Stopwatch:
    def __init__(self) -> None:
        self.times_ms: defaultdict[str, list[float]] = defaultdict(list)

    def timed(self, stage: str, work: Work) -> Work:
        def timed_work(*arguments: object) -> object:
            began_s = time.perf_counter()
            result = work(*arguments)
            self.times_ms[stage].append((time.perf_counter() - began_s) * 1e3)
            return result

        return cast(Work, timed_work)


def _cold_start(bundle: Bundle, backend: Backend, item: Array) -> dict[str, float]:
    """The quickest of three fresh processes, since the first may wait for the disk."""
    command = [sys.executable, "-P", str(_COLD_START), str(bundle.path.resolve()), backend, *map(str, item.shape)]
    runs = [
        subprocess.run(command, capture_output=True, text=True, check=False)
        for _ in range(3 if backend == "onnx" else 1)
    ]
    if failed := next((run for run in runs if run.returncode), None):
        raise GestletError(f"The start-up measurement failed: {failed.stderr.strip()[-300:]}")
    best: dict[str, float] = min((json.loads(run.stdout) for run in runs), key=lambda figures: figures["startup_s"])
    return best
