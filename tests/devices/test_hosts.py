"""The Kotlin, Swift and web hosts run trained models as Python does."""

import json
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from playing import assert_as_in_python, play

import made
from conformance.future_bundles import edit_manifest, with_shuffled_outputs, with_unknown_keys
from gestlet.bundle import STARTER, Bundle, sha256
from gestlet.keypoints.mediapipe_results import from_mediapipe
from gestlet.skeletons import BODY, HANDS
from support import ROOT, TINY, gestlet, gestlet_json, results, scores, sets, trigger_steps


def clock_answer(case, got):
    """The message of an error need only name the unit."""
    ticks = [[filled, index in case["fresh"]] for index, filled in enumerate(case["filled"])]
    return [*ticks, got[-1] if case["error"] in got[-1] else None] if "error" in case else ticks


@pytest.mark.parametrize("part", ["clock", "trigger", "resize"])
def test_the_conformance_vectors_pass(host, part):
    path = ROOT / f"tests/conformance/{part}.json"
    for case, got in zip(json.loads(path.read_text()), host(part, path), strict=True):
        if part == "clock":
            assert got == clock_answer(case, got), case["name"]
        else:
            assert got == (trigger_steps(case) if part == "trigger" else case["square"]), case["name"]


@pytest.mark.parametrize(("rotation", "mirrored"), [(0, False), (270, True)])
def test_frames_give_pythons_events(host, tmp_path, rotation, mirrored):
    labels = ["left", "circle", "up"]
    stream = []
    for frame, time_s in made.filmed(made.script(labels, 2), 2):
        stored = np.rot90(frame[:, :: -1 if mirrored else 1, 0], rotation // 90)
        stream.append((np.pad(stored, [(0, 0), (0, 64)], constant_values=99), time_s))
    height, width = stored.shape
    got = play(
        host,
        tmp_path,
        STARTER,
        stream,
        width=width,
        height=height,
        row_stride=width + 64,
        rotation=rotation,
        mirrored=mirrored,
    )
    assert_as_in_python(
        got,
        results(
            STARTER,
            stream,
            pixel_format="gray",
            width=width,
            rotation=rotation,
            mirrored=mirrored,
        ),
        labels,
    )


def test_a_still_picture_dozes_and_wakes_as_in_python(host, tmp_path):
    stream = [(frame[..., 0], time_s) for frame, time_s in made.filmed(made.script(["left"], 2), 2)]
    rng = np.random.default_rng(0)
    still = [(stream[0][0] | rng.integers(0, 2, (240, 320), np.uint8), at / 30 - 4) for at in range(120)]
    layout = {"width": 320, "height": 240, "row_stride": 320, "rotation": 0, "mirrored": False}
    got = play(host, tmp_path, STARTER, still + stream, **layout)
    assert_as_in_python(got, results(STARTER, still + stream, pixel_format="gray"), ["left"])
    assert got["scores"][90] == got["scores"][119]


def test_holds_and_releases_are_pythons(host, tmp_path):
    shown = made.shown_hands([("palm", 1), (None, 1), ("fist", 1), ("victory", 1)])
    stream = [(np.vstack([points, points * np.nan]), time_s) for points, time_s in shown]
    stream += [(points, time_s + 10) for points, time_s in stream[:1]]  # a gap ends the last hold
    got = play(host, tmp_path, "starter-hands", stream, mirrored=False)
    expected = results("starter-hands", stream)
    assert_as_in_python(got, expected, ["palm", "fist", "victory"])
    assert got["held"] == [result.held.label if result.held else "" for result in expected]
    releases = [result.released for result in expected if result.released]
    assert [release[0] for release in got["releases"]] == ["palm", "fist", "victory"]
    times_s = [(release.time_s, release.start_s, release.end_s) for release in releases]
    assert np.allclose([release[1:] for release in got["releases"]], times_s, atol=1e-4)


def assert_sees_a_swipe_as_the_starter(host, folder, bundle, **job):
    stream = [(frame[..., 0], time_s) for frame, time_s in made.filmed(made.script(["left"], 2), 2)]
    height, width = stream[0][0].shape
    layout = {
        "width": width,
        "height": height,
        "row_stride": width,
        "rotation": 0,
        "mirrored": False,
    }
    got = play(host, folder, bundle, stream, **layout, **job)
    assert_as_in_python(got, results(STARTER, stream, pixel_format="gray"), ["left"])


@pytest.mark.parametrize("change", [with_shuffled_outputs, with_unknown_keys])
def test_a_later_bundle_gives_the_same_events(host, change, tmp_path):
    assert_sees_a_swipe_as_the_starter(host, tmp_path, change(STARTER, tmp_path))


@pytest.mark.parametrize("shuffled", [False, True])
def test_kotlin_takes_executorchs_outputs_in_the_manifests_order(kotlin, shuffled, tmp_path):
    """ExecuTorchDouble.kt takes the library's place, and runs the ONNX file."""
    if shuffled:
        bundle = with_shuffled_outputs(STARTER, tmp_path)
    else:
        bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
        edit_manifest(bundle, lambda manifest: manifest.pop("outputs", None))
    edit_manifest(
        bundle,
        lambda manifest: manifest["formats"]["executorch"].update(path="model.onnx"),
    )
    assert_sees_a_swipe_as_the_starter(kotlin, tmp_path, bundle, backend="executorch")


def test_a_manifest_that_lacks_one_of_the_four_outputs_is_refused(host, tmp_path):
    bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
    edit_manifest(
        bundle,
        lambda manifest: manifest.update(outputs=["scores", "ago_s", "next_past"]),
    )
    assert "is damaged" in host("check-files", bundle)["error"]


def test_a_bundle_opens_after_git_has_changed_its_text_files(host, tmp_path):
    bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
    for path in bundle.rglob("*.json"):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert b"\r\n" in (bundle / "model.mlpackage/Manifest.json").read_bytes()
    files = Bundle.open(bundle).manifest.files
    assert host("check-files", bundle, *files) == {"checked": len(files)}


@pytest.mark.parametrize(
    ("name", "before", "after", "is_accepted"),
    [
        ("a.txt", "é\nb", "é\r\nb", True),
        ("a.json", "a\r\nb", "a\nb", True),
        ("a.txt", "a\nb", "a\r\nc", False),
        ("a.onnx", "a\nb", "a\r\nb", False),
    ],
)
def test_only_a_text_files_line_endings_may_change(
    host,
    tmp_path,
    name,
    before,
    after,
    is_accepted,
):
    bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
    (bundle / name).write_bytes(before.encode())
    edit_manifest(bundle, lambda manifest: manifest["files"].update({name: sha256(bundle / name)}))
    (bundle / name).write_bytes(after.encode())
    answer = host("check-files", bundle, name)
    if is_accepted:
        assert answer == {"checked": 1}
    else:
        assert "does not match its SHA-256" in answer["error"]


@pytest.fixture(scope="module")
def colour_bundle(few_clips, tmp_path_factory):
    bundle, chosen = (
        tmp_path_factory.mktemp("colour") / "x.gestlet",
        TINY | {"planes": "rgb", "precision": "float"},
    )
    return gestlet_json(
        "train",
        few_clips,
        "-o",
        bundle,
        "--model",
        "hyperframe",
        "--epochs",
        30,
        *sets(chosen),
    )["bundle"]


def test_a_colour_model_gives_pythons_scores_on_yuv(host, colour_bundle, tmp_path):
    rng = np.random.default_rng(0)
    stream = [(rng.integers(0, 256, (6, 8), np.uint8).repeat(12, 0).repeat(9, 1), at / 10) for at in range(30)]
    got = play(
        host,
        tmp_path,
        colour_bundle,
        stream,
        width=64,
        height=48,
        row_stride=72,
        rotation=90,
        mirrored=False,
    )
    expected = scores(
        colour_bundle,
        stream,
        pixel_format="nv12",
        full_range=True,
        width=64,
        rotation=90,
    )
    assert np.allclose(got["scores"], expected, atol=1e-5) and np.ptp(expected[-10:], 0).max() > 1e-3


@pytest.mark.parametrize("mirrored", [False, True])
def test_keypoints_give_pythons_events(host, keypoint_bundle, tmp_path, mirrored):
    labels = ["left", "right", "circle"]
    stream = made.skeletons(made.script(labels))
    stream = [
        (points[BODY.mirror_order()] * np.float32([-1, 1, 1]) if mirrored else points, time_s)
        for points, time_s in stream
    ]
    for points, _ in stream[::7]:
        points[14:, 1] = np.nan
    got = play(host, tmp_path, keypoint_bundle, stream, mirrored=mirrored)
    assert_as_in_python(got, results(keypoint_bundle, stream, mirrored=mirrored), labels)


@pytest.fixture(scope="module")
def body_and_hands(tmp_path_factory):
    return made.tracked_bundle(tmp_path_factory.mktemp("both") / "both.gestlet", hands=2, body=True)


@pytest.mark.parametrize("host", ["kotlin", "swift"], indirect=True)
def test_mediapipes_landmarks_are_laid_out_as_in_python(host, body_and_hands, tmp_path):
    hand = [SimpleNamespace(x=at / 100, y=0.5, z=0.1) for at in range(21)]
    body = [SimpleNamespace(x=at / 100, y=0.25, z=0, visibility=0.9 if at < 23 else 0.1) for at in range(33)]
    given = (
        SimpleNamespace(
            hand_landmarks=[hand],
            handedness=[[SimpleNamespace(category_name="Right")]],
        ),
        SimpleNamespace(pose_landmarks=[body]),
    )
    expected = from_mediapipe(given, (640, 480), BODY + HANDS).ravel()
    for bundle in (body_and_hands, with_unknown_keys(body_and_hands, tmp_path)):
        assert np.allclose(
            np.array(host("landmarks", bundle), float),
            expected,
            atol=1e-3,
            equal_nan=True,
        )


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("model.onnx", b"scores", b"sc0res", "model.onnx does not match its SHA-256"),
        ("manifest.json", b'"format_version": 2', b'"format_version": 3', "format version 3"),
        ("manifest.json", b'"hop": 3', b'"hop": 0', "is damaged"),
        (
            "manifest.json",
            b'"flow": false',
            b'"flow": true',
            "holds hyperframe-sequence, which needs optical flow",
        ),
    ],
)
def test_a_damaged_or_newer_bundle_is_refused(host, tmp_path, name, old, new, message):
    path = shutil.copytree(STARTER, tmp_path / "x.gestlet") / name
    path.write_bytes(path.read_bytes().replace(old, new))
    assert message in play(host, tmp_path, path.parent, [(np.zeros(8), 0)], mirrored=False)["error"]


def test_the_benchmark_writes_the_json_that_python_compares(host, keypoint_bundle, tmp_path):
    for name, bundle in (("video", STARTER), ("keypoints", keypoint_bundle)):
        result = host("benchmark", bundle, 2, 0.2)
        assert result["formats"]["onnx"]["checks_passed"]
        (tmp_path / name).write_text(json.dumps(result))
    table = gestlet("benchmark", "--compare", tmp_path / "video", tmp_path / "keypoints")
    assert table.returncode == 0 and "resize" in table.stdout and "camera's pace" in table.stdout


def test_the_benchmark_times_the_stages_of_the_recognizer_that_it_pushes_to(host):
    stages = host("benchmark", STARTER, 2, 0)["formats"]["onnx"]["stages"]
    calls = {stage: times["calls"] for stage, times in stages.items()}
    # Of 60 frames, the starter takes every second one, and steps at every third of those.
    assert calls == {"push": 60, "clock": 60, "resize": 30, "model": 10, "trigger": 10}
