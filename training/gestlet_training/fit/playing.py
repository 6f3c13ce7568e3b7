"""Runs a network on finished streams, all steps at once."""

import torch
from torch import Tensor

from gestlet.arrays import Array
from gestlet.manifest import Description
from gestlet.sources.flow import with_flow
from gestlet.stepper import Play, Step, step_inputs
from gestlet_training.fit.process import new_tensors_on
from gestlet_training.models.network import Network, probabilities

# A long stream goes through in pieces, so that memory stays bounded.
_FRAMES_AT_ONCE = 256
_STEPS_AT_ONCE = 512
_CONTEXT_STEPS = 160  # read again before each piece; more than any model remembers


def player(network: Network, description: Description) -> Play:
    """Gives the scores that the exported graph gives step by step. `network` must be in evaluation mode."""
    timing = description.timing
    device = next(network.parameters()).device

    @torch.no_grad()
    def play(ticks: Array) -> list[Step]:
        if description.input.flow:
            ticks = with_flow(ticks)
        with new_tensors_on(device):
            codes = _encode(network, step_inputs(ticks, timing), timing.frames, device)
            outputs = _read(network, codes)
        columns = [column.numpy() for column in probabilities(outputs.cpu(), timing.step_s)]
        return [Step(*row) for row in zip(*columns, strict=True)]

    return play


def _encode(network: Network, inputs: Array, frames_per_step: int, device: torch.device) -> Tensor:
    count = max(_FRAMES_AT_ONCE // frames_per_step, 1)
    codes = []
    past = None
    for first in range(0, len(inputs), count):
        piece = torch.from_numpy(inputs[first : first + count].copy())
        piece_codes, past = network.encode_next(piece.to(device), past)
        codes.append(piece_codes)
    return torch.cat(codes)


def _read(network: Network, codes: Tensor) -> Tensor:
    outputs = []
    for first in range(0, len(codes), _STEPS_AT_ONCE):
        context = min(first, _CONTEXT_STEPS)
        piece = codes[first - context : first + _STEPS_AT_ONCE]
        outputs.append(network.read(piece, [len(piece)]).outputs[context:])
    return torch.cat(outputs)
