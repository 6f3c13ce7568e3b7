"""A network and its loss as one module, which is what several processes keep in step."""

import torch
from torch import Tensor, nn

from gestlet_training.fit.optimiser import has_bfloat16
from gestlet_training.fit.process import new_tensors_on
from gestlet_training.fit.targets import Batch, stream_loss
from gestlet_training.kinds import kind_of
from gestlet_training.models.network import Network
from gestlet_training.models.table import MODELS
from gestlet_training.plan.record import Plan


class Objective(nn.Module):
    def __init__(self, network: Network, plan: Plan, *, mixed_precision: bool) -> None:
        super().__init__()
        self.network = network
        self._each_step = not MODELS[plan.model].averages_steps
        self._mixed_precision = mixed_precision and kind_of(plan.data.spec).allows_mixed_precision
        self._has_3d_convolutions = any(isinstance(layer, nn.Conv3d) for layer in network.modules())

    def forward(self, batch: Batch) -> Tensor:
        device = next(self.parameters()).device
        batch = batch.to(device)
        with new_tensors_on(device):
            # Only the encoder: what follows it is too small to gain.
            with torch.autocast(device.type, torch.bfloat16, enabled=self._uses_bfloat16(device)):
                codes = self.network.encode_streams(batch.inputs, batch.lengths)
            reading = self.network.read(codes.float(), batch.lengths, _focus(batch))
            return stream_loss(reading, batch, each_step=self._each_step)

    def _uses_bfloat16(self, device: torch.device) -> bool:
        if device.type == "cpu" and self._has_3d_convolutions:
            return False  # oneDNN's bfloat16 gives wrong gradients for a 3D convolution over two frames
        return self._mixed_precision and has_bfloat16(device.type)


def _focus(batch: Batch) -> Tensor:
    """The rows of two steps of each stream: one at its gesture's end, if it has one, and one anywhere."""
    # The highest of a stream's random numbers picks a step. Adding 1 puts some steps above all others.
    draws = torch.rand(2, len(batch.fire))
    must_fire = (batch.fire > 0) & ~batch.optional
    draws[0] += must_fire
    picked = torch.stack([stream.argmax(dim=1) for stream in draws.split(batch.lengths, dim=1)])
    first_rows = torch.tensor([0, *batch.lengths[:-1]]).cumsum(0)
    return (picked + first_rows[:, None]).flatten()
