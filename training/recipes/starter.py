"""Builds the starter model from the first round of pre-training: `python -m recipes.starter WEIGHTS`.

It sees rendered motion only, so that no recording's licence attaches to it.
"""

import itertools
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from safetensors.torch import load_file

from gestlet.bundle import STARTER
from gestlet.clips import Clip
from gestlet.data.spans import NONE
from gestlet.engines import BACKENDS
from gestlet.evaluation.thresholds import with_threshold
from gestlet.inputs import VideoInput
from gestlet.manifest import Description
from gestlet_export.bundling import export_bundle
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.earlier import STARTER_WEIGHTS
from gestlet_training.fit.targets import Stream
from gestlet_training.fit.triggers import usual_trigger
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED_TIMING, SIZE, HyperframeSequence
from gestlet_training.models.design import Design
from gestlet_training.models.network import Network
from gestlet_training.rendering import scripts
from gestlet_training.rendering.clutter import idle_hand
from gestlet_training.rendering.paths import SHAPES, STARTER_LABELS
from recipes.pretrain import Probed
from recipes.rendered_batches import RenderedBatches
from recipes.rendered_fit import fit_rendered, save_halved

LABELS = (NONE, "circle", "down", "left", "right", "up")

_RATE = 8e-4  # lower than in pre-training, to keep what that taught
_FIRE_AT = 0.6  # any higher would lose quick repeats, and strokes in harder rooms
# Added to the logit with which a gesture fires. Real talk has more loops than rendered talk, and real circles score
# higher than real swipes. These were chosen on real footage, to even out the errors.
_LEANINGS = {"circle": -0.9, "down": 0.6, "up": -0.4}
_QUICK_SWIPE_S = 0.3

_SWIPES = ("down", "left", "right", "up")
# Corners are two swipes in a run, and a sloppy circle could be a box. They are neither taught nor forbidden.
_AMBIGUOUS = ("box", "ell", "corner", "jay", "gamma")
_OTHERS = [name for name in SHAPES if name not in STARTER_LABELS and not name.startswith(_AMBIGUOUS)]
"""The shapes that are shown as `none`."""

# One draw picks a stream's kind: the first whose bound it is below, or else one natural gesture.
# More streams without a gesture give fewer false events, and miss more gestures.
_IDLE_HAND_BELOW = 0.15
_BYSTANDERS_BELOW = 0.5
_RHYTHM_BELOW = 0.55
_RUN_BELOW = 0.575
_SEVERAL_GESTURES_BELOW = 0.64
_OTHER_SHAPE_BELOW = 0.74

# The checkpoint keeps samples for export, each kind from streams of its own.
_FIRST_UNSEEN_SHOT = 10**9
_CALIBRATION_STREAMS = 20
_CHECK_STREAMS = 20
_CLIP_STREAMS = 110  # only those with exactly one gesture make a clip
_MAX_CLIPS = 40
_CLIP_MARGIN_S = 0.15


def starter_script(rng: Generator) -> scripts.Script | None:
    """A script whose gestures have the starter's labels, or None for bystanders."""
    script = _any_script(rng)
    if script:
        script.spans = [replace(span, label=STARTER_LABELS.get(span.label, NONE)) for span in script.spans]
        script.later_returns = [span for span in script.later_returns if span.label in _SWIPES]
    return script


def _any_script(rng: Generator) -> scripts.Script | None:
    draw = rng.random()
    if draw < _IDLE_HAND_BELOW:
        return idle_hand(rng)
    if draw < _BYSTANDERS_BELOW:
        return None
    if draw < _RHYTHM_BELOW:
        return scripts.rhythmic_script(rng, str(rng.choice([*STARTER_LABELS, *_SWIPES * 3])), int(rng.integers(1, 8)))
    if draw < _RUN_BELOW:
        return _run_of_swipes(rng)
    if draw < _SEVERAL_GESTURES_BELOW:
        return _several_gestures(rng)
    names = _OTHERS if draw < _OTHER_SHAPE_BELOW else [*STARTER_LABELS, *_SWIPES, "down"]
    return scripts.natural_script(rng, str(rng.choice(names)))


def _run_of_swipes(rng: Generator) -> scripts.Script:
    """A swipe sideways and one up or down, in either order, with hardly a pause."""
    names = rng.permutation([rng.choice(["left", "right"]), rng.choice(["up", "down"])]).tolist()
    return scripts.chained_script(rng, names, rng.uniform(0.25, 0.7), rest_s=rng.uniform(0.05, 0.4))


