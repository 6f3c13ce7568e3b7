"""The causal Transformer head. One `forward` serves whole sequences and single steps alike."""

import torch
from torch import Tensor, nn

MAX_WINDOW = 96
_DILATIONS = (1, 3, 9)
_HEADS = 4


class DilatedConvolution(nn.Module):
    """A residual convolution over this step and two earlier ones, as one matrix product."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.past_shape = (2 * dilation, width)
        self.norm, self.mix, self.drop = nn.LayerNorm(width), nn.Linear(3 * width, width), nn.Dropout(dropout)

    def forward(self, x: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        steps, dilation = x.shape[1], self.past_shape[0] // 2
        now = self.norm(x).relu()
        known = torch.cat([past, now], 1)
        taps = torch.cat([known[:, :steps], known[:, dilation : dilation + steps], now], 2)
        return x + self.drop(self.mix(taps)), known[:, steps:]


class WindowAttention(nn.Module):
    """A Transformer layer in which each step attends to the last `window` steps.

    Before a stream's start, keys and values are zero. They need no mask, so no step can be all masked.
    """

    def __init__(self, width: int, window: int, dropout: float) -> None:
        super().__init__()
        self.past_shape = (window - 1, 2 * width)
        self.norm, self.project = nn.LayerNorm(width), nn.Linear(width, 3 * width)
        self.merge, self.drop = nn.Linear(width, width), nn.Dropout(dropout)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        # One bias per head and age, so that weights carry over between windows of any length.
        slopes = 0.4 * 0.35 ** torch.arange(_HEADS)
        self.age_bias = nn.Parameter(-slopes[:, None] * torch.arange(MAX_WINDOW))

    def forward(self, x: Tensor, past: Tensor) -> tuple[Tensor, Tensor]:
        batch, steps, width = x.shape
        kept = self.past_shape[0]
        projected = self.project(self.norm(x))
        known = torch.cat([past, projected[..., width:]], 1)

        def by_head(part: Tensor) -> Tensor:
            return part.reshape(batch, -1, _HEADS, width // _HEADS).transpose(1, 2)

        query = by_head(projected[..., :width]) * (width // _HEADS) ** -0.5
        weights = query @ by_head(known[..., :width]).transpose(2, 3) + self._bias(steps, kept)
        attended = (weights.softmax(-1) @ by_head(known[..., width:])).transpose(1, 2).reshape(x.shape)
        x = x + self.drop(self.merge(attended))
        return x + self.drop(self.feed(x)), known[:, steps:]

    def _bias(self, steps: int, kept: int) -> Tensor:
        if steps == 1:
            return self.age_bias[:, None, : kept + 1].flip(2)
        slots = torch.arange(steps + kept, device=self.age_bias.device)
        age = slots[kept:, None] - slots
        return self.age_bias[:, age.clamp(0, kept)] - 1e4 * ((age < 0) | (age > kept))


class CausalHead(nn.Module):
    """Features [B, T, width] to the same shape, each step from itself and earlier steps only."""

    def __init__(self, width: int, window: int, dropout: float) -> None:
        super().__init__()
        layers: list[DilatedConvolution | WindowAttention] = [
            *(DilatedConvolution(width, dilation, dropout) for dilation in _DILATIONS),
            WindowAttention(width, window, dropout),
        ]
        self.past_shapes = [layer.past_shape for layer in layers]
        self.layers, self.norm = nn.ModuleList(layers), nn.LayerNorm(width)

    def forward(self, x: Tensor, pasts: list[Tensor] | None = None) -> tuple[Tensor, list[Tensor]]:
        """`pasts` is what the call before returned; without it the streams start here."""
        pasts = pasts or [x.new_zeros(len(x), *shape) for shape in self.past_shapes]
        kept = []
        for layer, past in zip(self.layers, pasts, strict=True):
            x, past = layer(x, past)
            kept.append(past)
        return self.norm(x), kept
