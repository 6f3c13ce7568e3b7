"""Trains the two nets of starter-hands."""

from collections.abc import Callable

import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy, smooth_l1_loss

from gestlet.arrays import Array
from gestlet.keypoints.points import with_presence
from gestlet_export.matcher.columns import SHAPE, Features
from gestlet_export.matcher.describe import described
from recipes.starter_hands import streams
from recipes.starter_hands.model import StarterHands, clues_of
from recipes.starter_hands.shapes import POSES, HandBank

_HANDS_PER_POSE = 3000
_HANDS_OF_NO_POSE = 14000  # held up; and twice as many idle ones
_STREAMS = 9000
_STREAMS_AT_ONCE = 500
_STROKE_WEIGHT = 2.0  # few ticks are those in which a stroke must fire


def as_two_hands(hand: Array) -> Array:
    """Points [..., 21, 2] to ticks [..., 42, 3]."""
    return with_presence(np.concatenate([hand, np.full_like(hand, np.nan)], -2))


def fit(model: StarterHands, bank: HandBank, rng: Generator, updates: int) -> None:
    posed = [[bank.posed(rng, label) for _ in range(_HANDS_PER_POSE)] for label in POSES]
    others = [bank.other(rng) for _ in range(_HANDS_OF_NO_POSE)]
    others += [bank.sideways_thumb(rng) for _ in range(_HANDS_PER_POSE)]
    idle = [bank.idle(rng) for _ in range(2 * _HANDS_OF_NO_POSE)]
    _fit_poses(model, posed, others, idle, updates)

    by_pose = dict(zip(POSES, posed, strict=True))
    raised = 3 * by_pose["palm"] + 2 * by_pose["point"] + by_pose["victory"] + by_pose["fist"] + others[:8000]
    _fit_strokes(model, [streams.stream(rng, raised, idle) for _ in range(_STREAMS)], updates)


def _fit_poses(
    model: StarterHands, posed: list[list[Array]], others: list[Array], idle: list[Array], updates: int
) -> None:
    groups = [*posed, others, idle]
    hands = torch.from_numpy(as_two_hands(np.concatenate(groups)))
    shapes = torch.cat([model.describe.shapes(part)[:, 0, :SHAPE] for part in hands.split(5000)])
    sizes = torch.tensor([len(group) for group in groups])
    labels = torch.tensor([*range(1, len(POSES) + 1), 0, 0]).repeat_interleave(sizes)
    is_raised = torch.tensor([*(not pose.startswith("thumbs") for pose in POSES), True, False]).repeat_interleave(sizes)

    def loss() -> Tensor:
        batch = torch.randint(len(shapes), (512,))
        logits = model.pose_net(shapes[batch] + 0.015 * torch.randn(len(batch), SHAPE))
        raised_loss = binary_cross_entropy_with_logits(logits[:, -1], is_raised[batch].float())
        return cross_entropy(logits[:, :-1], labels[batch], label_smoothing=0.01) + 0.5 * raised_loss

    _minimise(loss, model.pose_net, updates)


def _fit_strokes(model: StarterHands, made: list[streams.Stream], updates: int) -> None:
    points, labels, ago_s, resting, other_hand = (np.stack(column) for column in zip(*made, strict=True))
    parts = []
    with torch.no_grad():
        for first in range(0, len(made), _STREAMS_AT_ONCE):
            part = slice(first, first + _STREAMS_AT_ONCE)
            both = described(model.describe, torch.from_numpy(as_two_hands(points[part])))
            features = Features(*(column[:, :, 0] for column in both))
            parts.append(
                clues_of(features, model.pose_net(features.shape), torch.tensor(other_hand[part, :, None]).float())
            )
    clues = torch.cat(parts)
    targets = (torch.from_numpy(labels), torch.from_numpy(ago_s), torch.from_numpy(resting).float())
    weights = torch.tensor([1, *[_STROKE_WEIGHT] * len(streams.STROKES)])

    def loss() -> Tensor:
        batch = torch.randint(len(clues), (48,))
        wanted, wanted_ago_s, wanted_rest = (target[batch] for target in targets)
        logits, rest, ago = model.stroke_net(clues[batch]).split([len(weights), 1, 2], 2)
        return (
            cross_entropy(logits.flatten(0, 1), wanted.flatten(), weights, ignore_index=streams.IGNORED)
            + 0.1 * binary_cross_entropy_with_logits(rest[..., 0], wanted_rest)
            + 0.05 * smooth_l1_loss(ago[wanted > 0], wanted_ago_s[wanted > 0], beta=0.3)
        )

    _minimise(loss, model.stroke_net, updates)


def _minimise(loss: Callable[[], Tensor], net: nn.Module, updates: int) -> None:
    optimiser = torch.optim.AdamW(net.parameters(), weight_decay=0.03)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 8e-3, total_steps=updates, pct_start=0.1)
    history = []
    for update in range(1, updates + 1):
        value = loss()
        optimiser.zero_grad()
        value.backward()
        nn.utils.clip_grad_norm_(net.parameters(), 1.0, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()
        history.append(value.item())
        if update % 1000 == 0:
            typer.echo(f"{type(net).__name__} {update}/{updates}: loss {np.mean(history[-1000:]):.4f}", err=True)
