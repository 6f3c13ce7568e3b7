"""Chooses the trigger: its times from the gestures, and its threshold against a budget of false events."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip, classify_clip
from gestlet.clock import Timing
from gestlet.evaluation.thresholds import REARM_BELOW, THRESHOLDS, ScoredStream, event_score, with_threshold
from gestlet.manifest import Description
from gestlet.stepper import Play
from gestlet.trigger import TriggerSettings
from gestlet_training.data.takes import Take, excerpt, gestures_in
from gestlet_training.kinds import kind_of

_USUAL_THRESHOLD = 0.6  # a little over an even chance
_POSES_THRESHOLD = 0.92  # a pose has many steps in which to reach a high score, and a movement only one or two
_HIGHEST_FOR_GENERATED = 0.8  # made-up movement alone is no reason to go higher, where new people are missed
_THRESHOLDS = THRESHOLDS[:-1]  # the highest lies too near the best score that a new person gets

# Two gestures cannot end much closer together than a short one lasts. A repeat needs the way back too.
_QUIET_SHARE = 0.5
_MAX_QUIET_S = 0.5
_REPEAT_SHARE = 1.2
_MIN_REPEAT_S = 0.5
# A return ends within a pause and about as long as the gesture took. A later stroke the other way may be meant.
_RETURN_PAUSE_S = 0.45
_RETURN_SHARE = 1.2
_MAX_RETURN_S = 1.4
_RETURN_EXAMPLES = 5

# A slow gesture's score may sag and rise again before it ends, and has time to fall far before a repeat.
_SLOW_S = 1.0
_SLOW_REARM_BELOW = 0.06

# For further steps to confirm an event. Any longer would lose quick repeats.
_MAX_WAIT_S = 0.16
_MAX_WAIT_SHARE = 0.18  # of the time to a repeat, if that is more
_LONGEST_WAIT_S = 0.25
_LOWER_PER_S = 0.9  # in video, a score that must last is as quiet at a lower threshold
# A pose that a hand only passes through lasts less than the first, and a tracker's lapse less than the second.
_HOLD_S = 0.2
_RELEASE_S = 0.345

# What a trigger is charged, where finding a gesture earns 1.
_FALSE_EVENT_COST = 1.25
_DELAY_COST_PER_S = 0.1  # so 0.1 s of delay costs as much as missing 1% of the gestures
_SMOOTHING = (0.25, 0.5, 0.25)  # over neighbouring thresholds, so that no lucky peak wins
_MOST_GIVEN_UP = 0.1  # of the gestures, to meet the budget; a model that never fires would always meet it


def usual_trigger(timing: Timing, short_s: float | None = None, held: Collection[int] = ()) -> TriggerSettings:
    """`short_s` is how long the shorter movements last."""
    short_s = short_s or timing.typical_s
    return TriggerSettings(
        fire_at=_USUAL_THRESHOLD,
        steps=1,
        rearm_below=_SLOW_REARM_BELOW if short_s >= _SLOW_S and not held else REARM_BELOW,
        repeat_s=round(max(_REPEAT_SHARE * short_s, _MIN_REPEAT_S), 3),
        quiet_s=round(min(_QUIET_SHARE * short_s, _MAX_QUIET_S), 3),
        return_s=round(min(_RETURN_PAUSE_S + _RETURN_SHARE * timing.typical_s, _MAX_RETURN_S), 3),
        held=tuple(held),
        hold_steps=1 + round(_HOLD_S / timing.step_s),
        release_steps=math.ceil(_RELEASE_S / timing.step_s),
    )


def find_returns(takes: Sequence[Take], play: Play, description: Description) -> tuple[tuple[int, int], ...]:
    """Pair the movements that look like each other when they are played backwards, as left and right do."""
    answers: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for take, span in gestures_in(takes):
        if not span.held and answers[span.label].total() < _RETURN_EXAMPLES:
            clip = excerpt(take.open(), span.start_s, span.end_s)
            backwards = Clip(clip.duration_s - clip.times_s[::-1], clip.data[::-1])
            answers[span.label][classify_clip(backwards, play, description).label] += 1
    backwards_of = {label: counts.most_common(1)[0][0] for label, counts in answers.items()}
    # Any movement is taken for something. Only true opposites are each taken for the other.
    opposites = [(label, other) for label, other in backwards_of.items() if backwards_of.get(other) == label != other]
    return tuple(
        sorted((description.labels.index(label), description.labels.index(other)) for label, other in opposites)
    )


def choose_trigger(
    streams: Sequence[ScoredStream],
    own: Sequence[ScoredStream],
    generated: Sequence[ScoredStream],
    description: Description,
    false_per_hour: float,
) -> TriggerSettings:
    """The threshold and confirming steps that gain most on `streams`, of those that keep the budget.

    That is for the user's `own` footage without gestures, and for `generated` movement. If it would cost too
    many gestures, the trigger is the quietest of those that do not.
    """
    candidates: list[TriggerSettings] = []
    gains: list[float] = []
    step_s = description.timing.step_s
    wait_s = min(max(_MAX_WAIT_S, _MAX_WAIT_SHARE * description.trigger.repeat_s), _LONGEST_WAIT_S)
    for steps in range(1, 2 + int(wait_s / step_s)):
        rising = [with_threshold(replace(description.trigger, steps=steps), fire_at) for fire_at in _THRESHOLDS]
        candidates += rising
        gains += _gains(rising, streams, description).tolist()

    allowed = false_per_hour * sum(stream.duration_s for stream in (*own, *generated)) / 3600
    least_gain = max(gains) - _MOST_GIVEN_UP

    kind = kind_of(description.input)
    usual = _POSES_THRESHOLD if description.held_poses == description.gestures else kind.usual_threshold
    highest = _POSES_THRESHOLD if description.held_poses else max(usual, _HIGHEST_FOR_GENERATED)

    def merit(index: int) -> tuple[float, float]:
        candidate = candidates[index]
        capped = with_threshold(candidate, min(candidate.fire_at, highest))
        events = event_score(own, description.labels, candidate).false_events
        events += event_score(generated, description.labels, capped).false_events
        waited_s = 0 if description.held_poses or not kind.has_pictures else (candidate.steps - 1) * step_s
        pull = kind.threshold_pull * (candidate.fire_at - usual + _LOWER_PER_S * waited_s) ** 2
        return -max(events - allowed, 0), gains[index] - pull

    return candidates[max((index for index, gain in enumerate(gains) if gain >= least_gain), key=merit)]


def _gains(candidates: Sequence[TriggerSettings], streams: Sequence[ScoredStream], description: Description) -> Array:
    """The share of gestures that each finds, less its costs. `candidates` differ only in their rising thresholds."""
    scores = [event_score(streams, description.labels, candidate) for candidate in candidates]
    gains = np.array([score.detected - _FALSE_EVENT_COST * score.false_events for score in scores])
    gains = np.convolve(np.pad(gains, 1, mode="edge"), _SMOOTHING, "valid") / max(scores[0].gestures, 1)

    delay_cost = _DELAY_COST_PER_S * candidates[0].steps * description.timing.step_s
    return np.asarray(gains - delay_cost)
