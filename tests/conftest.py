import os
from pathlib import Path

import pytest

import made
from support import ROOT, gestlet_json


@pytest.fixture(scope="session", autouse=True)
def private_environment(tmp_path_factory):
    os.environ["GESTLET_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    os.environ["GESTLET_MODELS"] = str(ROOT / ".models")


@pytest.fixture(scope="session")
def video_data(tmp_path_factory):
    """Rendered clips by four people, with no `none` class."""
    return made.video_folder(tmp_path_factory.mktemp("video") / "clips", people=4, takes=2)


@pytest.fixture(scope="session")
def video_training(video_data):
    return gestlet_json("train", video_data, "-o", video_data.parent / "video.gestlet")


@pytest.fixture(scope="session")
def video_bundle(video_training):
    return Path(video_training["bundle"])


@pytest.fixture(scope="session")
def keypoint_data(tmp_path_factory):
    return made.keypoint_folder(tmp_path_factory.mktemp("keypoints") / "clips", people=5, takes=3)


@pytest.fixture(scope="session")
def keypoint_bundle(keypoint_data):
    return Path(
        gestlet_json("train", keypoint_data, "-o", keypoint_data.parent / "pose.gestlet", "--epochs", 150)["bundle"]
    )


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
