"""One update rule for every model."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

_MOMENTUM = 0.9
_MAX_MUON_WEIGHTS = 1 << 18  # orthogonalising a larger layer would cost more than the pass through it


def has_bfloat16(device: str) -> bool:
    """Elsewhere bfloat16 is emulated, and slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


def _orthogonalised(matrix: Tensor) -> Tensor:
    """Bring all singular values near 1, by five Newton-Schulz steps."""
    tall = matrix.shape[0] > matrix.shape[1]
    x: Tensor = (matrix.T if tall else matrix) / matrix.norm().clamp_min(1e-7)
    x = x.contiguous().to(torch.bfloat16 if has_bfloat16(x.device.type) else torch.float32)
    for _ in range(5):
        gram = x @ x.T
        x = torch.addmm(x, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), x, beta=3.4445)
    return (x.T if tall else x).float()


class Optimiser:
    """Muon for the hidden layers' weights and AdamW for the rest, with a running average of all weights.

    Muon learns more than AdamW alone in the few minutes that training has. Torch's own takes no convolutions.
    The rate warms up, stays, and then falls in a line.
    """

    def __init__(self, model: nn.Module, *, steps: int, rate: float, decay: float) -> None:
        self.model, self.steps, self.done, self._rate, self._decay = model, steps, 0, rate, decay
        self.average = copy.deepcopy(model).eval()
        self._momenta: dict[Tensor, Tensor] = {}
        others = []
        for name, weight in model.named_parameters():
            if not weight.requires_grad:
                continue
            if (
                weight.ndim > 1
                and name.endswith("weight")
                and "readout" not in name
                and min(weight.flatten(1).shape) > 8
                and weight.numel() <= _MAX_MUON_WEIGHTS
            ):
                self._momenta[weight] = torch.zeros_like(weight)
            else:
                others.append(weight)
        self._adam = torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0, foreach=True)
        pairs = zip(self.average.state_dict().values(), model.state_dict().values(), strict=True)
        self._averaged = [(mean, now) for mean, now in pairs if mean.is_floating_point()]

    def step(self) -> bool:
        """Apply the gradients, and clear them. Return False, with nothing changed, if they are not finite."""
        if not nn.utils.clip_grad_norm_(self.model.parameters(), 2).isfinite():
            return False
        self.done += 1
        progress = self.done / self.steps
        rate = self._adam.param_groups[0]["lr"] = self._rate * min(progress / 0.05, 1, (1.02 - progress) / 0.6)
        self._adam.step()
        with torch.no_grad():
            for weight, momentum in self._momenta.items():
                if weight.grad is None:
                    continue
                ahead = weight.grad.lerp(momentum.lerp_(weight.grad, 1 - _MOMENTUM), _MOMENTUM).flatten(1)
                size = 0.2 * max(ahead.shape) ** 0.5  # which makes the step as large as AdamW's
                weight.mul_(1 - rate * self._decay).add_(
                    _orthogonalised(ahead).reshape(weight.shape), alpha=-rate * size
                )
        for mean, now in self._averaged:
            mean.lerp_(now, min(1, 12 / self.done))
        self.model.zero_grad()
        return True

    def state_dict(self) -> dict[str, Any]:
        parts = {
            "model": self.model.state_dict(),
            "average": self.average.state_dict(),
            "adam": self._adam.state_dict(),
        }
        return parts | {"momenta": list(self._momenta.values()), "done": self.done}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.average.load_state_dict(state["average"])
        self._adam.load_state_dict(state["adam"])
        for momentum, saved in zip(self._momenta.values(), state["momenta"], strict=True):
            momentum.copy_(saved)
        self.done = state["done"]
