"""How far a tick is from an example's key. Both are laid out so that one matrix product gives all squared distances.

A *query* is a tick's side, and a *key* is an example's. Each distance |q - k|² is |q|² - 2 q·k + |k|². An example's
weights are folded into its keys.
"""

import torch
from torch import Tensor, nn

from gestlet_export.matcher.columns import BONES, SHAPE, Features, flag, squared

# No shape counts as nearer than this. Otherwise a perfect shape would make up for a wrong movement.
_SHAPE_FLOOR = 0.4
_MIRRORED = 0.055  # squared; the other hand fits a little less well, so a pose and its mirror image can both be taught
_BETWEEN_WEIGHT = 0.2
_EXTRA_SIDE = 0.22  # a second hand, where the example has one
_MISSING_SIDE = 1.7  # about as far as a wrong one
_NOBODY = 1.5  # in view, as when a quick hand blurs

KINDS = 5
"""Of distance: in shape and in `between`, the same two in a mirror, and in motion."""


def keys_of(features: Features, weight: Tensor, shape_weight: Tensor, motion_weight: Tensor) -> Tensor:
    """`weight` is each side's share of its tick."""
    one = torch.ones_like(weight)
    shape = torch.cat([-2 * features.shape, one, squared(features.shape) + _SHAPE_FLOOR**2, _MIRRORED * one], -1)
    motion = torch.cat([-2 * features.motion, one, squared(features.motion)], -1)
    between = torch.cat([-2 * features.between, one, squared(features.between)], -1)
    parts = [
        shape * shape_weight**2,
        motion * motion_weight**2,
        between * (_BETWEEN_WEIGHT * features.both) ** 2,
        (_EXTRA_SIDE * (1 - features.both)) ** 2,
        one,
    ]
    return torch.cat(parts, -1) * weight**2


class Queries(nn.Module):
    """Features [..., 2, columns] to queries [..., KINDS * 2, columns of a key]."""

    kinds: Tensor

    def __init__(self) -> None:
        super().__init__()

        def row(shape: list[int], motion: int, between: list[int], missing: int) -> list[int]:
            return (shape or [0] * (SHAPE + 3)) + [motion] * 5 + (between or [0] * 5) + [missing]

        rows = [
            row([1] * (SHAPE + 2) + [0], 0, [], 1),
            row([], 0, [1, 1, 1, 1, 1], 0),
            row([-1] * BONES + [1] * (SHAPE + 3 - BONES), 0, [], 1),
            row([], 0, [-1, 1, 1, 1, 1], 0),
            row([], 1, [], 0),
        ]
        self.register_buffer("kinds", torch.tensor(rows, dtype=torch.float32)[:, None])

    def forward(self, features: Features) -> Tensor:
        present, both = features.present, features.both
        anybody = flag(present.sum(-2, keepdim=True) > 0)
        missing = (1 - present) * (_NOBODY**2 + anybody * (_MISSING_SIDE**2 - _NOBODY**2))
        parts = [
            *(features.shape, squared(features.shape), present, present),
            *(features.motion, squared(features.motion), present),
            *(features.between, squared(features.between), both, both),
            missing,
        ]
        return (torch.cat(parts, -1).unsqueeze(-3) * self.kinds).flatten(-3, -2)


def tick_costs(squares: Tensor, *, or_mirrored: bool = True) -> Tensor:
    """Squared distances [KINDS, 2 sides of the tick, N, 2 sides of the key, KEYS] to costs [N, KEYS].

    A shape may be mirrored, since either hand may be used. The motion never is, since left is not right.
    """
    shape, between, mirrored_shape, mirrored_between, motion = squares.relu().sqrt().unbind(0)
    plain = shape + between
    pairs = (torch.minimum(plain, mirrored_shape + mirrored_between) if or_mirrored else plain) + motion
    first, second = pairs.unbind(0)
    return torch.minimum(first[:, 0] + second[:, 1], first[:, 1] + second[:, 0])
