"""Fits a model's view of time, and so its blueprint, to the user's gestures."""

import math
from collections.abc import Sequence
from dataclasses import replace

from gestlet.clock import MAX_GAP_S, Timing
from gestlet.inputs import Input
from gestlet_training.data.takes import Take
from gestlet_training.kinds import kind_of
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.design import MAX_WINDOW_FRAMES, Design
from gestlet_training.models.table import MAX_CAUSAL_WINDOW, MODELS
from gestlet_training.plan.pace import CAMERA_FPS, gesture_durations

_COVERING_SHARE = 0.7  # a window that spans less of a typical gesture cannot show it

# A model remembers a long gesture that is done a fifth more slowly, and half a second around it.
_SLOWER = 1.2
_MARGIN_S = 0.5
_MIN_WINDOW_STEPS = 16  # even for the quickest gestures, whose surroundings matter too

# Each step of a window model runs a whole network. Longer steps save CPU, and delay events.
_MIN_WINDOW_STEP_S = 0.33
_WINDOW_STEPS_PER_GESTURE = 8
_STEP_TOLERANCE = 0.2  # frames that lie a little over one step apart need no tick between them
_FRAMES_TO_REACH_THE_ENDS = 8  # fewer are kept off a gesture's very ends, which show only rest
_MAX_TICKS = 4 * MAX_WINDOW_FRAMES  # in one step, all of which the host must keep


def choose_timing(
    takes: Sequence[Take], spec: Input, max_window: int = MAX_CAUSAL_WINDOW, earlier: Timing | None = None
) -> Timing:
    """The timing of a model that reads a stream step by step."""
    durations = gesture_durations(takes)
    pace = earlier or kind_of(spec).pace(spec, durations)
    memory_s = _SLOWER * durations.long_s + _MARGIN_S
    window = math.ceil(memory_s / (pace.interval_s * pace.hop))
    return Timing(
        interval_s=pace.interval_s,
        frames=pace.frames,
        hop=pace.hop,
        window=min(max(window, earlier.window if earlier else _MIN_WINDOW_STEPS), max_window),
        typical_s=round(durations.typical_s, 3),
    )


def blueprint_for(
    model: str, design: Design, takes: Sequence[Take], spec: Input, classes: int, earlier: Timing | None = None
) -> Blueprint:
    """Fill in the times that `design` leaves to the data. A model that must go on working keeps its `earlier` pace."""
    entry = MODELS[model]
    timing = choose_timing(takes, spec, entry.max_window, earlier if entry.has_cheap_steps else None)
    blueprint = Blueprint(spec=spec, timing=timing, classes=classes, design=design)
    if entry.reads == "frames":
        return _for_single_frames(blueprint, design.interval_s or entry.defaults.interval_s)
    if entry.reads == "window":
        return _for_windows(blueprint, entry.fewest_frames)
    return blueprint


def _steps_for_same_memory(timing: Timing, step_s: float) -> int:
    return math.ceil(timing.window * timing.step_s / step_s)


def _for_single_frames(blueprint: Blueprint, interval_s: float) -> Blueprint:
    window = _steps_for_same_memory(blueprint.timing, interval_s)
    timing = replace(blueprint.timing, interval_s=interval_s, frames=1, hop=1, window=window)
    return replace(blueprint, timing=timing)


def _for_windows(blueprint: Blueprint, fewest_frames: int) -> Blueprint:
    """A window has `frames` frames, `stride` ticks apart. One step holds the ticks of all windows."""
    design = blueprint.design
    typical_s = blueprint.timing.typical_s
    frames = _window_frames(design, typical_s, fewest_frames)
    frames_apart_s = design.interval_s or _covering_interval_s(frames, typical_s)

    step_s = max(_MIN_WINDOW_STEP_S, typical_s / _WINDOW_STEPS_PER_GESTURE)
    step_s = min(step_s, MAX_GAP_S / 2)
    # Ticks between a window's frames let it answer more often. Flow is taken from one tick to the
    # next, so it allows none.
    stride = 1
    if not blueprint.spec.flow:
        stride = max(math.ceil(frames_apart_s / step_s - _STEP_TOLERANCE), 1)
    interval_s = min(frames_apart_s / stride, MAX_GAP_S)

    ticks_per_window = (frames - 1) * stride + 1
    spare_ticks = min(typical_s / interval_s, _MAX_TICKS - 1) - ticks_per_window
    ticks_between_windows = max(int(spare_ticks / design.windows), 1)
    ticks = ticks_per_window + (design.windows - 1) * ticks_between_windows

    hop = min(max(round(step_s / interval_s), 1), ticks)
    window = _steps_for_same_memory(blueprint.timing, interval_s * hop)
    timing = Timing(interval_s=interval_s, frames=ticks, hop=hop, window=window, typical_s=typical_s)
    return replace(blueprint, design=replace(design, frames=frames), timing=timing, stride=stride)


def _window_frames(design: Design, typical_s: float, fewest_frames: int) -> int:
    if design.frames:
        return design.frames
    covering = round(typical_s / design.interval_s) + 1
    return min(max(covering, fewest_frames), MAX_WINDOW_FRAMES)


def _covering_interval_s(frames: int, typical_s: float) -> float:
    gaps = frames - 1 if frames >= _FRAMES_TO_REACH_THE_ENDS else frames
    return max(typical_s / gaps, 1 / CAMERA_FPS)


def span_s(blueprint: Blueprint) -> float:
    """The time from the first frame of one window to its last."""
    return (blueprint.design.frames - 1) * blueprint.stride * blueprint.timing.interval_s


def covers_a_gesture(blueprint: Blueprint) -> bool:
    """Whether one window of a window model spans enough of a typical gesture."""
    return span_s(blueprint) >= _COVERING_SHARE * blueprint.timing.typical_s


def timing_note(model: str, blueprint: Blueprint) -> str:
    timing = blueprint.timing
    reads_windows = MODELS[model].reads == "window"
    memory_s = span_s(blueprint) if reads_windows else timing.window * timing.step_s
    frames_apart_ms = timing.interval_s * blueprint.stride * 1000
    note = (
        f"A gesture typically lasts {timing.typical_s:.1f} s. The model ({model}) reads a frame "
        f"every {frames_apart_ms:.0f} ms and attends to the last {memory_s:.1f} s."
    )
    if reads_windows and blueprint.design.frames > 1 and not covers_a_gesture(blueprint):
        note += " That does not cover a gesture: with --set interval_s=0, it will."
    return note
