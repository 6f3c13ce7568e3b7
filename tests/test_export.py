import json
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import coremltools
import numpy as np
import pytest
import torch
from executorch.exir._serialize._program import deserialize_pte_binary

import made
from gestlet import BundleError, Recognizer
from gestlet.bundle import Bundle, beside, sha256
from gestlet.engines import BACKENDS
from gestlet.inputs import KeypointInput
from gestlet.manifest import INPUTS, OUTPUTS
from gestlet.skeletons import BODY, HAND
from gestlet.stepper import Stepper
from gestlet_export import choose, verify
from gestlet_export.bundling import export_bundle
from gestlet_export.capture import capture
from gestlet_export.choose import Chooser, ExportError
from gestlet_export.fold import fold
from gestlet_export.formats import load_format
from gestlet_export.quiet import quiet
from gestlet_export.signature import model_signature
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.models.table import MODELS
from support import ROOT, contents, fired, gestlet, gestlet_json, refusal


@pytest.fixture(
    scope="module", params=[name for name, model in MODELS.items() if model.reads in ("hyperframes", "keypoints")]
)
def chooser(request, tmp_path_factory):
    """The default models are trained; the others have random weights. test_model_family.py has the rest."""
    trained = {"hyperframe-sequence": "video_bundle", "pose-stream": "keypoint_bundle"}.get(request.param)
    if trained:
        job = Checkpoint.load(beside(request.getfixturevalue(trained), "checkpoint")).job()
        job = replace(job, clips=job.clips[:3], stream=job.stream[:300])
    else:
        job = made.untrained(request.param, KeypointInput(skeleton=BODY, axes=3)).job()
    return job, Chooser(job, tmp_path_factory.mktemp("export"))


@pytest.mark.parametrize("precision", ["float", "int8"])
@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.slow
def test_each_model_gives_the_float_models_answers_in_each_format(chooser, name, precision):
    job, chooser = chooser
    with quiet():
        chosen = chooser.choose(name, precision)
    stepper = Stepper(chosen.engine, job.description)
    got = np.array([step.scores for step in stepper.play(job.stream)])
    assert (
        np.abs(got - chooser.reference.scores[: len(got)]).mean()
        < {"fp32": 1e-5, "fp16": 2e-3, "int8": 0.02}[chosen.precision]
    )
    masked = job.description.input.blank(12)
    zeros = masked.copy()
    zeros[..., -1] = 1  # every joint present, and all at one point
    huge = job.stream[:12] if masked.dtype == np.uint8 else job.stream[:12] * np.float32([1e4, 1e4, 1e4, 1])
    assert all(
        np.isfinite(np.concatenate(step)).all() for ticks in (masked, zeros, huge) for step in stepper.play(ticks)
    )
    if name == "executorch" and job.description.input.name == "video":
        plan = deserialize_pte_binary(chosen.path.read_bytes()).program.execution_plan[0]
        assert plan.delegates and not any(
            word in op.name for op in plan.operators for word in ("conv", "relu", "sqrt", "abs")
        )


@pytest.fixture(scope="module")
def full_bundle(keypoint_bundle, tmp_path_factory):
    bundle = shutil.copytree(keypoint_bundle, tmp_path_factory.mktemp("full") / "all.gestlet")
    (bundle / "notes.txt").write_text("mine")
    options = "--to", "executorch,coreml", "--precision", "float"
    done = gestlet("export", beside(keypoint_bundle, "checkpoint"), "-o", bundle, *options)
    assert done.stdout.split()[:5] == ["format", "precision", "size", "accuracy", "agreement"], done.stderr
    assert "executorch: kept" in done.stderr
    return bundle


def test_export_adds_formats_and_keeps_the_rest(full_bundle, keypoint_bundle):
    formats = gestlet_json("inspect", full_bundle)["formats"]
    assert [formats[name]["check_vectors"][:7] for name in BACKENDS] == [
        "passed",
        "passed",
        "passed" if sys.platform == "darwin" else "not run",
    ]
    assert sys.platform == "darwin" or "MIL evaluated" in formats["coreml"]["verified"]
    assert sha256(full_bundle / "model.onnx") == sha256(keypoint_bundle / "model.onnx")
    assert (full_bundle / "notes.txt").read_text() == "mine"


def test_onnx_and_executorch_fire_the_same_events(full_bundle):
    stream = made.skeletons(made.script(["left", "right", "circle"]))
    assert fired(full_bundle, stream, backend="executorch") == fired(full_bundle, stream) == ["left", "right", "circle"]


