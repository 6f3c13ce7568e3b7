"""A model's plan, from how long the gestures last and how they move."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gestlet.clock import MAX_GAP_S, Timing
from gestlet.data.spans import NONE
from gestlet.inputs import TRACKING_INTERVAL_S, Input, KeypointInput, VideoInput
from gestlet_training.data.takes import Take
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.default.causal import MAX_WINDOW
from gestlet_training.models.design import MAX_WINDOW_FRAMES, Design
from gestlet_training.models.table import MODELS
from gestlet_training.plan.movement import move_alike

COVERING = 0.7
"""A window that spans less than this share of a typical gesture cannot show it."""

_STEP_S = 0.33


def choose_timing(takes: Sequence[Take], spec: Input, max_window: int = MAX_WINDOW) -> Timing:
    """About nine hyperframes to a typical gesture, and a window that covers the long ones."""
    durations_s = [span.duration_s for take in takes for span in take.spans if span.label != NONE]
    short_s, typical_s, long_s = np.quantile(durations_s, [0.25, 0.5, 0.95]).clip(0.1).tolist()
    if isinstance(spec, KeypointInput):
        rate = 20 if short_s < 0.6 else 15 if short_s < 1.2 else 10
        frames, hop, interval_s = 1, 1, TRACKING_INTERVAL_S if spec.tracking else 1 / rate
    else:
        frames, hop, interval_s = 4, 3, min(max(round(30 * typical_s / 27), 2), 4) / 30
    window = min(max(math.ceil((1.2 * long_s + 0.5) / (interval_s * hop)), 16), max_window)
    return Timing(interval_s=interval_s, frames=frames, hop=hop, window=window, typical_s=round(typical_s, 3))


def plan_for(model: str, design: Design, takes: Sequence[Take], spec: Input, classes: int) -> Blueprint:
    timing = choose_timing(takes, spec, MODELS[model].max_window)
    if MODELS[model].reads == "hyperframes" and design.shapes is None:
        design = replace(design, shapes=move_alike(takes))
    plan = Blueprint(spec=spec, timing=timing, classes=classes, design=design)
    if MODELS[model].reads == "frames":
        interval_s = design.interval_s or MODELS[model].defaults.interval_s
        window = math.ceil(timing.window * timing.step_s / interval_s)
        return replace(plan, timing=replace(timing, interval_s=interval_s, frames=1, hop=1, window=window))
    return _window_plan(plan, MODELS[model].fewest_frames) if MODELS[model].reads == "window" else plan


def _window_plan(plan: Blueprint, fewest_frames: int) -> Blueprint:
    design, typical_s = plan.design, plan.timing.typical_s
    frames = design.frames or min(max(round(typical_s / design.interval_s) + 1, fewest_frames), MAX_WINDOW_FRAMES)
    # Two or three frames at a gesture's very ends would show only rest.
    apart_s = design.interval_s or max(typical_s / (frames if frames < 8 else frames - 1), 1 / 30)
    step_s = min(max(_STEP_S, typical_s / 8), MAX_GAP_S / 2)
    has_flow = isinstance(plan.spec, VideoInput) and plan.spec.flow  # which is taken between ticks
    stride = 1 if has_flow else math.ceil(apart_s / step_s - 0.2) or 1
    interval_s, reach = min(apart_s / stride, MAX_GAP_S), (frames - 1) * stride + 1
    spare = min(typical_s / interval_s, 4 * MAX_WINDOW_FRAMES - 1) - reach
    ticks = reach + (design.windows - 1) * max(int(spare / design.windows), 1)
    hop = min(max(round(step_s / interval_s), 1), ticks)
    window = math.ceil(plan.timing.window * plan.timing.step_s / (interval_s * hop))
    timing = Timing(interval_s=interval_s, frames=ticks, hop=hop, window=window, typical_s=typical_s)
    return replace(plan, design=replace(design, frames=frames), timing=timing, stride=stride)


def span_s(plan: Blueprint) -> float:
    """The time from the first frame of one window to its last."""
    return (plan.design.frames - 1) * plan.stride * plan.timing.interval_s


def timing_note(model: str, plan: Blueprint) -> str:
    timing, windowed = plan.timing, MODELS[model].reads == "window"
    memory_s = span_s(plan) if windowed else timing.window * timing.step_s
    short = windowed and 0 < memory_s < COVERING * timing.typical_s
    return (
        f"A gesture typically lasts {timing.typical_s:.1f} s. The model ({model}) reads a frame every "
        f"{timing.interval_s * plan.stride * 1e3:.0f} ms and attends to the last {memory_s:.1f} s."
        + " That does not cover a gesture: with --set interval_s=0, it will." * short
        + " It also reads the shape of the hand." * bool(plan.design.shapes)
    )
