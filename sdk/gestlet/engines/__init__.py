"""The runtimes that can execute a bundle's graph. Each is imported only when asked for."""

import importlib
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal, get_args

from gestlet.arrays import Array
from gestlet.bundle import Bundle
from gestlet.errors import BundleError, GestletError, InputError

Backend = Literal["onnx", "executorch", "coreml"]
BACKENDS: tuple[Backend, ...] = get_args(Backend)

INPUTS = ("step", "past")
OUTPUTS = ("scores", "clip_scores", "ago_s", "next_past")

Engine = Callable[[Array, Array], Sequence[Array]]
"""Takes the graph's INPUTS and returns its OUTPUTS."""


def load_engine(backend: str, path: Path) -> Engine:
    engine: Engine = importlib.import_module(f"gestlet.engines.{backend}").load(path)
    return engine


def open_engine(bundle: Bundle, backend: str) -> Engine:
    if backend not in BACKENDS:
        raise InputError(f"backend {backend!r} is unknown. Use one of: {', '.join(BACKENDS)}.")
    path = bundle.model_file(backend)
    made_with = bundle.manifest.formats[backend].made_with
    if backend == "executorch":
        importlib.import_module("gestlet.engines.executorch").check_made_with(made_with, path)
    try:
        return load_engine(backend, path)
    except GestletError:
        raise
    except Exception as error:  # the runtimes share no narrower base class
        version = importlib.import_module(f"gestlet.engines.{backend}").version()
        raise BundleError(
            f"{path} was written by {made_with}, and {version} cannot load it "
            f"({error}). Upgrade the runtime, or run `gestlet export` again."
        ) from error
