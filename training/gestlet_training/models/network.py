"""What every model offers to training and to export.

A model works in two stages. `encode` turns each step's input into a *code*, in most models without
regard to other steps. The codes are then read over time: whole streams by `read` in training, and one step at a
time by `step` in a bundle.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from gestlet_training.models.default.causal import CausalHead

# Live, a gesture follows other movement; a clip is classified from a blank state. Joining some
# pairs of training streams, and not others, teaches both.
_JOIN_CHANCE = 0.6
_STREAMS_PER_PASS = 8  # more would make fewer passes through the head, but need more padding
_LENGTH_MULTIPLE = 8  # kernels are compiled anew for each shape, so lengths are rounded up
_BATCH_MULTIPLE = 16  # the same for the number of pictures
_PADDING = -1


@dataclass(frozen=True, slots=True)
class Reading:
    """A model's raw outputs at some steps of a batch."""

    rows: Tensor
    """[R]: the index of each step in the batch."""
    outputs: Tensor
    """[R, 2 × classes + 2], in the columns that `split_outputs` takes apart."""


class Readout(nn.Module):
    """Answers three questions at each step: fire now? which gesture is this? how long ago was it?"""

    def __init__(self, width: int, classes: int, dropout: float) -> None:
        super().__init__()
        self.drop = nn.Dropout(dropout)
        self.linear = nn.Linear(width, 2 * classes + 2)

    def forward(self, features: Tensor) -> Tensor:
        """Features [N, width] to raw outputs [N, 2 × classes + 2]."""
        outputs: Tensor = self.linear(self.drop(features))
        return outputs


