"""Guesses which of the shapes that can be rendered the user's movements are, or are like.

Training then shows a gesture's own shape in many more ways than its clips do, and the unlike shapes
as `none`, so that a new movement is not given to the nearest gesture.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import torch
from safetensors.torch import load_file

from gestlet.data.spans import Span
from gestlet.stepper import step_inputs
from gestlet_training.data.takes import Likeness, Take, gestures_in
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, PRETRAINED_TIMING, HyperframeSequence
from gestlet_training.models.network import split_outputs
from gestlet_training.rendering.paths import SHAPES

_EXAMPLES = 8  # of each gesture
_MAX_GESTURES = 60  # with more, nearly every shape is like one of them
_STEPS = 9  # each movement is played in this many, whatever its length
_LIKE = 0.08  # a low bar, since teaching against a gesture costs more than leaving a shape out
_SAME = 0.5
_MIN_SAME_SHARE = 0.6  # of a gesture's examples


def with_likeness(takes: Sequence[Take]) -> list[Take]:
    """Give every take the one `Likeness` of all. They must be grey video of the default model's size."""
    examples = defaultdict(list)
    for take, span in gestures_in(takes):
        if not span.held:
            examples[span.label].append((take, span))
    if len(examples) > _MAX_GESTURES:
        return list(takes)
    network = HyperframeSequence(classes=1 + len(SHAPES), window=PRETRAINED_TIMING.window).eval()
    network.load_state_dict(load_file(PRETRAINED))
    chances = {
        label: [_chances(network, *example) for example in found[:: math.ceil(len(found) / _EXAMPLES)]]
        for label, found in examples.items()
    }
    like = {name for rows in chances.values() for row in rows for name, chance in row.items() if chance > _LIKE}
    likeness = Likeness(like=frozenset(like), twins=_twins(chances))
    return [replace(take, likeness=likeness) for take in takes]


def _twins(chances: Mapping[str, list[dict[str, float]]]) -> dict[str, tuple[str, ...]]:
    """Two gestures of one shape differ by something that is not rendered, such as speed, and neither has a twin."""
    same = {
        label: Counter(name for row in rows for name, chance in row.items() if chance > _SAME)
        for label, rows in chances.items()
    }
    twins = {}
    for label, counts in same.items():
        examples = len(chances[label])
        taken = {name for other, theirs in same.items() if other != label for name in theirs}
        own = [name for name, count in counts.items() if count > examples / 4 and name not in taken]
        if sum(counts[name] for name in own) >= _MIN_SAME_SHARE * examples:
            twins[label] = tuple(sorted(own))
    # Among signs, one that happens to move like a swipe is more than that.
    return twins if len(twins) > len(chances) / 2 else {}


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
