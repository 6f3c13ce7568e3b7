"""The host's part of the hand tracker: its decisions on made-up scenes, and the vectors that every host must pass."""

import functools

import numpy as np
import pytest

from gestlet.pixels import RGB, FrameFormat
from gestlet.tracking.crops import Crop, Picture
from gestlet.tracking.graphs import CropGraph, Graphs
from gestlet.tracking.hands import HandFollower
from gestlet.tracking.pointer import SteadyHand
from stand_in_hands import Scene, Square, as_outputs, drawn, slots
from support import vectors

RATE = 15


def test_a_still_empty_scene_is_searched_seldom_and_a_change_at_once():
    scene = Scene(2)
    for at in range(10 * RATE):
        assert scene.show([], at / RATE, [[0, 0, 40, 40]] * (at >= 9.6 * RATE)) == [None, None]
    assert [time_s for time_s in scene.times_of("detector") if time_s > 0] == [3, 9, 9.6, 9.6667, 9.7333]


def test_endless_movement_gets_three_searches_a_second_and_a_hand_is_still_found():
    scene = Scene(1)
    for at in range(11 * RATE):
        found = scene.show(
            [Square(250, 60)] * (at >= 10 * RATE), at / RATE, [[at % 9 * 10, 150, at % 9 * 10 + 40, 230]]
        )
    assert sum(5 <= time_s < 10 for time_s in scene.times_of("detector")) == pytest.approx(15, abs=1)
    assert found == [[250, 60]]


def test_a_far_hand_that_the_whole_picture_hides_is_found_by_its_movement():
    scene = Scene(1)
    found = [scene.show([Square(250, 40 + 3 * at, 24)], at / RATE)[0] for at in range(6)]
    assert found[0] is None and found[-1] == [250, 55]


def test_a_small_movement_gets_the_closest_look():
    scene = Scene(1)
    found = [scene.show([Square(250, 40 + 3 * at, 16)], at / RATE)[0] for at in range(6)]
    assert found[0] is None and found[-1] == [250, 55]


def test_a_still_hand_is_read_about_twice_a_second_and_a_moving_one_each_time():
    scene = Scene(1)
    for at in range(4 * RATE):
        x = 100 + 4 * max(at - 3 * RATE + 1, 0)
        assert scene.show([Square(x, 100)], at / RATE) == [[x, 100]]
    reads = np.histogram(scene.times_of("landmarks"), [1, 3, 4])[0]
    assert reads.tolist() == [4, RATE]


def test_a_slow_hand_is_read_in_every_second_frame_and_carried_on_in_between():
    scene = Scene(1)
    places = [60 + 4 * at for at in range(2 * RATE)]
    found = [scene.show([Square(x, 100, 120)], at / RATE)[0][0] for at, x in enumerate(places)]
    assert found == pytest.approx(places, abs=0.05)
    assert sum(time_s >= 1 for time_s in scene.times_of("landmarks")) == pytest.approx(RATE / 2, abs=1)


def test_a_cameras_noise_starts_no_search():
    rng, scene = np.random.default_rng(0), Scene(2)
    scene.show([], 0)
    for at in range(1, 2 * RATE):
        scene.follower.follow(Picture(rng.normal(60, 5, (240, 320, 3)).astype(np.uint8), RGB), at / RATE)
    assert len(scene.times_of("detector")) == 4  # those of the first frame


def test_a_quickening_hand_stays_in_its_crop():
    scene = Scene(1)
    places = [20 + 4 * at * at for at in range(9)]  # at last it moves a whole crop in each frame
    assert [scene.show([Square(x, 100)], at / RATE)[0][0] for at, x in enumerate(places)] == places
    assert len(scene.times_of("landmarks")) <= len(places) + 1  # never lost, and read twice at most once


def test_hands_keep_their_slots_while_handedness_flickers():
    scene = Scene(2)
    for at in range(30):
        right, left = Square(40 + 8 * at, 70, right=(at + 1) % 2), Square(280 - 8 * at, 170, right=at % 2)
        assert scene.show([right, left], at / RATE) == [[left.x, left.y], [right.x, right.y]]


