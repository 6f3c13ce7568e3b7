"""`--start-from` adds gestures to a model without losing the old ones, and odd data is named before training."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import made
from gestlet import Recognizer
from gestlet.data.dataset import list_dataset
from gestlet.skeletons import HAND
from gestlet.stepper import Stepper
from gestlet_demo.commands import SAMPLE
from gestlet_training.earlier import inherit
from gestlet_training.fit.playing import player
from gestlet_training.models.default.hyperframe_sequence import HyperframeSequence
from gestlet_training.plan.notices import notices
from gestlet_training.settings import Settings
from stored.copies import stored_copy
from support import float_figures, float_pipeline, unexported

OLD = ("fist", "left", "palm", "right", "up", "victory")


def with_horns(root, people=range(4), label="horns"):
    for person in people:
        for take in range(2):
            stream = made.shown_hands([("horns", 1)], [person, take, len(label)])
            made.save_keypoints(root / label / f"p{person}_{take}.npz", stream, HAND)
    return root


@pytest.mark.slow
def test_a_gesture_is_added_from_its_own_clips_alone(pose_training, tmp_path):
    notes = []
    data = with_horns(tmp_path / "data")
    trained = unexported(data, tmp_path, notes, start_from=Path(pose_training["checkpoint"]), epochs=80)
    assert "no clips of fist, left, palm, right, up, victory" in notes[0] and "They are kept" in notes[0]
    assert trained.description.gestures == tuple(sorted([*OLD, "horns"]))
    assert trained.description.held_poses == ("fist", "horns", "palm", "victory")
    new = with_horns(made.pose_folder(tmp_path / "new", people=3, first_seed=100), range(100, 103))
    found = float_figures(trained, new)
    assert found["detection_rate"] >= 0.95 and found["false_per_gesture"] <= 0.05


@pytest.mark.slow
def test_people_whom_the_old_model_knows_are_not_tested_on_it(pose_training, pose_data, tmp_path):
    data = shutil.copytree(pose_data, tmp_path / "data")
    options = {"start_from": Path(pose_training["checkpoint"]), "epochs": 1}
    known = unexported(data, tmp_path, **options)
    # One update cannot learn six gestures. Only the old model would know them.
    assert known.estimate["accuracy"] < 0.9 and known.check["detection_rate"] >= 0.9
    assert "so the trials start without it" in {each.topic: each.sentence for each in known.decisions}["Held out"]

    made.pose_folder(data, people=1, first_seed=100)
    new = unexported(data, tmp_path, **options)
    assert new.held_out == "the people or scenes p50" and new.estimate["accuracy"] >= 0.9


@pytest.mark.slow
def test_a_gesture_is_added_to_the_starter(tmp_path):
    data = made.video_folder(tmp_path / "data", people=4, takes=2, labels=["vee"], quality=0)
    trained = unexported(data, tmp_path, start_from="starter", epochs=8)
    pipeline = float_pipeline(trained)
    right = 0
    for scene in range(4):
        for label in ("left", "right", "up", "down", "circle", "vee"):
            pipeline.reset()
            outcome = [pipeline.push(*frame) for frame in made.quickly_filmed(made.script([label], scene), scene)]
            right += [result.event.label for result in outcome if result.event] == [label]
    assert right >= 22


def test_the_starters_weights_are_those_of_its_bundle():
    earlier = inherit(Settings(start_from="starter"))[1]
    network = HyperframeSequence(classes=6, window=earlier.description.timing.window).eval()
    network.load_state_dict(earlier.weights)
    ticks = Recognizer.load("starter").read(SAMPLE).data[::2]
    bundled = Stepper(Recognizer.load("starter").pipeline.engine, earlier.description).play(ticks)
    floats = player(network, earlier.description)(ticks)
    assert np.abs(np.subtract([step.scores for step in bundled], [step.scores for step in floats])).mean() < 0.01


def test_a_released_checkpoint_keeps_the_gestures_that_it_has_examples_of_and_names_the_others(tmp_path):
    """The stored checkpoint was cut down to one clip, of a circle."""
    earlier = stored_copy("keypoints.checkpoint", tmp_path)
    for seed in range(4):
        made.save_keypoints(tmp_path / f"data/up/p{seed}_1.npz", made.skeletons(made.script(["up"], seed), seed))
    notes = []
    kept, dropped = (
        unexported(tmp_path / "data", tmp_path, notes, start_from=earlier, epochs=1, keep=k) for k in (None, False)
    )
    assert kept.description.gestures == ("circle", "up") and dropped.description.gestures == ("up",)
    assert any("It holds no example of left, right" in note for note in notes)


def notices_of(root, names, events=None, **settings):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).touch()
    if events:
        (root / "events.csv").write_text(f"file,label,start_s,end_s\n{events}")
    settings, earlier = inherit(Settings(**settings))
    return list(notices(list_dataset(root), earlier, settings))


def test_ordinary_data_gets_no_notice(tmp_path):
    assert notices_of(tmp_path, ["a/anna_1.mp4", "a/ben_1.mp4", "none/anna_1.mp4"]) == []


@pytest.mark.parametrize(
    ("names", "events", "message"),
    [
        (["a/anna_1.mp4", "a/ben_1.mp4", "b/anna_1.mp4"], None, "only one example of b."),
        (["x.mp4", "y.mp4"], "x.mp4,a,0,1\nx.mp4,a,2,3", "no row for y.mp4"),
        (["left/03_left.mp4", "left/04_left.mp4"], None, "such as 03_left.mp4 begin with a number"),
    ],
)
def test_odd_data_is_named(tmp_path, names, events, message):
    (notice,) = notices_of(tmp_path, names, events)
    assert message in notice


def test_several_other_gestures_are_a_new_task_and_the_old_ones_are_named(tmp_path):
    earlier = stored_copy("keypoints.checkpoint", tmp_path)
    (notice,) = notices_of(tmp_path / "data", ["a/p_1.npz", "a/q_1.npz", "b/p_1.npz", "b/q_1.npz"], start_from=earlier)
    assert "left" in notice and "will not know them" in notice and "keep=true" in notice
