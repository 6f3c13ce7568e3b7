"""`npm pack` gives a package that works in a fresh Vite app, in Chromium."""

import json
import shutil
import subprocess
from itertools import islice
from pathlib import Path

import av
import numpy as np
import pytest
from playing import assert_same_events, write_job

from gestlet import Recognizer, frames
from gestlet.bundle import STARTER
from gestlet_demo.commands import SAMPLE
from stored.copies import STORED
from support import ROOT, offline

HELPERS = Path(__file__).with_name("web")
WIDTH, HEIGHT = 320, 240
ONE_STEP_S = 0.21


@pytest.fixture(scope="module")
def stream():
    with av.open(SAMPLE) as clip:
        decoded = islice(clip.decode(video=0), 150)
        return [(frame.to_ndarray(width=WIDTH, height=HEIGHT, format="yuv420p"), frame.time) for frame in decoded]


@pytest.fixture(scope="module")
def expected(stream):
    with Recognizer.load("starter", pixel_format="i420") as recognizer:
        return [recognizer.push(pixels, time_s) for pixels, time_s in stream]


@pytest.fixture(scope="module")
def hand():
    return next(islice(frames(STORED / "shapes.mp4"), 30, None)).pixels


@pytest.fixture(scope="module")
def app(web, stream, expected, hand, tmp_path_factory):
    folder = tmp_path_factory.mktemp("package") / "app"
    public = folder / "public"
    shutil.copytree(STARTER, public / "mine.gestlet")
    first_event = next(index for index, result in enumerate(expected) if result.event)
    write_job(public, "starter", stream, width=WIDTH, height=HEIGHT, first_gesture_frames=first_event + 1)
    write_png(public / "hand.png", hand)
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "index.html").write_text('<!doctype html><script type="module" src="/driver-app.mjs"></script>')
    for name in ("driver-app.mjs", "driver-browser.mjs"):
        shutil.copy(HELPERS / name, folder)

    # The fixture `web` has built it. To build it again would take the files from under other tests.
    subprocess.run(["npm", "pack", "--ignore-scripts", "--pack-destination", folder], cwd=ROOT / "sdk/web", check=True)
    install = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline", "vite@8", *folder.glob("*.tgz")]
    subprocess.run(install, cwd=folder, check=True)
    return folder


def write_png(path, pixels):
    encoder = av.CodecContext.create("png", "w")
    encoder.height, encoder.width, encoder.pix_fmt = *pixels.shape[:2], "rgb24"
    path.write_bytes(bytes(encoder.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24"))[0]))


def visit(app, how):
    with_loopback = ["sh", "-c", 'ip link set lo up && exec "$@"', "sh"]
    report = json.loads(subprocess.check_output(offline([*with_loopback, "node", "driver-browser.mjs", how]), cwd=app))
    assert "error" not in report, report["error"]
    return report


@pytest.fixture(scope="module")
def built(app):
    return visit(app, "built")


def test_video_frames_give_pythons_events_in_the_built_app_and_on_the_dev_server(app, built, expected):
    labels = [result.event.label for result in expected if result.event]
    for report in (built, visit(app, "dev")):
        assert_same_events(report["swipes"], expected, labels, ONE_STEP_S)
        assert report["swipes"]["label"] == labels[0]


def test_every_kind_of_source_shows_the_hand_where_python_sees_it(built, hand):
    with Recognizer.load("blank-hands") as recognizer:
        pointer = recognizer.push(hand, 0).hands[0].pointer
    pointers = built["teaching"]["pointers"]
    assert list(pointers) == ["video", "image", "turned", "scaled"]
    assert np.allclose(list(pointers.values()), pointer, atol=0.03)


def test_a_pose_is_taught_fires_is_released_and_loads_in_python(built, tmp_path):
    got = built["teaching"]
    assert got["refusal"] == "unseen" and got["gesture"] == {"label": "open", "examples": 1, "held": True}
    assert got["fired"] == ["open"] and got["released"] == "open" and got["labels"] == []
    (tmp_path / "taught.json").write_text(got["saved"])
    with Recognizer.load("blank-hands", taught=tmp_path / "taught.json") as recognizer:
        assert recognizer.held_poses == ("open",)


def test_bundles_load_from_a_url_and_from_picked_files(built):
    got = built["bundles"]
    assert got["picked"] == ["circle", "down", "left", "right", "up"]
    assert got["benchmark"]["formats"]["onnx"]["checks_passed"]
    assert "does not match its SHA-256" in got["damaged"] and "no readable manifest.json" in got["missing"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("closedFrame", "an open VideoFrame"),
        ("emptyVideo", "a <video> that is playing"),
        ("shortPixels", "9 bytes do not hold"),
        ("noTime", "timeS must be"),
        ("noHands", "Load it with hands: 2"),
        ("closed", "is closed"),
    ],
)
def test_a_mistake_is_a_gestlet_error_that_names_the_remedy(built, mistake, message):
    assert message in built["swipes"]["errors"][mistake]


def test_the_types_pass_a_strict_check_in_the_app(app):
    (app / "typed.ts").write_text(
        'import { Recognizer, type Result } from "gestlet";\n'
        'export const result: Result = await (await Recognizer.load("starter")).push(new ImageData(64, 48), 0);\n'
    )
    options = ["--noEmit", "--strict", "--target", "es2022", "--module", "nodenext", "typed.ts"]
    subprocess.run([ROOT / "sdk/web/node_modules/.bin/tsc", *options], cwd=app, check=True)
