"""Core ML, on macOS."""

import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.engines import INPUTS, OUTPUTS, Engine
from gestlet.errors import MissingExtraError, require


def version() -> str:
    return f"coremltools {metadata.version('coremltools')}"


def is_available() -> bool:
    return sys.platform == "darwin"


def load(path: Path) -> Engine:
    if not is_available():
        raise MissingExtraError(
            f"Core ML models run only on Apple's runtime, which macOS has and {sys.platform} lacks. "
            "Use the onnx or executorch backend here."
        )
    model = require("coremltools", "train").models.MLModel(str(path))

    def run(step: Array, state: Array) -> Sequence[Array]:
        outputs = model.predict({INPUTS[0]: step.astype(np.float32), INPUTS[1]: state})
        return [np.asarray(outputs[name], np.float32) for name in OUTPUTS]

    return run
