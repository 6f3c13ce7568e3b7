import json
import os
from pathlib import Path

import pytest
from filelock import FileLock

import made
from support import ROOT, gestlet_json


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Training the shared video model or the pose model takes minutes, so whatever needs one is slow."""
    for item in items:
        if {"video_training", "pose_training"} & set(item.fixturenames):
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    os.environ["GESTLET_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["GESTLET_MODELS"] = str(ROOT / ".models")


@pytest.fixture(scope="session")
def once(tmp_path_factory, worker_id):
    """Calls `make(folder)` in one of the test processes, and gives its JSON result to all."""
    root = tmp_path_factory.getbasetemp() if worker_id == "master" else tmp_path_factory.getbasetemp().parent

    def shared(name, make):
        with FileLock(root / f"{name}.lock"):
            if not (result := root / f"{name}.json").exists():
                result.write_text(json.dumps(make(root / name), default=str))
        return json.loads(result.read_text())

    return shared


@pytest.fixture(scope="session")
def video_data(once):
    """Rendered clips by four people, with no `none` class.

    They are lossless: x264's lossy output differs from run to run, and so would the model trained on it.
    """
    return Path(once("video", lambda folder: made.video_folder(folder / "clips", people=4, takes=2, quality=0)))


@pytest.fixture(scope="session")
def video_training(once, video_data):
    return once(
        "video-training",
        lambda _: gestlet_json("train", video_data, "-o", video_data.parent / "video.gestlet", "--input=video"),
    )


@pytest.fixture(scope="session")
def video_bundle(video_training):
    return Path(video_training["bundle"])


@pytest.fixture(scope="module", params=["starter", pytest.param("trained", marks=pytest.mark.slow)])
def bundle(request):
    """The starter, and then a video model that was trained on 24 clips."""
    return "starter" if request.param == "starter" else request.getfixturevalue("video_bundle")


@pytest.fixture(scope="session")
def keypoint_data(once):
    return Path(once("keypoints", lambda folder: made.keypoint_folder(folder / "clips", people=5, takes=3)))


@pytest.fixture(scope="session")
def keypoint_bundle(once, keypoint_data):
    bundle = keypoint_data.parent / "pose.gestlet"
    once("keypoint-training", lambda _: gestlet_json("train", keypoint_data, "-o", bundle, "--epochs", 150))
    return bundle


@pytest.fixture(scope="session")
def pose_data(once):
    return Path(once("poses", lambda folder: made.pose_folder(folder / "clips")))


@pytest.fixture(scope="session")
def pose_training(once, pose_data):
    """Held poses and strokes of one hand, in one model."""
    return once("pose-training", lambda _: gestlet_json("train", pose_data, "-o", pose_data.parent / "poses.gestlet"))


@pytest.fixture(scope="session")
def pose_bundle(pose_training):
    return Path(pose_training["bundle"])


@pytest.fixture(scope="session")
def hands_bundle(tmp_path_factory):
    """A barely trained model behind the real hand tracker."""
    return made.tracked_bundle(tmp_path_factory.mktemp("hands") / "hands.gestlet")


@pytest.fixture(scope="session")
def few_clips(tmp_path_factory):
    """Two swipes by three people, in small pictures."""
    root = tmp_path_factory.mktemp("few") / "clips"
    for seed in range(6):
        label = ("left", "right")[seed % 2]
        stream = made.filmed(made.script([label], seed, rest_s=0.2), seed, size=(96, 72))
        made.save_video(root / label / f"p{seed // 2}_1.mp4", stream)
    return root
