"""A quicker backward pass for depthwise convolutions on a CPU, where torch's own takes nine tenths of a step.

Both gradients are computed as forward convolutions, for which torch has fast kernels.
"""

import functools
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional


class _Depthwise(torch.autograd.Function):
    @staticmethod
    @torch.amp.custom_fwd(device_type="cpu", cast_inputs=torch.bfloat16)  # type: ignore[untyped-decorator]
    def forward(context: Any, maps: Tensor, kernel: Tensor, bias: Tensor, stride: int, padding: int) -> Tensor:
        context.save_for_backward(maps, kernel)
        context.stride, context.padding = stride, padding
        return functional.conv2d(maps, kernel, bias, stride, padding, groups=len(kernel))

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor | None, ...]:
        maps, kernel = context.saved_tensors
        stride, padding = context.stride, context.padding
        count, channels, side, _ = maps.shape
        size = kernel.shape[2]

        spread = gradient
        if stride > 1:  # the gradient that a stride of 1 would have: zeros at the places that were skipped
            full = side + 2 * padding - size + 1
            spread = gradient.new_zeros(count, full, full, channels).permute(0, 3, 1, 2)
            spread[:, :, ::stride, ::stride] = gradient
        for_maps = functional.conv2d(spread, kernel.flip(2, 3), padding=size - 1 - padding, groups=channels)

        # Each map is convolved with its own gradient, as one picture whose channels are those of the whole batch.
        stacked = maps.permute(2, 3, 0, 1).reshape(1, side, side, -1).permute(0, 3, 1, 2)
        stacked = functional.pad(stacked, (padding,) * 4)
        kernels = gradient.reshape(count * channels, 1, *gradient.shape[2:])
        products = functional.conv2d(stacked, kernels, dilation=stride, groups=count * channels)
        for_kernel = products[0, :, :size, :size].reshape(count, channels, 1, size, size).sum(0)
        return for_maps, for_kernel, gradient.sum((0, 2, 3)), None, None


def _forward(layer: nn.Conv2d, maps: Tensor) -> Any:
    return _Depthwise.apply(maps, layer.weight, layer.bias, layer.stride[0], layer.padding[0])


def speed_up_depthwise(net: nn.Module) -> None:
    """For training only: such a network cannot be exported, so load its weights into a new one."""
    for layer in net.modules():
        if isinstance(layer, nn.Conv2d) and layer.groups > 1:
            layer.forward = functools.partial(_forward, layer)  # type: ignore[method-assign]
