"""What a model should say at each step of a stream, and the loss that holds it to that."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from gestlet.arrays import Array
from gestlet.clips import CLIP_TAIL_S
from gestlet.clock import Timing
from gestlet.data.spans import NONE, Span
from gestlet.stepper import step_inputs, step_times
from gestlet_training.models.default.causal import MASKED
from gestlet_training.models.network import Reading, split_outputs

_NO_CLIP = -1  # in place of a class, at a step that belongs to no gesture

# Shares of a gesture. Earlier ones would make events quicker, and confuse gestures that begin alike.
_MAY_FIRE_FROM = 0.6
_MUST_FIRE_FROM = 0.92

# How long after a gesture's end its class must still score. A longer time gives the trigger more
# chances, and runs into the next gesture sooner. A slow gesture has a vaguer end, and gets more.
_LINGER_S = 0.2
_LINGER_SHARE = 0.2  # of the gesture's duration, added to the above
_MAX_LINGER_S = 0.35
_MIN_LINGER_STEPS = 1.25  # so that at least one step falls into it
_LEAD_S = 0.1  # this long before a gesture starts, the one before it must be silent

# A hold's start and end are vague by this much, and a model may take a moment to see that it is still.
_HOLD_VAGUE_S = 0.12
_HOLD_SETTLES_S = 0.1

# The terms of the loss beside classifying, which has weight 1. Users depend most on firing, and
# timing only places an event's start and end.
_FIRING_WEIGHT = 2
_TIMING_WEIGHT = 0.05
_MUST_FIRE_WEIGHT = 2.0  # such steps are few beside the silent ones
# Label smoothing. Firing gets little, since a score must get near 0 for the trigger to rearm.
_FIRING_SMOOTHING = 0.01
_CLASS_SMOOTHING = 0.1
_KEPT_STEP_SHARE = 0.75  # of a gesture's steps, so that its class cannot hang on a single one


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
    later_returns: Sequence[Span] = ()
    """The hand's ways back in a rhythm, from the second on, each with the label of the gesture that it undoes.

    Deep in a rhythm, a model cannot remember which way came first. So it may take these for any
    other gesture, and the trigger, which does remember, swallows them.
    """


@dataclass(frozen=True, slots=True)
class Batch:
    """Streams laid end to end, one row per step."""

    inputs: Tensor
    lengths: list[int]
    """The steps of each stream."""
    fire: Tensor
    """The class that should score."""
    optional: Tensor
    """True where `none` is as good an answer."""
    undone: Tensor
    """In one of a stream's `later_returns`, the only class that must not score; elsewhere 0."""
    clip: Tensor
    """The class of the gesture that is under way or has just ended, or -1."""
    ago: Tensor
    """Steps since the gesture's start and end, [N, 2]."""
    hand: Tensor = field(default_factory=lambda: torch.empty(0))
    soft_labels: Tensor = field(default_factory=lambda: torch.empty(0))
    """With a teacher, its probabilities in place of `clip`; zeros where it gave none."""

    def to(self, device: torch.device) -> "Batch":
        names = ("inputs", "fire", "optional", "undone", "clip", "ago", "soft_labels")
        return replace(self, **{name: getattr(self, name).to(device) for name in names})


class _Targets(NamedTuple):
    """One stream's rows of the `Batch` fields of the same names."""

    fire: Array
    optional: Array
    undone: Array
    clip: Array
    ago: Array


