"""Files that Gestlet wrote at commit 513ab00 open whole, and give the answers that they gave then."""

import json
import shutil

import numpy as np
import pytest

from gestlet import Recognizer, frames
from gestlet.bundle import Bundle
from gestlet.bundle.checks import TOLERANCE, check_formats
from gestlet_training.checkpoint import Checkpoint
from stored.answers import INPUTS, bundle_answers, checkpoint_scores
from stored.copies import STORED, stored_copy
from support import gestlet_json


def recorded(name):
    return json.loads((STORED / f"{name}.json").read_bytes())


def assert_same_answers(bundle, name):
    got, expected = bundle_answers(name, bundle, STORED), recorded(name)
    for key in ("labels", "events", "label"):
        assert got[key] == expected[key], key
    for key in ("scores", "clip_scores"):
        np.testing.assert_allclose(got[key], expected[key], atol=TOLERANCE, err_msg=key)


@pytest.mark.parametrize("name", INPUTS)
def test_a_stored_bundle_opens_whole_and_answers_as_it_did(name, tmp_path):
    bundle = Bundle.open(stored_copy(f"{name}.gestlet", tmp_path))
    assert all(bundle.checked(file).is_file() for file in bundle.manifest.files)
    assert check_formats(bundle) == {"onnx": "passed"}
    assert recorded(name)["events"]
    assert_same_answers(bundle.path, name)


def test_a_stored_hands_bundle_gives_its_label_and_event_through_todays_tracker(tmp_path):
    expected = recorded("hands")
    with Recognizer.load(stored_copy("hands.gestlet", tmp_path)) as recognizer:
        results = [recognizer.push_frame(frame) for frame in frames(STORED / "shapes.mp4")]
        assert recognizer.classify(STORED / "shapes.mp4").label == expected["label"]
    events = [[result.event.label, result.event.time_s] for result in results if result.event]
    assert events == [[label, pytest.approx(time_s, abs=0.15)] for label, time_s in expected["events"]]


@pytest.mark.parametrize("name", INPUTS)
def test_a_stored_checkpoint_loads_and_answers_as_it_did(name, tmp_path):
    checkpoint = Checkpoint.load(stored_copy(f"{name}.checkpoint", tmp_path))
    assert checkpoint.description == Bundle.open(STORED / f"{name}.gestlet").manifest.description
    assert checkpoint.calibration and checkpoint.clips
    np.testing.assert_allclose(checkpoint_scores(checkpoint), recorded(name)["checkpoint_scores"], atol=1e-3)


def test_a_stored_checkpoint_exports_over_its_stored_bundle(tmp_path):
    bundle = shutil.copytree(STORED / "keypoints.gestlet", tmp_path / "x.gestlet")
    gestlet_json("export", STORED / "keypoints.checkpoint", "-o", bundle, "--precision", "float")
    # With another id, an export would drop the other formats of every stored bundle.
    assert Bundle.open(bundle).manifest.weights_id == Bundle.open(STORED / "keypoints.gestlet").manifest.weights_id
    assert_same_answers(bundle, "keypoints")
