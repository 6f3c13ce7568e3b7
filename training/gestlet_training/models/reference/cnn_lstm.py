"""A 2D CNN on each frame, batch norm, and an LSTM."""

import torch
from torch import Tensor, nn

from gestlet_training.models.blueprint import Blueprint
from gestlet_training.models.network import Network, Reading, Readout
from gestlet_training.models.reference.hyperframes import Hyperframe

UNITS = 512


class CnnLstm(Network):
    def __init__(self, plan: Blueprint) -> None:
        super().__init__()
        self.cnn = Hyperframe(plan, "rgb", (1,))
        self.norm = nn.BatchNorm1d(self.cnn.width)
        # Written out, since not every format has an LSTM cell.
        self.from_input, self.from_hidden = nn.Linear(self.cnn.width, 4 * UNITS), nn.Linear(UNITS, 4 * UNITS)
        self.from_hidden.bias.data[UNITS : 2 * UNITS] = 1  # remember, at first
        self.readout = Readout(UNITS, plan.classes, 0.3)
        self.state_shapes = [(1, UNITS), (1, UNITS)]

    def first_layers(self) -> list[tuple[nn.Module, int]]:
        return self.cnn.first_layers()

    def encode(self, inputs: Tensor) -> Tensor:
        count = len(inputs)
        if self.training:  # kernels are compiled anew for each batch size
            inputs = torch.cat([inputs, inputs[: -count % 16]])
        codes: Tensor = self.from_input(self.norm(self.cnn(inputs)[:count].float()))
        return codes

    def _cell(self, code: Tensor, hidden: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        take, keep, news, show = (code + self.from_hidden(hidden)).chunk(4, 1)
        memory = keep.sigmoid() * memory + take.sigmoid() * news.tanh()
        return show.sigmoid() * memory.tanh(), memory

    def read(self, codes: Tensor, lengths: list[int], focus: Tensor | None = None) -> Reading:
        hidden = memory = codes.new_zeros(len(lengths), UNITS)
        outputs = []
        for code in nn.utils.rnn.pad_sequence(list(codes.split(lengths))):
            hidden, memory = self._cell(code, hidden, memory)
            outputs.append(hidden)
        streams = [stream[:length] for stream, length in zip(torch.stack(outputs, 1), lengths, strict=True)]
        return Reading(torch.arange(len(codes)), self.readout(torch.cat(streams)))

    def step(self, code: Tensor, state: list[Tensor]) -> tuple[Tensor, list[Tensor]]:
        hidden, memory = self._cell(code, state[0][0], state[1][0])
        return self.readout(hidden), [hidden, memory]
