"""Pass 3: int8 convolutions and linear layers, per channel, from one graph for all formats."""

import copy
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.fx import GraphModule, Node

from gestlet_export.quiet import quiet

with quiet():
    from torchao.quantization.pt2e import FakeQuantize, MinMaxObserver, PerChannelMinMaxObserver, disable_observer
    from torchao.quantization.pt2e.quantize_pt2e import convert_pt2e, prepare_pt2e
    from torchao.quantization.pt2e.quantizer import QuantizationAnnotation, QuantizationSpec, Quantizer

aten = torch.ops.aten

_WEIGHT_LIMIT = 63  # with all 8 bits, x86 without VNNI saturates its sums and disagrees with other machines
_MIN_LINEAR_WEIGHTS = 8192  # a smaller layer saves less than its conversions cost
_ACTIVATIONS = (aten.relu.default, aten.relu_.default, aten.hardtanh.default, aten.hardtanh_.default)
_ANNOTATION = "quantization_annotation"

Calls = Sequence[tuple[Tensor, Tensor]]


class _Int8(Quantizer):  # type: ignore[misc]
    """Marks convolutions, large linear layers, and the sums between convolutions. All else stays float."""

    def __init__(self, *, trainable: bool, min_conv_weights: int = 0) -> None:
        super().__init__()
        self._min_weights = {aten.linear.default: _MIN_LINEAR_WEIGHTS, aten.conv2d.default: min_conv_weights}

        def spec(observer: Any, low: int, high: int, **scheme: Any) -> Any:
            options = {"eps": 2**-20} | ({"ch_axis": 0} if "ch_axis" in scheme else {})
            maker = FakeQuantize.with_args(observer=observer, **options) if trainable else observer.with_args(**options)
            return QuantizationSpec(torch.int8, maker, low, high, **scheme)

        self._activation = spec(MinMaxObserver, -128, 127, qscheme=torch.per_tensor_affine)
        self._weight = spec(
            PerChannelMinMaxObserver, -_WEIGHT_LIMIT, _WEIGHT_LIMIT, qscheme=torch.per_channel_symmetric, ch_axis=0
        )

    def annotate(self, graph: GraphModule) -> GraphModule:
        maps: set[Node] = set()
        for node in graph.graph.nodes:
            is_linear = node.target is aten.linear.default
            if node.target in self._min_weights and node.args[1].meta["val"].numel() >= self._min_weights[node.target]:
                inputs = {node.args[0]: self._activation, node.args[1]: self._weight}
            elif node.target in (aten.add.Tensor, aten.add_.Tensor) and all(arg in maps for arg in node.args):
                inputs = dict.fromkeys(node.args, self._activation)
            else:
                continue
            # Observe after the ReLU, so that no levels are spent on what it cuts off. After a linear layer,
            # ONNX Runtime would then leave the layer in float.
            users = list(node.users)
            last = users[0] if not is_linear and len(users) == 1 and users[0].target in _ACTIVATIONS else node
            node.meta[_ANNOTATION] = QuantizationAnnotation(input_qspec_map=inputs, _annotated=True)
            last.meta.setdefault(_ANNOTATION, QuantizationAnnotation(_annotated=True)).output_qspec = self._activation
            if not is_linear:
                maps.add(last)
        return graph

    def validate(self, graph: GraphModule) -> None:
        """Any graph will do: what is not marked stays float."""


def quantise(graph: GraphModule, calls: Calls, min_conv_weights: int = 0) -> GraphModule:
    """Return an int8 copy of `graph`, with ranges calibrated on `calls`. Smaller convolutions stay float."""
    prepared = prepare_pt2e(copy.deepcopy(graph), _Int8(trainable=False, min_conv_weights=min_conv_weights))
    with torch.no_grad():
        for call in calls:
            prepared(*call)
    converted: GraphModule = convert_pt2e(prepared)
    return converted


def fine_tune(graph: GraphModule, calls: Calls, updates: int = 120) -> GraphModule:
    """Like `quantise`, but first trains the weights, through simulated int8, to give the float graph's outputs."""
    student = prepare_pt2e(copy.deepcopy(graph), _Int8(trainable=True))
    with torch.no_grad():
        wanted = [graph(*call) for call in calls]
        for call in calls:
            student(*call)
    student.apply(disable_observer)
    optimiser = torch.optim.Adam(student.parameters(), lr=1e-4)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, updates)
    for indices in torch.randint(len(calls), (updates, 4), generator=torch.Generator().manual_seed(0)).tolist():
        optimiser.zero_grad()
        for index in indices:
            *got, state = student(*calls[index])
            *right, right_state = wanted[index]
            scores = sum((a - b).square().sum() for a, b in zip(got[:2], right[:2], strict=True))
            (scores + (state - right_state).square().sum() / 100).backward()
        optimiser.step()
        schedule.step()
    converted: GraphModule = convert_pt2e(student)
    return converted