@pytest.mark.skipif(sys.platform == "darwin", reason="Core ML runs here")
def test_core_ml_says_why_it_cannot_run_here(full_bundle):
    assert "macOS" in refusal("run", full_bundle, "clip.npz", "--backend", "coreml")


@pytest.mark.skipif(sys.platform == "darwin", reason="Core ML runs here")
@pytest.mark.slow
def test_the_core_ml_delegate_lowers_but_is_not_shipped_unverified(keypoint_bundle, tmp_path):
    checkpoint = beside(keypoint_bundle, "checkpoint")
    job = Checkpoint.load(checkpoint).job()
    with quiet():
        signature = model_signature(job.description)
        load_format("executorch-coreml").lower(
            fold(capture(job.module, signature)), signature, "fp32", tmp_path / "x.pte"
        )
    plan = deserialize_pte_binary((tmp_path / "x.pte").read_bytes()).program.execution_plan[0]
    assert "CoreMLBackend" in [delegate.id for delegate in plan.delegates]
    assert "only macOS" in refusal("export", checkpoint, "-o", tmp_path / "x.gestlet", "--to", "executorch-coreml")


def test_the_core_ml_package_is_named_and_described(full_bundle):
    spec = coremltools.utils.load_spec(str(full_bundle / "model.mlpackage"))
    described = spec.description
    assert tuple(feature.name for feature in (*described.input, *described.output)) == INPUTS + OUTPUTS
    assert all(feature.shortDescription for feature in (*described.input, *described.output))
    assert spec.specificationVersion == coremltools.target.iOS17 and spec.WhichOneof("Type") == "mlProgram"
    assert json.loads(described.metadata.userDefined["gestlet.description"])["labels"][0] == "none"


@pytest.mark.slow
def test_a_bundle_holds_no_local_path(full_bundle, video_bundle):
    for bundle in (full_bundle, video_bundle, Bundle.open("starter").path):
        for name, data in contents(bundle).items():
            assert not any(text.encode() in data for text in (str(ROOT), str(bundle.parent), "site-packages")), name


@pytest.mark.parametrize("name", BACKENDS)
@pytest.mark.parametrize("damage", ["flipped", "cut", "deleted"])
def test_a_damaged_file_is_refused_before_it_is_loaded(full_bundle, tmp_path, name, damage):
    bundle = shutil.copytree(full_bundle, tmp_path / "x.gestlet")
    model = bundle / Bundle.open(bundle).manifest.formats[name].path
    model = next(model.rglob("*.bin")) if model.is_dir() else model
    data = model.read_bytes()
    model.unlink()
    if damage != "deleted":
        model.write_bytes(data[:9000] + (bytes([data[9000] ^ 1]) + data[9001:] if damage == "flipped" else b""))
    with pytest.raises(BundleError, match=f"damaged: .*{model.name}"):
        Recognizer.load(bundle, backend=name)
    assert "damaged" in refusal("inspect", bundle)


@pytest.mark.parametrize(
    ("old", "new", "backend", "message"),
    [
        ('"format_version": 2', '"format_version": 7', "onnx", "format version 7.*reads up to version 2"),
        ('"executorch 1.', '"executorch 7.', "executorch", r"executorch 7\..*executorch 1\."),
        ('"path": "model.onnx"', '"path": "../model.onnx"', "onnx", "outside the bundle"),
        ('"circle",', "", "onnx", "does not fit its model"),
        ('"trigger"', '"trigger": 3, "x"', "onnx", "manifest .* is damaged"),
        ('"files"', "", "onnx", "manifest .* is damaged"),
    ],
)
def test_a_manifest_that_does_not_fit_is_named(full_bundle, tmp_path, old, new, backend, message):
    manifest = shutil.copytree(full_bundle, tmp_path / "x.gestlet") / "manifest.json"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(BundleError, match=message):
        Recognizer.load(manifest.parent, backend=backend)


def test_inspect_notices_wrong_answers(keypoint_bundle, tmp_path):
    bundle = shutil.copytree(keypoint_bundle, tmp_path / "x.gestlet")
    checks, old = json.loads((bundle / "checks.json").read_text()), sha256(bundle / "checks.json")
    checks["expected"]["onnx"]["clip_scores"][1] += 0.2
    (bundle / "checks.json").write_text(json.dumps(checks))
    (bundle / "manifest.json").write_text(
        (bundle / "manifest.json").read_text().replace(old, sha256(bundle / "checks.json"))
    )
    done = gestlet("inspect", bundle)
    assert done.returncode == 2 and "failed, by 0.200" in done.stdout


