import itertools
from types import SimpleNamespace

import numpy as np
import pytest
import torch

import made
from gestlet import InputError, Recognizer
from gestlet.inputs import KeypointInput
from gestlet.keypoints.mediapipe_results import from_mediapipe
from gestlet.keypoints.points import conform
from gestlet.skeletons import BODY, HAND, HANDS, KINECT_20, MEDIAPIPE_33, Skeleton, to_body
from gestlet.stepper import Stepper
from gestlet_export.capture import torch_engine
from gestlet_training.fit.playing import player
from gestlet_training.models.design import SWITCHES
from gestlet_training.models.reference.pose_transformer import PoseTransformer
from gestlet_training.models.table import MODELS
from support import fired, gestlet_lines, refusal, results, scores

ORDER = ["left", "right", "circle"]


@pytest.fixture(scope="module")
def stream():
    return made.skeletons(made.script(ORDER))


def test_a_keypoint_file_runs_from_the_command_line(keypoint_bundle, stream, tmp_path):
    events = gestlet_lines("run", keypoint_bundle, made.save_keypoints(tmp_path / "a.npz", stream))
    assert [event["label"] for event in events] == ORDER
    assert set(events[0]) == {"label", "score", "time_s", "start_s", "end_s"}


def test_size_and_place_do_not_matter(keypoint_bundle, stream):
    moved = [(points * 700 + [300, -2000, 50], time_s) for points, time_s in stream]
    assert np.allclose(scores(keypoint_bundle, moved), scores(keypoint_bundle, stream), atol=0.01)


@pytest.mark.parametrize(("rate", "duration_s"), [(10, 0.8), (15, 0.8), (60, 0.8), (30, 0.55), (30, 1.3)])
def test_the_cameras_rate_and_the_persons_speed_do_not_matter(keypoint_bundle, rate, duration_s):
    plan = made.script(ORDER, 1, duration_s)
    assert fired(keypoint_bundle, made.skeletons(plan, 1, np.arange(0, plan.duration_s, 1 / rate))) == ORDER


def test_a_mirrored_skeleton_gives_the_same_scores_when_declared(keypoint_bundle, stream):
    selfie = [(points[BODY.mirror_order()] * [-1, 1, 1], time_s) for points, time_s in stream]
    assert np.allclose(scores(keypoint_bundle, selfie, mirrored=True), scores(keypoint_bundle, stream), atol=1e-4)


def test_lost_frames_still_give_the_events(keypoint_bundle, stream):
    lost = np.random.default_rng(0).random(len(stream)) < 0.3
    assert (
        fired(keypoint_bundle, [(None if gone else points, t) for gone, (points, t) in zip(lost, stream, strict=True)])
        == ORDER
    )


