"""The scripts that measure the published figures."""

import subprocess
import sys
from pathlib import Path

import pytest

from figures.accuracy import idle_figures, pick_clips
from gestlet import Recognizer
from gestlet.data.items import Item
from gestlet_demo.commands import SAMPLE


def clips_of(label, takes_by_person):
    return [
        Item(path=Path(label, f"{person}_{take}.mp4"), label=label)
        for person, takes in takes_by_person.items()
        for take in range(takes)
    ]


@pytest.mark.parametrize("seed", range(5))
def test_few_clips_come_from_as_many_people_as_there_are(seed):
    items = clips_of("wave", {"ann": 20, "bo": 1, "cy": 1}) + clips_of("stop", {"ann": 9, "bo": 9})
    picked = pick_clips(items, 3, seed)
    assert sorted(item.group for item in picked if item.label == "wave") == ["ann", "bo", "cy"]
    stops = [item for item in picked if item.label == "stop"]
    assert len(set(stops)) == 3
    assert {item.group for item in stops} == {"ann", "bo"}


def test_idle_figures_give_the_events_the_minutes_and_their_rate(tmp_path):
    with Recognizer.load("starter") as recognizer:
        (tmp_path / "one.mp4").symlink_to(SAMPLE)
        once = idle_figures(recognizer, tmp_path)
        (tmp_path / "two.mp4").symlink_to(SAMPLE)
        twice = idle_figures(recognizer, tmp_path)
        duration_s = recognizer.read(SAMPLE).duration_s
    assert twice["events"] == 2 * once["events"] > 0
    assert twice["minutes"] == pytest.approx(2 * duration_s / 60, rel=0.02)
    assert twice["events_per_hour"] == pytest.approx(60 * twice["events"] / twice["minutes"])


@pytest.mark.parametrize(
    "name",
    ["accuracy", "comparison", "encoder_cost", "held_shapes", "interfaces"],
)
def test_each_script_starts(name):
    command = [sys.executable, "-m", f"figures.{name}", "--help"]
    assert "Usage" in subprocess.check_output(command, text=True)