def split_outputs(outputs: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """Return the stream logits [N, classes], the clip logits [N, classes] and the timing [N, 2].

    The timing is the steps since the gesture's start and since its end, as signed square roots.
    """
    classes = outputs.shape[1] // 2 - 1
    return outputs[:, :classes], outputs[:, classes : 2 * classes], outputs[:, 2 * classes :]


def probabilities(outputs: Tensor, step_s: float) -> tuple[Tensor, Tensor, Tensor]:
    """Return the scores, the clip scores, and the seconds since the gesture's start and end."""
    stream_logits, clip_logits, roots = split_outputs(outputs)
    return stream_logits.softmax(1), clip_logits.softmax(1), roots * roots.abs() * step_s


def stream_starts(lengths: list[int]) -> Tensor:
    """Return the row at which each stream begins, when they lie end to end."""
    return torch.tensor([0, *lengths[:-1]]).cumsum(0)


def padded_batch(inputs: Tensor) -> Tensor:
    """Repeat the first inputs at the end, so that batches come in few sizes."""
    missing = -len(inputs) % _BATCH_MULTIPLE
    return torch.cat([inputs, inputs[:missing]])


class Network(nn.Module, ABC):
    """A model of streams. Class 0 is `none`."""

    state_shapes: list[tuple[int, int]]
    """Of the tensors that `step` keeps from one step to the next."""
    encoder_shape: tuple[int, int] | None = None
    """Of the tensor that `encode_next` keeps, if any."""

    @property
    def all_state_shapes(self) -> list[tuple[int, int]]:
        return [*self.state_shapes, self.encoder_shape] if self.encoder_shape else self.state_shapes

    @property
    def state_size(self) -> int:
        return sum(math.prod(shape) for shape in self.all_state_shapes)

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        """Return the convolutions that read pictures, each with the channels of one frame."""
        return [(layer, 1) for name, layer in self.named_modules() if name.endswith("trunk.stages.0")]

    @abstractmethod
    def encode(self, inputs: Tensor) -> Tensor:
        """Steps [N, ...] to codes [N, C], each on its own."""

    def encode_streams(self, inputs: Tensor, lengths: list[int]) -> Tensor:
        """The same for streams that lie end to end. An encoder that remembers earlier steps overrides this..."""
        return self.encode(inputs)

    def encode_next(self, inputs: Tensor, past: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """...and this, which continues one stream. `past` is None at first, and then what the last call returned."""
        return self.encode(inputs), None

    @abstractmethod
    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        """Read streams of `lengths` steps that lie end to end in `codes`.

        A costly model may read only the rows in `focus`.
        """

    @abstractmethod
    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        """Return the raw outputs for one code [1, C], and the next state.

        `state` starts as zeros, each part [1, *shape].
        """


class CausalNetwork(Network):
    """An encoder, an embedding of each code beside the one before it, and the causal head."""

    def __init__(
        self,
        encoder: nn.Module,
        embed: nn.Module,
        *,
        code: int,
        width: int,
        window: int,
        classes: int,
        dropout: float,
    ) -> None:
        """`code` and `width` are the sizes of what `encoder` and `embed` return."""
        super().__init__()
        self.encoder = encoder
        self.embed = embed
        self.head = CausalHead(width, window, dropout)
        self.readout = Readout(width, classes, 2 * dropout)
        self.state_shapes = [(1, code), *self.head.past_shapes]

    def encode(self, inputs: Tensor) -> Tensor:
        codes: Tensor = self.encoder(inputs)
        return codes

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        previous = codes.roll(1, 0).index_fill(0, stream_starts(lengths), 0)
        features = self.embed(codes, previous)
        streams = list(torch.arange(len(codes)).split(lengths))  # each as its rows
        if self.training:
            streams = _with_pairs_joined(streams)
            streams.sort(key=len)  # streams of like length go together, and need little padding
        outputs = [
            self._read_together(features, streams[first : first + _STREAMS_PER_PASS])
            for first in range(0, len(streams), _STREAMS_PER_PASS)
        ]
        return Reading(torch.cat(streams), self.readout(torch.cat(outputs)))

    def _read_together(self, features: Tensor, streams: list[Tensor]) -> Tensor:
        """Run the head on streams as one padded batch. Return their steps end to end, [R, width]."""
        grid = nn.utils.rnn.pad_sequence(streams, batch_first=True, padding_value=_PADDING)
        missing = -grid.shape[1] % _LENGTH_MULTIPLE
        grid = functional.pad(grid, (0, missing), value=_PADDING)
        rows = grid.flatten()
        # Padding may show any row: it comes last, and no step sees a later one.
        batch = features.index_select(0, rows.clamp_min(0)).reshape(*grid.shape, -1)
        outputs: Tensor = self.head(batch)[0]
        real = (rows != _PADDING).nonzero()[:, 0]
        return outputs.flatten(0, 1).index_select(0, real)

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        previous, *pasts = state
        features = self.embed(code, previous[0])
        features, pasts = self.head(features[None], pasts)
        return self.readout(features[0]), [code[None], *pasts]


def _with_pairs_joined(streams: list[Tensor]) -> list[Tensor]:
    """Make one stream of some neighbouring pairs, which the sampler drew to follow each other."""
    pairs = [streams[first : first + 2] for first in range(0, len(streams), 2)]
    joins = (torch.rand(len(pairs)) < _JOIN_CHANCE).tolist()
    result = []
    for pair, join in zip(pairs, joins, strict=True):
        if join:
            result.append(torch.cat(pair))
        else:
            result.extend(pair)
    return result


class StepGraph(nn.Module):
    """The graph that a bundle holds. Its state is one flat tensor, which is all that a host keeps."""

    def __init__(self, network: Network, step_s: float) -> None:
        super().__init__()
        self.network = network
        self.step_s = step_s
        self.sizes = [math.prod(shape) for shape in network.all_state_shapes]

    def forward(self, step: Tensor, state: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """One step's input [1, ...] and the state [1, size] to `probabilities` and the next state."""
        flat_parts = state.split(self.sizes, 1)
        shapes = self.network.all_state_shapes
        parts = [part.reshape(1, *shape) for part, shape in zip(flat_parts, shapes, strict=True)]
        code, past = self.network.encode_next(step, parts.pop() if self.network.encoder_shape else None)
        outputs, next_parts = self.network.step(code, parts)
        if past is not None:
            next_parts = [*next_parts, past]
        scores, clip_scores, ago_s = probabilities(outputs, self.step_s)
        next_state = torch.cat([part.reshape(1, -1) for part in next_parts], 1)
        return scores, clip_scores, ago_s, next_state
