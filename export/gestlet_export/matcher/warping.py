"""Follows all examples through the stream at once, by dynamic time warping that may start at any tick.

For each key of each example, it keeps the cheapest match that has reached that key by now. Tensors are [N, KEYS].
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gestlet.teaching.graphs import KEYS
from gestlet_export.matcher.columns import MOVES, Traits, flag
from gestlet_export.matcher.learn import FORBIDDEN


class Matches(NamedTuple):
    saving: Tensor
    """How much less than FORBIDDEN it has cost, so that a blank state holds no match."""
    activity: Tensor
    """How much of the stream's activity it explains."""
    change: Tensor
    ticks: Tensor

    @property
    def cost(self) -> Tensor:
        return FORBIDDEN - self.saving


class Warping(nn.Module):
    """A move's source and its cost are picked by constant matrices, whose columns are [MOVES * KEYS]."""

    sources: Tensor
    sums: Tensor

    def __init__(self) -> None:
        super().__init__()
        move = torch.arange(MOVES).repeat_interleave(KEYS)
        key = torch.arange(KEYS).repeat(MOVES)
        rows = torch.arange(KEYS)[:, None]
        starts = flag(key - move == -1)[None]
        passed = flag((rows > key - move) & (rows <= key))
        stayed = flag((rows == key) & (move == 0))
        self.register_buffer("sources", flag(rows == key - move))
        self.register_buffer("sums", torch.cat([starts, self.sources, passed, stayed]))

    def forward(
        self, before: Matches, costs: Tensor, start_cost: Tensor, activity: Tensor, change: Tensor, traits: Traits
    ) -> Matches:
        """Each key is paid for once. A further tick at a key costs only what it exceeds the limit by."""
        excess = (costs - traits.limit).relu() * traits.stay_weight
        totals = torch.cat([KEYS * start_cost, before.cost, costs, excess], 1) @ self.sums + traits.move_costs
        totals = totals.reshape(-1, MOVES, KEYS)
        cheapest = totals.amin(1, keepdim=True)
        taken = flag(totals <= cheapest)
        saving = (FORBIDDEN - cheapest[:, 0]).relu()

        def carried(values: Tensor) -> Tensor:
            return ((values @ self.sources).reshape(-1, MOVES, KEYS) * taken).amax(1)

        return Matches(
            saving, carried(before.activity) + activity, carried(before.change) + change, carried(before.ticks) + 1
        )
