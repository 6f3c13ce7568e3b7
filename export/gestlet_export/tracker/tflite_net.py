"""Runs one of MediaPipe's .tflite networks as a torch module, so that it can be trained and exported."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import tflite
import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet.arrays import Array
from gestlet.errors import GestletError

_NUMPY_TYPES = {tflite.TensorType.FLOAT32: "<f4", tflite.TensorType.FLOAT16: "<f2", tflite.TensorType.INT32: "<i4"}
_ACTIVATIONS = {tflite.ActivationFunctionType.RELU: nn.ReLU, tflite.ActivationFunctionType.RELU6: nn.ReLU6}


@dataclass(frozen=True, slots=True)
class _Wiring:
    """Which tensors a layer reads and writes, by their numbers in the file."""

    inputs: tuple[int, ...]
    output: int


class TfliteNet(nn.Module):
    """Takes pictures [N, 3, H, W]. Feature maps stay in that order, where TFLite has the channels last."""

    def __init__(self, model_bytes: bytes, outputs: Sequence[int] | None = None) -> None:
        """`outputs` picks some of the file's outputs by position. What only the others need is left out."""
        super().__init__()
        model = tflite.Model.GetRootAs(model_bytes)
        graph = model.Subgraphs(0)
        self._input = graph.Inputs(0)
        self.input_size = int(graph.Tensors(self._input).Shape(1))
        self._outputs = [graph.Outputs(position) for position in outputs or range(graph.OutputsLength())]
        self._wiring: list[_Wiring] = []
        self.layers = nn.ModuleList()

        constants = _constants(model)
        for operator in _needed_operators(graph, self._outputs):
            name = tflite.opcode2name(model.OperatorCodes(operator.OpcodeIndex()).BuiltinCode())
            numbers = operator.InputsAsNumpy().tolist()
            if name in ("DEQUANTIZE", "DENSIFY"):  # both only unpack weights, which `_constants` has done
                constants[operator.Outputs(0)] = constants[numbers[0]]
                continue
            weights = [constants[number] for number in numbers if number in constants]
            inputs = tuple(number for number in numbers if number not in constants)
            self.layers.append(_layer(name, operator, weights, graph.Tensors(inputs[0]).Shape(1)))
            self._wiring.append(_Wiring(inputs, operator.Outputs(0)))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        tensors = {self._input: pictures}
        for layer, wiring in zip(self.layers, self._wiring, strict=True):
            tensors[wiring.output] = layer(*[tensors[number] for number in wiring.inputs])
        return [tensors[number] for number in self._outputs]

    def split(self, count: int) -> tuple["TfliteNet", "TfliteNet"]:
        """Copies of the first `count` layers and of the rest. Only the last layer's output may cross between them."""
        front, back = copy.deepcopy(self), copy.deepcopy(self)
        crossing = self._wiring[count - 1].output
        front.layers, front._wiring, front._outputs = front.layers[:count], self._wiring[:count], [crossing]
        back.layers, back._wiring, back._input = back.layers[count:], self._wiring[count:], crossing
        return front, back


def _needed_operators(graph: Any, outputs: list[int]) -> list[Any]:
    needed_tensors = set(outputs)
    operators = []
    for index in reversed(range(graph.OperatorsLength())):
        operator = graph.Operators(index)
        if operator.Outputs(0) in needed_tensors:
            needed_tensors.update(operator.InputsAsNumpy().tolist())
            operators.append(operator)
    return operators[::-1]


def _constants(model: Any) -> dict[int, Array]:
    graph = model.Subgraphs(0)
    constants = {}
    for number in range(graph.TensorsLength()):
        tensor = graph.Tensors(number)
        buffer = model.Buffers(tensor.Buffer())
        if not buffer.DataLength():
            continue
        values = buffer.DataAsNumpy().view(_NUMPY_TYPES[tensor.Type()])
        if tensor.Sparsity():
            constants[number] = _dense(values, tensor)
        else:
            constants[number] = values.reshape([tensor.Shape(axis) for axis in range(tensor.ShapeLength())])
    return constants


def _dense(values: Array, tensor: Any) -> Array:
    """Unpack weights whose last axis is stored as compressed sparse rows, as in the body detector."""
    shape = tensor.ShapeAsNumpy()
    last_axis = tensor.Sparsity().DimMetadata(len(shape) - 1)
    row_starts = _indices(last_axis.ArraySegments(), last_axis.ArraySegmentsType())
    columns = _indices(last_axis.ArrayIndices(), last_axis.ArrayIndicesType())
    rows = np.repeat(np.arange(len(row_starts) - 1), np.diff(row_starts))
    dense = np.zeros((len(row_starts) - 1, shape[-1]), values.dtype)
    dense[rows, columns] = values
    return dense.reshape(shape)