def _several_gestures(rng: Generator) -> scripts.Script:
    """Two or three gestures in a row. The swipes are listed twice, since a circle has two shapes."""
    count = int(rng.integers(2, 4))
    names = rng.choice([*STARTER_LABELS, *_SWIPES], count).tolist()
    duration_s = np.exp(rng.uniform(-1, 0.5))
    return scripts.plain_script(rng, names, duration_s, rest_s=rng.uniform(0.35, 1))


def _pretrained(path: Path) -> HyperframeSequence:
    """Return the pre-trained network. Each read-out row is the mean of those of its label's shapes."""
    known = [NONE, *SHAPES]
    stream_rows = [
        [row for row, name in enumerate(known) if STARTER_LABELS.get(name, name) == label] for label in LABELS
    ]
    clip_rows = [[len(known) + row for row in rows] for rows in stream_rows]
    timing_rows = [[-2], [-1]]

    weights = load_file(path)
    for name in ("readout.linear.weight", "readout.linear.bias"):
        means = [weights[name][rows].mean(0) for rows in stream_rows + clip_rows + timing_rows]
        weights[name] = torch.stack(means)
    network = HyperframeSequence(classes=len(LABELS), window=PRETRAINED_TIMING.window, dropout=0)
    network.load_state_dict(weights)
    network.encoder.trunk.freeze_early_layers()
    return network


def _lean(network: Network) -> None:
    biases = network.get_parameter("readout.linear.bias").data
    for label, leaning in _LEANINGS.items():
        biases[LABELS.index(label)] += leaning


def _returns() -> tuple[tuple[int, int], ...]:
    pairs = [("left", "right"), ("right", "left"), ("up", "down"), ("down", "up")]
    return tuple((LABELS.index(swipe), LABELS.index(back)) for swipe, back in pairs)


def _checkpoint(network: Network, batches: RenderedBatches, rng: Generator) -> Checkpoint:
    unseen = (batches.stream(rng, number) for number in itertools.count(_FIRST_UNSEEN_SHOT))
    calibration = [next(unseen).ticks for _ in range(_CALIBRATION_STREAMS)]
    check_stream = np.concatenate([next(unseen).ticks for _ in range(_CHECK_STREAMS)])
    streams = [next(unseen) for _ in range(_CLIP_STREAMS)]
    clips = [_trimmed(stream) for stream in streams if len(stream.spans) == 1 and stream.spans[0].label != NONE]
    description = Description(
        model="hyperframe-sequence",
        labels=LABELS,
        has_none_clips=False,
        input=VideoInput(size=SIZE),
        timing=PRETRAINED_TIMING,
        trigger=replace(with_threshold(usual_trigger(PRETRAINED_TIMING, _QUICK_SWIPE_S), _FIRE_AT), returns=_returns()),
        state_size=network.state_size,
    )
    return Checkpoint(
        network=network,
        description=description,
        design=Design(),
        calibration=calibration,
        clips=clips[:_MAX_CLIPS],
        stream=check_stream,
        tracker_models={},
    )


def _trimmed(stream: Stream) -> tuple[str, Clip]:
    """Return the label and a clip of a stream's one gesture."""
    (span,) = stream.spans
    times_s = stream.times_s
    kept = (times_s > span.start_s - _CLIP_MARGIN_S) & (times_s < span.end_s + _CLIP_MARGIN_S)
    return span.label, Clip(times_s[kept] - times_s[kept][0], stream.ticks[kept])


def main(
    weights: Annotated[Path, typer.Argument(help="What the first round of recipes.pretrain wrote.")],
    output: Annotated[Path, typer.Option("--output", "-o")] = STARTER,
    checkpoint: Path = Path("starter.checkpoint"),
    updates: int = 6000,
    seed: int = 1,
) -> None:
    torch.manual_seed(seed)
    batches = RenderedBatches(starter_script, LABELS, seed, photos=None)
    *_, averaged = fit_rendered(Probed(_pretrained(weights)), batches, Probed.forward, updates, _RATE)
    _lean(averaged.network)
    save_halved(averaged.network.state_dict(), STARTER_WEIGHTS)
    saved = _checkpoint(averaged.network, batches, np.random.default_rng(seed))
    saved.save(checkpoint)
    typer.echo(export_bundle(saved.job(), output, BACKENDS), err=True)


if __name__ == "__main__":
    typer.run(main)
