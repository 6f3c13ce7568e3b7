"""No library's log lines reach the terminal. Native code writes past Python's streams, so these are real processes."""

import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from gestlet.outputs.muting import muted
from stored.copies import STORED, stored_copy
from support import TINY, sets

# Several commands share a process, since importing torch takes most of their time.
WITHOUT_OWN_NOTES = """
import json, sys
from gestlet.cli import output
from gestlet.cli.main import main
from gestlet_benchmarks import cost

output.note = lambda text: None
cost._cold_start = lambda *_: {}  # its processes are slow, and their output is captured anyway
for arguments in json.loads(sys.argv[1]):
    try:
        main([*arguments, "--json"])
    except SystemExit as ending:
        assert not ending.code, arguments
"""


def python(*arguments):
    return subprocess.run([sys.executable, "-c", *arguments], capture_output=True, text=True, check=False)


def assert_quiet(*commands):
    done = python(WITHOUT_OWN_NOTES, json.dumps(commands, default=str))
    assert (done.returncode, done.stderr) == (0, "")
    assert [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def data(tmp_path):
    (tmp_path / "data" / "five").mkdir(parents=True)
    shutil.copy(STORED / "shapes.mp4", tmp_path / "data" / "five")
    return tmp_path / "data"


@pytest.mark.slow
def test_training_prints_only_gestlets_own_lines(data, tmp_path):
    common = ["train", data, "-o", tmp_path / "x.gestlet", "--epochs=1", "--set=precision=float"]
    assert_quiet([*common, "--input=hands"], [*common, "--model=hyperframe", *sets(TINY)])


@pytest.mark.slow
def test_exporting_to_each_format_and_running_executorch_print_only_gestlets_own_lines(tmp_path):
    checkpoint, bundle = STORED / "window.checkpoint", tmp_path / "x.gestlet"
    assert_quiet(["export", checkpoint, "-o", bundle, "--to=onnx,executorch,coreml", "--precision=float"])
    assert_quiet(["classify", bundle, STORED / "swipes.mp4", "--backend=executorch"], ["inspect", bundle])


def test_a_hands_bundle_prints_only_gestlets_own_lines(data, tmp_path):
    bundle, clip = stored_copy("hands.gestlet", tmp_path), STORED / "shapes.mp4"
    assert_quiet(
        ["run", bundle, clip],
        ["classify", bundle, clip],
        ["inspect", bundle],
        ["evaluate", bundle, data],
        ["benchmark", bundle, "--seconds=1", "--video", clip],
    )


def test_muting_a_library_spares_other_threads(capsys):
    with muted(), ThreadPoolExecutor() as pool:
        print("the library's", file=sys.stderr)
        pool.submit(print, "the user's", file=sys.stderr).result()
    assert capsys.readouterr().err == "the user's\n"
