"""Builds the starter model from the pre-trained weights: `python -m recipes.starter`.

It sees rendered motion only, so that no recording's licence attaches to it.
"""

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
from gestlet_training.fit.targets import Stream
from gestlet_training.fit.validation import usual_trigger
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, SIZE, hyperframe_sequence
from gestlet_training.models.design import Design
from gestlet_training.models.network import Network
from gestlet_training.rendering import scripts
from gestlet_training.rendering.paths import SHAPES
from gestlet_training.rendering.streams import rendered_stream
from recipes.pretrain import TIMING, Probed, RenderedBatches
from recipes.rendered_fit import fit_rendered

LABELS = (NONE, "circle", "down", "left", "right", "up")

_FIRE_AT = 0.75  # above the best for rendered streams, since real life has far more to ignore than they do
_GESTURES = {"clockwise": "circle", "anticlockwise": "circle"} | {label: label for label in LABELS[2:]}
# Diagonals, and polygons that a sloppy circle could be, are neither taught nor forbidden.
_OTHERS = [
    name for name in SHAPES if name not in _GESTURES and not name.startswith(("up-", "down-", "box", "triangle"))
]


def starter_stream(rng: Generator) -> Stream:
    kind = rng.random()
    if kind < 0.44:
        return rendered_stream(rng, scripts.idle_script(rng) if kind < 0.07 else None, TIMING, 3)
    if kind < 0.54:
        count, duration_s = int(rng.integers(1, 4)), rng.uniform(0.22, 0.55)
        script = scripts.repeated_script(rng, str(rng.choice(LABELS[2:])), count, duration_s, rest_s=0.4)
    elif kind < 0.7:
        names = rng.choice([*_GESTURES, *LABELS[2:]], int(rng.integers(2, 4))).tolist()
        script = scripts.plain_script(rng, names, np.exp(rng.uniform(-1, 0.5)), rng.uniform(0.35, 1))
    else:
        script = scripts.natural_script(rng, str(rng.choice(_OTHERS if kind < 0.75 else list(_GESTURES))))
    stream = rendered_stream(rng, script, TIMING)
    return replace(stream, spans=[replace(span, label=_GESTURES.get(span.label, NONE)) for span in stream.spans])


def _pretrained() -> Network:
    """The pre-trained network, with the read-out rows of the starter's classes."""
    weights, known = load_file(PRETRAINED), [NONE, *SHAPES]
    sources = [[known.index(name) for name in known if _GESTURES.get(name, name) == label] for label in LABELS]
    rows = sources + [[len(known) + at for at in row] for row in sources] + [[-2], [-1]]
    for name in ("readout.linear.weight", "readout.linear.bias"):
        weights[name] = torch.stack([weights[name][row].mean(0) for row in rows])
    network = hyperframe_sequence(classes=len(LABELS), window=TIMING.window, dropout=0)
    network.load_state_dict(weights)
    return network


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = STARTER,
    checkpoint: Path = Path("starter.checkpoint"),
    updates: int = 5500,
    seed: int = 1,
) -> None:
    torch.manual_seed(seed)
    batches = RenderedBatches(starter_stream, list(LABELS), seed)
    network = list(fit_rendered(Probed(_pretrained()), batches, Probed.forward, updates, 1.2e-3))[-1].network
    rng, trigger = np.random.default_rng(seed), with_threshold(usual_trigger(TIMING), _FIRE_AT)
    streams = [starter_stream(rng) for _ in range(150)]
    singles = [stream for stream in streams[40:] if len(stream.spans) == 1 and stream.spans[0].label != NONE]
    saved = Checkpoint(
        network=network,
        description=Description(
            model="hyperframe-sequence",
            labels=LABELS,
            has_none_clips=False,
            input=VideoInput(size=SIZE),
            timing=TIMING,
            trigger=trigger,
            state_size=network.state_size,
        ),
        design=Design(),
        calibration=[stream.ticks for stream in streams[:20]],
        clips=[_trimmed(stream) for stream in singles[:40]],
        stream=np.concatenate([stream.ticks for stream in streams[20:40]]),
        tracker_models={},
    )
    saved.save(checkpoint)
    typer.echo(export_bundle(saved.job(), output, BACKENDS), err=True)


def _trimmed(stream: Stream) -> tuple[str, Clip]:
    span = stream.spans[0]
    kept = (stream.times_s > span.start_s - 0.15) & (stream.times_s < span.end_s + 0.15)
    return span.label, Clip(stream.times_s[kept] - stream.times_s[kept][0], stream.ticks[kept])


if __name__ == "__main__":
    typer.run(main)
