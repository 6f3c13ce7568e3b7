"""Turns a 2D CNN into a 3D one that starts out with the same answers.

Time stays folded into the batch, [clips × frames, C, H, W], and only the inflated layers unfold it. So whatever else
the network does to a picture (norms, gates, joins) works unchanged on each frame.
"""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet_training.models.backbones import Backbone

# Inception's first two pools leave time alone. They read maps of a half and a quarter of the
# picture's side, and so any layer whose input is reduced by a factor in this range does the same.
_EARLY_REDUCTION = (1.5, 6)
_KEEPS_SIZE = 0.75  # a layer whose output is wider than this share of its input does not downsample


@dataclass
class _Batch:
    """Shared by all inflated layers, which cannot tell clips from frames by their input alone."""

    clips: int = 1


class _OverTime(nn.Module):
    """Runs `layer` on clips [N, C, T, H, W], padded in time for a kernel of `depth` frames.

    The padding repeats the first and last frames. Zeros would dim the ends of a clip, and break the
    identity with the 2D network.
    """

    def __init__(self, layer: nn.Module, depth: int, batch: _Batch) -> None:
        super().__init__()
        self.layer = layer
        self.depth = depth
        self.batch = batch

    def forward(self, frames: Tensor) -> Tensor:
        clips = frames.reshape(self.batch.clips, -1, *frames.shape[1:]).transpose(1, 2)
        if self.depth > 1:
            before = [clips[:, :, :1]] * ((self.depth - 1) // 2)
            after = [clips[:, :, -1:]] * (self.depth // 2)
            clips = torch.cat([*before, clips, *after], 2)
        out: Tensor = self.layer(clips).transpose(1, 2).flatten(0, 1)
        return out


class _PoolInTime(nn.Module):
    def __init__(self, depth: int, stride: int, *, average: bool) -> None:
        super().__init__()
        self.pool = functional.avg_pool3d if average else functional.max_pool3d
        self.depth = depth
        self.stride = stride

    def forward(self, clips: Tensor) -> Tensor:
        # In float32, since a CPU has no 3D average in bfloat16.
        pooled: Tensor = self.pool(clips.float(), (self.depth, 1, 1), (self.stride, 1, 1))
        return pooled.to(clips.dtype)


def _conv3d(flat: nn.Conv2d, time_stride: int) -> nn.Conv3d:
    """Repeat a square filter over as many frames as it is wide, each with an equal share."""
    height, width = flat.kernel_size
    depth = height if height == width else 1
    assert not isinstance(flat.padding, str)
    deep = nn.Conv3d(
        flat.in_channels,
        flat.out_channels,
        kernel_size=(depth, height, width),
        stride=(time_stride, flat.stride[0], flat.stride[1]),
        padding=(0, flat.padding[0], flat.padding[1]),
        dilation=(1, flat.dilation[0], flat.dilation[1]),
        groups=flat.groups,
    )
    deep.weight.data = flat.weight.data[:, :, None].repeat(1, 1, depth, 1, 1) / depth
    deep.bias = flat.bias
    return deep


def _missing_padding(layer: nn.Conv2d, side_in: int, side_out: int) -> int:
    """Return the pixels of padding that a subclass added by itself, as TensorFlow's layers do."""
    kernel_side = layer.dilation[0] * (layer.kernel_size[0] - 1) + 1
    side_read = (side_out - 1) * layer.stride[0] + kernel_side
    return side_read - side_in - 2 * int(layer.padding[0])


def _inflated(layer: nn.Module, side_in: int, side_out: int, size: int, batch: _Batch) -> nn.Module:
    """Return the 3D form of a layer whose maps have these sides, for pictures of side `size`."""
    least, most = _EARLY_REDUCTION
    is_early = least < size / side_in < most
    downsamples = side_out <= _KEEPS_SIZE * side_in
    time_stride = 2 if downsamples and not is_early else 1

    if isinstance(layer, nn.Conv2d):
        deep = _conv3d(layer, time_stride)
        over_time = _OverTime(deep, deep.kernel_size[0], batch)
        missing = _missing_padding(layer, side_in, side_out)
        if missing <= 0:
            return over_time
        before = missing // 2
        after = missing - before
        return nn.Sequential(nn.ZeroPad2d((before, after, before, after)), over_time)

    depth = 1
    if isinstance(layer, nn.MaxPool2d | nn.AvgPool2d) and not is_early:
        depth = int(torch.tensor(layer.kernel_size).max())
    if depth == 1 and time_stride == 1:
        return layer
    pool = _PoolInTime(depth, time_stride, average=isinstance(layer, nn.AvgPool2d))
    return nn.Sequential(layer, _OverTime(pool, depth, batch))


def _spatial_layers(backbone: Backbone) -> dict[str, tuple[int, int]]:
    """Run a blank picture. Return the sides of the input and output of each layer on square maps."""
    leaves = {name: layer for name, layer in backbone.named_modules() if not any(layer.children())}
    seen: dict[nn.Module, tuple[Tensor, Tensor]] = {}

    def record(layer: nn.Module, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        seen[layer] = (inputs[0], output)

    hooks = [layer.register_forward_hook(record) for layer in leaves.values()]
    channels = backbone.first_layer.get_parameter("weight").shape[1]
    with torch.no_grad():
        backbone.eval()(torch.zeros(1, channels, backbone.size, backbone.size))
    for hook in hooks:
        hook.remove()

    sides = {}
    for name, layer in leaves.items():
        # Gates pool a whole picture, and norms may see it with the channels last: both stay 2D.
        if layer not in seen or isinstance(layer, nn.AdaptiveAvgPool2d):
            continue
        before, after = seen[layer]
        if before.ndim == after.ndim == 4 and before.shape[2] == before.shape[3]:
            sides[name] = (before.shape[2], after.shape[2])
    return sides


class Inflated(nn.Module):
    """Clips [N, T, C, S, S] to features [N, T', width, h, w]. Each K×K filter and pool becomes K×K×K."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = backbone
        self._batch = _Batch()
        for name, (side_in, side_out) in _spatial_layers(backbone).items():
            layer = backbone.get_submodule(name)
            backbone.set_submodule(name, _inflated(layer, side_in, side_out, backbone.size, self._batch))
        self.train()

    def forward(self, clips: Tensor) -> Tensor:
        self._batch.clips = len(clips)
        maps: Tensor = self.backbone(clips.flatten(0, 1))
        return maps.reshape(len(clips), -1, *maps.shape[1:])
