"""Runs a network on finished streams, all steps at once."""

import contextlib

import torch

from gestlet.arrays import Array
from gestlet.inputs import VideoInput
from gestlet.manifest import Description
from gestlet.sources.flow import with_flow
from gestlet.stepper import Play, Step, step_inputs
from gestlet_training.models.network import Network, probabilities

_CHUNK = 512
_CONTEXT = 160  # steps; more than any model remembers
_FRAMES_AT_ONCE = 256


def player(network: Network, description: Description) -> Play:
    """Gives the scores that the exported graph gives step by step. `network` must be in evaluation mode."""
    spec, timing, device = description.input, description.timing, next(network.parameters()).device
    count = max(_FRAMES_AT_ONCE // timing.frames, 1)

    @torch.no_grad()
    def play(ticks: Array) -> list[Step]:
        inputs = step_inputs(with_flow(ticks) if isinstance(spec, VideoInput) and spec.flow else ticks, timing)
        batches = (torch.from_numpy(inputs[at : at + count].copy()).to(device) for at in range(0, len(inputs), count))
        with contextlib.nullcontext() if device.type == "cpu" else device:
            codes, parts = torch.cat(list(map(network.encode, batches))), []
            for at in range(0, len(codes), _CHUNK):
                chunk = codes[max(at - _CONTEXT, 0) : at + _CHUNK]
                parts.append(network.read(chunk, [len(chunk)]).outputs[min(at, _CONTEXT) :])
        columns = probabilities(torch.cat(parts).cpu(), timing.step_s)
        return [Step(*row) for row in zip(*(column.numpy() for column in columns), strict=True)]

    return play
