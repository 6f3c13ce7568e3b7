"""The base and enhanced pose Transformers, which read a whole window at once."""

from collections.abc import Collection

import torch
from torch import Tensor, nn

from gestlet.skeletons import Skeleton
from gestlet_training.models.default.causal import MASKED, feed_forward
from gestlet_training.models.default.normaliser import Normaliser, bone_matrix
from gestlet_training.models.network import Network, Reading, Readout, stream_starts
from gestlet_training.models.table import MAX_TRANSFORMER_WINDOW

# These sizes trade accuracy for the cost of a step, which reads the whole window again.
_WIDTH = 128
_LAYERS = 2
_JOINT_WIDTH = 16

_DROPOUT = 0.1
_READOUT_DROPOUT = 0.2
_EMBEDDING_SPREAD = 0.2  # at the start: enough to tell positions apart, without drowning the input
# Moves and bones are far shorter than the coordinates that they lie beside.
_MOTION_GAIN = 5
_BONE_GAIN = 3
# Live, a window holds what came before the gesture; for a clip, that is blank. Training shows both.
_BLANK_PAST_CHANCE = 0.5
_WINDOWS_PER_PASS = 256  # limits the memory that a long stream takes


class EncoderLayer(nn.Module):
    """Self-attention and a feed-forward net. Unlike torch's own, it stays finite if all is masked."""

    def __init__(self, width: int, heads: int, dropout: float) -> None:
        super().__init__()
        if width % heads:
            raise ValueError(f"The width ({width}) must divide by the heads ({heads}).")
        self.heads = heads
        self.drop = nn.Dropout(dropout)
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)  # to the query, the key and the value
        self.merge = nn.Linear(width, width)
        self.feed = feed_forward(width)

    def forward(self, x: Tensor, bias: Tensor | None = None) -> Tensor:
        """Tokens [B, T, width] to the same shape. `bias` [B, T] is added to the attention to each."""

        def by_head(part: Tensor) -> Tensor:
            return part.reshape(*x.shape[:2], self.heads, -1).transpose(1, 2)

        queries, keys, values = map(by_head, self.project(self.norm(x)).chunk(3, 2))
        logits = (queries * queries.shape[3] ** -0.5) @ keys.transpose(2, 3)
        if bias is not None:
            logits = logits + bias[:, None, None]
        attended = (logits.softmax(3) @ values).transpose(1, 2).reshape(x.shape)
        x = x + self.drop(self.merge(attended))
        out: Tensor = x + self.drop(self.feed(x))
        return out


