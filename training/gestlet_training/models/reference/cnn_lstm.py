"""A 2D CNN on each frame, batch norm, and an LSTM."""

import torch
from torch import Tensor, nn

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.network import Network, Reading, Readout, padded_batch
from gestlet_training.models.reference.hyperframes import Hyperframe
from gestlet_training.models.reference.windows import READOUT_DROPOUT

UNITS = 512
_GATES = 4  # input, forget, candidate and output, in that order


class CnnLstm(Network):
    """A code is a frame's share of the gates. The state is the hidden vector and the cell."""

    def __init__(self, plan: Blueprint) -> None:
        super().__init__()
        self.cnn = Hyperframe(plan, "rgb", (1,))
        self.norm = nn.BatchNorm1d(self.cnn.width)
        # Written out, since not every format has an LSTM cell.
        self.from_input = nn.Linear(self.cnn.width, _GATES * UNITS)
        self.from_hidden = nn.Linear(UNITS, _GATES * UNITS)
        self.from_hidden.bias.data[UNITS : 2 * UNITS] = 1  # the forget gate starts by remembering
        self.readout = Readout(UNITS, plan.classes, READOUT_DROPOUT)
        self.state_shapes = [(1, UNITS), (1, UNITS)]

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return self.cnn.first_layers()

    def encode(self, inputs: Tensor) -> Tensor:
        count = len(inputs)
        if self.training:
            inputs = padded_batch(inputs)
        features = self.cnn(inputs)[:count].float()
        codes: Tensor = self.from_input(self.norm(features))
        return codes

    def _advance(self, code: Tensor, hidden: Tensor, cell: Tensor) -> tuple[Tensor, Tensor]:
        """Return the next hidden vector and cell, each [B, UNITS]."""
        gates = code + self.from_hidden(hidden)
        input_gate, forget_gate, candidate, output_gate = gates.chunk(_GATES, 1)
        cell = forget_gate.sigmoid() * cell + input_gate.sigmoid() * candidate.tanh()
        return output_gate.sigmoid() * cell.tanh(), cell

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        hidden = cell = codes.new_zeros(len(lengths), UNITS)
        outputs = []
        by_step = nn.utils.rnn.pad_sequence(list(codes.split(lengths)))  # [T, streams, C]
        for code in by_step:
            hidden, cell = self._advance(code, hidden, cell)
            outputs.append(hidden)
        by_stream = torch.stack(outputs, 1)
        streams = [stream[:length] for stream, length in zip(by_stream, lengths, strict=True)]
        return Reading(torch.arange(len(codes)), self.readout(torch.cat(streams)))

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        hidden, cell = self._advance(code, state[0][0], state[1][0])
        return self.readout(hidden), [hidden, cell]
