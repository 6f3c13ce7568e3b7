"""Only what Gestlet wrote is replaced, and footage is for its owner alone."""

import json
import os
import shutil
import stat
import sys
from dataclasses import replace

import pytest

import made
from gestlet import InputError
from gestlet.bundle import STARTER, Bundle
from gestlet.bundle.leftovers import sweep
from gestlet.bundle.replacing import BUNDLE, replacing
from gestlet.inputs import KeypointInput
from gestlet.outputs.atomic import OLD, WRITER, staged
from gestlet.skeletons import HAND
from gestlet_export.bundling import export_bundle
from gestlet_training import train as training
from gestlet_training.checkpoint import Checkpoint
from stored.copies import STORED
from support import TINY, contents, gestlet, gestlet_json, refusal, trained_weights

NOTES = ("model.md", "tracker_notes.txt", "tracker/mine.txt", "model.mlpackage/Data/mine.txt", "docs/a/manifest.json")

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX links and permissions")


@pytest.fixture(scope="module")
def checkpoint():
    return made.untrained("pose-stream", KeypointInput(skeleton=HAND, axes=2))


@pytest.fixture
def bundle(tmp_path):
    return shutil.copytree(STARTER, tmp_path / "x.gestlet")


def add_notes(folder):
    for name in NOTES:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    (folder / "empty").mkdir()


def has_notes(folder):
    return all((folder / name).read_text() == name for name in NOTES) and (folder / "empty").is_dir()


def test_a_users_files_in_a_bundle_stay_at_any_depth_and_the_old_models_go(checkpoint, bundle):
    add_notes(bundle)
    export_bundle(checkpoint.job(), bundle, precision="float")
    assert has_notes(bundle)
    assert {path.as_posix() for path in contents(bundle)} == {*NOTES, "manifest.json", "checks.json", "model.onnx"}


def test_a_users_file_inside_a_kept_format_does_not_become_gestlets(checkpoint, bundle, monkeypatch):
    monkeypatch.setattr("gestlet_export.bundling._weights_id", lambda _: Bundle.open(STARTER).manifest.weights_id)
    add_notes(bundle)
    export_bundle(checkpoint.job(), bundle, precision="float")
    assert has_notes(bundle) and set(Bundle.open(bundle).manifest.files) == set(Bundle.open(STARTER).manifest.files)


def test_a_users_files_in_a_checkpoint_stay_and_an_old_tracker_goes(checkpoint, tmp_path):
    (tmp_path / "old.task").write_text("model")
    replace(checkpoint, tracker_models={"old.task": tmp_path / "old.task"}).save(target := tmp_path / "x.checkpoint")
    add_notes(target)
    checkpoint.save(target)
    assert has_notes(target) and not (target / "old.task").exists()
    assert Checkpoint.load(target).description == checkpoint.description


def test_a_users_file_with_a_name_that_gestlet_needs_is_refused(bundle):
    (bundle / "new.bin").write_text("mine")
    before = contents(bundle)
    with pytest.raises(InputError, match=r"new\.bin was not written by Gestlet"), replacing(bundle, BUNDLE) as fresh:
        (fresh / "new.bin").write_text("ours")
    assert contents(bundle) == before


def test_a_bundle_with_a_damaged_manifest_is_mended_and_nothing_else_in_it_goes(checkpoint, bundle):
    add_notes(bundle)
    (bundle / "manifest.json").write_text('{"format_ver')
    export_bundle(checkpoint.job(), bundle, precision="float")
    assert has_notes(bundle) and (bundle / "model.pte").exists() and Bundle.open(bundle).model_file("onnx")


@posix_only
def test_links_stay_links_and_read_only_files_stay_so(checkpoint, bundle, tmp_path):
    (clips := tmp_path / "clips").mkdir()
    (clips / "a.mp4").write_text("clip")
    (bundle / "clips").symlink_to(clips)
    (bundle / "broken").symlink_to("nowhere")
    (bundle / "LICENSE").touch(0o444)
    (link := tmp_path / "latest.gestlet").symlink_to(bundle)
    export_bundle(checkpoint.job(), link, precision="float")
    assert link.is_symlink() and Bundle.open(bundle).manifest.description.model == "pose-stream"
    assert (bundle / "clips").is_symlink() and (bundle / "broken").is_symlink() and (clips / "a.mp4").exists()
    assert stat.S_IMODE((bundle / "LICENSE").stat().st_mode) == 0o444


