import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from unittest import mock

import av
import numpy as np
import pytest

from gestlet import Frame, frames
from gestlet.data.dataset import list_dataset
from gestlet.data.recording_session import Moment, Plan, Session
from gestlet_demo.commands import SAMPLE
from support import COMMAND, ROOT, gestlet, heed_signals, refusal

GESTURES = ["left", "right", "up", "down", "circle"]


def test_without_a_screen_the_demo_prints_events_and_saves_a_video(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("gestlet_demo.commands.has_screen", lambda: False)
    (tmp_path / "gestlet-demo.mp4").write_text("mine")
    assert [line.split()[2] for line in gestlet("demo").stdout.splitlines()] == GESTURES
    assert (tmp_path / "gestlet-demo.mp4").read_text() == "mine"
    assert sum(1 for _ in frames(tmp_path / "gestlet-demo-2.mp4")) == sum(1 for _ in frames(SAMPLE))


def test_save_never_replaces_a_file(tmp_path):
    clip = shutil.copy(SAMPLE, tmp_path / "clip.mp4")
    assert "exists" in refusal("run", "starter", clip, "--save", clip)
    assert "missing" in refusal("run", "starter", tmp_path / "gone.mp4", "--save", tmp_path / "new.mp4")
    assert [path.name for path in tmp_path.iterdir()] == ["clip.mp4"] and clip.read_bytes() == SAMPLE.read_bytes()


@pytest.fixture(scope="module")
def long_clip(tmp_path_factory):
    """The sample, many times over."""
    path = tmp_path_factory.mktemp("long") / "long.ts"
    with av.open(str(SAMPLE)) as sample, av.open(str(path), "w") as copy:
        stream = copy.add_stream_from_template(sample.streams.video[0])
        for packet in sample.demux():
            if packet.size:
                packet.stream = stream
                copy.mux(packet)
    path.write_bytes(50 * path.read_bytes())
    return path


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL", "closed pipe"])
def test_a_saved_video_plays_however_the_run_ends(long_clip, tmp_path, ending):
    arguments = ["run", "starter", long_clip, "--json", "--save", tmp_path / "saved.mp4"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, *arguments], **pipes, text=True, preexec_fn=heed_signals) as run:
        first, second = (json.loads(run.stdout.readline())["time_s"] for _ in range(2))
        if ending == "closed pipe":
            run.stdout.close()
        else:
            run.send_signal(getattr(signal, ending))
        assert "Traceback" not in run.stderr.read()
        assert run.wait() != 0  # the file was not read to its end
    saved_s = max(frame.time_s for frame in frames(tmp_path / "saved.mp4"))
    assert saved_s >= (first - 1 if ending == "SIGKILL" else second - 0.01)
    assert [path.name for path in tmp_path.iterdir()] == ["saved.mp4"]


def test_the_demo_and_the_readme_name_the_users_own_left(monkeypatch, capsys):
    """A camera that faces someone sees their left on its right."""

    def facing_the_user(*_, **__):
        for frame in frames(SAMPLE):
            yield Frame(frame.time_s, frame.pixels[:, ::-1].copy)

    for name in ("gestlet.frames", "gestlet.sources.playback.frames", "gestlet_demo.commands.frames"):
        monkeypatch.setattr(name, facing_the_user)
    exec(re.search(r"```python\n(.*?)```", (ROOT / "README.md").read_text(encoding="utf-8"), re.DOTALL)[1])
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == GESTURES
    monkeypatch.setattr("gestlet_demo.commands.has_screen", lambda: True)
    monkeypatch.setattr("gestlet.outputs.pictures.Window", mock.Mock())
    monkeypatch.setattr("gestlet.sources.playback.paced", iter)
    assert [line.split()[2] for line in gestlet("demo", "--bundle=starter").stdout.splitlines()] == GESTURES
    assert [line.split()[2] for line in gestlet("demo").stdout.splitlines()][1:3] == ["left", "right"]


def test_no_snippet_in_the_docs_mirrors_a_users_own_bundle():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    lines = [line for page in pages for line in page.read_text(encoding="utf-8").splitlines()]
    mirroring = [line for line in lines if re.search(r"mirrored ?[=:] ?[Tt]rue\)|run \S+ \S+ --mirrored", line)]
    assert mirroring and all("starter" in line for line in mirroring)


def test_false_events_become_none_clips_that_hold_the_movement(tmp_path):
    for _ in range(2):
        assert gestlet("run", "starter", SAMPLE, "--label", "circle", "--save-false", tmp_path).returncode == 0
    items = list_dataset(tmp_path)
    assert [(item.label, item.name) for item in items] == [("none", "false_1.mp4"), ("none", "false_2.mp4")]
    assert "circle" in gestlet("run", "starter", items[0].path).stdout


