"""The demo page in Chromium, with a clip as its camera. Screenshots are left in each test's temporary folder."""

import os
import shutil
import subprocess
import zipfile
from itertools import islice
from pathlib import Path

import pytest

from figures.web import write_camera_file
from gestlet import Recognizer, frames
from gestlet.data.dataset import list_dataset
from stored.copies import STORED
from support import ROOT, gestlet, offline

DEMO = ROOT / "demo_app/web"
VISITS = Path(__file__).with_name("web_page") / "visits.mjs"


@pytest.fixture(scope="module")
def site(tools, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    subprocess.run(["make", "sdk/web/dist/index.js"], cwd=ROOT, check=True)
    if not (DEMO / "node_modules").exists():
        subprocess.run(["npm", "ci"], cwd=DEMO, check=True)
    subprocess.run(["npm", "run", "build", "--", "--outDir", folder], cwd=DEMO, check=True)
    return folder


@pytest.fixture
def visit(site, tmp_path):
    def run(name, *arguments):
        with_loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
        command = offline([*with_loopback, "node", VISITS, name, site, tmp_path, *arguments])
        subprocess.run(command, env={"CHROMIUM": shutil.which("chromium") or "chromium", **os.environ}, check=True)

    return run


def test_swipes_are_shown_and_python_reads_the_clips_and_the_benchmark(visit, tmp_path):
    left_and_right = islice(frames(ROOT / "demo_app/gestlet_demo/sample.mp4"), 150)
    write_camera_file(tmp_path / "camera.y4m", [frame.pixels for frame in left_and_right])
    bundle = shutil.copytree(ROOT / "sdk/gestlet/starter.gestlet", tmp_path / "mine.gestlet")

    visit("swipes", bundle, VISITS.parent)

    with zipfile.ZipFile(tmp_path / "gestlet-clips.zip") as archive:
        archive.extractall(tmp_path)
    (clip,) = list_dataset(tmp_path / "gestlet-clips")
    assert clip.label == "größer" and clip.path.name.startswith("Anna-B-C_")
    with Recognizer.load("starter") as recognizer:
        assert len(recognizer.read(clip.path).times_s) > 1
    compared = gestlet("benchmark", "--compare", tmp_path / "web.json", tmp_path / "web.json")
    assert compared.returncode == 0, compared.stderr


def test_a_taught_pose_fires_survives_a_reload_and_fires_in_python(visit, tmp_path):
    open_hand = list(frames(STORED / "shapes.mp4"))[30].pixels
    write_camera_file(tmp_path / "camera.y4m", [open_hand] * 30)
    label = "<img src=x>" + "W" * 60  # it must stay text, and must not widen the page

    visit("teaching", label)

    with Recognizer.load("blank-hands", taught=tmp_path / "taught.json") as recognizer:
        results = [recognizer.push(open_hand, index / 30) for index in range(60)]
    assert [result.event.label for result in results if result.event] == [label]


@pytest.mark.parametrize("why", ["refused", "missing"])
def test_the_page_says_why_it_has_no_camera(visit, why):
    visit("withoutCamera", why)
