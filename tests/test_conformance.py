"""The vectors that the Kotlin and Swift hosts also pass, and properties of the same three parts."""

import itertools

import av
import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gestlet import InputError
from gestlet.clock import MAX_GAP_S, Clock
from gestlet.pixels import FrameFormat
from gestlet.resize import resize, resize_colour
from gestlet.trigger import Trigger, TriggerSettings
from support import trigger_steps, vectors

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)


@vectors("clock")
def test_clock(case):
    clock, count = Clock(case["interval_s"]), len(case["filled"])
    got = [clock.advance(time_s) for time_s in case["times_s"][:count]]
    assert got == [(filled, index in case["fresh"]) for index, filled in enumerate(case["filled"])]
    if "error" in case:
        with pytest.raises(InputError, match=case["error"]):
            clock.advance(case["times_s"][count])


@vectors("trigger")
def test_trigger(case):
    chosen = msgspec.convert(case["settings"], TriggerSettings).at_sensitivity(case["sensitivity"])
    trigger = Trigger(chosen, case.get("muted", ()))
    got = []
    for step, scores in enumerate(case["scores"]):
        fired = trigger.update(np.float32(scores), step / 10)
        got.append([fired or 0, trigger.held or 0, trigger.released.gesture if trigger.released else 0])
    assert got == trigger_steps(case)


@seeded
@given(st.integers(0, 1 << 30), st.integers(1, 3), st.integers(1, 4))
def test_whatever_the_scores_each_hold_has_one_event_and_then_one_release(seed, hold_steps, release_steps):
    holds = {"held": (1, 2), "hold_steps": hold_steps, "release_steps": release_steps}
    trigger = Trigger(TriggerSettings(fire_at=0.6, steps=1, rearm_below=0.25, quiet_s=0.2, **holds))
    rng = np.random.default_rng(seed)
    rows = rng.dirichlet([0.2] * 4, 40).repeat(rng.integers(1, 6, 40), 0)
    held = None
    for step, scores in enumerate([*rows, *np.eye(4)[[0] * release_steps]]):
        fired = trigger.update(scores, step / 10)
        if trigger.released:
            assert trigger.released.gesture == held and trigger.released.end_s <= step / 10
            held = None
        if fired in (1, 2):
            assert held is None
            held = fired
        assert trigger.held == held
    assert held is None


@vectors("resize")
def test_resize(case):
    planar, height = case["format"] in ("gray", "yuv"), case["height"]
    rows = height * 3 // 2 if case["format"] == "yuv" else height
    data = (np.arange(rows * case["row_stride"]) * case["multiplier"] + case["offset"]) % case["modulus"]
    pixels = data.astype(np.uint8).reshape((rows, -1) if planar else (rows, -1, len(case["format"])))
    pixel_format = case["format"].replace("yuv", "nv12")
    layout = FrameFormat(
        pixel_format=pixel_format, rotation=case["rotation"], mirrored=case["mirrored"], width=case["width"]
    )
    assert (resize_colour if case.get("colour") else resize)(pixels, layout, case["size"]).ravel().tolist() == case[
        "square"
    ]


@pytest.mark.parametrize("pixel_format", ["bgra", "nv12", "nv21", "i420"])
def test_every_pixel_format_gives_the_colours_of_rgb(pixel_format):
    rgb = np.random.default_rng(0).integers(0, 256, (3, 4, 3), np.uint8).repeat(32, 0).repeat(32, 1)
    frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
    pixels = frame.to_ndarray(format={"bgra": "bgra", "i420": "yuv420p"}.get(pixel_format, "nv12")).copy()
    if pixel_format == "nv21":
        pixels[96:] = pixels[96:].reshape(-1, 2)[:, ::-1].reshape(48, -1)
    got = resize_colour(pixels, FrameFormat(pixel_format=pixel_format, rotation=90), 16)
    assert np.abs(got.astype(int) - resize_colour(rgb, FrameFormat(rotation=90), 16)).mean() < 1.5


@seeded
@given(st.lists(st.floats(-3, 3), max_size=7), st.floats(0.02, 0.2))
def test_whatever_the_timestamps_a_frame_fills_a_bounded_number_of_ticks_and_only_once(moves_s, interval_s):
    clock = Clock(interval_s)
    for time_s in itertools.accumulate(moves_s):
        filled, fresh = clock.advance(time_s)
        assert filled == 1 if fresh else 0 <= filled <= MAX_GAP_S / interval_s + 1
        assert clock.advance(time_s) == (0, False)


@seeded
@given(st.integers(0, 1 << 30), st.floats(0, 1), st.floats(0, 1))
def test_events_of_different_gestures_keep_the_quiet_time_at_any_sensitivity(seed, quiet_s, sensitivity):
    chosen = TriggerSettings(fire_at=0.6, steps=1, rearm_below=0.25, quiet_s=quiet_s).at_sensitivity(sensitivity)
    trigger, rows = Trigger(chosen), np.random.default_rng(seed).dirichlet([0.2] * 4, 80)
    events = [(at, index) for at, scores in enumerate(rows) if (index := trigger.update(scores, at / 10))]
    assert all(rows[at, index] == rows[at, 1:].max() >= chosen.fire_at for at, index in events)
    assert all(a == b or second / 10 >= first / 10 + quiet_s for (first, a), (second, b) in itertools.pairwise(events))
    trigger.reset()
    assert [at for at, scores in enumerate(rows) if trigger.update(scores, at / 10)] == [at for at, _ in events]


@seeded
@given(st.lists(st.floats(0.001, 1.4), min_size=1, max_size=60), st.floats(0.02, 0.2), st.floats(-1e6, 1e6))
def test_ticks_keep_pace_with_time_at_any_frame_rate(gaps_s, interval_s, origin_s):
    clock, times_s = Clock(interval_s), origin_s + np.cumsum([0, *gaps_s])
    ticks = sum(clock.advance(time_s)[0] for time_s in times_s.tolist())
    assert abs(ticks - 1 - sum(gaps_s) / interval_s) < 1


@seeded
@given(st.lists(st.floats(0, 1, width=32), max_size=60), st.integers(1, 3))
def test_between_two_events_of_a_gesture_its_score_has_fallen(scores, steps):
    trigger = Trigger(TriggerSettings(fire_at=0.75, steps=steps, rearm_below=0.25, quiet_s=0))
    events = [at for at, score in enumerate(scores) if trigger.update(np.float32([1 - score, score]), at)]
    assert all(min(scores[at + 1 - steps : at + 1]) >= 0.75 for at in events)
    assert all(min(scores[first:second]) < 0.25 for first, second in itertools.pairwise(events))
    assert bool(events) == any(min(scores[at : at + steps]) >= 0.75 for at in range(len(scores) - steps + 1))


@seeded
@given(st.integers(16, 700), st.integers(16, 700), st.sampled_from([0, 90, 180, 270]), st.booleans())
def test_a_turned_or_mirrored_frame_resizes_to_the_same_bytes(width, height, rotation, mirrored):
    upright = np.random.default_rng(width).integers(0, 256, (height, width, 3), np.uint8)
    stored = np.rot90(upright[:, ::-1] if mirrored else upright, rotation // 90)
    got = resize(stored, FrameFormat(rotation=rotation, mirrored=mirrored), 160)
    assert np.array_equal(got, resize(upright, FrameFormat(), 160))
