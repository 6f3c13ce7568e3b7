"""Core ML, on macOS."""

import importlib
import sys
import sysconfig
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from types import ModuleType

import numpy as np

from gestlet.arrays import Array
from gestlet.engines import Engine
from gestlet.errors import MissingExtraError
from gestlet.manifest import OUTPUTS

# Core ML lets go of an input about a second after a prediction, on a thread of its own that lacks the GIL. If that
# frees the array, Python crashes (coremltools pull request 2827). So each engine reuses its input arrays, and they
# outlive it.
_INPUTS_KEPT_ALIVE: list[Array] = []

# The compiled parts that write and read a package. coremltools imports without them, and fails only when it is used.
_COMPILED_MODULES = ("coremltools.libmilstoragepython", "coremltools.libmodelpackage")


def require_coremltools() -> ModuleType:
    """Import coremltools, or say why this machine has none that works."""
    try:
        for name in _COMPILED_MODULES:
            importlib.import_module(name)
    except ImportError as error:
        raise MissingExtraError(
            f"Core ML needs coremltools with its compiled libraries ({error}). They exist only for macOS and x86-64 "
            f"Linux, with Python 3.11 to 3.13; this is Python {sys.version_info.major}.{sys.version_info.minor} on "
            f"{sysconfig.get_platform()}. Install Gestlet's [train] extra on one of those, and run the command there."
        ) from error
    return importlib.import_module("coremltools")


def version() -> str:
    return f"coremltools {metadata.version('coremltools')}"


def is_available() -> bool:
    return sys.platform == "darwin"


def load(path: Path, outputs: Sequence[str] = OUTPUTS) -> Engine:
    if not is_available():
        raise MissingExtraError(
            f"Core ML models run only on Apple's runtime, which macOS has and {sys.platform} lacks. "
            "Use the onnx or executorch backend here."
        )
    coremltools = require_coremltools()
    # The iOS host runs on the CPU alone. Other units round differently, so a check on them says little about it.
    model = coremltools.models.MLModel(str(path), compute_units=coremltools.ComputeUnit.CPU_ONLY)
    names = [feature.name for feature in model.get_spec().description.input]
    inputs: dict[str, Array] = {}

    def run(*arrays: Array) -> dict[str, Array]:
        for name, given in zip(names, arrays, strict=True):
            if name not in inputs or inputs[name].shape != given.shape:
                inputs[name] = np.zeros(given.shape, np.float32)
                _INPUTS_KEPT_ALIVE.append(inputs[name])
            np.copyto(inputs[name], given)
        results = model.predict(inputs)
        return {name: np.array(results[name], np.float32) for name in outputs}

    return run
