"""The hosts track hands and bodies from frames as Python does."""

import json

import numpy as np
import pytest
from playing import assert_as_in_python, assert_same_events, play, rgb_layout, rgb_stream, write_job

import made
from gestlet import Recognizer
from gestlet.bundle import STARTER
from gestlet_demo.commands import SAMPLE
from stored.copies import STORED
from support import ROOT

HAND_CLIP = STORED / "shapes.mp4"
ONE_STEP_S = 0.21


def cases_and_answers(host, part):
    path = ROOT / f"tests/conformance/{part}.json"
    return zip(json.loads(path.read_text()), host(part, path), strict=True)


def in_python(bundle, stream, **options):
    with Recognizer.load(bundle, **options) as recognizer:
        return [recognizer.push(pixels, time_s) for pixels, time_s in stream]


def test_the_crop_vectors_pass(host):
    for case, got in cases_and_answers(host, "crops"):
        assert got == case["pixels"], case["name"]


def test_the_slot_vectors_pass(host):
    for case, got in cases_and_answers(host, "slots"):
        for frame, (calls, places, sides) in zip(case["frames"], got, strict=True):
            where = case["name"], frame["time_s"]
            assert [call[0] for call in calls] == [call["graph"] for call in frame["calls"]], where
            assert np.allclose([call[1:] for call in calls], [call["crop"] for call in frame["calls"]], atol=0.01)
            assert places == [place and pytest.approx(place, abs=0.51) for place in frame["slots"]], where
            assert sides == frame["is_right"], where


def test_the_pointer_vectors_pass(host):
    for case, got in cases_and_answers(host, "pointer"):
        assert np.allclose(got, [[*frame["pointer"], frame["pinch"]] for frame in case["frames"]], atol=1e-4)


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_hand_starter_gives_pythons_events_from_frames(host, tmp_path, mirrored):
    stream = rgb_stream(SAMPLE)
    expected = in_python("starter-hands", stream, mirrored=mirrored)
    labels = [result.event.label for result in expected if result.event]
    got = play(host, tmp_path, "starter-hands", stream, mirrored=mirrored, **rgb_layout(stream))
    assert labels
    assert_same_events(got, expected, labels, ONE_STEP_S)


def test_hands_beside_a_video_model_are_pythons(host, tmp_path):
    stream = rgb_stream(HAND_CLIP)
    expected = [result.hands for result in in_python("starter", stream, hands=2)]
    got = play(host, tmp_path, "starter", stream, hands=2, **rgb_layout(stream))["hands"]
    assert [[hand[0] for hand in hands] for hands in got] == [[hand.side for hand in hands] for hands in expected]
    places = [(*hand.pointer, hand.pinch) for hands in expected for hand in hands]
    assert len(places) > 20 and np.allclose([hand[1:] for hands in got for hand in hands], places, atol=0.03)


def test_a_region_hides_the_rest_of_the_picture(host, tmp_path):
    left, right = (made.filmed(made.script([label], 2), 2) for label in ("right", "left"))
    stream = [(np.hstack([one, other]), time_s) for (one, time_s), (other, _) in zip(left, right, strict=False)]
    region = (0.5, 0, 1, 1)
    got = play(host, tmp_path, STARTER, stream, region=region, **rgb_layout(stream))
    assert_as_in_python(got, in_python(STARTER, stream, region=region), ["left"])


def test_a_body_and_its_hands_are_tracked_as_in_python(host, tmp_path_factory, tmp_path):
    bundle = made.tracked_bundle(tmp_path_factory.mktemp("both") / "both.gestlet", hands=2, body=True)
    stream = rgb_stream(HAND_CLIP)[:32]
    expected = in_python(bundle, stream)[-1].points.ravel()
    got = np.array(play(host, tmp_path, bundle, stream, **rgb_layout(stream))["points"], float)
    assert np.isfinite(expected).any() and np.allclose(got, expected, atol=2, equal_nan=True)


def test_a_trimmed_clip_is_named(host, tmp_path):
    stream = list(made.filmed(made.script(["left"], 2, rest_s=0.2), 2))
    assert host("classify", write_job(tmp_path, "starter", stream, **rgb_layout(stream))) == ["left"]