def test_a_damaged_checkpoint_is_named(keypoint_bundle, tmp_path):
    checkpoint = shutil.copytree(beside(keypoint_bundle, "checkpoint"), tmp_path / "x.checkpoint")
    (checkpoint / "weights.safetensors").write_bytes(b"")
    assert "weights.safetensors does not match" in refusal("export", checkpoint, "-o", tmp_path / "x.gestlet")


class Own(torch.nn.Module):
    """A user's own module, as in the docs. A large `outlier` leaves int8 no levels for what matters."""

    def __init__(self, outlier):
        super().__init__()
        torch.manual_seed(0)
        self.hidden, self.out, self.outlier = torch.nn.Linear(64, 256), torch.nn.Linear(256, 4), outlier
        self.hidden.weight.data[:, -1] = 0

    def forward(self, step, past):
        features = torch.cat([step.flatten(1), past * 0 + self.outlier], 1)
        scores = (self.out(self.hidden(features).relu()) * 5).softmax(1)
        return scores, scores * 1.0, scores[:, :2] * 0, past + 1


def own_job(outlier):
    job = made.untrained("pose-stream", KeypointInput(skeleton=HAND, axes=2)).job()
    description = replace(job.description, model="own", state_size=1)
    return replace(job, module=Own(outlier), description=description, stream=np.concatenate(job.calibration))


def test_int8_is_kept_only_where_it_is_faster_and_as_accurate(tmp_path, monkeypatch):
    reasons = []
    for outlier, speed in ((1.0, 2), (1.0, 1), (3000.0, 2)):
        monkeypatch.setattr(verify, "step_times_ms", lambda engines, _, speed=speed: [speed, 1][: len(engines)])
        (row,) = export_bundle(own_job(outlier), tmp_path / "x.gestlet")
        reasons.append((row.precision, row.reason[:12]))
    assert reasons == [("int8", "int8 is 2.0×"), ("fp32", "int8 is only"), ("fp32", "int8 failed:")]


def test_a_named_precision_that_fails_is_an_error_and_the_bundle_stays(keypoint_bundle, tmp_path):
    bundle = shutil.copytree(keypoint_bundle, tmp_path / "x.gestlet")
    with pytest.raises(ExportError, match="onnx in int8 failed its check"):
        export_bundle(own_job(3000.0), bundle, precision="int8")
    assert contents(bundle) == contents(keypoint_bundle) and len(list(tmp_path.iterdir())) == 1


def test_fine_tuning_is_tried_where_plain_int8_fails(tmp_path, monkeypatch):
    monkeypatch.setattr(
        choose,
        "quantise",
        lambda graph, calls, real=choose.quantise: real(graph, [(step * 0, past) for step, past in calls]),
    )
    (row,) = export_bundle(own_job(1.0), tmp_path / "x.gestlet", precision="int8")
    assert "fine-tuning" in row.verified and row.agreement > 0.95


def test_formats_of_an_earlier_model_are_not_kept(full_bundle, tmp_path):
    bundle = shutil.copytree(full_bundle, tmp_path / "x.gestlet")
    export_bundle(own_job(1.0), bundle, precision="float")
    assert list(Bundle.open(bundle).manifest.formats) == ["onnx"] and not (bundle / "model.pte").exists()


@pytest.mark.slow
def test_an_export_killed_half_way_leaves_the_old_bundle(keypoint_bundle, tmp_path):
    bundle = shutil.copytree(keypoint_bundle, tmp_path / "x.gestlet")
    program = (
        "import os, sys; from gestlet.manifest import Manifest; from gestlet.cli.main import main\n"
        "Manifest.dumps = lambda _: os.kill(os.getpid(), 9)\n"  # by then the new model file is written
        "main(sys.argv[1:])"
    )
    arguments = ["export", beside(keypoint_bundle, "checkpoint"), "-o", bundle, "--precision", "float"]
    assert subprocess.run([sys.executable, "-c", program, *arguments], check=False).returncode == -signal.SIGKILL
    assert contents(bundle) == contents(keypoint_bundle)
    assert Path(gestlet_json(*arguments)["bundle"]) == bundle