def collate(streams: Sequence[Stream], labels: Sequence[str], timing: Timing) -> Batch:
    inputs = [step_inputs(stream.ticks, timing) for stream in streams]
    lengths = [len(steps) for steps in inputs]
    # Without `out`, the result would keep the odd memory order of these sliding windows.
    all_inputs = np.empty((sum(lengths), *inputs[0].shape[1:]), inputs[0].dtype)
    np.concatenate(inputs, out=all_inputs)
    targets = [_targets(stream, labels, timing) for stream in streams]
    clip = _joined([target.clip for target in targets])
    return Batch(
        inputs=torch.from_numpy(all_inputs),
        lengths=lengths,
        fire=_joined([target.fire for target in targets]),
        optional=_joined([target.optional for target in targets]),
        undone=_joined([target.undone for target in targets]),
        clip=clip,
        ago=_joined([target.ago for target in targets]),
        hand=_joined([stream.hand for stream in streams if stream.hand is not None]),
        soft_labels=_soft_labels(streams, labels, clip, lengths),
    )


def _joined(parts: Sequence[Array]) -> Tensor:
    return torch.from_numpy(np.concatenate(parts)) if parts else torch.empty(0)


def _soft_labels(streams: Sequence[Stream], labels: Sequence[str], clip: Tensor, lengths: list[int]) -> Tensor:
    if not any(stream.soft_labels for stream in streams):
        return torch.empty(0)
    soft_labels = torch.zeros(len(clip), len(labels))
    for stream, rows, classes in zip(streams, soft_labels.split(lengths), clip.split(lengths), strict=True):
        for label, probabilities in (stream.soft_labels or {}).items():
            rows[classes == labels.index(label)] = torch.from_numpy(probabilities).float()
    return soft_labels


def _targets(stream: Stream, labels: Sequence[str], timing: Timing) -> _Targets:
    """Silence through most of a movement, its class around its end, and silence again soon after.

    A held pose has its class for as long as it is held.
    """
    now_s = step_times(stream.times_s, timing)
    fire = np.zeros(len(now_s), np.int64)
    optional = np.zeros(len(now_s), bool)
    clip = np.full(len(now_s), _NO_CLIP)
    ago = np.zeros((len(now_s), 2), np.float32)
    busy_until_s = -np.inf  # in a run of gestures, each keeps a step in which to fire
    for span in stream.spans:
        label = labels.index(span.label)
        since_start_s = now_s - span.start_s
        since_end_s = now_s - span.end_s

        begun = now_s > max(span.start_s - _LEAD_S, busy_until_s)
        fire[begun] = 0
        optional[begun] = False
        clip[since_start_s > -_LEAD_S] = _NO_CLIP
        since_moved_s = now_s - span.moves_until_s
        clip[(since_start_s >= 0) & (since_moved_s < (0 if span.held else CLIP_TAIL_S))] = label
        if span.label == NONE:
            continue

        if span.held:
            may_fire = (since_start_s > -_HOLD_VAGUE_S) & (since_end_s < _HOLD_VAGUE_S / 2)
            if stream.ticks.dtype != np.uint8:  # the trigger bridges a lost hand, and must learn of it at once
                may_fire &= step_times(stream.ticks[..., -1].max(1) > 0, timing)
            must_fire = (since_start_s >= _HOLD_SETTLES_S) & (since_end_s <= 0)
            since_moved_s = np.zeros_like(since_end_s)
        else:
            share_done = since_start_s / max(span.duration_s, 1e-3)
            linger_s = _linger_s(span, timing)
            may_fire = (share_done > _MAY_FIRE_FROM) & (since_end_s < 2 * linger_s)
            must_fire = (share_done >= _MUST_FIRE_FROM) & (since_end_s <= linger_s)
            busy_until_s = span.end_s + _MIN_LINGER_STEPS * timing.step_s
        may_fire &= fire == 0
        fire[may_fire] = label
        optional[may_fire] = ~must_fire[may_fire]
        ago[may_fire] = np.column_stack([since_start_s, since_moved_s])[may_fire] / timing.step_s
    undone = np.zeros(len(now_s), np.int64)
    for span in stream.later_returns:
        ending = (now_s > span.start_s + _MAY_FIRE_FROM * span.duration_s) & (
            now_s < span.end_s + 2 * _linger_s(span, timing)
        )
        undone[ending & (fire == 0)] = labels.index(span.label)
    return _Targets(fire, optional, undone, clip, ago)


