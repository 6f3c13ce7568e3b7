"""Training without `--input` tries video, hands and body, and says how well its choice should do."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import made
from gestlet.clips import Clip
from gestlet.data.dataset import list_dataset
from gestlet.data.items import Item
from gestlet.data.spans import Span
from gestlet.evaluation.evaluator import Outcome
from gestlet.evaluation.thresholds import ScoredStream
from gestlet.outputs.progress import Progress
from gestlet_training import choice
from gestlet_training.advice import advice
from gestlet_training.data.takes import Take
from gestlet_training.fit.estimate import ranges
from gestlet_training.fit.fitter import Fitter
from gestlet_training.fit.trials import HeldOut
from gestlet_training.plan import input as inputs
from gestlet_training.settings import Settings
from support import RECORDINGS, needs_recordings, planned, unexported


@pytest.fixture
def chosen(few_clips, monkeypatch):
    """Runs the choice on made-up results of the trials, and gives the winner and the inputs that were tried."""
    plan = planned(few_clips)
    monkeypatch.setattr(choice, "why_not_tracked", lambda *_: "")
    monkeypatch.setattr(choice, "live_cost_ms", lambda _: 1.0)

    def choose(detected, **given):
        def trial(items, settings, *_):
            name = settings.input or "video"
            spec = plan.data.spec if name == "video" else inputs._tracked_input(inputs._TRACKING[name])
            figures = {"detection_rate": detected[name], "false_per_gesture": 0}
            return choice.Tried(replace(plan, data=replace(plan.data, spec=spec)), [], HeldOut(figures=figures))

        monkeypatch.setattr(choice, "_try", trial)
        best, rows = choice.try_inputs(list_dataset(few_clips), None, Fitter(Settings(**given), None))
        assert [row.input for row in rows if row.chosen] in ([], [best.plan.data.spec.name])
        return best.plan.data.spec.name, [row.input for row in rows if row.figures]

    return choose


def test_the_best_input_wins_and_the_cheaper_one_wins_a_tie(chosen):
    assert chosen({"video": 0.6, "hands": 0.9, "body": 0.93}) == ("hands", ["video", "hands", "body"])
    assert chosen({"video": 0.8, "hands": 0.83, "body": 0.2}) == ("video", ["video", "hands", "body"])
    assert chosen({"video": 0.3, "hands": 0.2, "body": 0.8}) == ("body", ["video", "hands", "body"])


def test_an_input_that_could_not_win_is_not_tried(chosen):
    assert chosen({"video": 0.97}) == ("video", ["video"])


@pytest.mark.parametrize("given", [{"input": "video"}, {"model": "hyperframe-sequence"}, {"design": {"shapes": True}}])
def test_settings_that_belong_to_video_leave_no_choice(chosen, given):
    assert chosen({"video": 0.1}, **given) == ("video", [])


def test_the_choice_downloads_nothing_and_skips_a_tracker_that_finds_nobody(tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_MODELS", str(tmp_path))
    made.bar_folder(tmp_path / "data", ["left", "right"], clips=2, first_seed=0)
    items = list_dataset(tmp_path / "data")
    assert "--input body" in inputs.why_not_tracked("body", items, Progress())
    assert "a hand in only 0 of 4 files" in inputs.why_not_tracked("hands", items, Progress())


@pytest.mark.slow
@needs_recordings
def test_real_hand_shapes_get_a_hand_model(tmp_path, monkeypatch):
    monkeypatch.setenv("GESTLET_MODELS", str(tmp_path))
    for label in ("ok", "victory", "love-you"):
        (tmp_path / "data").mkdir(exist_ok=True)
        (tmp_path / "data" / label).symlink_to(RECORDINGS / "poses/train" / label)
    notes = []
    trained = unexported(tmp_path / "data", tmp_path, notes, epochs=60)
    video, hands, body = trained.comparison
    assert trained.description.input.name == "hands" and hands.chosen and body.skipped
    assert 0 < video.cpu_ms_per_s < hands.cpu_ms_per_s and video.figures["gestures"] == hands.figures["gestures"]
    assert hands.text in notes and hands.text in trained.report.read_text(encoding="utf-8")


def test_hands_are_counted_in_every_recording(tmp_path, monkeypatch):
    rows = ["file,label,start_s,end_s"]
    for name, label in (("a_1.mp4", "clap"), ("b_1.mp4", "wave")):
        (tmp_path / name).touch()
        rows.append(f"{name},{label},0,1")
    (tmp_path / "events.csv").write_text("\n".join(rows))

    def tracked(item):
        points = np.ones((15, 42, 2), np.float32)
        points[:, :21] = 1 if item.name == "a_1.mp4" else np.nan
        return Take(item=item, digest="", open=lambda: Clip(np.arange(15) / 15, points), duration_s=1, spans=item.spans)

    monkeypatch.setattr(inputs, "read_takes", lambda items, *_: [tracked(item) for item in items])
    items = list_dataset(tmp_path)
    for files, hands in ((items, 2), (items[1:], 1)):
        assert inputs.choose_input(files, Settings(input="hands"), Progress()).spec.tracking.hands == hands


def outcomes(right_by_person, clips=20):
    """Each person's clips of `wave`, of which that many are named and detected."""
    stream = ScoredStream(np.zeros((0, 2)), np.zeros(0), [Span("wave", 0, 1)], 3)
    return [
        Outcome(
            item=Item(path=Path(f"p{person}_{clip}.mp4"), label="wave"),
            predicted="wave" if clip < right else "other",
            confidence=1,
            events=[("wave", 1)] if clip < right else [],
            stream=stream,
        )
        for person, right in enumerate(right_by_person)
        for clip in range(clips)
    ]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.integers(0, 20), min_size=1, max_size=4))
def test_a_range_lies_between_0_and_1_and_is_at_most_25_points_wide(right):
    for found in ranges(outcomes(right), by_people=True).values():
        assert 0 <= found.low < found.high <= min(found.low + 0.2501, 1)


def test_one_faultless_person_is_no_promise_and_more_people_narrow_the_range():
    one, five = (ranges(outcomes([20] * count), by_people=True)["accuracy"] for count in (1, 5))
    assert one.low < 0.9 < five.low and one.high == five.high == 1


def test_people_who_differ_much_make_the_range_rough():
    assert ranges(outcomes([20, 8]), by_people=True)["accuracy"].is_rough
    assert not ranges(outcomes([19, 19, 18]), by_people=True)["accuracy"].is_rough


def test_the_range_holds_for_most_made_up_groups_of_new_people():
    rng = np.random.default_rng(0)
    inside = 0
    for _ in range(100):
        abilities = rng.beta(17, 2, 8)
        found = ranges(outcomes(rng.binomial(20, abilities[:3])), by_people=True)["accuracy"]
        inside += found.low <= abilities[3:].mean() <= found.high
    assert inside >= 85


def test_advice_is_given_only_where_the_trials_went_badly_and_claims_no_untried_input():
    assert advice(outcomes([19, 18]), ["wave"], could_compare=True) is None
    assert "worst on wave" in advice(outcomes([9, 8]), ["wave"], could_compare=False)
    assert "training compares" in advice(outcomes([9, 8]), ["wave"], could_compare=True)
