"""What a camera and a person do to a video model, for the starter and for one trained without `none` clips.

Neither is perfect, and the trained one differs a little between CPUs, so the hard cases need 19 of 20 scenes.
"""

import gc
import tracemalloc
from pathlib import Path

import cv2
import numpy as np
import pytest

import made
from gestlet import GestletError, InputError, Recognizer
from gestlet.pixels import FrameFormat
from gestlet.stepper import Stepper
from gestlet.tracking.crops import Picture
from gestlet_export.capture import torch_engine
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.fit.playing import player
from gestlet_training.rendering.scripts import chained_script, repeated_script
from support import assert_fires_in_19_of_20, expect_19_of_20, fired, results, scores, today


@pytest.fixture(scope="module")
def swipe():
    return made.filmed(made.script(["left"]))


def later(stream, by_s):
    return [(frame, time_s + by_s) for frame, time_s in stream]


def test_gestures_that_differ_only_in_frame_order_are_told_apart(bundle, swipe):
    backwards = [(frame, time_s) for (frame, _), (_, time_s) in zip(swipe[::-1], swipe, strict=True)]
    assert (fired(bundle, swipe), fired(bundle, backwards)) == (["left"], ["right"])


def test_a_swipe_gives_one_event_in_time_whose_median_start_and_end_are_right(bundle):
    streams = (later(made.quickly_filmed(made.script(["left"], scene), scene), 100) for scene in made.SCENES)
    events = [result.event for stream in streams for result in results(bundle, stream) if result.event]
    assert len(events) >= 16 and all(101.4 < event.time_s < 102.3 for event in events)
    assert np.median([(event.start_s, event.end_s) for event in events], 0) == pytest.approx([101, 101.8], abs=0.4)
    expect_19_of_20(len(events))


@pytest.mark.parametrize("label", ["left", "right", "circle"])
def test_a_gesture_in_portrait_fires(bundle, label):
    streams = (made.quickly_filmed(made.script([label], scene), scene, size=(120, 160)) for scene in made.SCENES)
    assert_fires_in_19_of_20(bundle, streams, [label], today=today(bundle, trained=16))


def test_a_selfie_stream_gives_the_same_scores_when_declared(swipe):
    selfie = [(frame[:, ::-1], time_s) for frame, time_s in swipe]
    assert scores("starter", selfie, mirrored=True) == scores("starter", swipe)
    assert fired("starter", selfie) == ["right"]


@pytest.mark.parametrize("rate", [10, 15, 30, 60])
def test_any_frame_rate_with_jitter_and_drops_gives_the_right_events(bundle, rate):
    def filmed(scene):
        plan, rng = made.script(["right", "circle"], scene, 1.0), np.random.default_rng([rate, scene])
        times_s = np.arange(0, plan.duration_s, 1 / rate)
        times_s = (times_s + rng.uniform(0, 0.4 / rate, len(times_s)))[rng.random(len(times_s)) > 0.1]
        return made.filmed(plan, scene, times_s=times_s, size=(160, 120))

    assert_fires_in_19_of_20(bundle, map(filmed, made.SCENES), ["right", "circle"], today=today(bundle, trained=14))


@pytest.mark.parametrize("odd_s", [0.5, 0.2, -50, 1e9, 60])
def test_an_odd_timestamp_or_a_gap_fires_nothing_and_the_next_gesture_works(bundle, swipe, odd_s):
    stream = [*swipe[:16], (swipe[-1][0], odd_s), *swipe[16:]]
    assert fired(bundle, stream) == ["left"]


@pytest.mark.parametrize(("factor", "unit"), [(1e3, "milliseconds"), (1e6, "microseconds"), (1e9, "nanoseconds")])
def test_a_wrong_unit_of_time_is_named(swipe, factor, unit):
    with pytest.raises(InputError, match=unit):
        fired("starter", [(frame, time_s * factor) for frame, time_s in swipe])


def test_a_frame_counter_is_named(swipe):
    with pytest.raises(InputError, match="frame counter"):
        fired("starter", [(frame, index) for index, (frame, _) in enumerate(swipe)])


@pytest.mark.parametrize("time_s", [None, "now", float("nan")])
def test_a_time_that_is_no_number_is_named(swipe, time_s):
    with pytest.raises(InputError, match=f"time_s must be a finite number of seconds, got {time_s!r}"):
        fired("starter", [(swipe[0][0], time_s)])


