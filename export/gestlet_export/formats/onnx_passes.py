"""Rewrites of an ONNX graph that change no answer, and make it quicker on ONNX Runtime or smaller."""

import numpy as np
import onnx
from onnx import helper, numpy_helper

from gestlet.arrays import Array

_MIN_HALVED_VALUES = 256  # a smaller tensor saves less than its Cast takes


def unsign_activations(graph: onnx.GraphProto) -> None:
    """Shift activations from int8 to uint8; otherwise ONNX Runtime leaves convolutions in float on x86."""
    constants = {tensor.name: tensor for tensor in graph.initializer}
    for node in graph.node:
        if node.op_type in ("QuantizeLinear", "DequantizeLinear") and node.input[0] not in constants:
            shifted = (numpy_helper.to_array(constants[node.input[2]]).astype(np.int16) + 128).astype(np.uint8)
            node.input[2] = f"zero_{shifted}"
            if node.input[2] not in constants:
                constants[node.input[2]] = numpy_helper.from_array(shifted, node.input[2])
                graph.initializer.append(constants[node.input[2]])


def split_prelu(graph: onnx.GraphProto) -> None:
    """Write PReLU(x) as a·x + (1 - a)·ReLU(x), with depthwise convolutions for the products.

    ONNX Runtime's PReLU is not vectorised, and takes maps out of the layout of its convolutions. In the palm detector
    it took half of the time.
    """
    constants = _constants(graph)

    def scaled(source: str, factors: Array, name: str) -> onnx.NodeProto:
        graph.initializer.append(numpy_helper.from_array(factors.reshape(-1, 1, 1, 1), f"{name}_factors"))
        return helper.make_node("Conv", [source, f"{name}_factors"], [name], group=factors.size)

    nodes = []
    for node in graph.node:
        if node.op_type != "PRelu":
            nodes.append(node)
            continue
        source, slopes, name = node.input[0], constants[node.input[1]], node.output[0]
        nodes += [
            helper.make_node("Relu", [source], [f"{name}_relu"]),
            scaled(f"{name}_relu", 1 - slopes, f"{name}_positive"),
            scaled(source, slopes, f"{name}_linear"),
            helper.make_node("Add", [f"{name}_positive", f"{name}_linear"], [name]),
        ]
    _replace_nodes(graph, nodes)


def fold_padding(graph: onnx.GraphProto) -> None:
    """Let an int8 convolution do its own padding. ONNX Runtime pads in float otherwise."""
    constants = _constants(graph)
    makers = {name: node for node in graph.node for name in node.output}
    folded: set[str] = set()
    for convolution in graph.node:
        if convolution.op_type != "Conv":
            continue
        chain = [convolution]
        while len(chain) < 4 and chain[-1].input[0] in makers:
            chain.append(makers[chain[-1].input[0]])
        if [node.op_type for node in chain] != ["Conv", "DequantizeLinear", "QuantizeLinear", "Pad"]:
            continue
        _, _, quantise, pad = chain
        before, after = constants[pad.input[1]].reshape(2, 4)
        pads = next(attribute for attribute in convolution.attribute if attribute.name == "pads")
        if before[:2].any() or after[:2].any() or any(pads.ints):
            continue
        pads.ints[:] = [*before[2:], *after[2:]]
        source = makers.get(pad.input[0])
        if source and source.op_type == "DequantizeLinear":  # the map is int8 already
            convolution.input[0] = pad.input[0]
            folded.update(node.output[0] for node in chain[1:])
        else:
            quantise.input[0] = pad.input[0]
            folded.add(pad.output[0])
    _replace_nodes(graph, [node for node in graph.node if node.output[0] not in folded])


def store_as_float16(graph: onnx.GraphProto) -> None:
    """Halve the weights that float16 holds exactly, as it does MediaPipe's. They are widened once, at loading."""
    casts = []
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype != np.float32 or values.size < _MIN_HALVED_VALUES:
            continue
        with np.errstate(over="ignore"):
            halved = values.astype(np.float16)
        if np.array_equal(values, halved):
            casts.append(helper.make_node("Cast", [f"{tensor.name}_half"], [tensor.name], to=onnx.TensorProto.FLOAT))
            tensor.CopyFrom(numpy_helper.from_array(halved, f"{tensor.name}_half"))
    _replace_nodes(graph, [*casts, *graph.node])


def strip(graph: onnx.GraphProto) -> None:
    """Drop the exporter's notes, which hold source paths of this machine, and whatever is unused."""
    used = {name for node in graph.node for name in node.input}
    kept = [tensor for tensor in graph.initializer if tensor.name in used]
    del graph.initializer[:], graph.value_info[:]
    graph.initializer.extend(kept)
    for part in (graph, *graph.node, *graph.input, *graph.output, *graph.initializer):
        del part.metadata_props[:]


def _constants(graph: onnx.GraphProto) -> dict[str, Array]:
    return {tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer}


def _replace_nodes(graph: onnx.GraphProto, nodes: list[onnx.NodeProto]) -> None:
    replacement = onnx.GraphProto(node=nodes)  # a copy, since some of the nodes are about to be cleared
    del graph.node[:]
    graph.node.extend(replacement.node)
