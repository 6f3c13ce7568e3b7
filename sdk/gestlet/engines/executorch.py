"""ExecuTorch's Python runtime."""

import logging
import warnings
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import numpy as np

from gestlet.arrays import Array
from gestlet.engines import Engine
from gestlet.errors import BundleError, require
from gestlet.manifest import OUTPUTS
from gestlet.outputs.muting import muted


def version() -> str:
    require("executorch", "train")
    return f"executorch {metadata.version('executorch')}"


def _release(tool: str) -> tuple[int, int]:
    """(1, 5) for "executorch 1.5.1"."""
    major, minor = tool.split()[1].split(".")[:2]
    return int(major), int(minor)


def check_made_with(made_with: str, path: Path) -> None:
    """A .pte is promised to load in the release that wrote it and the next; elsewhere it may abort the process."""
    major, minor = _release(made_with)
    if _release(version()) not in ((major, minor), (major, minor + 1)):
        raise BundleError(
            f"{path} was written by {made_with}, which {version()} is not promised to run. "
            "Install the same release, or run `gestlet export --to executorch` again."
        )


def _is_for_users(record: logging.LogRecord) -> bool:
    """Importing ExecuTorch makes torch warn of a deprecated call in torchao, which no user can mend."""
    return "register_constant()" not in record.getMessage()


def load(path: Path, outputs: Sequence[str] = OUTPUTS) -> Engine:
    logging.getLogger("torch.utils._pytree").addFilter(_is_for_users)
    # Python 3.12 and later warn of an escape sequence in torchao's source when they compile it.
    with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
        runtime = require("executorch.runtime", "train").Runtime.get()
    import torch

    with muted():  # it logs each file that it reads about the processor
        # With more threads a step this small only spins.
        require("executorch.extension.pybindings.portable_lib", "train")._unsafe_reset_threadpool(1)
        program = runtime.load_program(path.read_bytes())
        held = program, program.load_method("forward")  # the method points into the program's memory

    def run(*arrays: Array) -> dict[str, Array]:
        # ExecuTorch silently misreads a tensor that is not contiguous, and reuses its output buffers.
        results = held[1].execute([torch.from_numpy(np.ascontiguousarray(array)) for array in arrays])
        return {name: result.numpy().copy() for name, result in zip(outputs, results, strict=True)}

    return run
