"""Each of the further video models, at a tiny size, from `gestlet train` through every command and format."""

import cv2
import numpy as np
import pytest

import made
from gestlet.bundle import Bundle, beside
from gestlet.engines import BACKENDS, open_engine
from gestlet.stepper import Stepper
from gestlet_export.choose import Chooser
from gestlet_export.quiet import quiet
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.fit.playing import player
from gestlet_training.models.table import MODELS
from support import TINY, gestlet, gestlet_json, gestlet_lines, refusal, sets

FAMILY = {
    "single-frame": TINY,
    "hyperframe": TINY | {"interval_s": 0.15, "padding": "mask", "windows": 3, "attention": "true", "planes": "grey"},
    "multi-scale": TINY | {"fusion": "weighted", "statistics": "measured"},
    "cnn-lstm": TINY,
    "c3d": {"size": 32, "width": 0.0625, "frames": 8},
    "two-stream": TINY,
    "fused-two-stream": TINY,
    "i3d": TINY | {"frames": 8, "interval_s": 0, "streams": "rgb"},
}


@pytest.fixture(scope="module", params=FAMILY)
def trained(request, few_clips, tmp_path_factory):
    bundle, chosen = tmp_path_factory.mktemp("family") / "x.gestlet", FAMILY[request.param]
    options = sets(chosen | {"precision": "float", "batch": 4})
    gestlet_json("train", few_clips, "-o", bundle, "--model", request.param, "--epochs", 1, *options)
    return bundle


def test_no_model_is_left_out():
    assert {*FAMILY, "hyperframe-sequence"} == {name for name, model in MODELS.items() if model.reads != "keypoints"}


@pytest.mark.slow
@pytest.mark.parametrize("model", FAMILY)
def test_it_learns_which_way_a_bar_moves(model, tmp_path):
    # Left and right show the same pictures in another order, which a single frame cannot tell apart.
    directions = ("left", "down") if model == "single-frame" else ("left", "right")
    data = made.bar_folder(tmp_path / "data", directions, clips=4, first_seed=0)
    new = made.bar_folder(tmp_path / "new", directions, clips=10, first_seed=100)
    epochs = 250 if model == "cnn-lstm" else 80
    options = sets(FAMILY[model] | {"precision": "float", "batch": 8})
    trained = gestlet_json("train", data, "-o", tmp_path / "x.gestlet", "--model", model, "--epochs", epochs, *options)
    # Guessing gets 18 of 20 clips right once in 5,000 tries.
    assert gestlet_json("evaluate", trained["bundle"], new)["accuracy"] >= 0.9


@pytest.mark.slow
def test_it_works_in_every_command(trained, tmp_path, monkeypatch):
    monkeypatch.setattr("gestlet_benchmarks.cost._cold_start", lambda *_: {})
    clip = tmp_path / "data/left/p0_0.mp4"
    made.save_video(clip, made.filmed(made.script(["left"], rest_s=0.5), size=(96, 72)))
    (line,) = gestlet_lines("classify", trained, clip)
    assert 0.5 <= line["score"] <= 1
    assert all(event["label"] in ("left", "right") for event in gestlet_lines("run", trained, clip, "--sensitivity", 1))
    assert gestlet_json("evaluate", trained, tmp_path / "data")["accuracy"] == (line["label"] == "left")
    measured = gestlet_json("benchmark", trained, "--seconds", 1)["formats"]["onnx"]
    assert measured["checks_passed"] and measured["stages"]["model"]["calls"] > 1
    for options in ([], ["--clip", clip]):
        assert gestlet("draw", beside(trained, "checkpoint"), "-o", tmp_path / "x.png", *options).returncode == 0
        assert cv2.imread(tmp_path / "x.png").std() > 10


@pytest.mark.slow
def test_each_format_gives_the_float_models_answers_or_is_refused(trained, tmp_path):
    saved = Checkpoint.load(beside(trained, "checkpoint"))
    job, ticks = saved.job(), saved.stream[: saved.description.timing.frames + 8]
    expected = [step.scores for step in player(saved.network, job.description)(ticks)]
    with quiet():
        chooser = Chooser(job, tmp_path)
        engines = [chooser.choose(name, "float").engine for name in BACKENDS[1:] if name not in job.unsupported]
    for engine in (open_engine(Bundle.open(trained), "onnx"), *engines):
        assert np.allclose([step.scores for step in Stepper(engine, job.description).play(ticks)], expected, atol=0.01)
    for name in job.unsupported:
        message = refusal("export", beside(trained, "checkpoint"), "-o", trained, "--to", name)
        assert f"{job.description.model} cannot be exported to {name}" in message and "Use --to onnx" in message