@pytest.mark.parametrize("nobody", [None, np.full((25, 3), np.nan), np.full((25, 3), np.inf), np.zeros((25, 3))])
def test_absence_gives_finite_scores_and_no_event(keypoint_bundle, stream, nobody):
    coming_and_going = [(stream[0][0] if index // 40 % 2 else nobody, index / 30) for index in range(300)]
    got = results(keypoint_bundle, coming_and_going)
    assert not any(result.event for result in got)
    assert np.isfinite([list(result.scores.values()) for result in got]).all()


def test_an_upper_body_alone_works(keypoint_bundle, stream):
    hidden = np.isin(np.arange(25), range(12, 20))[:, None]
    assert fired(keypoint_bundle, [(np.where(hidden, np.nan, points), time_s) for points, time_s in stream]) == ORDER


def test_a_held_pose_fires_once(keypoint_bundle):
    assert fired(keypoint_bundle, made.skeletons(made.script(["left"], rest_s=5))) == ["left"]


def test_another_joint_order_is_refused_naming_both(keypoint_bundle, stream, tmp_path):
    with pytest.raises(InputError, match=r"have right_thumb, right_hand_tip.*order: spine_base, spine_mid"):
        Recognizer.load(keypoint_bundle).push_keypoints(stream[0][0], 0, joints=BODY.joints[::-1])
    path = made.save_keypoints(tmp_path / "a.npz", stream, Skeleton(BODY.joints[::-1], BODY.parents))
    assert "Reorder the points" in refusal("classify", keypoint_bundle, path)


def test_the_wrong_kind_of_input_is_named(keypoint_bundle, stream):
    with pytest.raises(InputError, match="no tracker"):
        Recognizer.load(keypoint_bundle).push(np.zeros((48, 64, 3), np.uint8), 0)
    with pytest.raises(InputError, match="reads video"):
        Recognizer.load("starter").push_keypoints(stream[0][0], 0)
    with pytest.raises(InputError, match=r"\[25, 3\], got \[25, 2\]"):
        Recognizer.load(keypoint_bundle).push_keypoints(stream[0][0][:, :2], 0)


@pytest.mark.parametrize("source", [KINECT_20, MEDIAPIPE_33])
def test_kinect_and_mediapipe_points_land_on_the_joints_of_their_name(source):
    points = np.random.default_rng(0).normal(size=(len(source), 3)).astype(np.float32)
    body = dict(zip(BODY.joints, conform(points, None, BODY, 3), strict=True))
    named = dict(zip(source.joints, points, strict=True))
    assert len(body.keys() & named.keys()) >= 14
    assert all(np.allclose(body[name], named[name]) for name in body.keys() & named.keys())
    if source is MEDIAPIPE_33:
        assert np.allclose(body["spine_base"], (named["left_hip"] + named["right_hip"]) / 2)
        assert np.allclose(body["right_hand"], points[[16, 18, 20]].mean(0))


def marks(count, x, visibility=None):
    return [SimpleNamespace(x=x, y=0.5, z=0.1, visibility=visibility) for _ in range(count)]


def test_mediapipe_results_come_out_on_one_scale_with_missing_points_marked():
    hands = SimpleNamespace(hand_landmarks=[marks(21, 0.25)], handedness=[[SimpleNamespace(category_name="Right")]])
    pose = SimpleNamespace(pose_landmarks=[marks(23, 0.5, 0.9) + marks(10, 0.5, 0.1)])
    points = from_mediapipe((pose, hands), (640, 480), BODY + HANDS)
    assert points[4].tolist() == [320, 240, 64] and np.isnan(points[12:20]).all()
    assert np.isnan(points[25:46]).all() and points[46].tolist() == [160, 240, 64]
    assert np.isnan(to_body(np.full((33, 3), np.nan), MEDIAPIPE_33)).all()
    with pytest.raises(InputError, match="image_size"):
        from_mediapipe(hands, None, HAND)
    with pytest.raises(InputError, match="results for hands, but the model reads body"):
        from_mediapipe(hands, (640, 480), BODY)


SKELETONS = [(BODY, 3), (BODY + HANDS, 2), (Skeleton(("tip",), (-1,)), 2), (Skeleton(("a", "b", "c"), (-1, -1, -1)), 3)]


@pytest.mark.parametrize("model", [name for name, model in MODELS.items() if model.reads == "keypoints"])
@pytest.mark.parametrize(("skeleton", "axes"), SKELETONS, ids=["body", "body+hands", "one point", "loose points"])
def test_streaming_gives_the_scores_of_the_whole_clip_for_any_skeleton(model, skeleton, axes):
    saved = made.untrained(model, KeypointInput(skeleton=skeleton, axes=axes))
    ticks = saved.stream.copy()
    ticks[5:8] = 0
    whole = player(saved.network, saved.description)(ticks)
    stepped = Stepper(torch_engine(saved.job().module), saved.description).play(ticks)
    assert np.allclose([step.scores for step in stepped], [step.scores for step in whole], atol=1e-4)


EVERY_CHOICE = [chosen for count in range(5) for chosen in itertools.combinations(SWITCHES, count)]


@pytest.mark.parametrize("switches", EVERY_CHOICE, ids="+".join)
def test_padded_frames_leak_through_no_switch(switches):
    torch.manual_seed(0)
    model, points = PoseTransformer(BODY, 3, switches).eval(), torch.randn(3, 128, 25, 3)
    mask = torch.arange(128) < torch.tensor([[128], [40], [0]])
    out = model(points.masked_fill(~mask[..., None, None], torch.nan), mask)
    assert out.isfinite().all()
    assert torch.allclose(out[1], model(points[1:2, :40], mask[1:2, :40])[0], atol=1e-4)


def test_each_switch_feeds_what_it_names():
    points, fed = torch.randn(1, 4, 25, 3), {}
    for switch in SWITCHES:
        model = PoseTransformer(BODY, 3, [switch]).eval()
        model.project.register_forward_pre_hook(
            lambda _, given, switch=switch: fed.update({switch: given[0].reshape(4, 25, -1)})
        )
        model(points, torch.ones(1, 4))[0, 0].backward()
        assert all(weight.grad is not None for weight in model.parameters())
    assert torch.allclose(fed["motion"][1:, :, 3:], 5 * points[0].diff(dim=0), atol=1e-5)
    assert torch.allclose(fed["bones"][:, 5, 3:], 3 * (points[0, :, 5] - points[0, :, 4]), atol=1e-5)
    assert fed["spatial-attention"].shape == (4, 25, 16) and fed["attention-pooling"].shape == (4, 25, 3)


def test_the_width_must_divide_by_the_heads():
    with pytest.raises(ValueError, match=r"\(130\) must divide by the heads \(4\)"):
        PoseTransformer(BODY, 3, width=130)
