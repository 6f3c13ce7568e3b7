"""Core ML's operations, by their MIL names and arguments, in NumPy."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from gestlet.arrays import Array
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


def _pool(largest: bool) -> Callable[..., Any]:
    def pool(
        x: Array,
        kernel_sizes: Array,
        strides: Array,
        pad_type: str,
        pad: Array,
        ceil_mode: bool,
        exclude_padding_from_average: bool = False,
    ) -> Any:
        if pad_type not in ("custom", "valid") or (pad[::2] != pad[1::2]).any():
            raise GestletError("Core ML's uneven padding of a pool cannot be evaluated here. Export on macOS.")
        options = {"ceil_mode": bool(ceil_mode)} | (
            {} if largest else {"count_include_pad": not exclude_padding_from_average}
        )
        function = getattr(torch.nn.functional, f"{'max' if largest else 'avg'}_pool{x.ndim - 2}d")
        return function(torch.tensor(x), kernel_sizes.tolist(), strides.tolist(), pad[::2].tolist(), **options).numpy()

    return pool


def _batch_norm(x: Array, mean: Array, variance: Array, epsilon: float, gamma: Any = 1, beta: Any = 0) -> Any:
    return (x - _along(mean, x, 1)) * _along(gamma / np.sqrt(variance + epsilon), x, 1) + _along(beta, x, 1)


def _pad(x: Array, pad: Array, mode: str, constant_val: float = 0) -> Any:
    widths = [(0, 0)] * (x.ndim - len(pad) // 2) + pad.reshape(-1, 2).tolist()
    if mode == "constant":
        return np.pad(x, widths, constant_values=constant_val)
    return np.pad(x, widths, "reflect" if mode == "reflect" else "edge")


def _gelu(x: Array, mode: str) -> Any:
    return torch.nn.functional.gelu(torch.tensor(x), approximate="none" if mode == "EXACT" else "tanh").numpy()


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


def _upsample_bilinear(
    x: Array, scale_factor_height: float, scale_factor_width: float, align_corners: bool, half_pixel_centers: Any = None
) -> Any:
    factors = (float(scale_factor_height), float(scale_factor_width))
    options: dict[str, Any] = {"mode": "bilinear", "align_corners": bool(align_corners)}
    return torch.nn.functional.interpolate(torch.tensor(x), scale_factor=factors, **options).numpy()


def _reduction(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, keep_dims, axes=None: function(x, None if axes is None else tuple(axes), keepdims=bool(keep_dims))


OPERATIONS: dict[str, Callable[..., Any]] = {
    "abs": lambda x: np.abs(x),
    "add": lambda x, y: x + y,
    "avg_pool": _pool(largest=False),
    "batch_norm": _batch_norm,
    "cast": lambda x, dtype: x,
    "clip": lambda x, alpha, beta: x.clip(alpha, beta),
    "concat": lambda values, axis, interleave: np.concatenate(values, axis),
    "conv": _conv,
    "cumsum": lambda x, axis, exclusive, reverse: x.cumsum(axis),
    "dequantize": lambda input, scale, zero_point=0, axis=None: (
        (input - _along(zero_point, input, axis)) * _along(scale, input, axis)
    ),
    "exp": lambda x: np.exp(x),
    "expand_dims": lambda x, axes: np.expand_dims(x, tuple(axes)),
    "fill_like": lambda ref_tensor, value: np.full_like(ref_tensor, value),
    "gelu": _gelu,
    "greater": lambda x, y: x > y,
    "greater_equal": lambda x, y: x >= y,
    "identity": lambda x: x,
    "inverse": lambda x, epsilon: 1 / (x + epsilon),
    "layer_norm": _layer_norm,
    "less": lambda x, y: x < y,
    "less_equal": lambda x, y: x <= y,
    "linear": lambda x, weight, bias=0: x @ weight.T + bias,
    "log": lambda x, epsilon: np.log(x + epsilon),
    "matmul": lambda x, y, transpose_x, transpose_y: (x.mT if transpose_x else x) @ (y.mT if transpose_y else y),
    "max_pool": _pool(largest=True),
    "maximum": lambda x, y: np.maximum(x, y),
    "minimum": lambda x, y: np.minimum(x, y),
    "mul": lambda x, y: x * y,
    "pad": _pad,
    "pow": lambda x, y: x**y,
    "prelu": lambda x, alpha: np.where(x > 0, x, x * _along(alpha, x, 1)),
    "quantize": _quantize,
    "real_div": lambda x, y: x / y,
    "reduce_max": _reduction(np.max),
    "reduce_mean": _reduction(np.mean),
    "reduce_min": _reduction(np.min),
    "reduce_sum": _reduction(np.sum),
    "relu": lambda x: np.maximum(x, 0),
    "relu6": lambda x: x.clip(0, 6),
    "reshape": lambda x, shape: x.reshape(shape),
    "sigmoid": lambda x: 0.5 + 0.5 * np.tanh(x / 2),
    "sigmoid_hard": lambda x, alpha, beta: (alpha * x + beta).clip(0, 1),
    "silu": lambda x: x * (0.5 + 0.5 * np.tanh(x / 2)),
    "slice_by_index": _slice,
    "softmax": _softmax,
    "split": _split,
    "sqrt": lambda x: np.sqrt(x),
    "squeeze": lambda x, axes=None: x.squeeze(None if axes is None else tuple(axes)),
    "sub": lambda x, y: x - y,
    "tanh": lambda x: np.tanh(x),
    "tile": lambda x, reps: np.tile(x, reps),
    "transpose": lambda x, perm: x.transpose(perm),
    "upsample_bilinear": _upsample_bilinear,
}
