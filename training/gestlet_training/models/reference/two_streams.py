"""The models with a network for RGB and one for optical flow: Two-Stream, its 3D-fused form, and I3D."""

import torch
from torch import Tensor, nn

from gestlet_training.models.backbones import Backbone
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.reference.hyperframes import Hyperframe
from gestlet_training.models.reference.inflation import Inflated
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.reference.windows import Branch, ClipNetwork

# More of either shows the fused model more, and costs more at every step.
_SNIPPETS = 5
_FUSED_CHANNELS = 512


class MiddleFrame(Hyperframe):
    """Two-Stream's spatial stream, which sees one RGB frame of the window."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__(plan, "rgb", (1,))

    def forward(self, frames: Tensor) -> Tensor:
        middle = frames.shape[1] // 2
        return super().forward(frames[:, middle : middle + 1])


class Fused(Branch):
    """Five snippets, each a stack of flow and its last RGB frame, whose feature maps meet in a 3D convolution."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__()
        self.flows_per_snippet = max((plan.design.frames - 1) // _SNIPPETS, 1)
        self.rgb = Hyperframe(plan, "rgb", (1,))
        self.flow = Hyperframe(plan, "flow", (self.flows_per_snippet + 1,))
        self.fuse = nn.Sequential(
            nn.Conv3d(2 * self.rgb.width, _FUSED_CHANNELS, 3, padding=1, bias=False),
            nn.BatchNorm3d(_FUSED_CHANNELS),
            nn.ReLU(),
        )
        self.width = _FUSED_CHANNELS

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return self.rgb.first_layers() + self.flow.first_layers()

    def forward(self, frames: Tensor) -> Tensor:
        frames = frames[:, -1 - _SNIPPETS * self.flows_per_snippet :]
        rgb_planes = self.rgb.planes(frames[:, self.flows_per_snippet :: self.flows_per_snippet])
        flow_planes = self.flow.planes(frames)
        maps = [self.rgb.backbone(_by_snippet(rgb_planes)), self.flow.backbone(_by_snippet(flow_planes))]
        joined = torch.cat(maps, 1).unflatten(0, (-1, _SNIPPETS)).transpose(1, 2)  # [N, C, 5, h, w]
        pooled: Tensor = self.fuse(joined).flatten(2).amax(2)  # a 3D max-pool over the whole map
        return pooled


def _by_snippet(planes: Tensor) -> Tensor:
    """Planes [N, T, C, S, S] to one stack for each snippet, [N × 5, T / 5 × C, S, S]."""
    return planes.reshape(len(planes) * _SNIPPETS, -1, *planes.shape[3:])


class InflatedStream(Branch):
    """One stream of I3D: an inflated backbone on RGB or flow, averaged over time and space."""

    def __init__(self, plan: Blueprint, kind: str) -> None:
        super().__init__()
        backbone = Backbone(plan.design.backbone, plan.design.size, imagenet=plan.imagenet)
        self.planes = Planes(kind, backbone.statistics)
        self.width = backbone.width
        backbone.stack([1], self.planes.channels)
        self.network = Inflated(backbone)

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        inflated = self.network.backbone.first_layer
        convolution = next(layer for layer in inflated.modules() if isinstance(layer, nn.Conv3d))
        return [(convolution, self.planes.channels)]

    def forward(self, frames: Tensor) -> Tensor:
        features: Tensor = self.network(self.planes(frames)).mean((1, 3, 4))
        return features


def _kinds(plan: Blueprint) -> tuple[str, ...]:
    return ("rgb", "flow") if plan.design.streams == "both" else (plan.design.streams,)


def two_stream(plan: Blueprint) -> ClipNetwork:
    branches: dict[str, Branch] = {}
    if "rgb" in _kinds(plan):
        branches["rgb"] = MiddleFrame(plan)
    if "flow" in _kinds(plan):
        branches["flow"] = Hyperframe(plan, "flow", (plan.design.frames,))
    return ClipNetwork(branches, plan)


def fused_two_stream(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"both": Fused(plan)}, plan)


def i3d(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({kind: InflatedStream(plan, kind) for kind in _kinds(plan)}, plan)