def test_a_hand_that_returns_gets_its_old_slot_whatever_its_side_seems():
    scene = Scene(2)
    shown = [[Square(90, 90, right=1)]] * 3 + [[]] * 5 + [[Square(95, 90, right=0)]] * 3
    found = [scene.show(squares, at / RATE) for at, squares in enumerate(shown)]
    assert (found[2], found[7], found[-1]) == ([None, [90, 90]], [None, None], [None, [95, 90]])


@pytest.mark.parametrize(("side", "winner"), [(120, [220, 140]), (60, [60, 60])])
def test_a_larger_hand_takes_over_and_one_of_the_same_size_does_not(side, winner):
    scene = Scene(1)
    for at in range(2 * RATE):
        found = scene.show([Square(60, 60, 50), Square(220, 140, side)][: 1 + (at >= RATE)], at / RATE)
    assert found == [winner]


def test_a_hand_far_behind_does_not_pass_for_the_second_hand():
    scene = Scene(2)
    for at in range(2 * RATE):
        found = scene.show([Square(60, 60, 48, right=0), Square(220, 140, 150)][: 1 + (at >= RATE)], at / RATE)
    assert found == [None, [220, 140]]


def test_what_never_looks_quite_like_a_hand_is_let_go():
    scene = Scene(1)
    found = [
        scene.show([Square(100 + 3 * at, 100, presence=0.6, score=0.3 if at else 0.9)], at / RATE)[0] for at in range(8)
    ]
    assert [place is not None for place in found] == [True] * 3 + [False] * 5


def test_two_tracks_that_slide_onto_one_hand_become_one():
    scene = Scene(2)
    assert None not in scene.show([Square(100, 100, right=0), Square(120, 100)], 0)
    assert scene.show([Square(110, 100)], 1 / RATE).count(None) == 1


@vectors("crops")
def test_crop_vectors(case):
    rows = case["height"] * 3 // 2 if case["format"] == "nv12" else case["height"]
    shape = (rows, case["row_stride"], *[len(case["format"])] * (case["format"] not in ("gray", "nv12")))
    data = (np.arange(np.prod(shape)) * case["multiplier"] + case["offset"]) % case["modulus"]
    options = {name: case[name] for name in ("rotation", "mirrored", "width", "region")}
    picture = Picture(data.astype(np.uint8).reshape(shape), FrameFormat(pixel_format=case["format"], **options))
    assert picture.rgb(Crop.from_array(np.array(case["crop"])), case["size"]).ravel().tolist() == case["pixels"]


@vectors("slots")
def test_slot_vectors(case):
    calls = []

    def replay(graph, pixels, crop):
        call = calls.pop(0)
        assert (graph, crop[0].tolist()) == (call["graph"], pytest.approx(call["crop"], abs=0.01))
        return as_outputs(call["answer"])

    graphs = Graphs(*(CropGraph(functools.partial(replay, name), 4) for name in ("detector", "landmarks")))
    follower = HandFollower(graphs, case["hands"])
    for frame in case["frames"]:
        calls += frame["calls"]
        assert slots(follower.follow(drawn(frame["boxes"]), frame["time_s"])) == frame["slots"]
        assert follower.is_right == frame["is_right"] and not calls


@vectors("pointer")
def test_pointer_vectors(case):
    steady = SteadyHand()
    for frame in case["frames"]:
        hand = steady.update(
            np.reshape(frame["points"], (21, 3)), True, (case["width"], case["height"]), frame["time_s"]
        )
        assert (*hand.pointer, hand.pinch) == pytest.approx((*frame["pointer"], frame["pinch"]), abs=1e-4)


def test_the_pointer_is_steadier_than_the_fingertip_at_rest_and_keeps_up_in_a_swipe():
    rng, steady = np.random.default_rng(0), SteadyHand()
    shape = np.zeros((21, 3))
    shape[[5, 9, 13, 17], 1], shape[8, 1] = -50, -90
    path = np.r_[np.full(60, 100), 100 + 20 * np.arange(1, 16)]  # then six palm lengths a second
    noisy = [shape + np.array([x, 200, 0]) + rng.normal(0, 1.5, (21, 3)) for x in path]
    got = np.array([640 * steady.update(hand, True, (640, 480), at / RATE).pointer[0] for at, hand in enumerate(noisy)])
    assert np.diff(got[15:60]).std() < np.diff([hand[8, 0] for hand in noisy[15:60]]).std() / 3
    assert np.abs(got - path)[-10:].max() < 10  # half a frame
