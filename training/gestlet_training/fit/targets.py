"""What a model should say at each step of a stream, and the loss that holds it to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gestlet.arrays import Array
from gestlet.clips import CLIP_TAIL_S
from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet.stepper import step_inputs, step_times
from gestlet_training.models.network import Reading, split_outputs

_MAY_FIRE, _MUST_FIRE = 0.6, 0.92  # shares of a gesture


@dataclass(frozen=True, slots=True)
class Stream:
    """One frame or skeleton per tick, when each was taken, and the true gestures among them."""

    ticks: Array
    times_s: Array
    spans: Sequence[Span]
    hand: Array | None = None
    """For rendered streams, facts about the hand at each step."""
    soft_labels: Mapping[str, Array] | None = None
    """A teacher's probabilities for the gestures of each label."""


@dataclass(frozen=True, slots=True)
class Batch:
    """Streams laid end to end, one row per step."""

    inputs: Tensor
    lengths: list[int]
    fire: Tensor
    """The class that should score."""
    optional: Tensor
    """True where `none` is as good an answer."""
    clip: Tensor
    """The class of the gesture that is under way or has just ended, or -1."""
    ago: Tensor
    """Steps since the gesture's start and end."""
    hand: Tensor = field(default_factory=lambda: torch.empty(0))
    soft_labels: Tensor = field(default_factory=lambda: torch.empty(0))
    """With a teacher, its probabilities in place of `clip`; zeros where it gave none."""

    def to(self, device: torch.device) -> "Batch":
        tensors = {name: getattr(self, name) for name in ("inputs", "fire", "optional", "clip", "ago", "soft_labels")}
        return replace(self, **{name: tensor.to(device) for name, tensor in tensors.items()})


def collate(streams: Sequence[Stream], labels: Sequence[str], timing: Timing) -> Batch:
    steps = [step_inputs(stream.ticks, timing) for stream in streams]
    inputs = np.concatenate(steps, out=np.empty((sum(map(len, steps)), *steps[0].shape[1:]), steps[0].dtype))
    targets = zip(*(_targets(stream, labels, timing) for stream in streams), strict=True)
    fire, optional, clip, ago = (torch.from_numpy(np.concatenate(column)) for column in targets)
    hands = [stream.hand for stream in streams if stream.hand is not None]
    hand = torch.from_numpy(np.concatenate(hands)) if hands else torch.empty(0)
    lengths = [len(part) for part in steps]
    soft_labels = torch.zeros(len(clip), len(labels) * any(stream.soft_labels for stream in streams))
    for stream, rows, classes in zip(streams, soft_labels.split(lengths), clip.split(lengths), strict=True):
        for label, soft in (stream.soft_labels or {}).items():
            rows[classes == labels.index(label)] = torch.from_numpy(soft).float()
    return Batch(torch.from_numpy(inputs), lengths, fire, optional, clip, ago, hand, soft_labels)


def _targets(stream: Stream, labels: Sequence[str], timing: Timing) -> tuple[Array, Array, Array, Array]:
    """Silence through most of a gesture, its class around its end, and silence again soon after."""
    now_s = step_times(stream.times_s, timing)
    fire, clip = np.zeros(len(now_s), np.int64), np.full(len(now_s), -1)
    optional, ago = np.zeros(len(now_s), bool), np.zeros((len(now_s), 2), np.float32)
    for span in stream.spans:
        label, since_s = labels.index(span.label), now_s - span.end_s
        done = (now_s - span.start_s) / max(span.duration_s, 1e-3)
        hold_s = max(1.25 * timing.step_s, min(0.35, 0.2 + 0.2 * span.duration_s))
        begun = now_s > span.start_s - 0.1
        fire[begun], optional[begun], clip[begun] = 0, False, -1
        clip[(done > 0) & (since_s < CLIP_TAIL_S)] = label
        if span.label != NONE:
            near = (done > _MAY_FIRE) & (since_s < 2 * hold_s)
            fire[near] = label
            optional[near] = ((done < _MUST_FIRE) | (since_s > hold_s))[near]
            ago[near] = np.c_[now_s - span.start_s, since_s][near] / timing.step_s
    return fire, optional, clip, ago


def stream_loss(reading: Reading, batch: Batch, *, each_step: bool = False) -> Tensor:
    """With `each_step`, every step must name its gesture by itself."""
    fire, optional, ago = (column[reading.rows] for column in (batch.fire, batch.optional, batch.ago))
    stream_logits, clip_logits, roots = split_outputs(reading.outputs)
    log_scores = stream_logits.log_softmax(1)
    right = log_scores.gather(1, fire[:, None])[:, 0]
    right = torch.where(optional, torch.logaddexp(right, log_scores[:, 0]), right)
    gesture = fire > 0
    weights = 1 + 1.0 * (gesture & ~optional)
    firing = -(weights * (right + 0.01 * log_scores.mean(1))).sum() / weights.sum()
    timing = functional.smooth_l1_loss(roots[gesture], (ago.sign() * ago.abs().sqrt())[gesture], reduction="sum")
    naming = _naming_loss(clip_logits, reading.rows, batch, each_step)
    return 2 * firing + naming + 0.05 * timing / gesture.sum().clamp_min(1)


def _naming_loss(logits: Tensor, rows: Tensor, batch: Batch, each_step: bool) -> Tensor:
    """The mean of a gesture's logits must name it, as in `classify`, even with some of its steps left out."""
    kept = batch.clip[rows] >= 0
    if each_step:
        means, firsts = logits[kept], rows[kept]
    else:
        starts = torch.diff(batch.clip, prepend=batch.clip.new_tensor([-2])) != 0
        kept &= torch.rand(len(rows)) < 0.75
        gestures, members = (starts.cumsum(0) - 1)[rows][kept].unique(return_inverse=True)
        shares = (torch.arange(len(gestures))[:, None] == members).float()
        means, firsts = shares / shares.sum(1, keepdim=True) @ logits[kept], starts.nonzero()[gestures, 0]
    wanted = functional.one_hot(batch.clip[firsts], logits.shape[1]) * 0.9 + 0.1 / logits.shape[1]
    if batch.soft_labels.numel():
        wanted = torch.where(batch.soft_labels[firsts].any(1, keepdim=True), batch.soft_labels[firsts], wanted)
    return -(wanted * means.log_softmax(1)).sum() / max(len(firsts), 1)