def _indices(table: Any, vector_type: int) -> Array:
    vector = {1: tflite.Int32Vector, 2: tflite.Uint16Vector, 3: tflite.Uint8Vector}[vector_type]()
    vector.Init(table.Bytes, table.Pos)
    return np.asarray(vector.ValuesAsNumpy(), np.int64)


class _Function(nn.Module):
    """A layer without weights."""

    def __init__(self, function: Any) -> None:
        super().__init__()
        self.function = function

    def forward(self, *tensors: Tensor) -> Tensor:
        result: Tensor = self.function(*tensors)
        return result


def _options(operator: Any, options_type: type) -> Any:
    options = options_type()
    options.Init(operator.BuiltinOptions().Bytes, operator.BuiltinOptions().Pos)
    return options


def _activation(options: Any) -> nn.Module:
    return _ACTIVATIONS.get(options.FusedActivationFunction(), nn.Identity)()


def _parameter(values: Array) -> nn.Parameter:
    # Flattened first, or a 1×1 kernel keeps strides that torch takes for channels-last, which ExecuTorch refuses.
    return nn.Parameter(torch.tensor(values.flatten(), dtype=torch.float32).reshape(values.shape))


def _layer(name: str, operator: Any, weights: list[Array], input_side: int) -> nn.Module:
    match name:
        case "CONV_2D":
            options = _options(operator, tflite.Conv2DOptions)
            return _convolution(weights[0].transpose(0, 3, 1, 2), weights[1], options, input_side, groups=1)
        case "DEPTHWISE_CONV_2D":
            options = _options(operator, tflite.DepthwiseConv2DOptions)
            kernel = weights[0].transpose(3, 0, 1, 2)
            return _convolution(kernel, weights[1], options, input_side, groups=len(kernel))
        case "FULLY_CONNECTED":
            linear = nn.Linear(weights[0].shape[1], weights[0].shape[0])
            linear.weight, linear.bias = _parameter(weights[0]), _parameter(weights[1])
            return linear
        case "PRELU":
            prelu = nn.PReLU(weights[0].size)
            prelu.weight = _parameter(weights[0].ravel())
            return prelu
        case "ADD":
            activation = _activation(_options(operator, tflite.AddOptions))
            return _Function(lambda first, second: activation(first + second))
        case "MAX_POOL_2D":
            options = _options(operator, tflite.Pool2DOptions)
            return nn.MaxPool2d(options.FilterHeight(), options.StrideH())
        case "PAD":
            _, rows, columns, channels = weights[0].tolist()
            return _Function(lambda maps: functional.pad(maps, (*columns, *rows, *channels)))
        case "MEAN":
            return _Function(lambda maps: maps.mean((2, 3)))
        case "LOGISTIC":
            return nn.Sigmoid()
        case "RESIZE_BILINEAR":  # MediaPipe's networks only ever double a map
            return nn.Upsample(scale_factor=2, mode="bilinear")
        case "DEPTH_TO_SPACE":
            return _Function(_depth_to_space)
        case "RESHAPE":
            width = int(weights[0][-1])
            return _Function(lambda maps: maps.permute(0, 2, 3, 1).reshape(maps.shape[0], -1, width))
        case "CONCATENATION":
            axis = _options(operator, tflite.ConcatenationOptions).Axis()
            return _Function(lambda *parts: torch.cat(parts, axis))
    raise GestletError(f"The model uses the operation {name}, which Gestlet cannot convert. Use MediaPipe's own file.")


def _convolution(kernel: Array, bias: Array, options: Any, input_side: int, groups: int) -> nn.Module:
    size, stride = kernel.shape[2], options.StrideH()
    padding = 0
    if options.Padding() == tflite.Padding.SAME:
        padding = max(size - (input_side % stride or stride), 0)
    # TFLite puts an odd row of padding at the end, which torch's convolution cannot do by itself.
    uneven = padding % 2 == 1
    before, after = padding // 2, padding - padding // 2
    convolution = nn.Conv2d(kernel.shape[1] * groups, len(kernel), size, stride, 0 if uneven else before, groups=groups)
    convolution.weight, convolution.bias = _parameter(kernel), _parameter(bias)
    pad = nn.ZeroPad2d((before, after, before, after)) if uneven else nn.Identity()
    return nn.Sequential(pad, convolution, _activation(options))


def _depth_to_space(maps: Tensor) -> Tensor:
    """Double the map's size with its channels, which TFLite groups by position and torch by channel."""
    count, channels, height, width = maps.shape
    blocks = maps.reshape(count, 2, 2, channels // 4, height, width)
    return blocks.permute(0, 3, 4, 1, 5, 2).reshape(count, channels // 4, 2 * height, 2 * width)