def test_a_session_keeps_redoes_and_never_overwrites(tmp_path):
    (tmp_path / "wave").mkdir()
    (tmp_path / "wave/anna_1.mp4").write_text("mine")
    session = Session(
        Plan(folder=tmp_path, person="anna", gestures=("wave",), takes=2, take_s=0.5, countdown_s=1, none_s=7)
    )
    steps, keys, time_s, shown = session.steps(), iter(" r   "), 0, set()
    screen = next(steps)
    with pytest.raises(StopIteration):
        for index in range(1000):
            time_s += (0.04, 0.1)[index % 2]
            screen = steps.send(
                Moment(np.zeros((48, 64, 3), np.uint8), time_s, next(keys) if "SPACE" in screen.help else "")
            )
            shown.add(screen.big)
    saved = [path.relative_to(tmp_path).as_posix() for path in session.saved]
    assert saved == ["wave/anna_2.mp4", "wave/anna_3.mp4", "none/anna_1.mp4", "none/anna_2.mp4"]
    assert (
        (tmp_path / "wave/anna_1.mp4").read_text() == "mine"
        and len(list(tmp_path.rglob("*.mp4"))) == 5
        and "1" in shown
    )
    assert set(np.diff([frame.time_s for frame in frames(session.saved[0])]).round(3)) == {0.04, 0.1}


def test_a_pose_is_formed_during_the_countdown_and_kept_still_in_the_take(tmp_path):
    times = {"takes": 1, "take_s": 0.2, "countdown_s": 0.2, "none_s": 0}
    steps = Session(Plan(folder=tmp_path, person="a", gestures=("wave", "ok"), held_poses=("ok",), **times)).steps()
    helps = [next(steps).help]
    with pytest.raises(StopIteration):
        for index in range(100):
            helps.append(steps.send(Moment(np.zeros((48, 64, 3), np.uint8), index / 10, " ")).help)
    assert [help for help in dict.fromkeys(helps) if "SPACE" not in help] == [
        "Get ready.",
        "Do the gesture once, then hold still.",
        "Show the pose now, in a new place.",
        "Keep the pose still.",
    ]


@pytest.mark.parametrize("name", ["../up", "a/b", ".hidden", "what?"])
def test_a_name_that_cannot_be_a_folder_is_refused(tmp_path, name):
    assert "becomes a file name" in refusal("record", tmp_path, "--person", "anna", "--gesture", name)


@pytest.fixture(scope="module")
def screen():
    if not (shutil.which("Xvfb") and shutil.which("xdotool")):
        pytest.skip("needs Xvfb and xdotool")
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "800x600x24"], stdout=subprocess.PIPE, text=True
    ) as server:
        yield os.environ | {"DISPLAY": f":{server.stdout.readline().strip()}"}
        server.terminate()


def press(screen, key):
    found = [
        "xdotool",
        "search",
        "--sync",
        "--onlyvisible",
        "--name",
        "Gestlet",
        "windowfocus",
        "key",
        "--window",
        "0",
        key,
    ]
    subprocess.run(found, env=screen, check=False, timeout=60)


def press_until(screen, key, done):
    for _ in range(150):
        if done():
            return
        press(screen, key)
        time.sleep(0.2)
    pytest.fail("the window did not respond")


def test_a_killed_recorder_loses_no_finished_take(screen, tmp_path):
    options = ["--gesture", "wave", "--person", "Anna_B", "--seconds", "0.5", "--countdown", "0.2", "--source", SAMPLE]
    with subprocess.Popen([*COMMAND, "record", tmp_path, *options], env=screen) as recorder:
        try:
            press_until(screen, "space", (tmp_path / "wave/Anna-B_3.mp4").exists)
        finally:
            recorder.kill()
    items = list_dataset(tmp_path)
    assert len(items) >= 3 and {item.group for item in items} == {"anna-b"}
    assert all(0.5 <= max(frame.time_s for frame in frames(item.path)) < 0.7 for item in items)


def test_the_demo_window_shows_events_until_q(screen):
    with subprocess.Popen(
        ["timeout", "60", *COMMAND, "demo", "--source", SAMPLE, "--bundle", "starter"],
        env=screen,
        stdout=subprocess.PIPE,
        text=True,
    ) as demo:
        assert "left" in demo.stdout.readline()
        press(screen, "q")
        assert "circle" not in demo.stdout.read() and demo.wait() == 0


def test_the_example_service_runs_the_action_of_each_gesture(tmp_path):
    (tmp_path / "actions.toml").write_text('left = ["echo", "went left; true"]\ncircle = ["echo", "went round"]')
    service = [sys.executable, ROOT / "demo_app/pi/gesture_service.py", "starter", tmp_path / "actions.toml", SAMPLE]
    lines = subprocess.check_output(service, text=True).splitlines()
    assert [line for line in lines if line.startswith("went")] == ["went left; true", "went round"]
