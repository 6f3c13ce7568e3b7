"""One update rule for every model."""

from typing import Any

import torch
from timm.optim.muon import get_lr_scale, zeropower_via_newtonschulz
from timm.utils import ModelEmaV3
from torch import Tensor, nn

_MOMENTUM = 0.9  # for both Muon and AdamW: about the last ten gradients count
_ADAM_SECOND_MOMENT = 0.98  # the usual 0.999 would remember longer than a whole training lasts
_MAX_GRADIENT_NORM = 2  # so that one odd batch cannot upset the momentum

# Muon as its authors published it: five Newton-Schulz steps with these coefficients.
_NEWTON_SCHULZ_STEPS = 5
_NEWTON_SCHULZ_COEFFICIENTS = [(3.4445, -4.775, 2.0315)]
_MIN_MUON_SIDE = 9  # a narrower matrix has too few directions to balance
_MAX_MUON_WEIGHTS = 1 << 18  # orthogonalising a larger layer would cost more than the pass through it

# The learning rate's schedule, in shares of the training.
_WARM_UP_SHARE = 0.05
_FALLING_SHARE = 0.6
_ZERO_RATE_AT = 1.02  # just past the end, so that the last updates still learn

# The average spans about the last twelfth of the updates so far. A longer one is smoother, but lags.
_AVERAGE_PARTS = 12


def has_bfloat16(device: str) -> bool:
    """Whether the device computes in bfloat16. Elsewhere it is emulated, and slower than float32."""
    if device == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return device == "cpu" and bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class _Muon(torch.optim.Optimizer):
    """Nesterov momentum whose step is orthogonalised and scaled by timm.

    `timm.optim.Muon` does the same, but always in bfloat16, which most CPUs emulate slowly.
    """

    def __init__(self, weights: list[nn.Parameter], decay: float) -> None:
        super().__init__([{"params": weights}], {"lr": 0.0, "weight_decay": decay})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is not None:
                self._update(weight, weight.grad, group["lr"], group["weight_decay"])

    def _update(self, weight: Tensor, gradient: Tensor, rate: float, decay: float) -> None:
        state = self.state[weight]
        if not state:
            state["momentum"] = torch.zeros_like(weight)
        momentum = state["momentum"].lerp_(gradient, 1 - _MOMENTUM)
        matrix = gradient.lerp(momentum, _MOMENTUM).flatten(1)  # a convolution has one row per filter
        dtype = torch.bfloat16 if has_bfloat16(weight.device.type) else torch.float32
        direction = zeropower_via_newtonschulz(matrix, _NEWTON_SCHULZ_STEPS, _NEWTON_SCHULZ_COEFFICIENTS, dtype=dtype)
        scale = get_lr_scale(matrix.shape, "match_rms_adamw")  # so that one rate suits both optimisers
        weight.mul_(1 - rate * decay)
        weight.add_(direction.float().reshape(weight.shape), alpha=-rate * scale)


def _suits_muon(name: str, weight: Tensor) -> bool:
    """Muon is for the matrices and convolutions of hidden layers."""
    if weight.ndim < 2 or not name.endswith("weight") or "readout" in name:
        return False
    return min(weight.flatten(1).shape) >= _MIN_MUON_SIDE and weight.numel() <= _MAX_MUON_WEIGHTS


def _rate_factor(progress: float) -> float:
    """The rate warms up, stays, and then falls in a line. `progress` runs from 0 to 1."""
    return min(progress / _WARM_UP_SHARE, 1, (_ZERO_RATE_AT - progress) / _FALLING_SHARE)


class Optimiser:
    """Muon for the hidden layers' weights and AdamW for the rest, with a running average of all weights.

    Muon learns more than AdamW alone in the few minutes that training has.
    """

    def __init__(self, model: nn.Module, *, steps: int, rate: float, decay: float) -> None:
        self.model = model
        self.steps = steps
        self.done = 0
        self._rate = rate
        learning = [(name, weight) for name, weight in model.named_parameters() if weight.requires_grad]
        matrices = [weight for name, weight in learning if _suits_muon(name, weight)]
        others = [weight for name, weight in learning if not _suits_muon(name, weight)]
        self._muon = _Muon(matrices, decay)
        self._adam = torch.optim.AdamW(others, betas=(_MOMENTUM, _ADAM_SECOND_MOMENT), weight_decay=0, foreach=True)
        self._ema = ModelEmaV3(model)
        self.average: nn.Module = self._ema.module

    def step(self) -> bool:
        """Apply the gradients, and clear them. Return False, with nothing changed, if they are not finite."""
        if not nn.utils.clip_grad_norm_(self.model.parameters(), _MAX_GRADIENT_NORM).isfinite():
            return False
        self.done += 1
        for optimiser in (self._adam, self._muon):
            optimiser.param_groups[0]["lr"] = self._rate * _rate_factor(self.done / self.steps)
            optimiser.step()
        self._ema.decay = max(0, 1 - _AVERAGE_PARTS / self.done)
        self._ema.update(self.model)
        self.model.zero_grad()
        return True

    def state_dict(self) -> dict[str, Any]:
        return {
            "model": self.model.state_dict(),
            "average": self.average.state_dict(),
            "adam": self._adam.state_dict(),
            "muon": self._muon.state_dict(),
            "done": self.done,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.average.load_state_dict(state["average"])
        self._adam.load_state_dict(state["adam"])
        self._muon.load_state_dict(state["muon"])
        self.done = state["done"]
