"""What a real room does to a video model: a fan, mains light, distance, shaking, a slow camera, and other people."""

import cv2
import numpy as np
import pytest

import made
from figures.rooms import ROOMS
from gestlet import Recognizer, frames
from gestlet.pipeline import Pipeline
from gestlet_training.rendering import stances, talking, textures
from gestlet_training.rendering.actors import Person
from support import RECORDINGS, assert_fires_in_19_of_20, fired, gestlet, needs_recordings, results, today

TIMES_S = np.arange(0, 4, 1 / 15)
TWO_ARE_MISSED = pytest.mark.xfail(reason="the starter finds three of the five")


@pytest.fixture(scope="module")
def swipes():
    times_s = np.arange(0, 2.8, 1 / 15)
    return [made.filmed(made.script(["left"], scene), scene, times_s=times_s) for scene in made.SCENES]


@pytest.mark.parametrize("room", ["fan", "light bands", "half size", "shaking", "5 fps"])
def test_a_swipe_fires_once_in_a_harder_room(bundle, swipes, room):
    fewest = today(bundle, starter=14 if room == "half size" else 19, trained=10 if room == "shaking" else 13)
    rng = np.random.default_rng(0)
    assert_fires_in_19_of_20(bundle, (ROOMS[room](rng, swipe) for swipe in swipes), ["left"], today=fewest)


@pytest.mark.parametrize("room", ["fan", "light bands", "shaking"])
def test_a_harder_room_alone_fires_nothing(bundle, swipes, room):
    rng = np.random.default_rng(0)
    streams = (ROOMS[room](rng, [(swipe[0][0], time_s) for time_s in TIMES_S]) for swipe in swipes)
    assert_fires_in_19_of_20(bundle, streams, [])


@needs_recordings
@pytest.mark.parametrize(
    "name", ["plain", "fan", "light-bands", "5-fps", pytest.param("half-size", marks=TWO_ARE_MISSED)]
)
def test_five_real_gestures_in_a_row_fire_in_each_room(name):
    stream = ((frame.pixels, frame.time_s) for frame in frames(RECORDINGS / f"rooms/{name}.mp4"))
    assert fired("starter", stream) == ["left", "right", "up", "down", "circle"]


def with_screen(stream, programme):
    """`programme` plays in the top left corner, at a quarter of the size."""
    for (frame, time_s), (shown, _) in zip(stream, programme, strict=False):
        frame = frame.copy()
        frame[4:64, 4:84] = cv2.resize(shown, (80, 60), interpolation=cv2.INTER_AREA)
        yield frame, time_s


@pytest.fixture(scope="module")
def programmes(swipes):
    return [[(frame[:, ::-1], time_s) for frame, time_s in swipe] for swipe in swipes[::-1]]


def test_a_gesture_on_a_screen_does_not_distract(bundle, swipes, programmes):
    assert_fires_in_19_of_20(bundle, map(with_screen, swipes, programmes), ["left"], today=today(bundle, trained=13))


def test_a_gesture_on_a_screen_does_not_fire(bundle, swipes, programmes):
    still_hands = [[(swipe[0][0], time_s) for _, time_s in swipe] for swipe in swipes]
    assert_fires_in_19_of_20(bundle, map(with_screen, still_hands, programmes), [], today=16)


def painted(rng, people):
    """(RGB frame, time) pairs of `people`, from back to front."""
    room = textures.room(rng)[:120, :160]
    for index, time_s in enumerate(TIMES_S):
        frame = room.copy()
        for person in people:
            person.paint(frame, index, 0)
        yield cv2.cvtColor(cv2.convertScaleAbs(frame), cv2.COLOR_GRAY2RGB), time_s


def test_someone_who_talks_with_their_hands_fires_nothing(bundle):
    def talker(scene):
        rng = np.random.default_rng(scene)
        stance = talking.seated(rng, TIMES_S, 160 + 120j)
        return painted(rng, [Person(rng, stance, TIMES_S, 170, chatting=talking.chatting_hands(rng, TIMES_S[-1]))])

    assert_fires_in_19_of_20(bundle, map(talker, made.SCENES), [], today=15)


def test_of_two_people_only_the_nearer_one_counts():
    def two_people(scene):
        rng = np.random.default_rng(scene)
        far = stances.standing(rng, TIMES_S, 60 + 120j, heads=6.5, sway=0.05)
        near = stances.standing(rng, TIMES_S, 360 + 120j, heads=3.5, sway=0.1)
        near.neck.real = 115 + near.neck.real - near.neck.real[0]
        behind = Person(rng, far, TIMES_S, 170, made.script(["left"], scene))
        return painted(rng, [behind, Person(rng, near, TIMES_S, 170)])

    assert_fires_in_19_of_20("starter", map(two_people, made.SCENES), [], today=9)


def test_a_region_shuts_out_a_second_person_of_any_size(swipes):
    mirrored = [frame[:, ::-1] for frame, _ in swipes[1]]
    both = [(np.hstack([frame, other]), time_s) for (frame, time_s), other in zip(swipes[0], mirrored, strict=True)]
    assert fired("starter", both, region=(0, 0, 0.5, 1)) == ["left"]
    assert fired("starter", both, region=(0.5, 0, 1, 1)) == ["right"]


@pytest.mark.parametrize(("rate", "warnings"), [(30, 0), (4, 0), (3, 1), (1.2, 1)])
def test_a_camera_that_is_too_slow_is_named_once(swipes, caplog, rate, warnings):
    results("starter", [(swipes[0][0][0], index / rate) for index in range(40)])
    assert len(caplog.messages) == warnings
    assert all(f"Only {rate:.1f} frames a second" in message and "below 4" in message for message in caplog.messages)


def test_run_shows_that_notice(swipes, tmp_path):
    slow = made.save_video(tmp_path / "slow.mp4", [(swipes[0][0][0], index / 2) for index in range(12)])
    assert "Only 2.0 frames a second" in gestlet("run", "starter", slow).stderr


def test_a_still_room_runs_no_model_and_the_next_swipe_still_fires(swipes):
    calls = []

    def counted(stage, work):
        return lambda *given: (calls.append(stage), work(*given))[1]

    rng = np.random.default_rng(0)
    loaded = Recognizer.load("starter").pipeline
    pipeline = Pipeline(loaded.description, loaded.engine, loaded.tracker, wrap_stage=counted)
    for index in range(150):
        noisy = swipes[0][0][0] + rng.normal(0, 3, (240, 320, 1))
        pipeline.push(noisy.clip(0, 255).astype(np.uint8), index / 15)
    assert calls.count("model") <= 4 and calls.count("resize") <= 60

    def after_a_rest(swipe):  # the hand sets off at once, at any moment of a step
        rest = [(swipe[15][0], index / 15) for index in range(rng.integers(45, 48))]
        return rest + [(frame, (len(rest) + index) / 15) for index, (frame, _) in enumerate(swipe[15:])]

    assert_fires_in_19_of_20("starter", map(after_a_rest, swipes), ["left"])
