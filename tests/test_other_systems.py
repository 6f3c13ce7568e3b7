"""What differs on Windows, on a Mac and on a bare Linux, each rebuilt here."""

import gc
import os
import subprocess
import sys
import tomllib
import weakref
from importlib import resources
from types import SimpleNamespace

import coremltools
import numpy as np
import pytest
from executorch.exir._serialize import _flatbuffer

import made
from gestlet import MissingExtraError
from gestlet.bundle import Bundle
from gestlet.engines import coreml
from gestlet.errors import require
from gestlet.inputs import KeypointInput
from gestlet.manifest import INPUTS, OUTPUTS
from gestlet.skeletons import BODY
from gestlet_benchmarks.devices import ssh
from gestlet_demo.commands import SAMPLE
from gestlet_export import bundling
from gestlet_export.formats import load_format
from support import COMMAND, ROOT, refusal

NO_LIBRARY = "{}: cannot open shared object file: No such file or directory"


@pytest.fixture(scope="module")
def saved():
    return made.untrained("pose-stream", KeypointInput(skeleton=BODY, axes=3))


@pytest.mark.parametrize("verb", ["run", "train"])
def test_a_missing_libgl_is_named(verb, few_clips, tmp_path):
    (tmp_path / "cv2.py").write_text(f"raise ImportError({NO_LIBRARY.format('libGL.so.1')!r})")
    arguments = {"run": ["starter", SAMPLE, "--save", "x.mp4"], "train": [few_clips, "-o", "x.gestlet"]}[verb]
    environment = os.environ | {"PYTHONPATH": str(tmp_path)}
    done = subprocess.run([*COMMAND, verb, *arguments], cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 2
    assert "libGL.so.1" in done.stderr and "apt install libgl1" in done.stderr and "extra" not in done.stderr


@pytest.mark.parametrize(
    ("program", "message"),
    [
        pytest.param(
            "import ctypes; ctypes.CDLL('libabsent.so.3')",
            r"system library libabsent\.so\.3",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's loader"),
        ),
        ("raise ImportError('DLL load failed')", r"installed, but cannot be loaded \(DLL load failed\)"),
        ("import absent_package", r"needs Gestlet's \[camera\] extra"),
    ],
)
def test_a_failed_import_names_its_own_cause(program, message, tmp_path, monkeypatch):
    (tmp_path / "failing.py").write_text(program)
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(MissingExtraError, match=message):
        require("failing", "camera")


@pytest.fixture(params=["coremltools.libmilstoragepython", "coremltools.libmodelpackage"])
def uncompiled_coremltools(request, monkeypatch):
    """As pip builds it from source where it has no wheel. It then fails with "BlobWriter not loaded"."""
    monkeypatch.setitem(sys.modules, request.param, None)


def test_without_core_ml_the_other_formats_are_written(uncompiled_coremltools, saved, tmp_path):
    saved.save(tmp_path / "x.checkpoint")
    options = "-o", tmp_path / "x.gestlet", "--to", "coreml,onnx", "--precision", "float"
    message = refusal("export", tmp_path / "x.checkpoint", *options)
    assert "Wrote onnx" in message and "compiled libraries" in message and "backbone" not in message
    assert list(Bundle.open(tmp_path / "x.gestlet").manifest.formats) == ["onnx"]


def test_core_ml_alone_is_refused_before_any_work(uncompiled_coremltools, saved, tmp_path, monkeypatch):
    monkeypatch.setattr(bundling, "Chooser", lambda *_: pytest.fail("the export began"))
    with pytest.raises(MissingExtraError, match="compiled libraries"):
        bundling.export_bundle(saved.job(), tmp_path / "x.gestlet", ["coreml"])
    assert not list(tmp_path.iterdir())


def test_executorch_finds_its_compiler_under_the_windows_name(saved, tmp_path, monkeypatch):
    files = resources.files
    (tmp_path / "flatc.exe").symlink_to(files("executorch.data.bin") / "flatc")
    monkeypatch.setattr(resources, "files", lambda name: tmp_path if name == "executorch.data.bin" else files(name))
    monkeypatch.setattr(_flatbuffer, "_flatc_cached_path", None)
    monkeypatch.setattr(os, "environ", dict(os.environ))  # so that the setting ends with this test
    (row,) = bundling.export_bundle(saved.job(), tmp_path / "x.gestlet", ["executorch"], "float")
    assert row.format == "executorch"
    assert _flatbuffer._get_flatc_path() == str(tmp_path / "flatc.exe")


@pytest.fixture
def apple(monkeypatch):
    """Stands in for Apple's runtime, and notes how it is used."""
    seen = SimpleNamespace(compute_units=None, inputs=[], values=[])

    class Model:
        def __init__(self, path, compute_units=coremltools.ComputeUnit.ALL):
            self.path, seen.compute_units = path, compute_units

        def get_spec(self):
            return coremltools.utils.load_spec(self.path)

        def predict(self, inputs):
            seen.inputs += [weakref.ref(array) for array in inputs.values()]
            seen.values.append([inputs[name].mean() for name in INPUTS])
            return dict.fromkeys(OUTPUTS, np.zeros((1, 1)))

    monkeypatch.setattr(coreml, "is_available", lambda: True)
    monkeypatch.setattr(coremltools.models, "MLModel", Model)
    return seen


def test_core_ml_inputs_outlive_the_call_and_the_engine(apple):
    bundle = Bundle.open("starter")
    description = bundle.manifest.description
    engine = coreml.load(bundle.model_file("coreml"))
    for value in (1, 2, 3):
        step = description.input.blank(description.timing.frames)[None]
        engine(np.full_like(step, value), np.full((1, description.state_size), -value, np.float32))
    del engine
    gc.collect()
    arrays = [reference() for reference in apple.inputs]
    assert apple.values == [[1, -1], [2, -2], [3, -3]]
    # coremltools would make a temporary copy of any other kind of array.
    assert all(array is not None and array.dtype == np.float32 and array.flags.c_contiguous for array in arrays)
    assert len(set(map(id, arrays))) == len(INPUTS)  # so memory does not grow with each step


def test_core_ml_is_verified_on_the_units_that_the_ios_host_uses(apple):
    load_format("coreml").runner(Bundle.open("starter").model_file("coreml"))
    assert apple.compute_units == coremltools.ComputeUnit.CPU_ONLY
    assert "computeUnits = .cpuOnly" in (ROOT / "sdk/ios/Sources/Gestlet/CoreMLEngine.swift").read_text()


def test_a_device_over_ssh_gets_the_base_package_and_no_extra():
    base = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    assert sorted(ssh._requirements()) == sorted(base)
