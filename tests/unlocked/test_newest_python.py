"""Gestlet as a new user gets it today: on the newest Python, with the newest release of every dependency."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import made
from gestlet_demo.commands import SAMPLE
from support import ROOT, offline

UV = [sys.executable, "-m", "uv", "--quiet"]


def install(requirement, folder):
    """Return the `gestlet` command of a new environment that holds `requirement`."""
    if "GESTLET_NEWEST_PYTHON" not in os.environ:
        pytest.skip("run `make test-unlocked`")
    subprocess.run([*UV, "venv", "--python", os.environ["GESTLET_NEWEST_PYTHON"], folder], check=True)
    subprocess.run([*UV, "pip", "install", "--python", folder / "bin/python", requirement], check=True)
    return folder / "bin/gestlet"


def run(command, *arguments):
    return subprocess.run(offline([command, *arguments]), capture_output=True, text=True, check=False)


def json_lines(command, *arguments):
    done = run(command, *arguments, "--json")
    assert done.returncode == 0, done.stderr
    assert "Warning" not in done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def fired(command, bundle, clip, *options):
    return [event["label"] for event in json_lines(command, "run", bundle, clip, *options)]


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([*UV, "build", "--wheel", "--out-dir", folder, ROOT], check=True)
    (wheel,) = folder.glob("*.whl")
    return install(f"{wheel}[train]", folder / "venv")


@pytest.fixture(scope="module")
def from_git(tmp_path_factory):
    """This holds the last commit, without the changes made since."""
    return install(f"gestlet[train] @ git+{ROOT.as_uri()}", tmp_path_factory.mktemp("git") / "venv")


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    return made.video_folder(tmp_path_factory.mktemp("clips"), people=3, takes=2, quality=0)


@pytest.fixture(scope="module")
def swipes(tmp_path_factory):
    """A clip of a swipe to the left and one to the right, in a scene that no training sees."""
    stream = made.filmed(made.script(["left", "right"], seed=7, rest_s=1.5), seed=7)
    return made.save_video(tmp_path_factory.mktemp("swipes") / "swipes.mp4", stream)


def train(command, clips, folder):
    (result,) = json_lines(command, "train", clips, "-o", folder / "x.gestlet", "--epochs", 50, "--input=video")
    return Path(result["bundle"]), Path(result["checkpoint"])


def test_the_wheel_trains_exports_and_runs(from_wheel, clips, swipes, tmp_path):
    bundle, checkpoint = train(from_wheel, clips, tmp_path)
    assert fired(from_wheel, bundle, swipes) == ["left", "right"]

    # coremltools has no build for this Python. When it gets one, lift its marker in pyproject.toml.
    done = run(from_wheel, "export", checkpoint, "-o", bundle, "--to", "executorch,coreml", "--precision", "float")
    assert done.returncode == 2 and "Core ML needs coremltools" in done.stderr
    assert fired(from_wheel, bundle, swipes, "--backend", "executorch") == ["left", "right"]


def test_the_wheel_runs_the_starter(from_wheel):
    assert fired(from_wheel, "starter", SAMPLE) == ["left", "right", "up", "down", "circle"]


def test_a_git_url_trains_and_runs(from_git, clips, swipes, tmp_path):
    bundle, _ = train(from_git, clips, tmp_path)
    assert fired(from_git, bundle, swipes) == ["left", "right"]
