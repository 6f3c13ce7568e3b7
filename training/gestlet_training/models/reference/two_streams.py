"""The models with a network for RGB and one for optical flow: Two-Stream, its 3D-fused form, and I3D."""

import torch
from torch import Tensor, nn

from gestlet_training.models.backbones import Backbone
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.reference.hyperframes import Hyperframe
from gestlet_training.models.reference.inflation import Inflated
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.reference.windows import Branch, ClipNetwork

_SNIPPETS, _FUSED = 5, 512


class MiddleFrame(Hyperframe):
    def __init__(self, plan: Blueprint) -> None:
        super().__init__(plan, "rgb", (1,))

    def forward(self, frames: Tensor) -> Tensor:
        middle = frames.shape[1] // 2
        return super().forward(frames[:, middle : middle + 1])


class Fused(Branch):
    """Five snippets, each a stack of flow and its last RGB frame, whose feature maps meet in a 3D convolution."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__()
        self.flows = max((plan.design.frames - 1) // _SNIPPETS, 1)
        self.rgb, self.flow = Hyperframe(plan, "rgb", (1,)), Hyperframe(plan, "flow", (self.flows + 1,))
        self.fuse = nn.Sequential(
            nn.Conv3d(2 * self.rgb.width, _FUSED, 3, padding=1, bias=False), nn.BatchNorm3d(_FUSED), nn.ReLU()
        )
        self.width = _FUSED

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return self.rgb.first_layers() + self.flow.first_layers()

    def forward(self, frames: Tensor) -> Tensor:
        frames = frames[:, -1 - _SNIPPETS * self.flows :]
        maps = [
            stream.backbone(planes.reshape(len(frames) * _SNIPPETS, -1, *planes.shape[3:]))
            for stream, planes in (
                (self.rgb, self.rgb.planes(frames[:, self.flows :: self.flows])),
                (self.flow, self.flow.planes(frames)),
            )
        ]
        joined = torch.cat(maps, 1).unflatten(0, (-1, _SNIPPETS)).transpose(1, 2)
        pooled: Tensor = self.fuse(joined).flatten(2).amax(2)  # a 3D max-pool over the whole map
        return pooled


class InflatedStream(Branch):
    def __init__(self, plan: Blueprint, kind: str) -> None:
        super().__init__()
        backbone = Backbone(plan.design.backbone, plan.design.size, imagenet=plan.imagenet)
        self.planes, self.width = Planes(kind, backbone.statistics), backbone.width
        backbone.stack([1], self.planes.channels)
        self.network = Inflated(backbone)

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        first = self.network.backbone.first_layer
        return [(next(layer for layer in first.modules() if isinstance(layer, nn.Conv3d)), self.planes.channels)]

    def forward(self, frames: Tensor) -> Tensor:
        features: Tensor = self.network(self.planes(frames)).mean((1, 3, 4))
        return features


def _kinds(plan: Blueprint) -> tuple[str, ...]:
    return ("rgb", "flow") if plan.design.streams == "both" else (plan.design.streams,)


def two_stream(plan: Blueprint) -> ClipNetwork:
    frames = (plan.design.frames,)
    branches = {kind: MiddleFrame(plan) if kind == "rgb" else Hyperframe(plan, kind, frames) for kind in _kinds(plan)}
    return ClipNetwork(branches, plan)


def fused_two_stream(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"both": Fused(plan)}, plan)


def i3d(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({kind: InflatedStream(plan, kind) for kind in _kinds(plan)}, plan)
