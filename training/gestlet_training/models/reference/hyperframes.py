"""Frames stacked on the channel axis of a 2D CNN: the single-frame, hyperframe and multi-scale models."""

import torch
from torch import Tensor, nn

from gestlet_training.models.backbones import Backbone
from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.reference.planes import Planes
from gestlet_training.models.reference.windows import Branch, ClipNetwork

_SHORT = 4


class TemporalAttention(nn.Module):
    """Squeeze-and-excite gating of the last feature map, whose channels have mixed the frames."""

    def __init__(self, width: int) -> None:
        super().__init__()
        hidden = max(width // 8, 32)
        self.gate = nn.Sequential(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width), nn.Sigmoid())

    def forward(self, maps: Tensor) -> Tensor:
        gated: Tensor = maps * self.gate(maps.mean((2, 3)))[..., None, None]
        return gated


class Hyperframe(Branch):
    """`lengths` has the frames of each hyperframe. Each has its own first filters, and all share the rest."""

    def __init__(self, plan: Blueprint, kind: str, lengths: tuple[int, ...]) -> None:
        super().__init__()
        design = plan.design
        self.backbone = Backbone(design.backbone, design.size, imagenet=plan.imagenet)
        self.planes = Planes(kind, self.backbone.statistics, masked=design.padding == "mask")
        self.counts = [length - (kind in ("difference", "flow")) for length in lengths]
        self.backbone.stack(self.counts, self.planes.channels, design.first_layer)
        self.attention = TemporalAttention(self.backbone.width) if design.attention else nn.Identity()
        self.width = self.backbone.width

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return [(self.backbone.first_layer, self.planes.channels)]

    def features(self, stacked: Tensor) -> Tensor:
        pooled: Tensor = self.attention(self.backbone(stacked)).mean((2, 3))
        return pooled

    def forward(self, frames: Tensor) -> Tensor:
        return self.features(self.planes(frames).flatten(1, 2))


class MultiScale(Hyperframe):
    """A long hyperframe, and a short one of its middle frames."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__(plan, plan.design.planes, (plan.design.frames, _SHORT))
        self.shares = nn.Parameter(torch.zeros(2)) if plan.design.fusion == "weighted" else None
        self.width *= 2 if self.shares is None else 1

    def forward(self, frames: Tensor) -> Tensor:
        planes, first = self.planes(frames), (self.counts[0] - self.counts[1]) // 2
        long, short = planes.flatten(1, 2), planes[:, first : first + self.counts[1]].flatten(1, 2)
        both = torch.cat([torch.cat([long, short * 0], 1), torch.cat([long * 0, short], 1)])
        long, short = self.features(both).chunk(2)
        if self.shares is None:
            return torch.cat([long, short], 1)
        shares = self.shares.softmax(0)
        return long * shares[:1] + short * shares[1:]


def hyperframe(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"frames": Hyperframe(plan, plan.design.planes, (plan.design.frames,))}, plan)


def multi_scale(plan: Blueprint) -> ClipNetwork:
    return ClipNetwork({"frames": MultiScale(plan)}, plan)
