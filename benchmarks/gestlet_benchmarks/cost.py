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
from gestlet.recognizer import Recognizer
from gestlet.tracking import LazyTracker

_COLD_START = Path(__file__).with_name("cold_start.py")
_SHORTEST_S = 2  # of video; less gives too few steps for a median
# The first start may wait for the disk. The other runtimes take seconds, so they start only once.
_ONNX_COLD_STARTS = 3
_ERROR_CHARACTERS = 300  # the cause stands at the end of a traceback


def percentiles(times_ms: Sequence[float]) -> dict[str, float]:
    """No sample is dropped, however slow."""
    median, p95, p99 = np.percentile(times_ms, [50, 95, 99]).round(4).tolist()
    return {"median_ms": median, "p95_ms": p95, "p99_ms": p99, "calls": len(times_ms)}


def measure_format(
    bundle: Bundle,
    backend: Backend,
    footage: list[Array],
    seconds: float,
) -> dict[str, Any]:
    """Push `seconds` of video through the live pipeline.

    That is done once as it is, and once with a stopwatch on each stage, which has a cost of its own.
    """
    description = bundle.manifest.description
    two_steps_s = 2 * description.timing.frames * description.timing.interval_s
    frame_count = round(max(seconds, _SHORTEST_S, two_steps_s) * RATE)
    engine = open_engine(bundle, backend)
    tracker = LazyTracker.of_bundle(bundle, backend=backend)

    with Recognizer.load(bundle.path, backend=backend) as recognizer:
        cost = push_cost(recognizer.live, footage, frame_count)

    stopwatch = _Stopwatch()
    timed_pipeline = Pipeline(description, engine, tracker, wrap_stage=stopwatch.timed)
    push = push_function(timed_pipeline, footage)
    for frame, time_s in itertools.islice(there_and_back(footage), frame_count):
        push(frame, time_s)
    times_ms = stopwatch.times_ms | {"push": cost.push_times_ms}

    entry = bundle.manifest.formats.get(backend)
    return {
        "precision": entry.precision if entry else "fp32",
        "size_bytes": bundle.size_bytes(entry.path if entry else "."),
        "stages": {stage: percentiles(times) for stage, times in times_ms.items()},
        "cpu_ms_per_s": round(cost.cpu_ms_per_s, 3),
        "cpu_share": round(cost.cpu_ms_per_s / 1e3, 5),
        **_cold_start(bundle, backend, footage[0]),
        "checks_passed": check_error(bundle, backend, engine) <= TOLERANCE if entry else None,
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


def _cold_start(bundle: Bundle, backend: Backend, frame: Array) -> dict[str, float]:
    """The start-up time and peak memory of the quickest of some fresh processes."""
    # With -P, the script's neighbours cannot hide a library of the same name.
    script = [sys.executable, "-P", str(_COLD_START)]
    command = [*script, str(bundle.path.resolve()), backend, *map(str, frame.shape)]
    start_count = _ONNX_COLD_STARTS if backend == "onnx" else 1
    starts: list[dict[str, float]] = []
    for _ in range(start_count):
        process = subprocess.run(command, capture_output=True, text=True, check=False)
        if process.returncode:
            cause = process.stderr.strip()[-_ERROR_CHARACTERS:]
            raise GestletError(f"The start-up measurement failed: {cause}")
        starts.append(json.loads(process.stdout))
    return min(starts, key=lambda start: start["startup_s"])
