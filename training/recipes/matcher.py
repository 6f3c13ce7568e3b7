"""Writes the matcher's graphs in every format, and the blank bundles: `python -m recipes.matcher`."""

import shutil
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor, nn

from gestlet.arrays import Array
from gestlet.bundle import BUILT_IN, MANIFEST
from gestlet.data.spans import NONE
from gestlet.engines import BACKENDS
from gestlet.keypoints.points import with_presence
from gestlet.manifest import TAUGHT_MODEL, Description, Manifest
from gestlet.teaching import graphs
from gestlet.teaching.examples import FIGURE_INPUTS
from gestlet.teaching.matcher import TIMING, TRIGGER
from gestlet_export.matcher import describe, match
from gestlet_export.matcher.figures import BODY_FIGURE, HANDS_FIGURE
from gestlet_export.matcher.learn import Learn
from gestlet_export.matcher.writing import Call, write_matcher
from gestlet_export.quiet import quiet
from gestlet_training.rendering.hand_poses import any_pose
from recipes.made_up.bodies import action, at_rest
from recipes.made_up.hands import idle_hand, sign

_ORDINARY_HANDS = 400
_ORDINARY_BODIES = 100
_CHECKED_GESTURES = 4
_SHARES = np.linspace(-0.4, 1.6, 40)  # of a gesture that is done at each tick


def describe_hands() -> describe.Describe:
    rng = np.random.default_rng(0)
    hands = np.stack([idle_hand(rng) for _ in range(_ORDINARY_HANDS)])
    return describe.Describe(HANDS_FIGURE, _ticks(np.concatenate([hands, hands * np.nan], 1)))


def describe_body() -> describe.Describe:
    rng = np.random.default_rng(0)
    return describe.Describe(BODY_FIGURE, _ticks(np.stack([at_rest(rng) for _ in range(_ORDINARY_BODIES)])))


def _ticks(points: Array) -> Tensor:
    return torch.from_numpy(with_presence(points[..., :2]))


def _described(module: describe.Describe, points: Array) -> tuple[Tensor, list[Call]]:
    """The features, and the calls that gave them."""
    past = torch.zeros(1, describe.STATE_SIZE)
    rows = []
    calls: list[Call] = []
    for tick in _ticks(points):
        calls.append((tick[None, None], past))
        features, past = module(*calls[-1])
        rows.append(features)
    return torch.cat(rows), calls


@torch.no_grad()
def _jobs(rng: Generator) -> dict[str, tuple[nn.Module, list[Call]]]:
    """Each module, with the calls that teaching a few made-up signs and playing the last one makes."""
    hands, body, learn, matching = describe_hands(), describe_body(), Learn(), match.Match()
    keys = torch.zeros(1, 2 * graphs.KEYS, graphs.KEY_COLUMNS)
    traits = torch.zeros(1, graphs.TRAIT_COLUMNS)
    lessons: list[Call] = []
    for number in range(_CHECKED_GESTURES):
        performance = sign(rng, [any_pose(rng) for _ in range(3)], held=number == 0, slots=2)
        features, hand_calls = _described(hands, performance(rng, _SHARES))
        padded = torch.cat([features, torch.zeros(graphs.MAX_TICKS - len(features), *features.shape[1:])])
        lessons.insert(0, (padded, torch.tensor([-1.0]), keys, traits))  # a graph is traced on its first call
        new_keys, new_traits, *_ = learn(*lessons[0])
        keys, traits = torch.cat([keys, new_keys]), torch.cat([traits, new_traits])

    past = torch.zeros(len(keys), match.STATE_SIZE)
    settings = torch.tensor([[label, 0.5] for label in range(len(keys))])
    steps: list[Call] = []
    for row in features.split(1):
        steps.append((row.clone(), settings, keys, traits, past))
        past = matching(*steps[-1])[-1]
    return {
        "describe-hands": (hands, hand_calls),
        "describe-body": (body, _described(body, action(rng, 2, held=False)(rng, _SHARES))[1]),
        "learn": (learn, lessons),
        "match": (matching, steps),
    }


def _write_blank_bundles() -> None:
    for figure, spec in FIGURE_INPUTS.items():
        description = Description(
            model=TAUGHT_MODEL,
            labels=(NONE,),
            has_none_clips=True,
            input=spec,
            timing=TIMING,
            trigger=TRIGGER,
            state_size=1,
        )
        folder = BUILT_IN[f"blank-{figure}"]
        folder.mkdir(exist_ok=True)
        manifest = Manifest(description=description, weights_id="", formats={}, files={})
        (folder / MANIFEST).write_bytes(manifest.dumps().encode())


def main(
    output: Annotated[Path, typer.Option("--output", "-o")] = graphs.SHIPPED, to: str = ",".join(BACKENDS)
) -> None:
    _write_blank_bundles()
    jobs = _jobs(np.random.default_rng(0))
    for backend in to.split(","):
        shutil.rmtree(output / backend, ignore_errors=True)
        with quiet():
            write_matcher(jobs, backend, output / backend)


if __name__ == "__main__":
    typer.run(main)
