"""Check vectors: a synthetic input, and what each format answered to it at export."""

import json
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.engines import Engine, open_engine
from gestlet.errors import MissingExtraError
from gestlet.inputs import VideoInput
from gestlet.manifest import Description
from gestlet.pixels import Layout
from gestlet.resize import square
from gestlet.stepper import Stepper

CHECKS = "checks.json"
TOLERANCE = 0.03
"""The most that a probability may differ between machines."""

_STEPS, _FRAME = 4, 20


def synthetic_input(description: Description) -> Array:
    """Small grey frames [T, 20, 20] of a moving bar, or ticks of a drifting skeleton."""
    timing, rng = description.timing, np.random.default_rng(0)
    count = timing.frames + timing.hop * (_STEPS - 1)
    if isinstance(description.input, VideoInput):
        frames = np.repeat(rng.integers(40, 90, (1, _FRAME, _FRAME), np.uint8), count, 0)
        for index, frame in enumerate(frames):
            left = 1 + index * (_FRAME - 5) // count
            frame[7:, left : left + 3] = 200
        return frames
    ticks = description.input.blank(count)
    ticks[:] = (rng.normal(0, 1, ticks.shape[1:]) + rng.normal(0, 0.1, ticks.shape).cumsum(0)).round(2)
    ticks[..., -1] = 1
    return ticks


def answer(engine: Engine, description: Description, given: Array) -> dict[str, list[float]]:
    """The last step's scores."""
    spec = description.input
    if isinstance(spec, VideoInput):
        given = np.stack([square(frame, Layout(pixel_format="gray"), spec) for frame in given])
    last = Stepper(engine, description).play(given)[-1]
    return {name: np.round(getattr(last, name).astype(float), 6).tolist() for name in ("scores", "clip_scores")}


def read_checks(bundle: Bundle) -> dict[str, Any]:
    checks: dict[str, Any] = json.loads(bundle.checked(CHECKS).read_bytes())
    return checks


def check_error(bundle: Bundle, backend: str, engine: Engine) -> float:
    """How far `engine` is from what its format answered at export."""
    checks, description = read_checks(bundle), bundle.manifest.description
    given = np.array(checks["input"], description.input.blank(0).dtype).reshape(checks["shape"])
    got, expected = answer(engine, description, given), checks["expected"][backend]
    return float(np.max([np.abs(np.subtract(got[name], expected[name])) for name in got]))


def check_formats(bundle: Bundle) -> dict[str, str]:
    """For each format: `passed`, `failed ...`, or `not run ...` with the reason."""
    outcomes = {}
    for backend in bundle.manifest.formats:
        try:
            error = check_error(bundle, backend, open_engine(bundle, backend))
        except MissingExtraError as reason:
            outcomes[backend] = f"not run: {reason}"
        else:
            outcomes[backend] = "passed" if error <= TOLERANCE else f"failed, by {error:.3f}"
    return outcomes
