"""Outputs are taken by name, and unknown keys are passed over. tests/devices does the same for the other hosts."""

import shutil

import numpy as np
import pytest
import torch

import made
from conformance.future_bundles import (
    SHUFFLED_OUTPUTS,
    edit_manifest,
    with_shuffled_outputs,
    with_unknown_keys,
)
from gestlet.bundle import STARTER, Bundle, sha256
from gestlet.engines import open_engine
from gestlet_export.capture import capture
from gestlet_export.formats import load_format
from gestlet_export.signature import model_signature
from stored.copies import STORED
from support import results


@pytest.fixture(scope="module")
def swipe():
    return list(made.filmed(made.script(["left"], 2), 2))


@pytest.mark.parametrize("change", [with_shuffled_outputs, with_unknown_keys])
def test_the_starter_gives_the_same_events_and_scores(change, swipe, tmp_path):
    expected = results(STARTER, swipe)
    got = results(change(STARTER, tmp_path), swipe)
    assert [result.event.label for result in got if result.event] == ["left"]
    assert [result.event for result in got] == [result.event for result in expected]
    assert [result.scores for result in got] == [result.scores for result in expected]


@pytest.mark.parametrize("name", ["keypoints", "hands"])
def test_a_keypoint_manifest_may_gain_keys_too(name, tmp_path):
    source = STORED / f"{name}.gestlet"
    assert Bundle.open(with_unknown_keys(source, tmp_path)).manifest == Bundle.open(source).manifest


class Numbered(torch.nn.Module):
    """Each output holds its own position."""

    def __init__(self, sizes):
        super().__init__()
        self.sizes = sizes

    def forward(self, step, past):
        return tuple(past[:, :size] + position for position, size in enumerate(self.sizes))


def test_executorchs_outputs_are_named_by_the_manifest(tmp_path):
    bundle = shutil.copytree(STARTER, tmp_path / "x.gestlet")
    description = Bundle.open(bundle).manifest.description
    sizes = {"next_past": description.state_size, "ago_s": 2}
    module = Numbered([sizes.get(name, len(description.labels)) for name in SHUFFLED_OUTPUTS])
    executorch = load_format("executorch")
    signature = model_signature(description)
    executorch.lower(capture(module, signature), signature, "fp32", bundle / "model.pte")

    def record(manifest):
        manifest["outputs"] = SHUFFLED_OUTPUTS
        manifest["files"]["model.pte"] = sha256(bundle / "model.pte")
        manifest["formats"]["executorch"]["made_with"] = executorch.made_with()

    edit_manifest(bundle, record)
    engine = open_engine(Bundle.open(bundle), "executorch")
    step = description.input.blank(description.timing.frames)[None]
    outputs = engine(step, np.zeros((1, description.state_size), np.float32))
    assert [outputs[name][0, 0] for name in SHUFFLED_OUTPUTS] == [0, 1, 2, 3, 4]
