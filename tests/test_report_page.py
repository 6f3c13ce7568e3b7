"""The report's page, from made-up outcomes."""

import re
from dataclasses import replace
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest

from gestlet import InputError
from gestlet.bundle import Bundle
from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.data.spans import Span
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.report.page import check_report_path, write_report
from gestlet.evaluation.thresholds import ScoredStream
from gestlet.inputs import KeypointInput
from gestlet.skeletons import BODY

MARKUP = '<script>"{{ 7 * 7 }}"&amp;'
# The second gesture has the name of a dictionary's method, which a template could take it for.
LABELS = ("none", MARKUP, "values")
VIDEO = replace(Bundle.open("starter").manifest.description, labels=LABELS)
KEYPOINTS = replace(VIDEO, input=KeypointInput(skeleton=BODY, axes=3))
TIMES_S = np.arange(30) / 15


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.classes = []
        self.pieces = []
        self.feed(path.read_text(encoding="utf-8"))
        self.text = re.sub(r"\s+", " ", " ".join(self.pieces))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.classes.append(dict(attributes).get("class"))

    def handle_data(self, data):
        self.pieces.append(data)


def outcome(item, *, predicted=None, events=(), spans=()):
    """Of a stream that lasts a minute."""
    stream = ScoredStream(np.full((2000, 3), 0.1, np.float32), np.linspace(0, 60, 2000), spans, 60)
    return Outcome(
        item=item,
        predicted=predicted,
        confidence=0.5,
        events=list(events),
        stream=stream,
    )


OUTCOMES = [
    outcome(Item(path=Path(f"{MARKUP}_1.mp4"), label=MARKUP), predicted="values"),
    outcome(Item(path=Path("bo_1.mp4"), label="values"), predicted="values"),
    outcome(
        Item(path=Path(f"{MARKUP}.mp4")),
        events=[(MARKUP, 11), ("values", 40)],
        spans=(Span(MARKUP, 10, 11), Span("values", 20, 21)),
    ),
]


def frames(_):
    return Clip(TIMES_S, np.random.default_rng(0).integers(0, 256, (30, 160, 160), np.uint8))


def skeletons(_):
    return Clip(TIMES_S, np.random.default_rng(0).normal(size=(30, len(BODY), 3)))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "report.html"


def test_the_headlines_give_accuracy_and_false_events_an_hour_with_the_minutes(path):
    write_report(path, "Title", "Basis", VIDEO, OUTCOMES, frames)
    text = Page(path).text
    assert "50.0% accuracy" in text
    assert "50.0% gestures detected" in text
    assert "20.0 false events an hour (1 in 3.0 minutes)" in text


def test_mistakes_are_marked_in_the_matrix_and_on_the_timeline(path):
    write_report(path, "Title", "Basis", VIDEO, OUTCOMES, frames)
    classes = Page(path).classes
    for name in ("correct", "mistaken", "found", "missed", "wrong"):
        assert classes.count(name) == 1, name


@pytest.mark.parametrize(("description", "read"), [(VIDEO, frames), (KEYPOINTS, skeletons)])
def test_a_users_text_stays_text_in_every_section(path, description, read):
    write_report(path, MARKUP, MARKUP, description, OUTCOMES, read, [(MARKUP, MARKUP)])
    page = Page(path)
    assert "script" not in page.tags
    assert page.text.count(MARKUP) == page.text.count("<script>") > 10
    assert ("img" in page.tags) == (description is VIDEO)


def test_a_clip_without_keypoints_is_said_to_have_none(path):
    nobody = Clip(TIMES_S, np.full((30, len(BODY), 3), np.nan))
    write_report(path, "Title", "Basis", KEYPOINTS, OUTCOMES, lambda _: nobody)
    assert "No keypoints." in Page(path).text


@pytest.mark.parametrize("outcomes", [OUTCOMES, []])
def test_decisions_have_a_section_even_without_outcomes(path, outcomes):
    decisions = [("Mirroring", "Left and right swap."), ("Timing", "A gesture lasts 1 s.")]
    write_report(path, "Title", "Basis", VIDEO, outcomes, frames, decisions)
    section = Page(path).text.partition("What training decided")[2]
    assert "Mirroring Left and right swap. Timing A gesture lasts 1 s." in section


def test_without_decisions_there_is_no_such_section(path):
    write_report(path, "Title", "Basis", VIDEO, OUTCOMES, frames)
    assert "What training decided" not in Page(path).text


@pytest.mark.parametrize("line_ending", ["\n", "\r\n"])
def test_a_report_of_513ab00_or_of_today_is_replaced(path, line_ending):
    path.write_text(
        '<!doctype html>\n<html lang="en"><meta charset="utf-8"><meta name="viewport" '
        'content="width=device-width"><title>Old</title>',
        newline=line_ending,
    )
    for title in ("Newer", "Newest"):
        write_report(path, title, "Basis", VIDEO, [], frames)
        assert path.read_text(encoding="utf-8").startswith("<!doctype html>")
        assert title in Page(path).text


def test_any_other_page_is_left_alone(path):
    path.write_text('<!doctype html>\n<html lang="en"><title>Mine</title>')
    with pytest.raises(InputError, match="was not written by Gestlet"):
        check_report_path(path, "Move it.")
