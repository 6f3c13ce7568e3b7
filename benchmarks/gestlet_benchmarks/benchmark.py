"""One benchmark of a bundle on this machine, as the JSON object that every platform writes."""

import itertools
import json
import sys
import time
from pathlib import Path
from typing import Any

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.engines import BACKENDS, Backend
from gestlet.errors import MissingExtraError
from gestlet.evaluation import footage
from gestlet.evaluation.cost import push_function
from gestlet.recognizer import Recognizer
from gestlet_benchmarks import machine
from gestlet_benchmarks.cost import measure_format


def run_benchmark(
    bundle: Bundle, device: str, *, seconds: float, sustain_s: float, video: Path | None = None
) -> dict[str, Any]:
    items, input_name = footage.footage_for(bundle.manifest.description.input, video)
    formats: dict[Backend, Any] = {}
    skipped = {}
    for backend in (name for name in BACKENDS if name in bundle.manifest.formats):
        try:
            formats[backend] = measure_format(bundle, backend, items, seconds)
        except MissingExtraError as reason:
            skipped[backend] = str(reason)
    if not formats:
        raise MissingExtraError(f"No format of {bundle.path} runs here. {' '.join(skipped.values())}")
    return {
        "device": device,
        **machine.describe(),
        "model": bundle.manifest.description.model,
        "input": input_name,
        "formats": formats,
        "skipped": skipped,
        "sustained": _sustain(bundle, next(iter(formats)), items, sustain_s) if sustain_s else None,
    }


def _sustain(bundle: Bundle, backend: Backend, items: list[Array], seconds: float) -> dict[str, Any]:
    """Push at a camera's pace, with cold caches between frames, and watch the board's temperature."""
    temperatures, throttling, late = [machine.temperature_c()], machine.throttling(), 0
    with Recognizer.load(bundle.path, backend=backend) as recognizer:
        push = push_function(recognizer.pipeline, items)
        began_s, cpu_s = time.monotonic(), 0.0
        for index, (item, time_s) in enumerate(
            itertools.takewhile(lambda pair: pair[1] < seconds, footage.there_and_back(items))
        ):
            wait_s = began_s + time_s - time.monotonic()
            late += wait_s < -1 / footage.RATE
            time.sleep(max(wait_s, 0))
            cpu_s -= time.process_time()
            push(item, time_s)
            cpu_s += time.process_time()
            if index % (2 * footage.RATE) == footage.RATE:
                temperatures.append(machine.temperature_c())
                throttling = throttling if throttling is None else sorted({*throttling, *(machine.throttling() or ())})
    known = [value for value in temperatures if value is not None]
    return {
        "seconds": seconds,
        "cpu_share": round(cpu_s / seconds, 5),
        "late_frames": late,
        "temperature_start_c": known[0] if known else None,
        "temperature_max_c": max(known, default=None),
        "throttling": throttling,
    }


if __name__ == "__main__":  # what `--host` runs on the other machine
    request = json.loads(sys.argv[1])
    video_path = request.pop("video")
    opened = Bundle.open(Path(request.pop("bundle")))
    print(json.dumps(run_benchmark(opened, "pi", video=video_path and Path(video_path), **request)))