class PoseTransformer(nn.Module):
    """Points [B, T, J, D] and a mask of the valid frames [B, T] to features [B, width].

    Without switches it is the base model.
    """

    bones: Tensor

    def __init__(
        self,
        skeleton: Skeleton,
        axes: int,
        switches: Collection[str] = (),
        *,
        width: int = _WIDTH,
        heads: int = 4,
    ) -> None:
        super().__init__()
        self.switches = frozenset(switches)
        self.register_buffer("bones", bone_matrix(skeleton), persistent=False)
        joints = len(skeleton)
        channels = axes  # of one joint
        if "motion" in switches:
            channels += axes
        if "bones" in switches:
            channels += axes
        if "spatial-attention" in switches:
            self.lift = nn.Linear(channels, _JOINT_WIDTH)
            self.spatial = EncoderLayer(_JOINT_WIDTH, heads=1, dropout=0)
            self.joint_bias = nn.Parameter(torch.randn(joints, _JOINT_WIDTH) * _EMBEDDING_SPREAD)
            channels = _JOINT_WIDTH
        self.project = nn.Linear(joints * channels, width)
        self.position_bias = nn.Parameter(torch.randn(MAX_TRANSFORMER_WINDOW, width) * _EMBEDDING_SPREAD)
        self.layers = nn.ModuleList(EncoderLayer(width, heads, _DROPOUT) for _ in range(_LAYERS))
        self.norm = nn.LayerNorm(width)
        if "attention-pooling" in switches:
            self.importance = nn.Linear(width, 1)

    def forward(self, points: Tensor, mask: Tensor) -> Tensor:
        valid = mask.float()
        # In a bundle, masked frames are zeros already. Elsewhere they may be NaN, which a product
        # with the mask would keep.
        if self.training or not torch.compiler.is_exporting():
            points = points.masked_fill(valid[..., None, None] == 0, 0)
        x = self._joint_features(points, valid)
        if "spatial-attention" in self.switches:
            x = self.spatial((self.lift(x) + self.joint_bias).flatten(0, 1))
        x = self.project(x.reshape(*valid.shape, -1)) + self.position_bias[: valid.shape[1]]
        bias = (1 - valid) * MASKED
        for layer in self.layers:
            x = layer(x, bias)
        return self._pooled(self.norm(x), valid, bias)

    def _joint_features(self, points: Tensor, valid: Tensor) -> Tensor:
        """Return each joint's place and, by the switches, its move and its bone: [B, T, J, C]."""
        features = [points]
        if "motion" in self.switches:
            moves = points[:, 1:] - points[:, :-1]
            both_valid = valid[:, 1:] * valid[:, :-1]
            moves = moves * (both_valid * _MOTION_GAIN)[..., None, None]
            features.append(torch.cat([torch.zeros_like(points[:, :1]), moves], 1))
        if "bones" in self.switches:
            features.append((self.bones @ points) * _BONE_GAIN)
        return torch.cat(features, 3)

    def _pooled(self, x: Tensor, valid: Tensor, bias: Tensor) -> Tensor:
        """Return a mean [B, width] of the valid frames of `x`, which is [B, T, width]."""
        if "attention-pooling" in self.switches:
            weights = (self.importance(x)[..., 0] + bias).softmax(1) * valid
        else:
            weights = valid / valid.sum(1, keepdim=True).clamp_min(1.0)
        pooled: Tensor = weights[:, None] @ x
        return pooled[:, 0]


class WindowNetwork(Network):
    """Runs a PoseTransformer on a stream. Its state is the window's earlier codes, the newest last.

    A code is a normalised skeleton, flat, and then 1 if any joint is present.
    """

    def __init__(
        self,
        skeleton: Skeleton,
        axes: int,
        switches: Collection[str],
        *,
        window: int,
        classes: int,
    ) -> None:
        super().__init__()
        self.normaliser = Normaliser(skeleton)
        self.transformer = PoseTransformer(skeleton, axes, switches)
        self.readout = Readout(_WIDTH, classes, _READOUT_DROPOUT)
        self.window = window
        self.axes = axes
        self.state_shapes = [(window - 1, len(skeleton) * axes + 1)]

    def encode(self, inputs: Tensor) -> Tensor:
        joints = inputs[:, 0]
        local = self.normaliser(joints)[0].flatten(1)
        any_present = joints[..., -1].sum(1, keepdim=True).clamp_max(1.0)
        return torch.cat([local, any_present], 1)

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        rows = torch.arange(len(codes)) if focus is None else focus
        # The first row that each window may see: its stream's start, or in training, often any.
        first_rows = stream_starts(lengths).repeat_interleave(torch.tensor(lengths))[rows]
        if self.training:
            blank_past = torch.rand(len(rows)) < _BLANK_PAST_CHANCE
            first_rows = torch.where(blank_past, first_rows, 0)
        window_rows = rows[:, None] + torch.arange(1 - self.window, 1)  # [R, window]
        visible = window_rows >= first_rows[:, None]

        outputs = []
        for part in torch.arange(len(rows)).split(_WINDOWS_PER_PASS):
            windows = codes[window_rows[part].clamp_min(0)] * visible[part][..., None]
            outputs.append(self._read_windows(windows))
        return Reading(rows, torch.cat(outputs))

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        window = torch.cat([state[0], code[None]], 1)
        return self._read_windows(window), [window[:, 1:]]

    def _read_windows(self, windows: Tensor) -> Tensor:
        """Codes [B, window, C] to raw outputs, one row for each window."""
        points = windows[..., :-1].reshape(*windows.shape[:2], -1, self.axes)
        outputs: Tensor = self.readout(self.transformer(points, mask=windows[..., -1]))
        return outputs
