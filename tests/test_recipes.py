"""The scripts that rebuild the shipped weights."""

import subprocess
import sys

import pytest
import torch
from torch import nn

from recipes import rendered_fit

HAND_SHAPES_WITH_NAN = """
import typer
from recipes import hand_shapes

losses = hand_shapes.losses
hand_shapes.losses = lambda *given: [part * float("nan") for part in losses(*given)]
typer.run(hand_shapes.main)
"""


@pytest.fixture
def fit(monkeypatch):
    """Fits y = w × x to 1, with one update for each x, and leaves this process's settings alone."""
    monkeypatch.setattr(rendered_fit, "tune_process", lambda: None)
    monkeypatch.setattr(torch, "set_num_threads", lambda _: None)

    def fitted_weight(inputs, loss):
        model = nn.Linear(1, 1, bias=False)
        nn.init.zeros_(model.weight)
        batches = torch.tensor(inputs)[:, None]
        *_, last = rendered_fit.fit_rendered(model, batches, lambda net, x: [loss(net(x)[0])], len(inputs), 0.1)
        return last.weight.item()

    return fitted_weight


def squared_error(output):
    return (output - 1) ** 2


def test_a_rendered_fit_learns(fit):
    assert fit([2.0] * 100, squared_error) == pytest.approx(0.5, abs=0.05)


def test_a_nan_in_one_batch_fails_the_fit(fit):
    with pytest.raises(FloatingPointError, match=r"update 3 of 5.*NaN in batch 2"):
        fit([2.0, 2.0, float("nan"), 2.0, 2.0], squared_error)


def test_a_finite_loss_with_an_infinite_gradient_fails_the_fit(fit):
    with pytest.raises(FloatingPointError, match=r"update 1 of 2; the losses are \[0.0\]"):
        fit([2.0, 2.0], torch.sqrt)


def test_a_recipe_that_meets_a_nan_exits_with_an_error_and_writes_no_weights(tmp_path):
    output = tmp_path / "weights.safetensors"
    command = [sys.executable, "-c", HAND_SHAPES_WITH_NAN, "--updates", "1", "-o", output]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 1
    assert "not finite at update 1 of 1" in done.stderr
    assert not output.exists()
