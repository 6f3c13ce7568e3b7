"""Check vectors: a synthetic input, and what each format answered to it at export."""

import json
from typing import Any

import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.engines import Engine, open_engine
from gestlet.errors import BundleError, GestletError, MissingExtraError
from gestlet.manifest import Description
from gestlet.stepper import Stepper

CHECKS = "checks.json"
TOLERANCE = 0.03
"""The most that a probability may differ between machines."""

_STEPS = 4  # enough to bring the state into play


def synthetic_input(description: Description) -> Array:
    timing = description.timing
    return description.input.check_input(timing.frames + timing.hop * (_STEPS - 1))


def answer(engine: Engine, description: Description, given: Array) -> dict[str, list[float]]:
    """The last step's scores."""
    last = Stepper(engine, description).play(description.input.check_ticks(given))[-1]
    return {name: np.round(getattr(last, name).astype(float), 6).tolist() for name in ("scores", "clip_scores")}


def read_checks(bundle: Bundle) -> dict[str, Any]:
    checks: dict[str, Any] = json.loads(bundle.checked(CHECKS).read_bytes())
    return checks


def check_error(bundle: Bundle, backend: str, engine: Engine) -> float:
    """How far `engine` is from what its format answered at export."""
    checks = read_checks(bundle)
    description = bundle.manifest.description
    given = np.array(checks["input"], description.input.blank(0).dtype).reshape(checks["shape"])
    got = answer(engine, description, given)
    expected = checks["expected"][backend]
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


def check_fit(bundle: Bundle, engine: Engine) -> None:
    """Run one blank step, which also warms the engine, to see that manifest and model belong together."""
    description = bundle.manifest.description
    try:
        (step,) = Stepper(engine, description).play(description.input.blank(description.timing.frames))
        if len(step.scores) != len(description.labels):
            raise ValueError(f"{len(description.labels)} labels for {len(step.scores)} scores")
    except GestletError:
        raise
    except Exception as error:  # the runtimes share no narrower base class
        raise BundleError(
            f"The manifest of {bundle.path} does not fit its model ({error}). Run `gestlet export` again."
        ) from error
