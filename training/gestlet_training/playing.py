"""Runs a network on finished streams, all steps at once."""

import torch

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.stepper import Play, Step, step_inputs
from gestlet_training.models.network import Network, probabilities

_CHUNK = 512
_CONTEXT = 160  # steps; more than any model remembers


def player(network: Network, timing: Timing) -> Play:
    """Gives the scores that the exported graph gives step by step. `network` must be in evaluation mode."""

    @torch.no_grad()
    def play(ticks: Array) -> list[Step]:
        inputs = step_inputs(ticks, timing)
        codes = torch.cat(
            [network.encode(torch.from_numpy(inputs[at : at + 64].copy())) for at in range(0, len(inputs), 64)]
        )
        parts = []
        for at in range(0, len(codes), _CHUNK):
            chunk = codes[max(at - _CONTEXT, 0) : at + _CHUNK]
            parts.append(network.read(chunk, [len(chunk)]).outputs[min(at, _CONTEXT) :])
        columns = probabilities(torch.cat(parts), timing.step_s)
        return [Step(*row) for row in zip(*(column.numpy() for column in columns), strict=True)]

    return play
