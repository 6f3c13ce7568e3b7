"""The trackers as graphs: their conversion, their three formats, and bundles from before them."""

import json
import shutil
import zipfile
from dataclasses import replace

import numpy as np
import pytest
import torch
from ai_edge_litert.interpreter import Interpreter

import made
from gestlet import BundleError, HandTracker, Recognizer, frames
from gestlet.bundle import MANIFEST, Bundle
from gestlet.engines import BACKENDS
from gestlet.inputs import KeypointInput, Tracking
from gestlet.pixels import RGB
from gestlet.tracking.crops import Picture
from gestlet.tracking.graphs import DETECTOR_OUTPUTS, INDEX, LANDMARK_OUTPUTS, SHIPPED_HANDS, CropGraph, Graphs
from gestlet.tracking.hands import HandFollower
from gestlet.tracking.model_files import BODY_MODEL, HAND_MODEL, fetch_model
from gestlet_export.bundling import export_bundle
from gestlet_export.choose import ExportError
from gestlet_export.formats import load_format
from gestlet_export.tracker import folders, writing
from gestlet_export.tracker.geometry import merge_boxes
from gestlet_export.tracker.tflite_net import TfliteNet
from stored.copies import STORED, stored_copy
from support import contents, gestlet_json

PERSON = folders.drawn_figure(hand_y=95)


@pytest.fixture(scope="module")
def photo():
    return list(frames(STORED / "shapes.mp4"))[30].pixels


@pytest.mark.parametrize(
    ("task", "member", "outputs"),
    [
        (HAND_MODEL, "hand_detector", (0, 1)),
        (HAND_MODEL, "hand_landmarks_detector", (0, 1, 2)),
        (BODY_MODEL, "pose_detector", (0, 1)),
        (BODY_MODEL, "pose_landmarks_detector", (0, 1, 3)),
    ],
)
def test_a_converted_network_equals_litert(task, member, outputs):
    with zipfile.ZipFile(fetch_model(task)) as archive:
        model = archive.read(f"{member}.tflite")
    net, reference = TfliteNet(model, outputs), Interpreter(model_content=model)
    pictures = np.random.default_rng(0).random((1, net.input_size, net.input_size, 3), np.float32)
    reference.allocate_tensors()
    reference.set_tensor(reference.get_input_details()[0]["index"], pictures)
    reference.invoke()
    for got, position in zip(net(torch.from_numpy(pictures).permute(0, 3, 1, 2)), outputs, strict=True):
        got = got.permute(0, 2, 3, 1) if got.ndim == 4 else got
        wanted = reference.get_tensor(reference.get_output_details()[position]["index"])
        np.testing.assert_allclose(got.detach().numpy().ravel(), wanted.ravel(), rtol=1e-3, atol=1e-2)


def test_boxes_that_overlap_are_averaged_and_ties_stay_apart():
    boxes = torch.tensor([[0, 0, 0.2], [0.03, 0, 0.2], [0.4, 0.4, 0.1], [0.01, 0.05, 0.2]])
    scores, merged = merge_boxes(torch.tensor([[0.9], [0.6], [0.9], [0.1]]), boxes, 3)
    assert scores.ravel().tolist() == pytest.approx([0.9, 0.9, 0], abs=1e-3)
    np.testing.assert_allclose(merged[:2], [[0.4, 0.4, 0.1], [0.012, 0, 0.2]], atol=1e-4)


@pytest.mark.parametrize("backend", BACKENDS)
def test_the_shipped_hand_tracker_is_small_and_finds_the_same_hand_in_each_format(backend, photo):
    folder = SHIPPED_HANDS / backend
    assert sum(map(len, contents(folder).values())) < 4e6
    index = json.loads((folder / INDEX).read_bytes())
    graphs = [
        CropGraph(load_format(backend).runner(folder / index[name]["path"], outputs)[0], index[name]["size"])
        for name, outputs in (("detector", DETECTOR_OUTPUTS), ("landmarks", LANDMARK_OUTPUTS))
    ]
    points = HandFollower(Graphs(*graphs), 1).follow(Picture(photo, RGB), 0)
    (hand,) = HandTracker().push(photo, 0)
    assert np.abs(points - hand.points)[:, :2].mean() < 0.02 * np.hypot(*np.ptp(hand.points[:, :2], axis=0))


