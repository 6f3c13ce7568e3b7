"""The default video model and every keypoint model learn. The others are in test_model_family.py."""

import pytest

import made
from gestlet_training.models.table import MODELS
from gestlet_training.rendering.paths import SHAPES, Shape
from support import gestlet_json, gestlet_lines, sets

NEW_GESTURES = {
    "bracket": Shape(corners=(1, 0, 1j, 1 + 1j)),
    "cup": Shape(corners=(0, 1j, 1 + 1j, 1)),
    "stairs": Shape(corners=(1j, 0.5 + 1j, 0.5 + 0.5j, 1 + 0.5j, 1)),
}


def test_the_shipped_weights_have_seen_none_of_the_new_gestures():
    assert not NEW_GESTURES.keys() & SHAPES.keys()
    known_paths = {shape.corners for shape in SHAPES.values()}
    for shape in NEW_GESTURES.values():
        assert shape.corners not in known_paths and shape.corners[::-1] not in known_paths


@pytest.mark.slow
def test_the_default_video_model_learns_new_gestures(tmp_path, monkeypatch):
    with monkeypatch.context() as patch:  # only while the clips are rendered
        for name, shape in NEW_GESTURES.items():
            patch.setitem(SHAPES, name, shape)
        data = made.video_folder(tmp_path / "data", people=4, takes=2, labels=NEW_GESTURES)
        new = made.video_folder(tmp_path / "new", people=2, takes=2, first_seed=500, labels=NEW_GESTURES)

    trained = gestlet_json("train", data, "-o", tmp_path / "x.gestlet", "--input=video")
    assert trained["held_out"].startswith("the people or scenes p")
    assert trained["estimate"]["accuracy"] >= 0.8

    figures = gestlet_json("evaluate", trained["bundle"], new)
    assert figures["accuracy"] >= 0.9
    assert figures["detection_rate"] >= 0.9
    assert figures["false_per_gesture"] <= 0.1
    (line,) = gestlet_lines("classify", trained["bundle"], new / "cup/p0_0.mp4")
    assert (line["file"], line["label"]) == (str(new / "cup/p0_0.mp4"), "cup")


@pytest.mark.slow
@pytest.mark.parametrize("model", [name for name, model in MODELS.items() if model.reads == "keypoints"])
def test_a_keypoint_model_learns(model, tmp_path):
    data = made.keypoint_folder(tmp_path / "data", people=3, takes=2)
    new = made.keypoint_folder(tmp_path / "new", people=3, takes=2, first_seed=500)
    epochs = 60 if model == "pose-stream" else 300
    options = ["--model", model, "--epochs", epochs, *sets({"precision": "float"})]
    trained = gestlet_json("train", data, "-o", tmp_path / "x.gestlet", *options)
    # Guessing among three gestures gets 17 of 18 clips right once in ten million tries.
    assert gestlet_json("evaluate", trained["bundle"], new)["accuracy"] >= 0.9
