"""What every model offers to training and to export."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from gestlet_training.models.default.causal import CausalHead

_ROWS = 8


@dataclass(frozen=True, slots=True)
class Reading:
    """A model's raw outputs at the steps `rows` of a batch, in the columns that `Readout` lays out."""

    rows: Tensor
    outputs: Tensor


class Readout(nn.Module):
    """Answers three questions at each step: fire now? which gesture is this? how long ago was it?"""

    def __init__(self, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.drop, self.linear = nn.Dropout(dropout), nn.Linear(width, 2 * classes + 2)

    def forward(self, features: Tensor) -> Tensor:
        outputs: Tensor = self.linear(self.drop(features))
        return outputs


def split_outputs(outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the stream logits, the clip logits, and the steps since start and end as signed square roots."""
    classes = outputs.shape[1] // 2 - 1
    return outputs[:, :classes], outputs[:, classes : 2 * classes], outputs[:, 2 * classes :]


def probabilities(outputs: Tensor, step_s: float) -> tuple[Tensor, Tensor, Tensor]:
    """Return the scores, the clip scores, and the seconds since start and end."""
    stream, clip, roots = split_outputs(outputs)
    return stream.softmax(1), clip.softmax(1), roots * roots.abs() * step_s


class Network(nn.Module, ABC):
    """A model of streams. Class 0 is `none`."""

    state_shapes: list[tuple[int, int]]

    @property
    def state_size(self) -> int:
        return sum(math.prod(shape) for shape in self.state_shapes)

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        """The convolutions that read pictures, each with the channels of one frame."""
        return [(layer, 1) for name, layer in self.named_modules() if name.endswith("trunk.stages.0")]

    @abstractmethod
    def encode(self, inputs: Tensor) -> Tensor:
        """Steps [N, ...] to codes [N, C], each on its own."""

    @abstractmethod
    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        """Read streams that lie end to end in `codes`. A costly model may read only the steps in `focus`."""

    @abstractmethod
    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """One step of one stream; `state` starts as zeros, each part [1, *shape]."""


class CausalNetwork(Network):
    """An encoder, an embedding of each code beside the one before it, and the causal head."""

    def __init__(
        self, encoder: nn.Module, embed: nn.Module, *, code: int, width: int, window: int, classes: int, dropout: float
    ) -> None:
        super().__init__()
        self.encoder, self.embed = encoder, embed
        self.head, self.readout = CausalHead(width, window, dropout), Readout(width, classes, 2 * dropout)
        self.state_shapes = [(1, code), *self.head.past_shapes]

    def encode(self, inputs: Tensor) -> Tensor:
        codes: Tensor = self.encoder(inputs)
        return codes

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        rows = torch.arange(len(codes))
        starts = torch.tensor([0, *lengths[:-1]]).cumsum(0)
        previous = codes.roll(1, 0).index_fill(0, starts, 0)
        features = self.embed(codes, previous)
        streams = list(rows.split(lengths))
        if self.training:
            # Live, a gesture follows other movement; a clip is classified from a blank state. Teach both.
            pairs = [streams[at : at + 2] for at in range(0, len(streams), 2)]
            joined = (torch.rand(len(pairs)) < 0.6).tolist()
            streams = [
                row for pair, join in zip(pairs, joined, strict=True) for row in ([torch.cat(pair)] if join else pair)
            ]
            streams.sort(key=len)
        outputs = []
        for first in range(0, len(streams), _ROWS):  # streams of like length go together, to waste little on padding
            grid = nn.utils.rnn.pad_sequence(streams[first : first + _ROWS], batch_first=True, padding_value=-1)
            grid = nn.functional.pad(grid, (0, -grid.shape[1] % 8), value=-1)  # fewer shapes, fewer kernels to compile
            padded = features.index_select(0, grid.flatten().clamp_min(0)).reshape(*grid.shape, -1)
            outputs.append(self.head(padded)[0].flatten(0, 1).index_select(0, (grid.flatten() >= 0).nonzero()[:, 0]))
        return Reading(torch.cat(streams), self.readout(torch.cat(outputs)))

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        features, pasts = self.head(self.embed(code, state[0][0])[None], state[1:])
        return self.readout(features[0]), [code[None], *pasts]


class StepGraph(nn.Module):
    """The graph that a bundle holds: one step's input and the state in; scores and the next state out."""

    def __init__(self, network: Network, step_s: float) -> None:
        super().__init__()
        self.network, self.step_s = network, step_s
        self.sizes = [math.prod(shape) for shape in network.state_shapes]

    def forward(self, step: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        parts = zip(state.split(self.sizes, 1), self.network.state_shapes, strict=True)
        outputs, kept = self.network.step(self.network.encode(step), [part.reshape(1, *shape) for part, shape in parts])
        return *probabilities(outputs, self.step_s), torch.cat([part.reshape(1, -1) for part in kept], 1)
