"""Wrote the files of this folder, with Gestlet at commit 513ab00. They stand for users' files: never rewrite them.

In an installed clone of that commit, after `make models`:

    GESTLET_MODELS=.models PYTHONPATH=tests .venv/bin/python THIS_FILE NEW_FOLDER [NAME ...]
"""

import json
import sys
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch
from answers import bundle_answers, checkpoint_scores
from gestlet_training.recipes.held_shapes import SHAPES

import made
from gestlet.clips import Clip
from gestlet_export.bundling import export_bundle
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.rendering.scripts import holding_script
from support import TINY, gestlet_json, sets

SWIPES, HELD = ("left", "right"), ("fist", "five")


def swipe(labels, seed):
    return made.filmed(made.script(labels, seed, rest_s=0.6), seed, size=(160, 120))


def held(name, seed):
    plan = holding_script(np.random.default_rng(seed), name, SHAPES[name], pause_s=0.5)
    return made.filmed(plan, seed, times_s=np.arange(0, plan.duration_s, 1 / 15), size=(216, 384))


def render(folder, work):
    """The inputs go to `folder`, and the clips to train on to `work`."""
    made.save_video(folder / "swipes.mp4", swipe(SWIPES, 50))
    made.save_video(folder / "shapes.mp4", held("five", 0))
    made.save_keypoints(folder / "swipes.npz", made.skeletons(made.script(SWIPES, 50), 50))
    made.keypoint_folder(work / "skeletons", people=3, takes=2)
    for seed in (0, 2, 5, 7):  # scenes in which the tracker finds the rendered hand
        for label in SWIPES:
            made.save_video(work / "swipes" / label / f"p{seed}_1.mp4", swipe([label], seed))
        for name in HELD:
            made.save_video(work / "held" / name / f"p{seed}_1.mp4", held(name, seed))


def with_short_weights(checkpoint):
    """Weights rounded to bfloat16 are still float32, and git compresses them to less than half."""
    for weight in checkpoint.network.parameters():
        weight.data = weight.data.to(torch.bfloat16).float()
    return checkpoint


def with_few_samples(checkpoint):
    """The samples are most of a checkpoint's size. Coarse grey levels let git compress the rest."""

    def coarse(data):
        return data & 0xE0 if data.dtype == np.uint8 else data

    label, clip = checkpoint.clips[0]
    timing = checkpoint.description.timing
    count = timing.frames + 5 * timing.hop if clip.is_video else 60
    return replace(
        checkpoint,
        calibration=[coarse(checkpoint.calibration[0][:count])],
        clips=[(label, Clip(clip.times_s[::4], coarse(clip.data[::4])))],
        stream=coarse(checkpoint.stream[:count]),
    )


TRAININGS = {
    "keypoints": ("skeletons", {"epochs": 100}),
    "hands": ("held", {"input": "hands", "epochs": 100}),
    "window": ("swipes", {"model": "hyperframe", "epochs": 500, **TINY}),
    "video": ("swipes", {"shapes": "false", "epochs": 40}),
    "shapes": ("held", {"shapes": "true", "epochs": 60}),
}


def main(folder, names):
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch)
        render(folder, work)
        for name in names:
            data, settings = TRAININGS[name]
            trained = gestlet_json("train", work / data, "-o", work / f"{name}.gestlet", *sets(settings))
            bundle, checkpoint = folder / f"{name}.gestlet", folder / f"{name}.checkpoint"
            whole = with_short_weights(Checkpoint.load(Path(trained["checkpoint"])))
            export_bundle(whole.job(), bundle, precision="int8" if name == "video" else "float")
            with_few_samples(whole).save(checkpoint)
            answers = bundle_answers(name, bundle, folder)
            answers["checkpoint_scores"] = checkpoint_scores(Checkpoint.load(checkpoint))
            (folder / f"{name}.json").write_text(json.dumps(answers, separators=(",", ":")) + "\n")
            for model in folder.rglob("*.task"):  # Google's; the test takes them from .models
                model.unlink()


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or TRAININGS)
