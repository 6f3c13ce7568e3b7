"""ONNX, for ONNX Runtime."""

from collections.abc import Sequence
from pathlib import Path

import onnx
import torch
from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.engines import onnx as runtime
from gestlet.manifest import OUTPUTS
from gestlet_export.formats import onnx_passes, program
from gestlet_export.signature import Signature

FILE, FLOAT = "model.onnx", "fp32"


def made_with() -> str:
    return f"onnx {onnx.__version__}"


def lower(graph: GraphModule, signature: Signature, precision: str, path: Path) -> None:
    exported = torch.onnx.export(
        program(graph, signature),
        input_names=list(signature.inputs),
        output_names=list(signature.outputs),
        opset_version=18,
        verbose=False,
    )
    assert exported
    model = exported.model_proto
    model.ir_version = 10
    onnx_passes.unsign_activations(model.graph)
    onnx_passes.split_prelu(model.graph)
    onnx_passes.fold_padding(model.graph)
    onnx_passes.store_as_float16(model.graph)
    onnx_passes.strip(model.graph)
    onnx.save(model, path)


def runner(path: Path, outputs: Sequence[str] = OUTPUTS) -> tuple[Engine, str, bool]:
    return runtime.load(path, outputs), f"run on {runtime.version()}", True
