"""Export keeps no file whose events differ from the float model's."""

from dataclasses import replace

import numpy as np
import pytest
import torch

import made
from gestlet.data.dataset import list_dataset
from gestlet.inputs import KeypointInput
from gestlet.outputs.progress import Progress
from gestlet.skeletons import HAND
from gestlet_export import choose, verify
from gestlet_export.bundling import export_bundle
from gestlet_export.capture import capture
from gestlet_export.choose import ExportError
from gestlet_export.events import changed_events
from gestlet_export.signature import model_signature
from gestlet_training.augment.sampler import Sampler
from gestlet_training.data.calibration import long_stream
from gestlet_training.data.data_set import load_data_set
from gestlet_training.settings import Settings

PEAKS = [0.95] * 10


@pytest.fixture(scope="module")
def job():
    return made.untrained("pose-stream", KeypointInput(skeleton=HAND, axes=2), classes=3).job()


def scores(peaks, delay=0, label=1):
    """One gesture every 20 steps. The trigger fires at 0.6."""
    table = np.zeros((20 * len(peaks), 3))
    for index, peak in enumerate(peaks):
        table[20 * index + 5 + delay : 20 * index + 10 + delay, label] = peak
    table[:, 0] = 1 - table.sum(1)
    return table


@pytest.mark.parametrize(
    ("reference", "got"),
    [
        (scores(PEAKS), scores([0.7] * 10)),
        (scores(PEAKS), scores(PEAKS, delay=1)),
        (scores([0.61, *PEAKS]), scores([0.58, *PEAKS])),
        (scores([0.58, *PEAKS]), scores([0.61, *PEAKS])),
    ],
    ids=["lower but firing", "one step late", "tipped below", "tipped above"],
)
def test_rounding_is_no_change_of_events(job, reference, got):
    assert changed_events(got, reference, job.description) is None


@pytest.mark.parametrize(
    ("reference", "got", "message"),
    [
        (scores(PEAKS), scores([0.55] * 10), "loses 10, and it adds 0"),
        (scores(PEAKS), scores([*PEAKS[1:], 0.3]), "loses 1, and it adds 0"),
        (scores([0.1, *PEAKS]), scores([0.9, *PEAKS]), "loses 0, and it adds 1"),
        (scores(PEAKS), scores(PEAKS, delay=2), "loses 10, and it adds 10"),
        (scores(PEAKS), scores(PEAKS, label=2), "loses 10, and it adds 10"),
        (scores([0.61] * 10), scores([0.59] * 10), "loses 10, and it adds 0"),
    ],
    ids=["flattened", "one lost", "one added", "two steps late", "another label", "all tipped"],
)
def test_a_change_of_events_is_named(job, reference, got, message):
    assert message in changed_events(got, reference, job.description)


class FirstJoint(torch.nn.Module):
    """Reads its logits from the first joint. A small `sharpness` flattens the scores, and keeps their order."""

    def __init__(self, sharpness):
        super().__init__()
        self.sharpness = sharpness

    def forward(self, step, past):
        scores = (step[:, 0, 0] * self.sharpness).softmax(1)
        return scores, scores * 1.0, scores[:, :2] * 0, past + 1


def with_first_joint(job, sharpness):
    stream = job.description.input.blank(20 * len(PEAKS))
    stream[:, 0] = scores(PEAKS)
    description = replace(job.description, model="own", state_size=1)
    return replace(job, module=FirstJoint(sharpness), description=description, stream=stream)


def test_a_precision_that_flattens_the_scores_is_not_kept(job, tmp_path, monkeypatch):
    job = with_first_joint(job, 5.0)
    for name in ("quantise", "fine_tune"):
        monkeypatch.setattr(choose, name, lambda *_: capture(FirstJoint(0.5), model_signature(job.description)))
    monkeypatch.setattr(verify, "step_times_ms", lambda engines, _: [2, 1][: len(engines)])
    (row,) = export_bundle(job, tmp_path / "x.gestlet")
    assert (row.precision, row.same_events, row.float_events) == ("fp32", 10, 10) and "loses 10" in row.reason
    with pytest.raises(ExportError, match="changes a stream's events"):
        export_bundle(job, tmp_path / "x.gestlet", precision="int8")


def test_export_says_when_there_was_no_event_to_compare(job, tmp_path):
    progress, notes = Progress(), []
    progress.note = notes.append
    export_bundle(with_first_joint(job, 0.5), tmp_path / "x.gestlet", precision="float", progress=progress)
    assert "fires no event" in notes[0]


def test_the_default_video_model_keeps_int8_and_its_stream_holds_events(video_training):
    (row,) = video_training["formats"]
    assert row["float_events"] >= 5 and "int8 failed" not in row["reason"]


def test_even_a_window_models_short_stream_holds_gestures(job, keypoint_data, monkeypatch):
    data = load_data_set(list_dataset(keypoint_data)[:3], Settings(), Progress())
    description = replace(job.description, input=data.spec, model="hyperframe")
    drawn, draw = [], Sampler.draw
    monkeypatch.setattr(Sampler, "draw", lambda *arguments: drawn.append(draw(*arguments)) or drawn[-1])
    ticks = long_stream(data.takes, description, np.random.default_rng(0))
    whole = [stream for stream in drawn if stream.ticks.tobytes() in ticks.tobytes()]
    assert sum(span.label != "none" for stream in whole for span in stream.spans) >= 3
