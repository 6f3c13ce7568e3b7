"""Turns a 2D CNN into a 3D one that starts out with the same answers.

Time stays folded into the batch, [clips × frames, C, H, W], and only the inflated layers unfold it. So whatever else
the network does to a picture (norms, gates, joins) works unchanged on each frame.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet_training.models.backbones import Backbone


@dataclass
class _Batch:
    clips: int = 1


class _OverTime(nn.Module):
    """Runs `layer` on clips [N, C, T, H, W], with the first and last frames repeated as far as it reaches.

    Zeros there would dim the ends of a clip, and break the identity with the 2D network.
    """

    def __init__(self, layer: nn.Module, reach: int, batch: _Batch) -> None:
        super().__init__()
        self.layer, self.reach, self.batch = layer, reach, batch

    def forward(self, frames: Tensor) -> Tensor:
        x = frames.reshape(self.batch.clips, -1, *frames.shape[1:]).transpose(1, 2)
        if self.reach > 1:
            x = torch.cat([x[:, :, :1]] * ((self.reach - 1) // 2) + [x] + [x[:, :, -1:]] * (self.reach // 2), 2)
        out: Tensor = self.layer(x).transpose(1, 2).flatten(0, 1)
        return out


class _PoolInTime(nn.Module):
    def __init__(self, reach: int, stride: int, *, largest: bool) -> None:
        super().__init__()
        self.pool = functional.max_pool3d if largest else functional.avg_pool3d
        self.reach, self.stride = reach, stride

    def forward(self, x: Tensor) -> Tensor:
        pooled: Tensor = self.pool(x.float(), (self.reach, 1, 1), (self.stride, 1, 1))  # no bfloat16 mean on a CPU
        return pooled.to(x.dtype)


def _convolution(flat: nn.Conv2d, stride: int) -> nn.Conv3d:
    reach = flat.kernel_size[0] if flat.kernel_size[0] == flat.kernel_size[1] else 1
    assert not isinstance(flat.padding, str)
    deep = nn.Conv3d(
        flat.in_channels,
        flat.out_channels,
        (reach, flat.kernel_size[0], flat.kernel_size[1]),
        (stride, flat.stride[0], flat.stride[1]),
        (0, flat.padding[0], flat.padding[1]),
        (1, flat.dilation[0], flat.dilation[1]),
        flat.groups,
    )
    deep.weight.data, deep.bias = flat.weight.data[:, :, None].repeat(1, 1, reach, 1, 1) / reach, flat.bias
    return deep


def _inflated(layer: nn.Module, before: Tensor, after: Tensor, size: int, batch: _Batch) -> nn.Module:
    early = 1.5 < size / before.shape[2] < 6  # where Inception has its first two pools, which leave time alone
    stride = 1 if early or after.shape[2] > 0.75 * before.shape[2] else 2
    if isinstance(layer, nn.Conv2d):
        deep = _convolution(layer, stride)
        over_time = _OverTime(deep, deep.kernel_size[0], batch)
        # A subclass may have padded by itself, as TensorFlow does.
        reads = (after.shape[2] - 1) * layer.stride[0] + layer.dilation[0] * (layer.kernel_size[0] - 1) + 1
        lack = reads - before.shape[2] - 2 * int(layer.padding[0])
        return nn.Sequential(nn.ZeroPad2d((lack // 2, lack - lack // 2) * 2), over_time) if lack > 0 else over_time
    is_pool = isinstance(layer, nn.MaxPool2d | nn.AvgPool2d)
    reach = int(torch.tensor(layer.kernel_size).max()) if is_pool and not early else 1
    if reach == stride == 1:
        return layer
    in_time = _PoolInTime(reach, stride, largest=not isinstance(layer, nn.AvgPool2d))
    return nn.Sequential(layer, _OverTime(in_time, reach, batch))


class Inflated(nn.Module):
    """Clips [N, T, C, S, S] to features [N, T', width, h, w]. Each N×N filter and pool becomes N×N×N."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone, self._batch = backbone, _Batch()
        seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}
        leaves = {name: layer for name, layer in backbone.named_modules() if not any(layer.children())}
        hooks = [
            layer.register_forward_hook(lambda layer, given, out: seen.__setitem__(layer, (given[0], out)))
            for layer in leaves.values()
        ]
        with torch.no_grad():
            backbone.eval()(torch.zeros(1, backbone.first_layer.get_parameter("weight").shape[1], *[backbone.size] * 2))
        for hook in hooks:
            hook.remove()
        for name, layer in leaves.items():
            before, after = seen.get(layer, (torch.empty(0), torch.empty(0)))
            # Gates pool a whole picture, and norms may see it with the channels last: they stay as they are.
            is_gate = before.ndim != 4 or after.ndim != 4 or isinstance(layer, nn.AdaptiveAvgPool2d)
            if not is_gate and before.shape[2] == before.shape[3]:
                backbone.set_submodule(name, _inflated(layer, before, after, backbone.size, self._batch))
        self.train()

    def forward(self, clips: Tensor) -> Tensor:
        self._batch.clips = len(clips)
        maps: Tensor = self.backbone(clips.flatten(0, 1))
        return maps.reshape(len(clips), -1, *maps.shape[1:])