@pytest.mark.parametrize("name", ["pack", "pack.gestlet"])
@pytest.mark.parametrize("manifest", [{"format_version": 2}, {"format_version": 1, "files": {"model.onnx": ""}}, []])
def test_another_tools_folder_is_refused(keypoint_data, tmp_path, name, manifest):
    (folder := tmp_path / name).mkdir()
    (folder / "manifest.json").write_text(json.dumps(manifest))
    (folder / "model.onnx").write_text("theirs")
    before = contents(tmp_path)
    assert "left alone" in refusal("export", STORED / "keypoints.checkpoint", "-o", folder)
    assert "left alone" in refusal("train", keypoint_data, "-o", folder)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["x.report.html", "x.report.html/inside", "x.checkpoint/checkpoint.json"])
def test_training_refuses_at_once_to_replace_what_lies_beside_the_bundle(keypoint_data, tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"format_version": 1}')
    assert "left alone" in refusal("train", keypoint_data, "-o", tmp_path / "x.gestlet")
    assert [path.as_posix() for path in contents(tmp_path)] == [name]


def test_evaluate_replaces_only_its_own_page(tmp_path):
    (tmp_path / "data" / "left").mkdir(parents=True)
    shutil.copy(STORED / "swipes.npz", tmp_path / "data" / "left")
    arguments = "evaluate", STORED / "keypoints.gestlet", tmp_path / "data", "--report", tmp_path / "index.html"
    assert gestlet_json(*arguments)["report"] == gestlet_json(*arguments)["report"] == str(tmp_path / "index.html")
    (tmp_path / "index.html").write_text("<!doctype html>mine")
    assert "left alone" in refusal(*arguments) and (tmp_path / "index.html").read_text() == "<!doctype html>mine"


def test_draw_replaces_only_its_own_picture(tmp_path):
    arguments = "draw", STORED / "window.checkpoint", "-o", tmp_path / "x.png"
    assert gestlet(*arguments).returncode == gestlet(*arguments).returncode == 0
    (tmp_path / "x.png").write_bytes(b"\x89PNG mine")
    assert "left alone" in refusal(*arguments) and (tmp_path / "x.png").read_bytes() == b"\x89PNG mine"


def test_a_file_never_takes_a_folders_place(bundle):
    with pytest.raises((IsADirectoryError, PermissionError)), staged(bundle) as fresh:
        fresh.write_text("file")
    assert contents(bundle) == contents(STARTER)


def test_the_sweep_spares_a_folder_that_was_moved_aside_and_never_replaced(tmp_path):
    work = tmp_path / f".x.gestlet.99999999@{WRITER}.abc.partial"
    for folder in (work / OLD, work / "x.gestlet", tmp_path / "x.gestlet"):
        folder.mkdir(parents=True)
    (work / OLD / "notes.txt").write_text("mine")
    sweep(tmp_path)
    assert (work / OLD / "notes.txt").read_text() == "mine"


@posix_only
def test_whatever_holds_footage_is_for_its_owner_alone(few_clips, tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_CACHE", str(tmp_path / "cache"))
    resume_modes, report = [], training._report

    def spy(*arguments):
        resume_modes.extend(path.stat().st_mode for path in (tmp_path / "cache" / "training").iterdir())
        report(*arguments)

    monkeypatch.setattr(training, "_report", spy)
    shutil.copytree(STORED / "keypoints.checkpoint", tmp_path / "x.checkpoint").chmod(0o755)
    before = os.umask(0o022)
    try:
        trained_weights(few_clips, tmp_path, model="hyperframe", epochs=1, **TINY)
        gestlet("draw", tmp_path / "x.checkpoint", "-o", tmp_path / "x.png", "--clip", STORED / "swipes.mp4")
    finally:
        os.umask(before)
    private = [tmp_path / name for name in ("x.checkpoint", "x.checkpoint/samples.npz", "x.report.html", "x.png")]
    modes = [path.stat().st_mode for path in (*private, *(tmp_path / "cache").rglob("*"))]
    assert resume_modes and not any(mode & 0o077 for mode in modes + resume_modes)
