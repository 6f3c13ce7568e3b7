"""A network and its loss as one module, which is what several processes keep in step."""

import contextlib

import torch
from torch import Tensor, nn

from gestlet.inputs import VideoInput
from gestlet.manifest import Description
from gestlet_training.fit.optimiser import has_bfloat16
from gestlet_training.fit.targets import Batch, stream_loss
from gestlet_training.models.network import Network
from gestlet_training.models.table import MODELS


class Objective(nn.Module):
    def __init__(self, network: Network, description: Description, *, mixed_precision: bool) -> None:
        super().__init__()
        self.network, self._each_step = network, not MODELS[description.model].averages_steps
        # Only pictures are encoded in bfloat16. Keypoints come in any unit, and the heads are too small to gain.
        self._mixed = mixed_precision and isinstance(description.input, VideoInput)
        # On a CPU, oneDNN's bfloat16 gives wrong gradients for a 3D convolution over two frames.
        self._mixed_on_cpu = not any(isinstance(layer, nn.Conv3d) for layer in network.modules())

    def forward(self, batch: Batch) -> Tensor:
        device = next(self.parameters()).device
        batch = batch.to(device)
        mixed = self._mixed and has_bfloat16(device.type) and (device.type != "cpu" or self._mixed_on_cpu)
        with contextlib.nullcontext() if device.type == "cpu" else device:  # where new tensors are made
            with torch.autocast(device.type, torch.bfloat16, enabled=mixed):
                codes = self.network.encode(batch.inputs)
            reading = self.network.read(codes.float(), batch.lengths, _focus(batch))
            return stream_loss(reading, batch, each_step=self._each_step)


def _focus(batch: Batch) -> Tensor:
    """Two steps of each stream: one at its gesture's end, if it has one, and one anywhere."""
    draws = torch.rand(2, len(batch.fire))
    draws[0] += (batch.fire > 0) & ~batch.optional
    best = torch.stack([part.argmax(1) for part in draws.split(batch.lengths, 1)])
    return (best + torch.tensor([0, *batch.lengths[:-1]]).cumsum(0)[:, None]).flatten()
