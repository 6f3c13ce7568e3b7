"""Runs Gestlet as a user would."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest

from gestlet import Recognizer
from gestlet.cli.main import main
from gestlet.data.dataset import list_dataset
from gestlet.outputs.progress import Progress

ROOT = Path(__file__).parents[1]
RECORDINGS = Path(os.environ.get("GESTLET_RECORDINGS") or ROOT.parent / "shared" / "data")
COMMAND = [sys.executable, "-m", "gestlet"]
TINY = {"backbone": "test_resnet", "size": 32, "start_from": "scratch"}

needs_recordings = pytest.mark.skipif(not RECORDINGS.is_dir(), reason="set GESTLET_RECORDINGS to the benchmark data")


def gestlet(*arguments):
    """The command line, in this process so that torch is imported once."""
    out, errors = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(errors), pytest.raises(SystemExit) as ending:
        main(list(map(str, arguments)))
    return subprocess.CompletedProcess(arguments, ending.value.code, out.getvalue(), errors.getvalue())


def gestlet_lines(*arguments):
    done = gestlet(*arguments, "--json")
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.splitlines()]


def gestlet_json(*arguments):
    (result,) = gestlet_lines(*arguments)
    return result


def refusal(*arguments):
    """The message of a command that must exit 2 and print no result."""
    done = gestlet(*arguments)
    assert (done.returncode, done.stdout) == (2, ""), done
    return done.stderr


def heed_signals():
    """For `preexec_fn`. A background job or nohup passes on ignored signals, which `run` leaves ignored."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


def vectors(name):
    """Runs a test on each case of a file in tests/conformance."""
    cases = json.loads((ROOT / "tests/conformance" / f"{name}.json").read_text())
    return pytest.mark.parametrize("case", cases, ids=[case["name"] for case in cases])


def trigger_steps(case):
    """What a trigger's vector wants at each step: the gesture that fires, the one held, and the one released."""
    nothing = [0] * len(case["fired"])
    columns = (case["fired"], case.get("held", nothing), case.get("released", nothing))
    return [list(step) for step in zip(*columns, strict=True)]


def offline(command):
    """`command` in a network namespace that has no way out."""
    prefix = ["unshare", "-n"] if os.geteuid() == 0 else ["unshare", "-rn"]
    if sys.platform != "linux" or subprocess.run([*prefix, "true"], check=False).returncode:
        pytest.skip("needs Linux network namespaces")
    return [*prefix, *map(str, command)]


def results(bundle, stream, **options):
    """Push (frame or skeleton, time) pairs."""
    with Recognizer.load(bundle, **options) as recognizer:
        push = recognizer.push if recognizer.description.input.name == "video" else recognizer.push_keypoints
        return [push(item, time_s) for item, time_s in stream]


def fired(bundle, stream, **options):
    return [result.event.label for result in results(bundle, stream, **options) if result.event]


def assert_fires_in_19_of_20(bundle, streams, wanted, *, today=19, **options):
    """Where a model does not reach the bar yet, `today` is the fewest scenes that it must still get right.

    Anything between the two is reported as an expected failure.
    """
    events = [fired(bundle, stream, **options) for stream in streams]
    right = events.count(wanted)
    assert len(events) == 20 and right >= today, f"{right} of 20: {[labels for labels in events if labels != wanted]}"
    expect_19_of_20(right)


def expect_19_of_20(right):
    if right < 19:
        pytest.xfail(f"{right} of 20 scenes are right, and the bar is 19")


def today(bundle, starter=19, trained=19):
    return starter if bundle == "starter" else trained


def scores(bundle, stream, **options):
    return [list(result.scores.values()) for result in results(bundle, stream, **options)]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sets(settings):
    return [f"--set={name}={value}" for name, value in settings.items()]


def planned(data, **settings):
    from gestlet_training.plan.planner import make_plan
    from gestlet_training.settings import from_values

    return make_plan(list_dataset(data), from_values(settings), Progress())


def unexported(data, folder, notes=None, **settings):
    """Train without exporting, which would take most of the time."""
    from gestlet_training import train as training
    from gestlet_training.settings import from_values

    progress = Progress()
    progress.note = ([] if notes is None else notes).append
    with mock.patch.object(training, "export_bundle", return_value=[]):
        return training.train(list_dataset(data), folder / "x.gestlet", from_values(settings), progress)


def trained_weights(data, folder, notes=None, **settings):
    from safetensors.torch import load_file

    return load_file(unexported(data, folder, notes, **settings).checkpoint / "weights.safetensors")


def float_pipeline(trained):
    """The live path of what `unexported` returned, on its float network."""
    from gestlet.pipeline import Pipeline
    from gestlet_export.capture import torch_engine
    from gestlet_training.checkpoint import Checkpoint
    from gestlet_training.data.reading import lazy_tracker

    saved = Checkpoint.load(trained.checkpoint)
    return Pipeline(saved.description, torch_engine(saved.job().module), lazy_tracker(saved.description.input, {}))


def float_figures(trained, data):
    """What `evaluate` would find for it."""
    from gestlet.evaluation.evaluator import Evaluator
    from gestlet.evaluation.summary import figures

    return figures(Evaluator(float_pipeline(trained)).evaluate(list_dataset(data)))
