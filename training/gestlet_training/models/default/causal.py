"""The causal Transformer head. One `forward` serves whole sequences and single steps alike."""

import torch
from torch import Tensor, nn

MAX_WINDOW = 96
_DILATIONS = (1, 3, 9)
_HEADS = 4
_HIDDEN = -1e4


class ChannelDropout(nn.Module):
    """Drops the same channels all through a stream [B, T, C], which draws a T-th of the random numbers."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        return x * nn.functional.dropout(torch.ones_like(x[:, :1]), self.rate) if self.training and self.rate else x


class DilatedConvolution(nn.Module):
    """A residual convolution over this step and two earlier ones, as one matrix product."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.past_shape = (2 * dilation, width)
        self.norm, self.mix, self.drop = (nn.LayerNorm(width), nn.Linear(3 * width, width), ChannelDropout(dropout))

    def forward(self, x: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        steps, dilation = x.shape[1], self.past_shape[0] // 2
        past = x.new_zeros(len(x), *self.past_shape) if past is None else past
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
        self.merge, self.drop = nn.Linear(width, width), ChannelDropout(dropout)
        self.feed = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.ReLU(), nn.Linear(2 * width, width)
        )
        # One bias per head and age, so that weights carry over between windows of any length.
        slopes = 0.4 * 0.35 ** torch.arange(_HEADS)
        self.age_bias = nn.Parameter(-slopes[:, None] * torch.arange(MAX_WINDOW))

    def forward(self, x: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        batch, steps, width = x.shape
        bias = (
            self._bias_from_start(steps) if past is None else self.age_bias[:, None, : self.past_shape[0] + 1].flip(2)
        )
        past = x.new_zeros(batch, 1, 2 * width) if past is None else past
        projected = self.project(self.norm(x))
        known = torch.cat([past, projected[..., width:]], 1)

        def by_head(part: Tensor) -> Tensor:
            return part.reshape(batch, -1, _HEADS, width // _HEADS).transpose(1, 2)

        query = by_head(projected[..., :width]) * (width // _HEADS) ** -0.5
        weights = query @ by_head(known[..., :width]).transpose(2, 3) + bias
        attended = (weights.softmax(-1) @ by_head(known[..., width:])).transpose(1, 2).reshape(x.shape)
        x = x + self.drop(self.merge(attended))
        return x + self.drop(self.feed(x)), known[:, steps:]

    def _bias_from_start(self, steps: int) -> Tensor:
        """[heads, T, 1 + T]. The blank steps before the start are all alike, so one column weighs as they all do."""
        window = self.past_shape[0] + 1
        bias = nn.functional.pad(self.age_bias[:, :window], (0, steps), value=_HIDDEN)
        before_start = bias.flip(1).logcumsumexp(1).flip(1)[:, 1 : steps + 1, None]
        by_age = nn.functional.pad(bias[:, :steps], (steps - 1, 0), value=_HIDDEN)
        return torch.cat([before_start, by_age.unfold(1, steps, 1).flip(2)], 2)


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
        """Either whole streams, or one step with `pasts`: zeros of `past_shapes`, then what the last call returned."""
        kept = []
        for index, layer in enumerate(self.layers):
            x, past = layer(x, pasts[index] if pasts else None)
            kept.append(past)
        return self.norm(x), kept
