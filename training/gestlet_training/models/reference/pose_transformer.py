"""The base and enhanced pose Transformers, which read a whole window at once."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from gestlet.skeletons import Skeleton
from gestlet_training.models.default.normaliser import Normaliser, bone_matrix
from gestlet_training.models.network import Network, Reading, Readout

MAX_FRAMES = 128
_HIDDEN = -1e4  # anything larger gives NaN in fp16
_JOINT_WIDTH = 16


class EncoderLayer(nn.Module):
    """Self-attention and a feed-forward net. Unlike torch's own, it stays finite when every frame is masked."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"The width ({width}) must divide by the heads ({heads}).")
        self.heads, self.drop = heads, nn.Dropout(dropout)
        self.norm, self.project, self.merge = (
            nn.LayerNorm(width),
            nn.Linear(width, 3 * width),
            nn.Linear(width, width),
        )
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:
        parts = self.project(self.norm(x)).chunk(3, 2)
        query, key, value = (part.reshape(*x.shape[:2], self.heads, -1).transpose(1, 2) for part in parts)
        weights = query * query.shape[3] ** -0.5 @ key.transpose(2, 3)
        weights = weights if bias is None else weights + bias[:, None, None]
        x = x + self.drop(self.merge((weights.softmax(3) @ value).transpose(1, 2).reshape(x.shape)))
        out: Tensor = x + self.drop(self.feed(x))
        return out


class PoseTransformer(nn.Module):
    """Points [B, T, J, D] and a valid-frame mask [B, T] to features [B, width]. No switches make the base model."""

    bones: Tensor

    def __init__(
        self, skeleton: Skeleton, axes: int, switches: Collection[str] = (), *, width: int = 128, heads: int = 4
    ) -> None:
        super().__init__()
        self.switches, joints = frozenset(switches), len(skeleton)
        channels = axes * (1 + ("motion" in switches) + ("bones" in switches))
        self.register_buffer("bones", bone_matrix(skeleton), persistent=False)
        if "spatial-attention" in switches:
            self.lift, self.spatial = nn.Linear(channels, _JOINT_WIDTH), EncoderLayer(_JOINT_WIDTH, 1, 0)
            self.joint_bias = nn.Parameter(torch.randn(joints, _JOINT_WIDTH) * 0.2)
            channels = _JOINT_WIDTH
        self.project = nn.Linear(joints * channels, width)
        self.position_bias = nn.Parameter(torch.randn(MAX_FRAMES, width) * 0.2)
        self.layers = nn.ModuleList(EncoderLayer(width, heads, 0.1) for _ in range(2))
        self.norm = nn.LayerNorm(width)
        if "attention-pooling" in switches:
            self.importance = nn.Linear(width, 1)

    def forward(self, points: Tensor, mask: Tensor) -> Tensor:
        valid = mask.float()
        if self.training or not torch.compiler.is_exporting():  # in a bundle, masked frames are zeros already
            points = points.masked_fill(valid[..., None, None] == 0, 0)  # a product would keep NaN
        parts = [points]
        if "motion" in self.switches:
            moves = (points[:, 1:] - points[:, :-1]) * (valid[:, 1:] * valid[:, :-1] * 5)[..., None, None]
            parts.append(torch.cat([torch.zeros_like(points[:, :1]), moves], 1))
        if "bones" in self.switches:
            parts.append(self.bones @ points * 3)
        x = torch.cat(parts, 3)
        if "spatial-attention" in self.switches:
            x = self.spatial((self.lift(x) + self.joint_bias).flatten(0, 1))
        x = self.project(x.reshape(*valid.shape, -1)) + self.position_bias[: valid.shape[1]]
        bias = (1 - valid) * _HIDDEN
        for layer in self.layers:
            x = layer(x, bias)
        x = self.norm(x)
        if "attention-pooling" in self.switches:
            weights = (self.importance(x)[..., 0] + bias).softmax(1) * valid
        else:
            weights = valid / valid.sum(1, keepdim=True).clamp_min(1.0)
        pooled: Tensor = weights[:, None] @ x
        return pooled[:, 0]


class WindowNetwork(Network):
    """Runs a PoseTransformer on a stream. Its state is the last `window` skeletons, the newest last."""

    def __init__(self, skeleton: Skeleton, axes: int, switches: Collection[str], *, window: int, classes: int) -> None:
        super().__init__()
        self.normaliser, self.transformer = Normaliser(skeleton), PoseTransformer(skeleton, axes, switches)
        self.readout = Readout(128, classes, 0.2)
        self.window, self.axes = window, axes
        self.state_shapes = [(window - 1, len(skeleton) * axes + 1)]

    def encode(self, inputs: Tensor) -> Tensor:
        joints = inputs[:, 0]
        return torch.cat(
            [self.normaliser(joints)[0].flatten(1), joints[..., -1].sum(1, keepdim=True).clamp_max(1.0)], 1
        )

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        rows = torch.arange(len(codes)) if focus is None else focus
        starts = torch.tensor([0, *lengths[:-1]]).cumsum(0).repeat_interleave(torch.tensor(lengths))[rows]
        if self.training:  # live, the window holds what came before the gesture; for a clip, it is blank
            starts = starts * (torch.rand(len(rows)) < 0.5)
        places = rows[:, None] + torch.arange(1 - self.window, 1)
        inside = places >= starts[:, None]
        chunks = zip(places.clamp_min(0).split(256), inside.split(256), strict=True)
        return Reading(rows, torch.cat([self._read_windows(codes[part] * kept[..., None]) for part, kept in chunks]))

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        window = torch.cat([state[0], code[None]], 1)
        return self._read_windows(window), [window[:, 1:]]

    def _read_windows(self, windows: Tensor) -> Tensor:
        points = windows[..., :-1].reshape(*windows.shape[:2], -1, self.axes)
        outputs: Tensor = self.readout(self.transformer(points, windows[..., -1]))
        return outputs
