"""Guesses which of the shapes that can be rendered the user's movements are like.

The others are then shown in training as `none`, so that a new movement is not given to the nearest gesture.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from safetensors.torch import load_file

from gestlet.data.spans import NONE
from gestlet.stepper import step_inputs
from gestlet_training.data.takes import Take
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, PRETRAINED_TIMING, HyperframeSequence
from gestlet_training.models.network import split_outputs
from gestlet_training.rendering.paths import SHAPES

_EXAMPLES = 6  # of each gesture
_MAX_GESTURES = 60  # with more, nearly every shape is like one of them
_STEPS = 9  # each movement is played in this many, whatever its length
_LIKE = 0.08  # a low bar, since teaching against a gesture costs more than leaving a shape out


def with_likenesses(takes: Sequence[Take]) -> list[Take]:
    """Set `like_shapes` on some takes of each movement. They must be grey video of the default model's size."""
    labels = {span.label for take in takes for span in take.spans}
    if len(labels) > _MAX_GESTURES:
        return list(takes)
    network = HyperframeSequence(classes=1 + len(SHAPES), window=PRETRAINED_TIMING.window).eval()
    network.load_state_dict(load_file(PRETRAINED))
    seen: Counter[str] = Counter()
    marked = []
    for take in takes:
        shapes: set[str] = set()
        for span in take.spans:
            seen[span.label] += 1
            if seen[span.label] <= _EXAMPLES and not span.held and span.label != NONE:
                shapes |= _like(network, take, span.start_s, span.end_s)
        marked.append(replace(take, like_shapes=frozenset(shapes)))
    return marked


@torch.no_grad()
def _like(network: HyperframeSequence, take: Take, start_s: float, end_s: float) -> set[str]:
    clip = take.open()
    hop = PRETRAINED_TIMING.hop
    shares = np.arange(-hop, (_STEPS + 1) * hop + 1) / (_STEPS * hop)  # with a step of rest at each end
    ticks = clip.ticks(clip.nearest(start_s + shares.clip(0, 1) * (end_s - start_s)))
    codes = network.encode(torch.from_numpy(step_inputs(ticks, PRETRAINED_TIMING).copy()))
    _, clip_logits, _ = split_outputs(network.read(codes, [len(codes)]).outputs)
    chances = clip_logits[1:, 1:].mean(0).softmax(0).tolist()
    return {name for name, chance in zip(SHAPES, chances, strict=True) if chance > _LIKE}
