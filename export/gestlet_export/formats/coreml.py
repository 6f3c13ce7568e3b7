"""Core ML: an ML Program for iOS 17."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import coremltools
import numpy as np
import torch
from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.engines import coreml as runtime
from gestlet.manifest import OUTPUTS
from gestlet.version import __version__
from gestlet_export.formats import program
from gestlet_export.formats.mil import mil_engine
from gestlet_export.signature import Signature

FILE, FLOAT = "model.mlpackage", "fp16"


def made_with() -> str:
    return runtime.version()


def lower(graph: GraphModule, signature: Signature, precision: str, path: Path) -> None:
    traced = program(graph, signature, floats_only=True)
    halved = coremltools.transform.FP16ComputePrecision(op_selector=_tolerates_fp16)
    model = coremltools.convert(
        traced.run_decompositions({torch.ops.aten.alias.default: torch.clone}),
        inputs=_input_types(signature),
        outputs=[coremltools.TensorType(name=name, dtype=np.float32) for name in signature.outputs],
        minimum_deployment_target=coremltools.target.iOS17,
        compute_precision=coremltools.precision.FLOAT32 if precision == "fp32" else halved,
        skip_model_load=True,
    )
    for name, meaning in signature.inputs.items():
        model.input_description[name] = meaning
    for name, meaning in signature.outputs.items():
        model.output_description[name] = meaning
    model.author = "Gestlet"
    model.version = __version__
    model.short_description = signature.summary
    model.user_defined_metadata.update(signature.metadata)
    model.save(str(path))


def _input_types(signature: Signature) -> list[Any]:
    rows = coremltools.RangeDim(1, signature.most_rows) if signature.growing else None
    types = []
    for name, example in zip(signature.inputs, signature.example, strict=True):
        shape = (rows, *example.shape[1:]) if name in signature.growing else example.shape
        types.append(coremltools.TensorType(name=name, shape=shape, dtype=np.float32))
    return types


def runner(path: Path, outputs: Sequence[str] = OUTPUTS) -> tuple[Engine, str, bool]:
    if runtime.is_available():
        return runtime.load(path, outputs), "run on Core ML", True
    return mil_engine(path), "saved MIL evaluated, without Apple's runtime", False


def _tolerates_fp16(operation: Any) -> bool:
    """Only layers with weights, and what follows them element by element, are halved.

    Keypoints come in any unit, where fp16 would overflow or lose small movements, and the state carries them.
    """
    if operation.op_type in ("conv", "linear"):
        return True
    sources = [value.op for value in operation.inputs.values() if hasattr(value, "op")]
    sources = [source.x.op if source and source.op_type == "cast" else source for source in sources]
    follows = [source for source in sources if not (source and source.op_type == "const")]
    return (
        operation.op_type in ("relu", "clip", "add")
        and bool(follows)
        and all(source and source.outputs[0].dtype == coremltools.converters.mil.mil.types.fp16 for source in follows)
    )