class Nudge(torch.nn.Module):
    """Answers as a detector and as a landmark graph, from the crop alone."""

    def __init__(self, outputs, shift=0):
        super().__init__()
        self.outputs, self.shift = outputs, shift

    def forward(self, pixels, crop):
        scores = pixels.mean().reshape(1) * 0 + 1
        points = crop[:, :3] + self.shift
        return (scores, crop + self.shift) if self.outputs == 2 else (points, scores, crop * 1)


def test_a_graph_that_its_format_changes_is_refused(tmp_path, monkeypatch):
    samples = [np.zeros((8, 8, 3), np.uint8)]
    capture = writing.capture
    monkeypatch.setattr(writing, "capture", lambda module, signature: capture(Nudge(module.outputs, 50), signature))
    jobs = [writing.GraphJob(module=Nudge(outputs), samples=samples) for outputs in (2, 3)]
    with pytest.raises(ExportError, match=r"detector\.onnx in fp32 failed its check"):
        writing.write_tracker(*jobs, "onnx", tmp_path)
    assert not (tmp_path / INDEX).exists()


def test_an_old_hands_bundle_runs_as_it_is_and_upgrade_changes_no_answer(photo, tmp_path):
    bundle = stored_copy("hands.gestlet", tmp_path)
    before = Recognizer.load(bundle).push(photo, 0).points
    assert gestlet_json("upgrade", bundle)["upgraded"] == ["onnx"]
    assert {f"tracker/{HAND_MODEL}", f"tracker/hands/onnx/{INDEX}"} < set(Bundle.open(bundle).manifest.files)
    assert np.isfinite(before).all() and np.array_equal(Recognizer.load(bundle).push(photo, 0).points, before)
    assert gestlet_json("upgrade", bundle)["upgraded"] == []


def body_job():
    tracking = Tracking(body=True, hands=0)
    return made.untrained("pose-stream", KeypointInput(skeleton=tracking.skeleton, axes=2, tracking=tracking)).job()


def assert_finds_the_figure(points):
    shoulders, wrists = points[[4, 8], :2], points[[6, 10], :2]
    np.testing.assert_allclose(shoulders, [[147, 73], [109, 73]], atol=8)
    np.testing.assert_allclose(wrists, [[176, 96], [80, 96]], atol=12)


@pytest.mark.slow
def test_an_old_body_bundle_names_the_upgrade_and_runs_after_it(tmp_path):
    bundle = tmp_path / "x.gestlet"
    export_bundle(body_job(), bundle, precision="float")
    # Without its graphs, this is a bundle as the first release wrote it.
    manifest = Bundle.open(bundle).manifest
    files = {name: digest for name, digest in manifest.files.items() if not name.startswith("tracker/body/")}
    (bundle / MANIFEST).write_text(replace(manifest, files=files).dumps())
    shutil.rmtree(bundle / "tracker/body")
    (bundle / "tracker/mine.txt").write_text("mine")

    with pytest.raises(BundleError, match="gestlet upgrade"):
        Recognizer.load(bundle).push(PERSON, 0)
    assert gestlet_json("upgrade", bundle)["upgraded"] == ["onnx"]
    assert_finds_the_figure(Recognizer.load(bundle).push(PERSON, 0).points)
    assert (bundle / "tracker/mine.txt").read_text() == "mine" and gestlet_json("inspect", bundle)["hashes"] == "passed"


@pytest.mark.slow
def test_each_format_of_a_bundle_gets_the_body_tracker_and_keeps_it(tmp_path):
    bundle, job = tmp_path / "x.gestlet", body_job()
    export_bundle(job, bundle, ["onnx"], "float")
    export_bundle(job, bundle, ["executorch", "coreml"], "float")
    assert {f"tracker/body/{backend}/{INDEX}" for backend in BACKENDS} < set(Bundle.open(bundle).manifest.files)
    for backend in ("onnx", "executorch"):
        assert_finds_the_figure(Recognizer.load(bundle, backend=backend).push(PERSON, 0).points)


@pytest.mark.slow
def test_track_follows_a_body_and_its_hands(tmp_path):
    clip = made.save_video(tmp_path / "a.mp4", [(PERSON, at / 15) for at in range(3)])
    assert gestlet_json("track", clip, "-o", tmp_path / "a.npz", "--input", "body+hands")["joints"] == 67
    with np.load(tmp_path / "a.npz") as arrays:
        assert_finds_the_figure(arrays["points"][-1])
