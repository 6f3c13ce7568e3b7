"""Killed processes, full disks, a shared cache, and input past the limits."""

import contextlib
import json
import resource
import shutil
import signal
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
import torch

import made
from gestlet import BundleError, InputError, Recognizer
from gestlet.bundle import STARTER, beside
from gestlet.bundle.leftovers import sweep
from gestlet.data.dataset import list_dataset
from gestlet.outputs.progress import Progress
from gestlet.outputs.video_file import save_new_clip
from gestlet_training.data.data_set import load_data_set
from gestlet_training.settings import Settings
from support import COMMAND, contents, refusal, trained_weights


@contextlib.contextmanager
def room_for(size):
    """No file can grow past `size`, which fails a write half-way as a full disk does."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_a_full_disk_while_caching_leaves_nothing_half_written(few_clips, tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE", str(tmp_path / "cache"))
    with room_for(200_000):
        assert "Free some space" in refusal("train", few_clips, "-o", tmp_path / "x.gestlet")
    assert contents(tmp_path) == {Path("cache/running/turn.lock"): b""}
    assert len(load_data_set(list_dataset(few_clips), Settings(), Progress()).takes) == 6


def test_a_full_disk_while_training_keeps_the_old_bundle(keypoint_bundle, keypoint_data, tmp_path):
    bundle = shutil.copytree(keypoint_bundle, tmp_path / "x.gestlet")
    with room_for(200_000):
        assert "Free some space" in refusal("train", keypoint_data, "-o", bundle, "--epochs", 1)
    assert contents(bundle) == contents(keypoint_bundle) and list(tmp_path.iterdir()) == [bundle]


def test_a_full_disk_while_exporting_keeps_the_old_files(keypoint_bundle, tmp_path):
    from gestlet_training.checkpoint import Checkpoint

    bundle = shutil.copytree(keypoint_bundle, tmp_path / "x.gestlet")
    checkpoint = beside(keypoint_bundle, "checkpoint")
    with room_for(200_000):
        assert "Free some space" in refusal("export", checkpoint, "-o", bundle, "--precision", "float")
        with pytest.raises(OSError, match="too large"):
            Checkpoint.load(checkpoint).save(tmp_path / "x.checkpoint")
    assert contents(bundle) == contents(keypoint_bundle) and list(tmp_path.iterdir()) == [bundle]


def test_a_full_disk_while_recording_keeps_the_earlier_takes(tmp_path):
    noise = [
        (frame, at / 30)
        for at, frame in enumerate(np.random.default_rng(0).integers(0, 256, (20, 240, 320, 3), np.uint8))
    ]
    first = save_new_clip(tmp_path, "anna_", noise[:2])
    with room_for(200_000), pytest.raises(OSError, match="too large"):
        save_new_clip(tmp_path, "anna_", noise)
    assert list(tmp_path.iterdir()) == [first]


@pytest.mark.parametrize("dying_in", ["os.fsync", "pathlib.Path.replace"])
def test_what_a_killed_writer_left_is_cleared_and_what_it_moved_is_put_back(tmp_path, dying_in):
    target = tmp_path / "my.v2.gestlet"
    target.mkdir()
    (target / "model").write_text("old")
    program = (
        "import os, pathlib, sys; from gestlet.outputs.atomic import staged\n"
        f"{dying_in} = lambda *_: os.kill(os.getpid(), 9)\n"
        "with staged(pathlib.Path(sys.argv[1])) as fresh: fresh.mkdir(); (fresh / 'model').write_text('new')"
    )
    assert subprocess.run([sys.executable, "-c", program, target], check=False).returncode == -signal.SIGKILL
    sweep(tmp_path)
    assert list(tmp_path.iterdir()) == [target] and (target / "model").read_text() == "old"


@pytest.mark.slow
def test_a_training_killed_outright_resumes_to_the_same_weights(keypoint_data, tmp_path):
    program = (
        "import os, sys; from gestlet_training.fit import resuming; from gestlet.cli.main import main\n"
        "resuming._SAVE_EVERY_S, real, calls = 0, os.fsync, []\n"
        "os.fsync = lambda file: calls.append(real(file)) or len(calls) < 3 or os.kill(os.getpid(), 9)\n"
        "main(sys.argv[1:])"
    )
    arguments = ["train", keypoint_data, "-o", tmp_path / "x.gestlet", "--epochs", "4"]
    assert subprocess.run([sys.executable, "-c", program, *arguments], check=False).returncode == -signal.SIGKILL
    notes = []
    resumed, whole = (trained_weights(keypoint_data, tmp_path, notes, epochs=4) for _ in range(2))
    assert all(torch.equal(resumed[name], whole[name]) for name in whole)
    assert [note for note in notes if "Resuming" in note] == ["Resuming an interrupted training at update 2 of 3."]


def test_two_readers_fill_one_cache_at_once(few_clips, tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE", str(tmp_path))
    read = []

    def work():
        read.append(
            [take.open().data.sum() for take in load_data_set(list_dataset(few_clips), Settings(), Progress()).takes]
        )

    threads = [threading.Thread(target=work) for _ in range(2)]
    for action in (threading.Thread.start, threading.Thread.join):
        for thread in threads:
            action(thread)
    work()
    assert read[0] == read[1] == read[2] and len(list((tmp_path / "clips").iterdir())) == 12


def capped(*arguments):
    """The message of a command that must refuse within 1.5 GB of address space and 20 s of CPU."""

    def cap():
        resource.setrlimit(resource.RLIMIT_DATA, (1500 << 20,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (20, 20))

    done = subprocess.run([*COMMAND, *map(str, arguments)], preexec_fn=cap, capture_output=True, text=True, check=False)
    assert done.returncode == 2 and "Traceback" not in done.stderr, done.stderr
    return done.stderr


def test_a_keypoint_file_that_unpacks_to_gigabytes_is_refused_unread(keypoint_bundle, tmp_path):
    with zipfile.ZipFile(tmp_path / "x.npz", "w") as archive:
        with archive.open("points.npy", "w") as member:
            np.lib.format.write_array_header_1_0(
                member, {"descr": "<f4", "fortran_order": False, "shape": (1 << 24, 25, 3)}
            )
        archive.filelist[0].file_size = 3 << 30
    assert "limit is 512 MB" in capped("classify", keypoint_bundle, tmp_path / "x.npz")


@pytest.mark.parametrize(
    "change",
    [
        {"state_size": 1 << 40},
        {"labels": ["none", *map(str, range(10_000))]},
        {"input": {"kind": "video", "size": 1024, "colour": True, "flow": True}, "timing": {"frames": 256}},
    ],
    ids=["state", "labels", "window"],
)
def test_a_manifest_that_asks_for_too_much_is_refused(tmp_path, change):
    path = shutil.copytree(STARTER, tmp_path / "x.gestlet") / "manifest.json"
    manifest = json.loads(path.read_text())
    path.write_text(json.dumps(manifest | change | {"timing": manifest["timing"] | change.get("timing", {})}))
    assert "is damaged" in capped("inspect", path.parent)


def test_a_manifest_cut_off_anywhere_is_refused(tmp_path):
    path = shutil.copytree(STARTER, tmp_path / "x.gestlet") / "manifest.json"
    text = path.read_bytes().rstrip()
    for length in range(0, len(text), 97):
        path.write_bytes(text[:length])
        with pytest.raises(BundleError, match=r"manifest .* is damaged"):
            Recognizer.load(path.parent)


def test_too_many_labels_and_too_large_a_frame_are_refused(tmp_path):
    made.save_keypoints(tmp_path / "a.npz", made.skeletons(made.script(["left"])))
    rows = "".join(f"a.npz,g{index},{index},{index + 1}\n" for index in range(10_000))
    (tmp_path / "events.csv").write_text(f"file,label,start_s,end_s\n{rows}")
    assert "the limit is 9999" in capped("train", tmp_path, "-o", tmp_path / "x.gestlet")
    with pytest.raises(InputError, match="16384"):
        Recognizer.load("starter").push(np.broadcast_to(np.uint8(0), (20_000, 20_000, 3)), 0)
