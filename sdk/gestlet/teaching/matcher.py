"""Holds the examples, and passes arrays between the matcher's graphs. To a pipeline, it is one more model."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gestlet.arrays import Array
from gestlet.clock import Timing
from gestlet.data.spans import NONE
from gestlet.engines import Engine
from gestlet.keypoints.points import with_presence
from gestlet.manifest import TAUGHT_MODEL, Description
from gestlet.teaching import graphs
from gestlet.teaching.examples import FIGURE_INPUTS, Example, Figure
from gestlet.trigger import TriggerSettings

TIMING = Timing(interval_s=graphs.TICK_S, frames=1, hop=1, window=45, typical_s=1)
TRIGGER = TriggerSettings(fire_at=0.5, steps=1, rearm_below=0.25, repeat_s=0, quiet_s=0, hold_steps=2, release_steps=5)
"""The graph has decided already when a movement fires. The trigger follows the holds."""

_LEAST_VOTE = 1e-9  # that of `none`, which so wins a clip that is far from every example


@dataclass(frozen=True, slots=True, kw_only=True)
class Lesson:
    """What the graph `learn` makes of an example."""

    keys: Array
    traits: Array
    seen_ticks: int
    held: bool
    is_ordinary: bool
    start_s: float
    end_s: float
    likeness: Array
    """For each known example, above 0 if it is too like this one."""


class Matcher:
    def __init__(self, figure: Figure, backend: str, sensitivity: float) -> None:
        self.figure = figure
        self.examples: list[Example] = []
        self._backend = backend
        self._sensitivity = sensitivity
        # The first row is blank, and stands for `none`.
        self._keys = np.zeros((1, 2 * graphs.KEYS, graphs.KEY_COLUMNS), np.float32)
        self._traits = np.zeros((1, graphs.TRAIT_COLUMNS), np.float32)

    @cached_property
    def _graphs(self) -> tuple[Engine, Engine, Engine]:
        describe, learn, match = (f"describe-{self.figure}", "learn", "match")
        backend = self._backend
        return (
            graphs.load_graph(describe, backend),
            graphs.load_graph(learn, backend),
            graphs.load_graph(match, backend),
        )

    def learn(self, points: Array, held: bool | None, *, compare: bool = True) -> Lesson:
        """`points` is [ticks, joints, 2]. Without `held`, the graph finds out."""
        describe, learn, _ = self._graphs
        features = np.zeros((graphs.MAX_TICKS, 2, graphs.FEATURE_COLUMNS), np.float32)
        past = np.zeros((1, graphs.DESCRIBE_STATE), np.float32)
        for number, tick in enumerate(with_presence(points)):
            described = describe(tick[None, None], past)
            features[number], past = described["features"][0], described["next_past"]
        known = slice(None if compare else 1)
        learnt = learn(
            features, np.array([-1 if held is None else held], np.float32), self._keys[known], self._traits[known]
        )
        seen_ticks, is_held, is_ordinary, first, last = learnt["facts"].tolist()
        return Lesson(
            keys=learnt["new_keys"],
            traits=learnt["new_traits"],
            seen_ticks=round(seen_ticks),
            held=is_held > 0.5,
            is_ordinary=is_ordinary > 0.5,
            start_s=first * graphs.TICK_S,
            end_s=last * graphs.TICK_S,
            likeness=learnt["likeness"][1:],
        )

    def add(self, examples: list[Example], lessons: list[Lesson]) -> None:
        self.examples += examples
        self._keys = np.concatenate([self._keys, *(lesson.keys for lesson in lessons)])
        self._traits = np.concatenate([self._traits, *(lesson.traits for lesson in lessons)])

    def remove(self, label: str) -> None:
        kept = [True, *(example.label != label for example in self.examples)]
        self.examples = [example for example in self.examples if example.label != label]
        self._keys, self._traits = self._keys[kept], self._traits[kept]

    def model(self) -> tuple[Description, Engine]:
        """Of the examples as they are now. A gesture is a held pose if at least half of its examples are."""
        counts = Counter(example.label for example in self.examples)
        held_counts = Counter(example.label for example in self.examples if example.held)
        indices = {label: index for index, label in enumerate([NONE, *counts])}
        held = tuple(indices[label] for label in counts if 2 * held_counts[label] >= counts[label])
        description = Description(
            model=TAUGHT_MODEL,
            labels=tuple(indices),
            has_none_clips=True,
            input=FIGURE_INPUTS[self.figure],
            timing=TIMING,
            trigger=replace(TRIGGER, held=held),
            state_size=graphs.DESCRIBE_STATE + len(self._keys) * graphs.MATCH_STATE,
            clip_fit="best",
        )
        settings = [(0, 0.0)]
        for example in self.examples:
            # An example of the other kind is most likely one that the tracker half missed. It must not fire.
            is_usual = example.held == (indices[example.label] in held)
            settings.append((indices[example.label], self._sensitivity if is_usual else -1))
        return description, self._engine(np.array(settings, np.float32))

    def _engine(self, settings: Array) -> Engine:
        label_indices = settings[:, 0].astype(int)
        describe, _, match = self._graphs
        keys, traits, label_count = self._keys, self._traits, label_indices.max() + 1

        def by_label(of_examples: Array) -> Array:
            best = np.zeros((1, label_count), np.float32)
            np.maximum.at(best[0], label_indices, of_examples)
            return best

        def run(step: Array, past: Array) -> dict[str, Array]:
            described = describe(step, past[:, : graphs.DESCRIBE_STATE])
            rows = past[:, graphs.DESCRIBE_STATE :].reshape(-1, graphs.MATCH_STATE)
            matched = match(described["features"], settings, keys, traits, rows)
            scores, votes = by_label(matched["scores"]), by_label(matched["clip_scores"])
            scores[0, 0], votes[0, 0] = 1 - scores.max(), _LEAST_VOTE
            return {
                "scores": scores,
                "clip_scores": votes,
                "ago_s": matched["ago"] * graphs.TICK_S,
                "next_past": np.concatenate([described["next_past"], matched["next_past"].reshape(1, -1)], 1),
            }

        return run
