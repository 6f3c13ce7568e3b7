"""Gestures that differ by the shape of the hand alone."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import made
from figures.held_shapes import SHAPES
from gestlet.pixels import FrameFormat
from gestlet.resize import resize
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.models.default.hand_shape import HAND_WEIGHTS, HandShape
from gestlet_training.rendering.scripts import holding_script
from support import gestlet_json, planned


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("held")
    for seed in range(16):
        name = ("two", "three", "four", "five")[seed % 4]
        plan = holding_script(rng, name, SHAPES[name], pause_s=0.3)
        stream = made.filmed(plan, seed // 4, times_s=np.arange(0, plan.duration_s, 0.15), size=(72, 128))
        made.save_video(folder / name / f"p{seed // 4}_1.mp4", stream)
    return folder


@pytest.mark.slow
def test_the_default_model_reads_shapes_where_poses_are_held(held, tmp_path):
    options = "--input=video", "--epochs=1", "--set=precision=float"
    trained = gestlet_json("train", held, "-o", tmp_path / "held.gestlet", *options)
    assert Checkpoint.load(Path(trained["checkpoint"])).design.shapes and trained["formats"][0]["agreement"] == 1


def test_it_reads_them_where_only_they_tell_movements_apart(tmp_path):
    for scene in range(6):
        for name in ("two", "five", "fist"):
            plan = replace(made.script(["left"], scene, rest_s=0.2), shape=SHAPES[name])
            made.save_video(tmp_path / name / f"p{scene}_1.mp4", made.quickly_filmed(plan, scene))
    assert planned(tmp_path).blueprint.design.shapes


@pytest.mark.slow
def test_plain_strokes_from_three_scenes_never_ask_for_them(tmp_path):
    for number in range(20):
        for scene in range(3 * number, 3 * number + 3):
            for name in ("left", "right", "up"):
                stream = made.quickly_filmed(made.script([name], scene, 0.6, rest_s=0.2), scene)
                made.save_video(tmp_path / str(number) / name / f"p{scene}_1.mp4", stream, quality=0)
        assert not planned(tmp_path / str(number)).blueprint.design.shapes


def test_the_shipped_reader_tells_shapes_apart_in_new_scenes():
    reader, names, frames = HandShape().eval(), ("one", "two", "five", "fist", "horns"), []
    reader.load_state_dict(load_file(HAND_WEIGHTS))
    for scene in range(12):
        for name in names:
            plan = holding_script(np.random.default_rng(scene), name, SHAPES[name], pause_s=0.3)
            middle_s = np.array([(plan.spans[0].start_s + plan.spans[0].end_s) / 2])
            frames.append(resize(made.filmed(plan, scene, times_s=middle_s, size=(216, 384))[0][0], FrameFormat(), 160))
    codes = reader(torch.from_numpy(np.stack(frames)).float()).reshape(12, len(names), -1)[..., 3:]
    named = torch.cdist(codes[4:], codes[:4].mean(0)).argmin(2)
    assert (named == torch.arange(len(names))).float().mean() > 0.7
