"""The CPU that a bundle takes per second of video, which `benchmark` reports and `tune` chooses by."""

import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gestlet.arrays import Array
from gestlet.evaluation.footage import RATE, footage_for, there_and_back
from gestlet.pipeline import Pipeline
from gestlet.recognizer import Recognizer
from gestlet.results import Result
from gestlet.teaching.combined import CombinedPipeline


class PushCost(NamedTuple):
    cpu_ms_per_s: float
    push_times_ms: list[float]
    """By the clock, for each call."""


def push_function(pipeline: Pipeline | CombinedPipeline, footage: list[Array]) -> Callable[[Array, float], Result]:
    """`footage` holds frames or skeletons."""
    return pipeline.push if footage[0].dtype == np.uint8 else pipeline.push_keypoints


def push_cost(pipeline: Pipeline | CombinedPipeline, footage: list[Array], count: int) -> PushCost:
    """Push `count` frames as fast as they go, after a warm-up that fills the model's first step."""
    push = push_function(pipeline, footage)
    timing = pipeline.description.timing
    stream = there_and_back(footage)
    warm_up_s = 1 + timing.frames * timing.interval_s
    for frame, time_s in itertools.islice(stream, round(RATE * warm_up_s)):
        push(frame, time_s)
    times_ms = []
    began_cpu_s = time.process_time()
    for frame, time_s in itertools.islice(stream, count):
        began_s = time.perf_counter()
        push(frame, time_s)
        times_ms.append((time.perf_counter() - began_s) * 1e3)
    cpu_s = time.process_time() - began_cpu_s
    return PushCost(cpu_s * 1e3 * RATE / count, times_ms)


def bundle_cost_ms(bundle: Path, video: Path | None, seconds: float) -> float:
    """CPU milliseconds per second of `video`, or of made-up input."""
    with Recognizer.load(bundle) as recognizer:
        footage, _ = footage_for(recognizer.description.input, video)
        return push_cost(recognizer.pipeline, footage, round(seconds * RATE)).cpu_ms_per_s
