"""One update rule for every model."""

import copy
from typing import Any

import torch
from torch import Tensor, nn


class Optimiser:
    """AdamW with a warm-up, a plateau and a linear decay, and a running average of the weights."""

    def __init__(
        self, model: nn.Module, *, steps: int, rate: float, decay: float, slow: nn.Module | None = None
    ) -> None:
        """`slow` is a pretrained part of `model`, which learns at a third of the rate."""
        self.model, self.steps, self.done = model, steps, 0
        self.average = copy.deepcopy(model).eval()
        slowed = set(slow.parameters()) if slow else set()
        groups: dict[tuple[float, float], list[Tensor]] = {}
        for name, weight in model.named_parameters():
            decays = weight.ndim > 1 and not name.endswith("bias")
            groups.setdefault((rate / 3 if weight in slowed else rate, decay * decays), []).append(weight)
        self._adam = torch.optim.AdamW(
            [{"params": params, "peak": peak, "weight_decay": wd} for (peak, wd), params in groups.items()],
            betas=(0.9, 0.98),
            foreach=True,
        )
        pairs = zip(self.average.state_dict().values(), model.state_dict().values(), strict=True)
        self._averaged = [(mean, now) for mean, now in pairs if mean.is_floating_point()]

    def update(self, loss: Tensor) -> None:
        self.done += 1
        progress = self.done / self.steps
        for group in self._adam.param_groups:
            group["lr"] = group["peak"] * min(progress / 0.06, 1, (1.02 - progress) / 0.6)
        self._adam.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.model.parameters(), 2, foreach=True)
        self._adam.step()
        for mean, now in self._averaged:
            mean.lerp_(now, min(1, 12 / self.done))

    def state_dict(self) -> dict[str, Any]:
        parts = {"model": self.model, "average": self.average, "adam": self._adam}
        return {name: part.state_dict() for name, part in parts.items()} | {"done": self.done}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.model.load_state_dict(state["model"])
        self.average.load_state_dict(state["average"])
        self._adam.load_state_dict(state["adam"])
        self.done = state["done"]
