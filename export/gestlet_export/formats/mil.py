"""Evaluates a saved Core ML package without Apple's runtime, which checks its graph and weights.

Each operation is computed in float32 and rounded to the type that the package declares for its result.
"""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import coremltools
import numpy as np
import torch
from coremltools.converters.mil.frontend.milproto.load import load
from coremltools.converters.mil.mil import types

from gestlet.arrays import Array
from gestlet.engines import INPUTS, OUTPUTS, Engine
from gestlet.errors import GestletError


def _conv(
    x: Array, weight: Array, strides: Array, pad_type: str, pad: Array, dilations: Array, groups: int, bias: Any = None
) -> Any:
    if pad_type not in ("custom", "valid"):
        raise GestletError(f"Core ML padding {pad_type!r} cannot be evaluated here. Export on macOS.")
    padded = torch.nn.functional.pad(torch.tensor(x), pad.reshape(-1, 2)[::-1].ravel().tolist())
    bias = None if bias is None else torch.tensor(bias)
    convolve = torch.conv2d if x.ndim == 4 else torch.conv3d
    return convolve(padded, torch.tensor(weight), bias, strides.tolist(), 0, dilations.tolist(), int(groups)).numpy()


def _along(values: Any, x: Array, axis: int | None) -> Any:
    values = np.asarray(values, np.float32)
    return (
        values.reshape([-1 if at == axis % x.ndim else 1 for at in range(x.ndim)])
        if values.ndim and axis is not None
        else values
    )


def _quantize(input: Array, scale: Any, output_dtype: str, zero_point: Any = 0, axis: int | None = None) -> Any:
    limits = np.iinfo(str(output_dtype))
    return (np.round(input / _along(scale, input, axis)) + _along(zero_point, input, axis)).clip(limits.min, limits.max)


def _slice(
    x: Array,
    begin: Array,
    end: Array,
    stride: Any = None,
    begin_mask: Any = None,
    end_mask: Any = None,
    squeeze_mask: Any = None,
) -> Any:
    def flag(mask: Any, axis: int) -> bool:
        return mask is not None and bool(mask[axis])

    return x[
        tuple(
            begin[axis]
            if flag(squeeze_mask, axis)
            else slice(
                None if flag(begin_mask, axis) else begin[axis],
                None if flag(end_mask, axis) else end[axis],
                None if stride is None else stride[axis],
            )
            for axis in range(x.ndim)
        )
    ]


def _softmax(x: Array, axis: int = -1) -> Any:
    raised = np.exp(x - x.max(axis, keepdims=True))
    return raised / raised.sum(axis, keepdims=True)


def _layer_norm(x: Array, axes: Array, epsilon: float, gamma: Any = 1, beta: Any = 0) -> Any:
    centred = x - x.mean(tuple(axes), keepdims=True)
    return centred / np.sqrt((centred * centred).mean(tuple(axes), keepdims=True) + epsilon) * gamma + beta


def _split(x: Array, axis: int, num_splits: int | None = None, split_sizes: Any = None) -> Any:
    return np.split(x, num_splits or 1 if split_sizes is None else np.cumsum(split_sizes)[:-1], axis)


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, keep_dims, axes=None: function(x, None if axes is None else tuple(axes), keepdims=bool(keep_dims))


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda x: np.abs(x),
    "add": lambda x, y: x + y,
    "cast": lambda x, dtype: x,
    "clip": lambda x, alpha, beta: x.clip(alpha, beta),
    "concat": lambda values, axis, interleave: np.concatenate(values, axis),
    "conv": _conv,
    "dequantize": lambda input, scale, zero_point=0, axis=None: (
        (input - _along(zero_point, input, axis)) * _along(scale, input, axis)
    ),
    "expand_dims": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "fill_like": lambda ref_tensor, value: np.full_like(ref_tensor, value),
    "identity": lambda x: x,
    "layer_norm": _layer_norm,
    "linear": lambda x, weight, bias=0: x @ weight.T + bias,
    "matmul": lambda x, y, transpose_x, transpose_y: (x.mT if transpose_x else x) @ (y.mT if transpose_y else y),
    "maximum": lambda x, y: np.maximum(x, y),
    "minimum": lambda x, y: np.minimum(x, y),
    "mul": lambda x, y: x * y,
    "quantize": _quantize,
    "real_div": lambda x, y: x / y,
    "reduce_max": _reduction(np.max),
    "reduce_mean": _reduction(np.mean),
    "reduce_sum": _reduction(np.sum),
    "relu": lambda x: np.maximum(x, 0),
    "reshape": lambda x, shape: x.reshape(shape),
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2),
    "slice_by_index": _slice,
    "softmax": _softmax,
    "split": _split,
    "sqrt": lambda x: np.sqrt(x),
    "squeeze": lambda x, axes=None: x.squeeze(None if axes is None else tuple(axes)),
    "sub": lambda x, y: x - y,
    "tanh": lambda x: np.tanh(x),
    "tile": lambda x, reps: np.tile(x, reps),
    "transpose": lambda x, perm: x.transpose(perm),
}


def _held(value: Any, dtype: Any) -> Any:
    """`value` as the type `dtype` would hold it; floats are kept as float32, which NumPy computes quickly."""
    if dtype is np.float16:
        return torch.tensor(value).half().float().numpy()
    return value if dtype is str else np.asarray(value, dtype)[()]


def _type(variable: Any) -> Any:
    return str if variable.dtype == types.str else types.nptype_from_builtin(variable.dtype)


def mil_engine(path: Path) -> Engine:
    model = coremltools.models.MLModel(str(path), skip_model_load=True)
    spec = model.get_spec()
    function = load(spec, spec.specificationVersion, model.weights_dir).functions["main"]
    constants, steps = {}, []
    for operation in function.operations:
        outputs = [(output.name, _type(output)) for output in operation.outputs]
        if operation.op_type == "const" or operation.op_type.startswith("constexpr_"):
            value = operation.outputs[0].val if operation.op_type == "const" else operation.materialized_val_inference()
            constants[outputs[0][0]] = _held(value, outputs[0][1])
        elif operation.op_type in _OPERATIONS:
            inputs = {
                key: [v.name for v in var] if isinstance(var, list | tuple) else var.name
                for key, var in operation.inputs.items()
            }
            steps.append((_OPERATIONS[operation.op_type], inputs, outputs))
        else:
            raise GestletError(
                f"The Core ML operation {operation.op_type!r} cannot be evaluated here. Export on macOS."
            )

    def run(step: Array, state: Array) -> Sequence[Array]:
        known = constants | {INPUTS[0]: step.astype(np.float32), INPUTS[1]: state}
        for compute, inputs, outputs in steps:
            result = compute(
                **{
                    key: known[name] if isinstance(name, str) else [known[n] for n in name]
                    for key, name in inputs.items()
                }
            )
            for (name, dtype), value in zip(outputs, result if isinstance(result, list) else [result], strict=True):
                known[name] = _held(value, dtype)
        return [known[name] for name in OUTPUTS]

    return run
