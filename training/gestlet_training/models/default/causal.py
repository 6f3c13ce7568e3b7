"""The causal Transformer head. One `forward` serves whole sequences and single steps alike.

In shapes, B is streams and T is steps. A layer's *past* is what it must remember of earlier steps.
Each layer takes its past, or None at the start of a stream, and returns the next one.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet_training.models.table import MAX_CAUSAL_WINDOW

MASKED = -1e4
"""A bias that hides a step from attention. Unlike minus infinity, it stays finite in float16."""

_DILATIONS = (1, 3, 9)  # three layers of three taps see each of the last 27 steps exactly once
_HEADS = 4
# At first, attention fades with a step's age: fast in the first head, and slower in each next one.
_FIRST_SLOPE = 0.4
_SLOPE_RATIO = 0.35


class ChannelDropout(nn.Module):
    """Drops the same channels all through a stream [B, T, C], which takes few random numbers."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return x
        return x * functional.dropout(torch.ones_like(x[:, :1]), self.rate)


class DilatedConvolution(nn.Module):
    """A residual convolution over this step and two earlier ones, as one matrix product."""

    def __init__(self, width: int, dilation: int, dropout: float) -> None:
        super().__init__()
        self.dilation = dilation
        self.past_shape = (2 * dilation, width)
        self.norm = nn.LayerNorm(width)
        self.mix = nn.Linear(3 * width, width)
        self.drop = ChannelDropout(dropout)

    def forward(self, x: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        """`x` is [B, T, width]. The past is the last activations, [B, 2 × dilation, width]."""
        steps = x.shape[1]
        if past is None:
            past = x.new_zeros(len(x), *self.past_shape)
        now = self.norm(x).relu()
        history = torch.cat([past, now], 1)
        two_back = history[:, :steps]
        one_back = history[:, self.dilation : self.dilation + steps]
        taps = torch.cat([two_back, one_back, now], 2)
        return x + self.drop(self.mix(taps)), history[:, steps:]


def feed_forward(width: int) -> nn.Sequential:
    """Return the second half of a Transformer layer, without its residual connection."""
    return nn.Sequential(
        nn.LayerNorm(width),
        nn.Linear(width, 2 * width),
        nn.ReLU(),
        nn.Linear(2 * width, width),
    )


class WindowAttention(nn.Module):
    """A Transformer layer in which each step attends to the last `window` steps.

    Before a stream's start, keys and values are zero. They need no mask, so no step is all masked.
    """

    def __init__(self, width: int, window: int, dropout: float) -> None:
        super().__init__()
        self.window = window
        self.past_shape = (window - 1, 2 * width)
        self.norm = nn.LayerNorm(width)
        self.project = nn.Linear(width, 3 * width)  # to the query, the key and the value
        self.merge = nn.Linear(width, width)
        self.drop = ChannelDropout(dropout)
        self.feed = feed_forward(width)
        # One bias per head and age, so that weights carry over between windows of any length.
        slopes = _FIRST_SLOPE * _SLOPE_RATIO ** torch.arange(_HEADS)
        self.age_bias = nn.Parameter(-slopes[:, None] * torch.arange(MAX_CAUSAL_WINDOW))

    def forward(self, x: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor]:
        """`x` is [B, T, width]. The past is the last keys and values, [B, window - 1, 2 × width]."""
        streams, steps, width = x.shape
        head_width = width // _HEADS
        if past is None:
            bias = self._bias_from_start(steps)
            past = x.new_zeros(streams, 1, 2 * width)
        else:
            bias = self.age_bias[:, None, : self.window].flip(2)  # the oldest step comes first
        projected = self.project(self.norm(x))
        history = torch.cat([past, projected[..., width:]], 1)

        def by_head(part: Tensor) -> Tensor:
            return part.reshape(streams, -1, _HEADS, head_width).transpose(1, 2)

        queries = by_head(projected[..., :width]) * head_width**-0.5
        keys = by_head(history[..., :width])
        weights = (queries @ keys.transpose(2, 3) + bias).softmax(-1)
        values = by_head(history[..., width:])
        attended = (weights @ values).transpose(1, 2).reshape(x.shape)
        x = x + self.drop(self.merge(attended))
        return x + self.drop(self.feed(x)), history[:, steps:]

    def _bias_from_start(self, steps: int) -> Tensor:
        """Return the bias [heads, T, 1 + T] of each step for each other one, in a whole stream.

        The blank steps before the start are all alike, so the first column stands for them all.
        """
        by_age = functional.pad(self.age_bias[:, : self.window], (0, steps), value=MASKED)
        # For step t, every age above t lies before the start. Their softmax weights add up.
        this_age_or_older = by_age.flip(1).logcumsumexp(1).flip(1)
        before_start = this_age_or_older[:, 1 : steps + 1, None]
        # Later steps have negative ages, and are masked. A sliding window then gives each row.
        with_future = functional.pad(by_age[:, :steps], (steps - 1, 0), value=MASKED)
        between_steps = with_future.unfold(1, steps, 1).flip(2)
        return torch.cat([before_start, between_steps], 2)


class CausalHead(nn.Module):
    """Features [B, T, width] to the same shape, each step from itself and earlier steps only."""

    def __init__(self, width: int, window: int, dropout: float) -> None:
        super().__init__()
        layers: list[DilatedConvolution | WindowAttention] = [
            *(DilatedConvolution(width, dilation, dropout) for dilation in _DILATIONS),
            WindowAttention(width, window, dropout),
        ]
        self.past_shapes = [layer.past_shape for layer in layers]
        self.layers = nn.ModuleList(layers)
        self.norm = nn.LayerNorm(width)

    def forward(self, x: Tensor, pasts: list[Tensor] | None = None) -> tuple[Tensor, list[Tensor]]:
        """Read whole streams, or with `pasts`, one step.

        `pasts` are zeros of `past_shapes` at first, and then what the last call returned.
        """
        next_pasts = []
        for index, layer in enumerate(self.layers):
            x, past = layer(x, pasts[index] if pasts else None)
            next_pasts.append(past)
        return self.norm(x), next_pasts
