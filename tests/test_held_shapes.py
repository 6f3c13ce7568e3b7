"""Gestures that differ by the shape of the hand alone."""

from pathlib import Path

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import made
from figures.held_shapes import SHAPES
from gestlet.data.dataset import list_dataset
from gestlet.outputs.progress import Progress
from gestlet.pixels import FrameFormat
from gestlet.resize import resize
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.data.data_set import load_data_set
from gestlet_training.models.default.hand_shape import HAND_WEIGHTS, HandShape
from gestlet_training.plan.movement import keypoint_advice
from gestlet_training.rendering.scripts import holding_script
from gestlet_training.settings import Settings
from support import gestlet_json, trained_weights


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("held")
    for seed in range(16):
        name = ("two", "three", "four", "five")[seed % 4]
        plan = holding_script(rng, name, SHAPES[name], pause_s=0.3)
        stream = made.filmed(plan, seed // 4, times_s=np.arange(0, plan.duration_s, 0.15), size=(72, 128))
        made.save_video(folder / name / f"p{seed // 4}_1.mp4", stream)
    return folder


def test_keypoints_are_advised_for_shapes_that_video_misses_and_not_for_movements(few_clips, held):
    shapes, swipes = (load_data_set(list_dataset(data), Settings(), Progress()).takes for data in (held, few_clips))
    assert "--input hands" in keypoint_advice(shapes, {"accuracy": 0.5})
    assert keypoint_advice(shapes, {"accuracy": 0.95}) is keypoint_advice(swipes, {"accuracy": 0.5}) is None


@pytest.mark.slow
def test_the_default_model_reads_shapes_only_where_gestures_move_alike(few_clips, held, tmp_path):
    trained = gestlet_json("train", held, "-o", tmp_path / "held.gestlet", "--epochs", 1, "--set", "precision=float")
    assert Checkpoint.load(Path(trained["checkpoint"])).design.shapes and trained["formats"][0]["agreement"] == 1
    assert not any("hand_shape" in name for name in trained_weights(few_clips, tmp_path, epochs=1))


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
