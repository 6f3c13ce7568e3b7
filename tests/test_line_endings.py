"""Bundles and checkpoints survive git's core.autocrlf, which is on by default on Windows."""

import shutil
import subprocess

import pytest

import made
from gestlet import BundleError
from gestlet.bundle import STARTER, Bundle, has_hash, sha256
from gestlet.inputs import KeypointInput
from gestlet.skeletons import BODY
from gestlet_training.checkpoint import Checkpoint
from support import ROOT, contents

PACKAGE_INDEX = "model.mlpackage/Manifest.json"


def cloned_on_windows(repository):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-C", repository]
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Add"]):
        subprocess.run([*git, *arguments], check=True, capture_output=True)
    clone = repository.with_name("clone")
    subprocess.run([*git, "clone", "--quiet", "--config", "core.autocrlf=true", ".", clone], check=True)
    return clone


def test_a_clone_of_gestlet_holds_the_starter_and_the_scripts_unchanged(tmp_path):
    repository = tmp_path / "gestlet"
    shutil.copytree(STARTER, repository / "sdk/gestlet/starter.gestlet")
    shutil.copytree(ROOT / ".ci", repository / ".ci")
    shutil.copy(ROOT / ".gitattributes", repository)
    clone = cloned_on_windows(repository)
    for folder in ("sdk", ".ci"):
        assert contents(clone / folder) == contents(repository / folder)


def test_a_bundle_opens_after_git_has_changed_its_text_files(tmp_path, hands_bundle):
    """A user's repository has no .gitattributes."""
    shutil.copytree(STARTER, tmp_path / "mine/video.gestlet")
    shutil.copytree(hands_bundle, tmp_path / "mine/hands.gestlet")
    clone = cloned_on_windows(tmp_path / "mine")
    assert b"\r\n" in (clone / "video.gestlet" / PACKAGE_INDEX).read_bytes()
    assert b"\r\n" in (clone / "hands.gestlet/tracker/NOTICE.txt").read_bytes()
    for name in ("video.gestlet", "hands.gestlet"):
        bundle = Bundle.open(clone / name)
        assert all(bundle.checked(file).is_file() for file in bundle.manifest.files)


def test_a_checkpoint_opens_after_git_has_changed_its_index(tmp_path):
    saved = made.untrained("pose-stream", KeypointInput(skeleton=BODY, axes=3))
    saved.save(tmp_path / "mine/x.checkpoint")
    clone = cloned_on_windows(tmp_path / "mine")
    assert b"\r\n" in (clone / "x.checkpoint/checkpoint.json").read_bytes()
    assert Checkpoint.load(clone / "x.checkpoint").description == saved.description


def test_any_other_change_to_a_text_file_is_damage(tmp_path):
    bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
    index = bundle / PACKAGE_INDEX
    index.write_bytes(index.read_bytes().replace(b"\n", b"\r\n").replace(b"weights", b"heights"))
    with pytest.raises(BundleError, match="damaged"):
        Bundle.open(bundle).model_file("coreml")


@pytest.mark.parametrize(("name", "is_text"), [("a.json", True), ("a.txt", True), ("a.onnx", False)])
@pytest.mark.parametrize(("before", "after"), [(b"a\nb", b"a\r\nb"), (b"a\r\nb", b"a\nb")])
def test_only_a_text_file_may_change_its_line_endings(tmp_path, name, is_text, before, after):
    path = tmp_path / name
    path.write_bytes(before)
    expected = sha256(path)
    path.write_bytes(after)
    assert has_hash(path, expected) == is_text
