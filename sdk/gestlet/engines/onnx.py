"""ONNX Runtime, on one thread that sleeps between frames."""

from collections.abc import Sequence
from pathlib import Path

import onnxruntime

from gestlet.arrays import Array
from gestlet.engines import Engine
from gestlet.manifest import OUTPUTS


def version() -> str:
    return f"onnxruntime {onnxruntime.__version__}"


def open_session(model: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4  # errors reach the caller as exceptions
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def load(path: Path, outputs: Sequence[str] = OUTPUTS) -> Engine:
    session = open_session(path.read_bytes())
    names = list(outputs)
    inputs = [declared.name for declared in session.get_inputs()]

    def run(*arrays: Array) -> dict[str, Array]:
        results = session.run(names, dict(zip(inputs, arrays, strict=True)))
        return dict(zip(names, results, strict=True))

    return run
