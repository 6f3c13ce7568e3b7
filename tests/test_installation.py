"""The package as a user gets it: light, offline, and silent towards the network."""

import json
import os
import re
import shutil
import subprocess
import sys

import pytest

import made
from gestlet_demo.commands import SAMPLE
from support import COMMAND, ROOT, offline


@pytest.fixture(scope="module")
def base_install(tmp_path_factory):
    """A wheel of this checkout, in a fresh environment without any extra."""
    folder = tmp_path_factory.mktemp("install")
    pip = [sys.executable, "-m", "pip", "--quiet"]
    subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, ROOT], check=True)
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    subprocess.run(
        [*pip, "--python", folder / "venv/bin/python", "install", "--no-compile", *folder.glob("*.whl")], check=True
    )
    return folder / "venv/bin"


def run(command, folder):
    return subprocess.run(offline(command), cwd=folder, capture_output=True, text=True, check=False)


def test_the_base_package_runs_with_no_torch_no_opencv_and_no_network(
    base_install, keypoint_bundle, keypoint_data, tmp_path
):
    assert all(run([base_install / "python", "-c", f"import {name}"], tmp_path).returncode for name in ("torch", "cv2"))
    done = run([base_install / "gestlet", "run", "starter", SAMPLE, "--json"], tmp_path)
    assert [json.loads(line)["label"] for line in done.stdout.splitlines()] == ["left", "right", "up", "down", "circle"]
    for arguments in (["evaluate", keypoint_bundle, keypoint_data], ["benchmark", "--seconds", 1], ["--help"]):
        assert run([base_install / "gestlet", *arguments], tmp_path).returncode == 0


def test_a_missing_extra_is_one_message(base_install, video_data, hands_bundle, tmp_path):
    assert run([base_install / "gestlet", "run", hands_bundle, SAMPLE], tmp_path).returncode == 0  # hands need none
    cases = [
        ("train", ["train", video_data, "-o", "x.gestlet"]),
        ("train", ["upgrade", hands_bundle]),
        ("train", ["track", SAMPLE, "-o", "x.npz", "--input", "body"]),
        ("camera", ["run", "starter", 0]),
    ]
    for extra, arguments in cases:
        done = run([base_install / "gestlet", *arguments], tmp_path)
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1) and f"[{extra}]" in done.stderr


def test_help_and_import_load_nothing_heavy():
    program = "import sys; from gestlet.cli.main import build_app; build_app('--help'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert not {"torch", "cv2", "av", "onnxruntime", "ai_edge_litert"} & set(loaded)


@pytest.mark.skipif(not shutil.which("strace"), reason="needs strace")
@pytest.mark.parametrize("job", ["video", "hands", pytest.param("train", marks=pytest.mark.slow)])
def test_a_traced_run_connects_nowhere_and_writes_only_where_it_should(job, request, tmp_path):
    home, cache, out, temporary = (tmp_path / name for name in ("home", "cache", "out", "tmp"))
    for folder in (home, out, temporary):
        folder.mkdir()
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), "TMPDIR": str(temporary), "GESTLET_CACHE": str(cache)}
    if job == "train":
        data = made.video_folder(tmp_path / "data", people=1, takes=1)
        arguments, allowed = ["train", data, "-o", out / "x.gestlet", "--epochs", 1], (cache, out, temporary)
    else:
        arguments, allowed = (
            ["run", "starter" if job == "video" else request.getfixturevalue("hands_bundle"), SAMPLE],
            (cache,),
        )
    trace = [
        "strace",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-o",
        tmp_path / "trace",
        "-e",
        "trace=connect,sendto,sendmsg,sendmmsg,openat,creat,mkdir",
    ]
    subprocess.run(
        offline([*trace, *COMMAND, *arguments]),
        env=environment | {"PYTHONDONTWRITEBYTECODE": "1"},
        cwd=home,
        check=True,
    )
    calls = (tmp_path / "trace").read_text()
    assert "manifest.json" in calls and "AF_INET" not in calls
    written = re.findall(r'(?:mkdir\(|creat\(|openat\(\w+, (?=.*O_(?:WRONLY|RDWR|CREAT)))"([^"]+)"', calls)
    assert [path for path in written if not path.startswith(("/dev/", *map(str, allowed)))] == []
    assert not list(home.iterdir())
