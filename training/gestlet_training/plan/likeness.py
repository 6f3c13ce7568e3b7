"""Guesses which of the shapes that can be rendered the user's movements are like.

Training shows the others as `none`, so that a new movement is not given to the nearest gesture. It does not
render the gestures themselves: that makes a model less accurate on real hands, and less quiet.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from safetensors.torch import load_file

from gestlet.data.spans import Span
from gestlet.stepper import step_inputs
from gestlet_training.data.takes import Take, gestures_in
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, PRETRAINED_TIMING, HyperframeSequence
from gestlet_training.models.network import split_outputs
from gestlet_training.rendering.paths import KINDS, SHAPES

_EXAMPLES = 8  # of each gesture
_MAX_GESTURES = 60  # with more, nearly every shape is like one of them
_STEPS = 9  # each movement is played in this many, whatever its length
_LIKE = 0.08  # a low bar, since teaching against a gesture costs more than leaving a shape out


def with_other_shapes(takes: Sequence[Take]) -> list[Take]:
    """Set `other_shapes` on every take. They must be grey video of the default model's size."""
    examples = defaultdict(list)
    for take, span in gestures_in(takes):
        if not span.held:
            examples[span.label].append((take, span))
    if len(examples) > _MAX_GESTURES:
        return list(takes)
    network = HyperframeSequence(classes=1 + len(SHAPES), window=PRETRAINED_TIMING.window).eval()
    network.load_state_dict(load_file(PRETRAINED))
    like: set[str] = set()
    for found in examples.values():
        for take, span in found[:: math.ceil(len(found) / _EXAMPLES)]:
            like.update(name for name, chance in _chances(network, take, span).items() if chance > _LIKE)
    other_shapes = tuple(kind[0] for kind in KINDS if like.isdisjoint(kind))
    return [replace(take, other_shapes=other_shapes) for take in takes]


@torch.no_grad()
def _chances(network: HyperframeSequence, take: Take, span: Span) -> dict[str, float]:
    clip = take.open()
    hop = PRETRAINED_TIMING.hop
    shares = np.arange(-hop, (_STEPS + 1) * hop + 1) / (_STEPS * hop)  # with a step of rest at each end
    ticks = clip.ticks(clip.nearest(span.start_s + shares.clip(0, 1) * span.duration_s))
    codes = network.encode(torch.from_numpy(step_inputs(ticks, PRETRAINED_TIMING).copy()))
    _, clip_logits, _ = split_outputs(network.read(codes, [len(codes)]).outputs)
    chances = clip_logits[1:, 1:].mean(0).softmax(0).tolist()
    return dict(zip(SHAPES, chances, strict=True))
