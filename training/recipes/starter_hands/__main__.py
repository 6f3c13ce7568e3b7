"""`python -m recipes.starter_hands train SETS`, and then `export`."""

import shutil
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from safetensors.torch import load_file

from gestlet.arrays import Array
from gestlet.bundle import BUILT_IN, MANIFEST, Bundle
from gestlet.clips import Clip
from gestlet.engines import BACKENDS
from gestlet.manifest import Description
from gestlet.teaching.examples import FIGURE_INPUTS
from gestlet.teaching.matcher import TIMING
from gestlet.tracking.model_files import BUNDLE_FOLDER
from gestlet.trigger import TriggerSettings
from gestlet_export.bundling import export_bundle
from gestlet_export.job import Job
from recipes.made_up.hands import idle_hand
from recipes.matcher import describe_hands
from recipes.rendered_fit import save_halved
from recipes.starter_hands import streams
from recipes.starter_hands.fitting import as_two_hands, fit
from recipes.starter_hands.model import (
    FIRE_AT,
    HOLD_TICKS,
    LABELS,
    REARM_BELOW,
    RELEASE_TICKS,
    STATE_SIZE,
    StarterHands,
)
from recipes.starter_hands.photographed import photographed_hands
from recipes.starter_hands.shapes import POSES, HandBank, drawn_pose

WEIGHTS = Path(__file__).with_name("weights.safetensors")
NOTICE = Path(__file__).with_name("NOTICE.txt")

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)

_OPPOSITES = [("left", "right"), ("right", "left"), ("up", "down"), ("down", "up")]
_DESCRIPTION = Description(
    model="starter-hands",
    labels=LABELS,
    has_none_clips=True,
    input=FIGURE_INPUTS["hands"],
    timing=TIMING,
    trigger=TriggerSettings(
        fire_at=FIRE_AT,
        steps=1,
        rearm_below=REARM_BELOW,
        repeat_s=0.4,
        quiet_s=0.25,
        returns=tuple((LABELS.index(first), LABELS.index(second)) for first, second in _OPPOSITES),
        return_s=0.9,
        held=tuple(LABELS.index(pose) for pose in POSES),
        hold_steps=HOLD_TICKS,
        release_steps=RELEASE_TICKS,
    ),
    state_size=STATE_SIZE,
    clip_fit="best",
)


@app.command()
def train(
    sets: Annotated[Path, typer.Argument(help="A folder with clones of the photo sets that NOTICE.txt names.")],
    updates: int = 4000,
    seed: int = 0,
) -> None:
    torch.manual_seed(seed)
    model = StarterHands(describe_hands())
    fit(model, HandBank(photographed_hands(sets)), np.random.default_rng(seed), updates)
    save_halved({name: weight for name, weight in model.state_dict().items() if "_net." in name}, WEIGHTS)


@app.command()
def export(output: Path = BUILT_IN["starter-hands"], to: str = ",".join(BACKENDS)) -> None:
    model = StarterHands(describe_hands())
    model.load_state_dict(model.state_dict() | load_file(WEIGHTS))
    rng = np.random.default_rng(0)
    ticks = [_made_up_ticks(rng) for _ in range(8)]
    job = Job(
        module=model.eval(),
        description=_DESCRIPTION,
        calibration=ticks[:2],
        clips=[(pose, _held_clip(rng, pose)) for pose in POSES],
        stream=np.concatenate(ticks),
        attachments={NOTICE.name: NOTICE},
    )
    shutil.rmtree(output, ignore_errors=True)
    typer.echo(export_bundle(job, output, to.split(","), "float"), err=True)

    # Every host ships the hand tracker, so this bundle needs no copy of it.
    manifest = Bundle.open(output).manifest
    files = {name: digest for name, digest in manifest.files.items() if not name.startswith(BUNDLE_FOLDER)}
    shutil.rmtree(output / BUNDLE_FOLDER)
    (output / MANIFEST).write_bytes(replace(manifest, files=files).dumps().encode())


def _made_up_ticks(rng: Generator) -> Array:
    raised = [drawn_pose(rng, pose) for pose in ("palm", "point", "victory")]
    return as_two_hands(streams.stream(rng, raised, [2 * idle_hand(rng)[:, :2]]).points * 60 + 300)


def _held_clip(rng: Generator, pose: str) -> Clip:
    hand = np.tile(drawn_pose(rng, pose) * 60 + 300, (10, 1, 1))
    points = np.concatenate([hand, hand * np.nan], 1, dtype=np.float32)
    return Clip(np.arange(len(points)) * TIMING.interval_s, points)


if __name__ == "__main__":
    app()
