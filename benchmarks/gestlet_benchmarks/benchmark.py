"""One benchmark of a bundle on this machine, as the JSON object that every platform writes."""

import json
import sys
import time
from pathlib import Path
from typing import Any

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.engines import BACKENDS, Backend
from gestlet.errors import MissingExtraError
from gestlet.evaluation.cost import push_function
from gestlet.evaluation.footage import RATE, footage_for, there_and_back
from gestlet.recognizer import Recognizer
from gestlet_benchmarks import machine
from gestlet_benchmarks.cost import measure_format

_FRAME_S = 1 / RATE
_READING_EVERY_FRAMES = 2 * RATE  # temperature changes slowly, and reading it takes time


def run_benchmark(
    bundle: Bundle,
    device: str,
    *,
    seconds: float,
    sustain_s: float,
    video: Path | None = None,
) -> dict[str, Any]:
    description = bundle.manifest.description
    footage, footage_name = footage_for(description.input, video)
    formats: dict[Backend, Any] = {}
    skipped = {}
    for backend in BACKENDS:
        if backend not in (bundle.manifest.formats or ["onnx"]):  # taught gestures alone have no format
            continue
        try:
            formats[backend] = measure_format(bundle, backend, footage, seconds)
        except MissingExtraError as reason:
            skipped[backend] = str(reason)
    if not formats:
        reasons = " ".join(skipped.values())
        raise MissingExtraError(f"No format of {bundle.path} runs here. {reasons}")

    first_backend = next(iter(formats))
    return {
        "device": device,
        **machine.describe(),
        "model": description.model,
        "input": footage_name,
        "formats": formats,
        "skipped": skipped,
        "sustained": _sustain(bundle, first_backend, footage, sustain_s) if sustain_s else None,
    }


class _BoardReadings:
    """The temperatures and the kinds of throttling seen so far, where the board tells them."""

    def __init__(self) -> None:
        self.temperatures_c: list[float] = []
        self.throttling = machine.throttling()
        self._read_temperature()

    def read(self) -> None:
        self._read_temperature()
        if self.throttling is not None:
            now = machine.throttling() or []
            self.throttling = sorted({*self.throttling, *now})

    def _read_temperature(self) -> None:
        temperature_c = machine.temperature_c()
        if temperature_c is not None:
            self.temperatures_c.append(temperature_c)


def _sustain(
    bundle: Bundle,
    backend: Backend,
    footage: list[Array],
    seconds: float,
) -> dict[str, Any]:
    """Push at a camera's pace, with cold caches between frames, and watch the board."""
    readings = _BoardReadings()
    late_frames = 0
    cpu_s = 0.0
    with Recognizer.load(bundle.path, backend=backend) as recognizer:
        push = push_function(recognizer.live, footage)
        began_s = time.monotonic()
        for index, (frame, time_s) in enumerate(there_and_back(footage)):
            if time_s >= seconds:
                break
            wait_s = began_s + time_s - time.monotonic()
            if wait_s < -_FRAME_S:
                late_frames += 1
            time.sleep(max(wait_s, 0))

            began_cpu_s = time.process_time()
            push(frame, time_s)
            cpu_s += time.process_time() - began_cpu_s

            if index % _READING_EVERY_FRAMES == _READING_EVERY_FRAMES // 2:
                readings.read()
    temperatures_c = readings.temperatures_c
    return {
        "seconds": seconds,
        "cpu_share": round(cpu_s / seconds, 5),
        "late_frames": late_frames,
        "temperature_start_c": temperatures_c[0] if temperatures_c else None,
        "temperature_max_c": max(temperatures_c, default=None),
        "throttling": readings.throttling,
    }


def _answer_request(request: dict[str, Any]) -> None:
    """What `--host` runs on the other machine."""
    result = run_benchmark(
        Bundle.open(Path(request["bundle"])),
        "pi",
        seconds=request["seconds"],
        sustain_s=request["sustain_s"],
        video=Path(request["video"]) if request["video"] else None,
    )
    print(json.dumps(result))


if __name__ == "__main__":
    _answer_request(json.loads(sys.argv[1]))
