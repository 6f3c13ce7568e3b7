"""The same bundles on an emulated Raspberry Pi 4 and 5, and on x86 without VNNI."""

import json
import subprocess
import sys

import numpy as np
import pytest

import made
from figures.peers.instructions import arm_python
from gestlet import Recognizer
from gestlet.bundle import STARTER, Bundle
from gestlet.bundle.checks import check_error
from gestlet.engines import open_engine
from gestlet.evaluation.footage import recorded
from support import RECORDINGS, gestlet_lines, needs_recordings

CPUS = ["cortex-a72", "cortex-a76"]


def emulated(tools, cpu, *arguments):
    command, environment = (
        ([tools / "x86/usr/bin/qemu-x86_64", "-cpu", cpu, sys.executable], None)
        if cpu == "Haswell"
        else arm_python(tools, cpu)
    )
    return subprocess.check_output([*command, *map(str, arguments)], env=environment, text=True)


@pytest.mark.parametrize("cpu", [*CPUS, "Haswell"])
def test_int8_gives_the_same_events_and_check_vectors(tools, cpu, int8_keypoint_bundle, tmp_path):
    plan = made.script(["left", "circle"], rest_s=0.7)
    sources = {
        STARTER: made.save_video(tmp_path / "a.mp4", made.filmed(plan)),
        int8_keypoint_bundle: made.save_keypoints(tmp_path / "a.npz", made.skeletons(plan)),
    }
    program = (
        "import sys; from gestlet.bundle import Bundle; from gestlet.bundle.checks import check_error\n"
        "from gestlet.engines import open_engine; from gestlet.cli.main import main\n"
        "bundle = Bundle.open(sys.argv[2]); print(check_error(bundle, 'onnx', open_engine(bundle, 'onnx')))\n"
        "main(sys.argv[1:])"
    )
    for path, source in sources.items():
        bundle = Bundle.open(path)
        assert bundle.manifest.formats["onnx"].precision == "int8"
        error, *lines = emulated(tools, cpu, "-c", program, "run", path, source, "--json").splitlines()
        assert float(error) == pytest.approx(check_error(bundle, "onnx", open_engine(bundle, "onnx")), abs=0.01)
        got, here = list(map(json.loads, lines)), gestlet_lines("run", path, source)
        assert [event["label"] for event in here] == ["left", "circle"]
        assert [(event["label"], event["time_s"]) for event in got] == [
            (event["label"], event["time_s"]) for event in here
        ]


@pytest.mark.parametrize("cpu", CPUS)
@pytest.mark.parametrize("scene", ["empty", pytest.param("hand", marks=needs_recordings)])
def test_the_tracker_gives_the_points_and_scores_of_x86(tools, cpu, scene, hands_bundle, tmp_path):
    clip = RECORDINGS / "air-draw/train/right/s13_1.mp4"
    pictures = recorded(clip, 0.5)[:12:3] if scene == "hand" else [np.zeros((48, 64, 3), np.uint8)] * 2
    np.save(tmp_path / "frames.npy", pictures)
    program = (
        "import sys, gestlet, numpy\n"
        "recognizer = gestlet.Recognizer.load(sys.argv[1])\n"
        "*_, last = [recognizer.push(frame, at / 10) for at, frame in enumerate(numpy.load(sys.argv[2]))]\n"
        "print(*last.scores.values(), *last.points.ravel())"
    )
    got = np.float32(emulated(tools, cpu, "-c", program, hands_bundle, tmp_path / "frames.npy").split())
    with Recognizer.load(hands_bundle) as recognizer:
        *_, last = [recognizer.push(frame, at / 10) for at, frame in enumerate(pictures)]
    assert np.isfinite(last.points).all() == (scene == "hand")
    assert np.allclose(got[:4], list(last.scores.values()), atol=0.02)
    # int8 rounds a little differently on Arm. The hand is about 200 pixels long.
    assert np.allclose(got[4:].reshape(-1, 3)[:, :2], last.points[:, :2], atol=6, equal_nan=True)
