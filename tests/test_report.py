import html.parser
import json
import shutil
from pathlib import Path

import pytest

from gestlet.bundle import Bundle
from gestlet.evaluation.report.advice import advise
from gestlet_benchmarks import machine
from support import gestlet, gestlet_json, gestlet_lines, refusal


class Page(html.parser.HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.text, self.links = set(), "", []
        self.feed(Path(path).read_text())

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += data


def test_training_writes_one_self_contained_page_outside_the_bundle(video_training):
    page = Page(video_training["report"])
    assert Path(video_training["report"]).parent == Path(video_training["bundle"]).parent
    headings = (
        "Advice",
        "By class",
        "By person",
        "Confusion",
        "chosen threshold",
        "The worst clips",
        "What the model is fed",
    )
    assert all(heading in page.text for heading in headings)
    assert page.links and all(link.startswith("data:image/png") for link in page.links) and "script" not in page.tags


def test_labels_stay_text_everywhere(keypoint_data, tmp_path):
    labels = {"left": '<b onclick="x">&amp;', "right": "=1+1 'q'", "circle": "[red]手"}
    for old, new in labels.items():
        shutil.copytree(keypoint_data / old, tmp_path / "data" / new)
    options = "--epochs", 30, "--set", "precision=float"
    trained = gestlet_json("train", tmp_path / "data", "-o", tmp_path / "x.gestlet", *options)
    evaluated = gestlet_json("evaluate", trained["bundle"], tmp_path / "data")
    for page in (Page(trained["report"]), Page(evaluated["report"])):
        assert all(label in page.text for label in labels.values())
    shown = gestlet("inspect", trained["bundle"]).stdout
    assert all(label in shown for label in labels.values())
    assert gestlet_lines("classify", trained["bundle"], keypoint_data / "left/p0_0.npz")[0]["label"] in labels.values()


def test_confused_classes_are_named_in_the_advice():
    summary = {
        "confusion": {"tick": {"tick": 3, "caret": 2}, "caret": {"caret": 4, "tick": 1}},
        "per_class": {"tick": {"detection_rate": 0.5}, "caret": {"detection_rate": 1.0}},
        "per_person": {},
        "clips": 10,
        "gestures": 10,
        "accuracy": 0.7,
        "false_per_gesture": 0.3,
        "false_events": 3,
    }
    advice = advise(summary, Bundle.open("starter").manifest.description)
    assert advice[0] == "“caret” and “tick” are confused (3 of the clips): record more of both."
    assert "“tick”" in advice[1] and "--save-false" in advice[2]


def test_evaluating_an_unknown_class_is_refused(keypoint_bundle, keypoint_data, tmp_path):
    shutil.copytree(keypoint_data / "left", tmp_path / "wave")
    assert "'wave', which the model does not know" in refusal("evaluate", keypoint_bundle, tmp_path)


def test_benchmarks_report_every_stage_and_can_be_compared(keypoint_bundle, tmp_path):
    for name, arguments, stage in (("a", [], "resize"), ("b", [keypoint_bundle], "model")):
        result = gestlet_json("benchmark", *arguments, "--seconds", 2, "--sustain", 0.3)
        measured = result["formats"]["onnx"]
        assert {"clock", stage, "trigger", "push"} <= set(measured["stages"]) and measured["checks_passed"]
        assert all(
            0 < times["median_ms"] <= times["p95_ms"] <= times["p99_ms"] for times in measured["stages"].values()
        )
        assert min(measured[key] for key in ("cpu_ms_per_s", "memory_mb", "startup_s", "size_bytes")) > 0
        (tmp_path / f"{name}.json").write_text(json.dumps(result))
    table = gestlet("benchmark", "--compare", tmp_path / "a.json", tmp_path / "b.json").stdout
    assert any("hyperframe-sequence" in line and "pose-stream" in line for line in table.splitlines())
    (tmp_path / "b.json").write_text("{}")
    assert "b.json is not a benchmark result" in refusal(
        "benchmark", "--compare", tmp_path / "a.json", tmp_path / "b.json"
    )


@pytest.mark.skipif(machine.is_raspberry_pi(), reason="this is a Pi")
def test_a_pi_benchmark_elsewhere_names_the_two_ways():
    message = refusal("benchmark", "--device", "pi")
    assert "on the Pi itself" in message and "--host user@pi" in message


def test_on_a_pi_the_board_temperature_and_throttling_are_reported(tmp_path, monkeypatch):
    for name, text in {
        "model": "Raspberry Pi 5 Model B\0",
        "temp": "61500\n",
        "vcgencmd": "#!/bin/sh\necho throttled=0x50005",
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "vcgencmd").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    monkeypatch.setattr(machine, "_BOARD", tmp_path / "model")
    monkeypatch.setattr(machine, "_TEMPERATURE", tmp_path / "temp")
    result = gestlet_json("benchmark", "--device", "pi", "--seconds", 1, "--sustain", 0.2)
    assert (result["board"], result["sustained"]["temperature_max_c"]) == ("Raspberry Pi 5 Model B", 61.5)
    assert result["sustained"]["throttling"] == ["under-voltage", "throttled"]
