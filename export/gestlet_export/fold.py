"""Pass 2: fold each batch norm into the convolution before it, or the linear layer after it."""

import operator
from typing import cast

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

aten = torch.ops.aten


def fold(graph: GraphModule) -> GraphModule:
    """Changes `graph` in place. Dropout, which does nothing at inference, goes too."""
    for node in list(graph.graph.nodes):
        if node.target is aten.dropout.default:
            node.replace_all_uses_with(node.args[0])
            graph.graph.erase_node(node)
    for node in list(graph.graph.nodes):
        if node.target is aten.batch_norm.default:
            _fold_norm(graph, node)
    graph.graph.eliminate_dead_code()
    graph.recompile()
    return graph


def _value(graph: GraphModule, node: object) -> Tensor | None:
    return operator.attrgetter(str(node.target))(graph).detach() if isinstance(node, Node) else None


def _fold_norm(graph: GraphModule, norm: Node) -> None:
    source, users = norm.args[0], list(norm.users)
    gain, offset, mean, variance = (_value(graph, argument) for argument in norm.args[1:5])
    assert isinstance(source, Node) and mean is not None and variance is not None
    scale = (1 if gain is None else gain) / (variance + cast(float, norm.args[7])).sqrt()
    shift = (0 if offset is None else offset) - mean * scale
    if source.target in (aten.conv2d.default, aten.conv3d.default) and len(source.users) == 1:
        layer = source
    elif len(users) == 1 and users[0].target is aten.linear.default and norm.meta["val"].ndim == 2:
        layer = users[0]
    else:
        return
    weight, bias = _value(graph, layer.args[1]), _value(graph, (*layer.args, None)[2])
    assert weight is not None
    bias = torch.zeros(len(weight)) if bias is None else bias
    if layer is source:
        weight, bias = weight * scale.reshape(-1, *[1] * (weight.ndim - 1)), bias * scale + shift
    else:
        weight, bias = weight * scale, bias + weight @ shift
    folded = []
    for name, value in ((f"{layer.name}_weight", weight), (f"{layer.name}_bias", bias)):
        graph.register_parameter(name, torch.nn.Parameter(value.contiguous()))
        with graph.graph.inserting_before(layer):
            folded.append(graph.graph.get_attr(name))
        folded[-1].meta["val"] = norm.meta["val"].fake_mode.from_tensor(value, static_shapes=True)
    layer.args = (layer.args[0], *folded, *layer.args[3:])
    norm.replace_all_uses_with(source)
    graph.graph.erase_node(norm)
