"""The runtimes that can execute a bundle's graph. Each is imported only when asked for."""

import importlib
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.errors import BundleError, GestletError, InputError

Backend = Literal["onnx", "executorch", "coreml"]
BACKENDS: tuple[Backend, ...] = get_args(Backend)

Engine = Callable[..., Mapping[str, Array]]
"""Takes a graph's inputs in order, such as a step and the state, and returns its outputs by name."""


def check_backend(backend: str) -> None:
    if backend not in BACKENDS:
        raise InputError(f"backend {backend!r} is unknown. Use one of: {', '.join(BACKENDS)}.")


def open_engine(bundle: Bundle, backend: str) -> Engine:
    """The bundle's gesture model."""
    check_backend(backend)
    if not bundle.manifest.description.gestures:
        return _no_model
    path = bundle.model_file(backend)
    return load_engine(backend, path, bundle.manifest.formats[backend].made_with, bundle.manifest.outputs)


def _no_model(step: Array, past: Array) -> dict[str, Array]:
    """Stands in where all gestures are taught. It always answers `none`."""
    certain = np.ones((1, 1), np.float32)
    return {"scores": certain, "clip_scores": certain, "ago_s": np.zeros((1, 2), np.float32), "next_past": past}


def load_engine(backend: str, path: Path, made_with: str, outputs: Sequence[str]) -> Engine:
    """`outputs` names the graph's outputs, in its order."""
    runtime = importlib.import_module(f"gestlet.engines.{backend}")
    if backend == "executorch":
        runtime.check_made_with(made_with, path)
    try:
        engine: Engine = runtime.load(path, outputs)
    except GestletError:
        raise
    except Exception as error:  # the runtimes share no narrower base class
        raise BundleError(
            f"{path} was written by {made_with}, and {runtime.version()} cannot load it "
            f"({error}). Upgrade the runtime, or run `gestlet export` again."
        ) from error
    return engine
