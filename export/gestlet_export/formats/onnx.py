"""ONNX, for ONNX Runtime."""

from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import numpy_helper
from torch.fx import GraphModule

from gestlet.engines import Engine
from gestlet.engines import onnx as runtime
from gestlet.manifest import INPUTS, OUTPUTS, Description
from gestlet_export.formats import program

FILE, FLOAT = "model.onnx", "fp32"


def made_with() -> str:
    return f"onnx {onnx.__version__}"


def lower(graph: GraphModule, description: Description, precision: str, path: Path) -> None:
    exported = torch.onnx.export(
        program(graph, description), input_names=INPUTS, output_names=OUTPUTS, opset_version=18, verbose=False
    )
    assert exported
    model = exported.model_proto
    model.ir_version = 10
    _unsigned_activations(model.graph)
    _strip(model.graph)
    onnx.save(model, path)


def runner(path: Path) -> tuple[Engine, str, bool]:
    return runtime.load(path), f"run on {runtime.version()}", True


def _unsigned_activations(graph: onnx.GraphProto) -> None:
    """Shift activations from int8 to uint8; otherwise ONNX Runtime leaves convolutions in float on x86."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in ("QuantizeLinear", "DequantizeLinear") and node.input[0] not in constants:
            shifted = (numpy_helper.to_array(constants[node.input[2]]).astype(np.int16) + 128).astype(np.uint8)
            node.input[2] = f"zero_{shifted}"
            if node.input[2] not in constants:
                constants[node.input[2]] = numpy_helper.from_array(shifted, node.input[2])
                graph.initializer.append(constants[node.input[2]])


def _strip(graph: onnx.GraphProto) -> None:
    """Drop the exporter's notes, which hold source paths of this machine, and whatever is unused."""
    used = {name for node in graph.node for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    del graph.initializer[:], graph.value_info[:]
    graph.initializer.extend(kept)
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]