def _linger_s(span: Span, timing: Timing) -> float:
    linger_s = min(_LINGER_S + _LINGER_SHARE * span.duration_s, _MAX_LINGER_S)
    return max(linger_s, _MIN_LINGER_STEPS * timing.step_s)


def stream_loss(reading: Reading, batch: Batch, *, each_step: bool = False) -> Tensor:
    """With `each_step`, every step must classify its gesture by itself, and not only on average."""
    rows = reading.rows
    stream_logits, clip_logits, ago_roots = split_outputs(reading.outputs)
    fire = batch.fire[rows]
    firing = _firing_loss(stream_logits, fire, batch.optional[rows], batch.undone[rows])

    # In signed square roots, so that an error about the distant past counts for less.
    fires = fire > 0
    ago = batch.ago[rows][fires]
    timing = functional.smooth_l1_loss(ago_roots[fires], ago.sign() * ago.abs().sqrt(), reduction="sum")

    classifying = _classifying_loss(clip_logits, rows, batch, each_step)
    return _FIRING_WEIGHT * firing + classifying + _TIMING_WEIGHT * timing / fires.sum().clamp_min(1)


def _firing_loss(logits: Tensor, fire: Tensor, optional: Tensor, undone: Tensor) -> Tensor:
    """Cross-entropy, in which an optional step may share its score between its class and `none`."""
    log_scores = logits.log_softmax(dim=1)
    log_right = log_scores.gather(1, fire[:, None])[:, 0]
    log_right = torch.where(optional, torch.logaddexp(log_right, log_scores[:, 0]), log_right)
    log_others = log_scores.scatter(1, undone[:, None], MASKED).logsumexp(dim=1)
    log_right = torch.where(undone > 0, log_others, log_right)
    smoothed = log_right + _FIRING_SMOOTHING * log_scores.mean(dim=1)
    weights = torch.where((fire > 0) & ~optional, _MUST_FIRE_WEIGHT, 1.0)
    return -(weights * smoothed).sum() / weights.sum()


def _classifying_loss(logits: Tensor, rows: Tensor, batch: Batch, each_step: bool) -> Tensor:
    """Cross-entropy of each gesture's class, or of the teacher's soft label where there is one."""
    if each_step:
        in_gesture = batch.clip[rows] != _NO_CLIP
        logits = logits[in_gesture]
        rows = rows[in_gesture]
    else:
        logits, rows = _gesture_means(logits, rows, batch.clip)
    classes = logits.shape[1]
    one_hot = functional.one_hot(batch.clip[rows], classes)
    wanted = one_hot * (1 - _CLASS_SMOOTHING) + _CLASS_SMOOTHING / classes
    if batch.soft_labels.numel():
        soft_labels = batch.soft_labels[rows]
        wanted = torch.where(soft_labels.any(dim=1, keepdim=True), soft_labels, wanted)
    return -(wanted * logits.log_softmax(dim=1)).sum() / max(len(rows), 1)


def _gesture_means(logits: Tensor, rows: Tensor, clip: Tensor) -> tuple[Tensor, Tensor]:
    """Each gesture's mean logits, as `classify` takes them but from a random part of its steps.

    Also return the row of the batch at which each gesture starts.
    """
    kept = (clip[rows] != _NO_CLIP) & (torch.rand(len(rows)) < _KEPT_STEP_SHARE)
    # A run is a stretch of rows with one value of `clip`, so each gesture is a run.
    starts_run = torch.diff(clip, prepend=clip[:1] - 1) != 0
    run_of_row = starts_run.cumsum(0) - 1
    runs, run_of_step = run_of_row[rows][kept].unique(return_inverse=True)
    membership = (torch.arange(len(runs))[:, None] == run_of_step).float()
    means = membership / membership.sum(dim=1, keepdim=True) @ logits[kept]
    return means, starts_run.nonzero()[runs, 0]
