"""Starting from a checkpoint, distilling, and the search."""

import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file

import made
from gestlet import InputError, Recognizer
from gestlet.bundle import beside
from gestlet.clock import Timing
from gestlet.data.dataset import list_dataset
from gestlet.data.spans import Span
from gestlet.outputs.progress import Progress
from gestlet.skeletons import HAND
from gestlet_training import train as training
from gestlet_training import tune as tuning
from gestlet_training.data.data_set import load_data_set
from gestlet_training.data.soft_labels import with_soft_labels
from gestlet_training.fit.targets import Stream, collate, stream_loss
from gestlet_training.models.network import Reading
from gestlet_training.settings import Settings
from gestlet_training.settings_file import read_settings
from gestlet_training.tune import Trial, best_trial
from support import gestlet, gestlet_json, refusal, trained_weights


@pytest.mark.parametrize("freeze", [True, False])
def test_only_the_classifier_learns_on_frozen_features(keypoint_bundle, keypoint_data, tmp_path, freeze):
    data = shutil.copytree(keypoint_data, tmp_path / "data")
    earlier = beside(keypoint_bundle, "checkpoint")
    shutil.rmtree(data / "circle")
    before = load_file(earlier / "weights.safetensors")
    after = trained_weights(data, tmp_path, start_from=earlier, freeze=freeze, epochs=4)
    features = [name for name in before if not name.startswith("readout.")]
    assert all(torch.equal(before[name], after[name]) for name in features) == freeze
    assert all(torch.allclose(before[name], after[name], atol=0.05) for name in features if name.endswith("weight"))


def test_a_checkpoint_that_does_not_fit_is_named(keypoint_bundle, keypoint_data, tmp_path):
    options = ["-o", tmp_path / "x.gestlet", "--start-from", beside(keypoint_bundle, "checkpoint")]
    assert "holds pose-stream, not pose-base" in refusal("train", keypoint_data, *options, "--model", "pose-base")
    hand = [(points[:21], time_s) for points, time_s in made.skeletons(made.script(["left"]))]
    made.save_keypoints(tmp_path / "hands/left/a.npz", hand, HAND)
    assert "another input" in refusal("train", tmp_path / "hands", *options)


def test_a_teacher_gives_soft_labels_that_the_loss_follows(few_clips):
    labels = ("none", "left", "right")
    takes = load_data_set(list_dataset(few_clips), Settings(), Progress()).takes
    take = with_soft_labels(Recognizer.load("starter"), takes[:1], labels, Progress())[0]
    assert take.soft_labels["left"].sum() == pytest.approx(1) and 0.5 < take.soft_labels["left"][1] < 1
    soft = np.array([0.1, 0.6, 0.3])
    timing = Timing(interval_s=0.1, frames=1, hop=1, window=4, typical_s=1)
    stream = Stream(np.zeros((9, 1), np.float32), np.arange(9) / 10, [Span("left", 0, 0.8)], soft_labels={"left": soft})
    outputs = torch.zeros(9, 8)
    outputs[:, 3:6] = torch.tensor(soft).log()
    stream_loss(Reading(torch.arange(9), outputs.requires_grad_()), collate([stream], labels, timing)).backward()
    assert outputs.grad[:, 3:6].abs().max() < 1e-6


def test_a_teacher_changes_what_is_learned_and_must_know_the_gestures(keypoint_bundle, keypoint_data, tmp_path):
    alone, distilled = (
        trained_weights(keypoint_data, tmp_path, epochs=1, teacher=teacher) for teacher in (None, keypoint_bundle)
    )
    assert not torch.equal(alone["readout.linear.weight"], distilled["readout.linear.weight"])
    made.save_keypoints(tmp_path / "data/wave/a.npz", made.skeletons(made.script(["left"])))
    options = ["-o", tmp_path / "y.gestlet", "--teacher", keypoint_bundle]
    assert "does not know 'wave'" in refusal("train", tmp_path / "data", *options)


def test_the_word_starter_names_the_built_in_teacher(few_clips, tmp_path, monkeypatch):
    monkeypatch.setattr(training, "export_bundle", lambda *_, **__: [])
    done = gestlet("train", few_clips, "-o", tmp_path / "x.gestlet", "--epochs", 1, "--teacher", "starter")
    assert done.returncode == 0 and "Asking the teacher" in done.stderr
    (tmp_path / "x.toml").write_text('teacher = "starter"')
    assert read_settings(tmp_path / "x.toml") == {"teacher": "starter"}


def test_the_search_measures_what_covers_the_gesture_and_writes_the_best(few_clips, tmp_path, monkeypatch):
    quick = {"start_from": "scratch", "precision": "float", "batch": 2}
    monkeypatch.setattr(tuning, "from_values", lambda values, real=tuning.from_values: real(values | quick))
    monkeypatch.setenv("GESTLET_MODELS", str(tmp_path))
    options = ["--input", "video,body", "--frames", 4, "--interval", "0.033", "--size", 32, "--epochs", 1]
    found = gestlet_json("tune", few_clips, "-o", tmp_path / "best.toml", "--budget", 1000, *options)
    video, body, short = found["trials"]
    assert video["cpu_ms_per_s"] > 0 and "pose_landmarker" in body["skipped"] and "spans 0.1 s" in short["skipped"]
    assert read_settings(tmp_path / "best.toml") == found["best"]["settings"] == {"input": "video"}
    assert "left alone" in refusal("tune", few_clips, "-o", tmp_path / "best.toml")


def test_the_budget_decides_between_video_and_keypoints():
    trials = [Trial({"input": "video"}, 0.7, 4), Trial({"input": "hands"}, 0.9, 80), Trial({"input": "body"}, 0.9, 60)]
    assert [best_trial(trials, budget).settings["input"] for budget in (10, 100, None)] == ["video", "body", "body"]
    with pytest.raises(InputError, match=r"the cheapest takes 4\.0"):
        best_trial(trials, 1)
