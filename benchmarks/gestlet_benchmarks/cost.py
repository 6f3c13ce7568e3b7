"""What a bundle costs on this machine: time per stage, CPU per second of video, memory and start-up."""

import itertools
import json
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.bundle.checks import TOLERANCE, check_error
from gestlet.clock import Clock
from gestlet.engines import Backend, open_engine
from gestlet.errors import GestletError
from gestlet.evaluation import footage
from gestlet.inputs import KeypointInput, VideoInput
from gestlet.keypoints.points import with_presence
from gestlet.recognizer import Recognizer
from gestlet.resize import square
from gestlet.sources.frame import RGB
from gestlet.stepper import Stepper
from gestlet.tracking import open_tracker
from gestlet.trigger import Trigger

_COLD_START = Path(__file__).with_name("cold_start.py")


def percentiles(times_ms: Sequence[float]) -> dict[str, float]:
    """No sample is dropped, however slow."""
    median, p95, p99 = np.percentile(times_ms, [50, 95, 99]).round(4).tolist()
    return {"median_ms": median, "p95_ms": p95, "p99_ms": p99, "calls": len(times_ms)}


def bundle_input(bundle: Bundle, video: Path | None) -> tuple[list[Array], str]:
    """What to push, and its name. A tracker finds nobody in made-up frames, so without video it is left out."""
    spec = bundle.manifest.description.input
    if isinstance(spec, KeypointInput) and not (spec.tracking and video):
        return footage.drifting_points(spec), "made-up keypoints at 30 fps"
    if video:
        return footage.recorded(video), f"{video.name} as 640x480 RGB at 30 fps"
    return footage.moving_bar(), "made-up 640x480 RGB at 30 fps"


def push_cost(
    bundle: Bundle, backend: Backend, items: list[Array], count: int
) -> tuple[float, dict[str, dict[str, float]]]:
    """Push `count` frames as fast as they go. Return the CPU milliseconds per second of video, and each push's time."""
    timing = bundle.manifest.description.timing
    with Recognizer.load(bundle.path, backend=backend) as recognizer:
        push = recognizer.push if items[0].dtype == np.uint8 else recognizer.push_keypoints
        stream, pushes = footage.there_and_back(items), _Stopwatch()
        for item, time_s in itertools.islice(stream, round(footage.RATE * (1 + timing.frames * timing.interval_s))):
            push(item, time_s)
        began_s = time.process_time()
        for item, time_s in itertools.islice(stream, count):
            pushes.time("push", push, item, time_s)
        return (time.process_time() - began_s) * 1e3 * footage.RATE / count, pushes.figures()


def measure_format(bundle: Bundle, backend: Backend, items: list[Array], seconds: float) -> dict[str, Any]:
    """Push `seconds` of video, once whole and once stage by stage."""
    timing, entry = bundle.manifest.description.timing, bundle.manifest.formats[backend]
    count = round(max(seconds, 2, 2 * timing.frames * timing.interval_s) * footage.RATE)
    cpu_ms, pushes = push_cost(bundle, backend, items, count)
    error = check_error(bundle, backend, open_engine(bundle, backend))
    return {
        "precision": entry.precision,
        "size_bytes": bundle.size_bytes(entry.path),
        "stages": _stages(bundle, backend, items, count) | pushes,
        "cpu_ms_per_s": round(cpu_ms, 3),
        "cpu_share": round(cpu_ms / 1e3, 5),
        **_cold_start(bundle, backend, items[0]),
        "checks_passed": error <= TOLERANCE,
    }


class _Stopwatch:
    def __init__(self) -> None:
        self._times_ms: defaultdict[str, list[float]] = defaultdict(list)

    def time(self, stage: str, work: Callable[..., Any], *arguments: object) -> Any:
        began_s = time.perf_counter()
        result = work(*arguments)
        self._times_ms[stage].append((time.perf_counter() - began_s) * 1e3)
        return result

    def figures(self) -> dict[str, dict[str, float]]:
        return {stage: percentiles(times_ms) for stage, times_ms in self._times_ms.items()}


def _stages(bundle: Bundle, backend: Backend, items: list[Array], count: int) -> dict[str, dict[str, float]]:
    description, watch, engine = bundle.manifest.description, _Stopwatch(), open_engine(bundle, backend)
    spec, clock, trigger = (description.input, Clock(description.timing.interval_s), Trigger(description.trigger))
    stepper = Stepper(lambda step, state: watch.time("model", engine, step, state), description)
    tracker = open_tracker(bundle, "litert") if isinstance(spec, KeypointInput) and items[0].ndim == 3 else None
    for item, time_s in itertools.islice(footage.there_and_back(items), count):
        if not watch.time("clock", clock.advance, time_s)[0]:
            continue
        if isinstance(spec, VideoInput):
            data = watch.time("resize", square, item, RGB, spec)
        else:
            data = with_presence(
                (watch.time("tracker", tracker.track, item, time_s) if tracker else item)[:, : spec.axes]
            )
        if step := stepper.tick(data):
            watch.time("trigger", trigger.update, step.scores, time_s)
    return watch.figures()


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