def test_time_that_stands_still_is_named(swipe):
    with pytest.raises(InputError, match="not advanced"):
        fired("starter", [(swipe[0][0], 0)] * 400)


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        (np.zeros((240, 320), np.uint8), r"\[H, W, 3\], got \[240, 320\]"),
        (np.zeros((240, 320, 4), np.uint8), "pixel_format"),
        (np.zeros((0, 0, 3), np.uint8), "0×0"),
        (np.zeros((240, 320, 3), np.float32), "float32"),
        (None, "NoneType"),
    ],
)
def test_one_bad_frame_is_refused_and_the_next_works(swipe, frame, message):
    with Recognizer.load("starter") as recognizer:
        events = []
        for good, time_s in swipe:
            with pytest.raises(InputError, match=message):
                recognizer.push(frame, time_s)
            events.append(recognizer.push(good, time_s).event)
    assert [event.label for event in events if event] == ["left"]


def test_a_reused_or_non_contiguous_buffer_gives_the_same_scores(swipe):
    buffer = np.zeros((240, 640, 3), np.uint8, order="F")[:, ::2]

    def reusing():
        for frame, time_s in swipe:
            buffer[:] = frame
            yield buffer, time_s

    assert scores("starter", reusing()) == scores("starter", swipe)


def converted(rgb, pixel_format, stride):
    """The frame in another format, with its rows padded to `stride` with junk."""
    height, width = rgb.shape[:2]

    def padded(plane, length):
        return np.pad(plane, [(0, 0), (0, length - plane.shape[1]), (0, 0)][: plane.ndim], constant_values=231)

    if pixel_format not in ("nv12", "nv21", "i420"):
        return padded(
            rgb if pixel_format == "rgb" else cv2.cvtColor(rgb, getattr(cv2, f"COLOR_RGB2{pixel_format.upper()}")),
            stride,
        )
    luma, chroma = np.split(cv2.cvtColor(rgb, cv2.COLOR_RGB2YUV_I420), [height])
    planes = chroma.reshape(2, height // 2, width // 2)
    if pixel_format == "i420":
        return np.vstack([padded(luma, stride), padded(np.vstack(planes), stride // 2).reshape(-1, stride)])
    pairs = np.stack(planes if pixel_format == "nv12" else planes[::-1], 2)
    return padded(np.vstack([luma, pairs.reshape(-1, width)]), stride)


@pytest.mark.parametrize("stride", [320, 384])
@pytest.mark.parametrize("pixel_format", ["bgr", "rgba", "bgra", "gray", "nv12", "nv21", "i420"])
def test_every_pixel_format_gives_the_result_of_rgb(swipe, pixel_format, stride):
    tinted = [((frame * [1, 0.8, 0.6]).astype(np.uint8), time_s) for frame, time_s in swipe]
    stream = [(converted(frame, pixel_format, stride), time_s) for frame, time_s in tinted]
    options = {"pixel_format": pixel_format, "width": 320}
    assert fired("starter", stream, **options) == ["left"]
    assert np.allclose(scores("starter", stream, **options), scores("starter", tinted), atol=0.15)
    if pixel_format != "gray":  # what a tracker would be given
        assert np.abs(Picture(stream[0][0], FrameFormat(**options)).region_rgb() - tinted[0][0].astype(int)).mean() < 2


@pytest.mark.parametrize("fault", ["lights", "exposure", "bump"])
@pytest.mark.parametrize("seed", range(3))
def test_lights_and_bumps_fire_nothing(bundle, fault, seed):
    frame = made.filmed(made.script(["left"], seed), seed, times_s=np.zeros(1))[0][0]
    changed = {
        "lights": (frame // 8, frame),
        "exposure": (frame, cv2.convertScaleAbs(frame, alpha=1.6)),
        "bump": (frame, np.roll(frame, (9, -24), (0, 1))),
    }[fault]
    assert fired(bundle, [(changed[index > 40], index / 30) for index in range(120)]) == []


def test_a_gesture_whose_end_is_held_for_five_seconds_fires_once(bundle):
    assert fired(bundle, made.filmed(made.script(["right"], 2, rest_s=5), 2)) == ["right"]


def test_a_swipe_with_a_pause_fires_once(bundle):
    plan = made.script(["left"], 4)
    plan.times_s = [time_s + 0.1 * (time_s > 1.4) for time_s in plan.times_s]
    assert fired(bundle, made.filmed(plan, 4)) == ["left"]


def swipes_and_returns(count, duration_s, seed):
    return made.filmed(repeated_script(np.random.default_rng(seed), "left", count, duration_s), seed)


@pytest.mark.parametrize("seed", range(3))
def test_the_hands_return_is_not_the_opposite_swipe(bundle, seed):
    assert fired(bundle, swipes_and_returns(1, 0.7, seed)) == ["left"]


@pytest.mark.parametrize("count", [3, 8])
def test_quick_swipes_in_a_row_are_an_event_each(bundle, count):
    plans = (repeated_script(np.random.default_rng(scene), "left", count, 0.5) for scene in made.SCENES)
    fewest = today(bundle, starter=20, trained=14) if count == 3 else today(bundle, starter=16, trained=4)
    assert_fires_in_19_of_20(bundle, map(made.quickly_filmed, plans, made.SCENES), ["left"] * count, today=fewest)


def test_the_opposite_swipe_after_a_pause_fires_too(bundle):
    labels = ["left", "right", "circle", "left"]
    streams = (made.quickly_filmed(made.script(labels, scene), scene) for scene in made.SCENES)
    assert_fires_in_19_of_20(bundle, streams, labels, today=today(bundle, starter=14, trained=9))


@pytest.mark.parametrize(("labels", "fewest"), [(["left", "up"], 7), (["up"], 2)])
def test_another_swipe_half_a_second_later_fires_too(labels, fewest):
    plans = [chained_script(np.random.default_rng(scene), ["left", "up"], 0.35, rest_s=0.15) for scene in made.SCENES]
    streams = map(made.quickly_filmed, plans, made.SCENES)
    assert_fires_in_19_of_20("starter", streams, labels, today=fewest, labels=labels)


@pytest.mark.parametrize(("shape", "starter", "trained"), [("push", 19, 17), ("pentagram", 14, 6), ("bounce", 2, 17)])
def test_a_movement_that_is_none_of_the_gestures_fires_nothing(bundle, shape, starter, trained):
    streams = (made.quickly_filmed(made.script([shape], scene, 1.6), scene) for scene in made.SCENES)
    assert_fires_in_19_of_20(bundle, streams, [], today=today(bundle, starter, trained))


def test_only_the_chosen_labels_fire(swipe):
    assert fired("starter", swipe, labels=["right", "up"]) == []
    with pytest.raises(InputError, match="no gesture 'wave'"):
        Recognizer.load("starter", labels=["wave"])


def test_reset_forgets_the_stream(swipe):
    with Recognizer.load("starter") as recognizer:
        runs = []
        for _ in range(2):
            runs.append([dict(recognizer.push(frame, time_s).scores) for frame, time_s in swipe[:40]])
            recognizer.reset()
    assert runs[0] == runs[1]


@pytest.mark.slow
def test_streaming_gives_the_scores_of_the_whole_clip(video_training):
    saved = Checkpoint.load(Path(video_training["checkpoint"]))
    whole = player(saved.network, saved.description)(saved.stream[:200])
    stepped = Stepper(torch_engine(saved.job().module), saved.description).play(saved.stream[:200])
    assert np.allclose([step.scores for step in stepped], [step.scores for step in whole], atol=1e-4)


@pytest.mark.slow
def test_an_hour_of_frames_and_a_hundred_loads_keep_no_memory(swipe):
    frames = [frame[::8, ::8].copy() for frame, _ in swipe]
    with Recognizer.load("starter") as recognizer:
        for index in range(36_000):
            if index == 33_000:  # tracing is slow, so only the last five minutes are traced
                tracemalloc.start()
            recognizer.push(frames[index % len(frames)], index / 10)
    for _ in range(100):
        Recognizer.load("starter").close()
    gc.collect()
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 200_000


def test_a_closed_recognizer_raises(swipe):
    recognizer = Recognizer.load("starter")
    recognizer.close()
    for call in (lambda: recognizer.push(*swipe[0]), recognizer.reset, lambda: recognizer.classify("clip.mp4")):
        with pytest.raises(GestletError, match="closed"):
            call()
