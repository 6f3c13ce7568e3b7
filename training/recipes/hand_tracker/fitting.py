"""Trains the student in two stages: its stem alone to copy the lite network's, then all of it to copy the full one."""

from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
import torch
from timm.optim import Muon
from torch import Tensor, nn
from torch.nn import functional

from gestlet_export.tracker.hand_graphs import NET_UNITS
from gestlet_export.tracker.tflite_net import TfliteNet
from recipes.hand_tracker.depthwise import speed_up_depthwise
from recipes.hand_tracker.examples import Example, Examples
from recipes.hand_tracker.student import Student, in_three_parts

_STEM_BATCH, _STEM_STOCK = 12, 600  # drawing a batch costs three steps, so a stock of them is used again and again
_STEM_RATE = 1e-2

_BATCH = 16
_STEM_TUNING_RATE = 2e-3
_TRUNK_RATE = 5e-4  # relative to each layer's weights, and low, so that the trunk forgets little
_WARM_UP_STEPS = 20
_DECAY_SHARE = 0.6  # of the steps, over which the learning rate falls to 0

# Weights of the losses, beside the distance in crop widths, which is about 0.02.
_FEATURE_WEIGHT = 0.2  # the lite network's own features teach what the recipe's few people cannot
_DEPTH_WEIGHT = 0.5  # depth is the teacher's least certain axis
_PRESENCE_WEIGHT, _SIDE_WEIGHT = 0.02, 0.005
_UNASKED_WEIGHT = 0.15  # at full weight, hands past recognising teach that any blur is a hand


def _pictures(batch: Sequence[Example], size: int | None = None) -> Tensor:
    pixels = [example.pixels for example in batch]
    if size:
        pixels = [cv2.resize(crop, (size, size), interpolation=cv2.INTER_CUBIC) for crop in pixels]
    return torch.from_numpy(np.stack(pixels)).permute(0, 3, 1, 2).bfloat16() / 255


def _relative_error(got: Tensor, wanted: Tensor) -> Tensor:
    return functional.mse_loss(got.float(), wanted.float()) / wanted.float().var()


def fit_stem(student: Student, lite: TfliteNet, examples: Examples, steps: int) -> Iterator[float]:
    """Yields the loss of each step."""
    lite_stem = in_three_parts(lite)[0]
    stock = []
    for _ in range(_STEM_STOCK):
        batch = [examples.draw() for _ in range(_STEM_BATCH)]
        with torch.no_grad(), torch.autocast("cpu"):
            stock.append((_pictures(batch), lite_stem(_pictures(batch, NET_UNITS))[0]))

    def next_loss() -> Tensor:
        pictures, wanted = stock[int(torch.randint(len(stock), ()))]
        with torch.autocast("cpu"):
            return _relative_error(student.stem(pictures), wanted)

    yield from _optimise(student, [{"params": list(student.stem.parameters()), "lr": _STEM_RATE}], next_loss, steps)


def fit_whole(student: Student, lite: TfliteNet, examples: Examples, steps: int) -> Iterator[float]:
    """Yields the loss of each step."""
    lite_stem, lite_trunk, _ = in_three_parts(lite)

    def next_loss() -> Tensor:
        batch = [examples.draw() for _ in range(_BATCH)]
        with torch.autocast("cpu"):
            with torch.no_grad():
                wanted = lite_trunk(lite_stem(_pictures(batch, NET_UNITS))[0])[0]
            features = student.trunk(student.stem(_pictures(batch)))[0]
        answers = student.head(features.float())  # bfloat16 would round the points to whole pixels
        return _FEATURE_WEIGHT * _relative_error(features, wanted) + _label_loss(answers, batch)

    student.stem.eval()  # batches this small would make its batch norms noisy
    groups: list[dict[str, object]] = [{"params": list(student.stem.parameters()), "lr": _STEM_TUNING_RATE}]
    # MediaPipe's batch norms are folded into its weights, whose sizes therefore differ widely between layers.
    for weights in (*student.trunk.parameters(), *student.head.parameters()):
        groups.append({"params": [weights], "lr": _TRUNK_RATE * float(weights.detach().abs().mean())})
    yield from _optimise(student, groups, next_loss, steps)


def _label_loss(answers: Sequence[Tensor], batch: Sequence[Example]) -> Tensor:
    points, presence, right = answers
    wanted_points = torch.tensor(np.stack([example.points for example in batch]), dtype=torch.float32)
    wanted_presence = torch.tensor([example.presence for example in batch], dtype=torch.float32)
    wanted_right = torch.tensor([example.right for example in batch], dtype=torch.float32)
    trust = torch.tensor([1.0 if example.is_asked else _UNASKED_WEIGHT for example in batch])

    errors = points.reshape(-1, 21, 3) / NET_UNITS - wanted_points
    distances = errors[..., :2].norm(dim=2).mean(1) + _DEPTH_WEIGHT * errors[..., 2].abs().mean(1)
    side_loss = functional.binary_cross_entropy(right[:, 0], wanted_right, reduction="none")
    presence_loss = functional.binary_cross_entropy(presence[:, 0], wanted_presence, trust)
    has_hand = wanted_presence > 0.8
    hand_loss: Tensor = ((distances + _SIDE_WEIGHT * side_loss) * has_hand).mean()
    return hand_loss + _PRESENCE_WEIGHT * presence_loss


def _optimise(
    student: Student, groups: list[dict[str, object]], next_loss: Callable[[], Tensor], steps: int
) -> Iterator[float]:
    speed_up_depthwise(student)
    optimiser = Muon(groups, weight_decay=0, adjust_lr_fn="match_rms_adamw")
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / _WARM_UP_STEPS, 1, (1 - step / steps) / _DECAY_SHARE)
    )
    for _ in range(steps):
        loss = next_loss()
        student.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(student.parameters(), 1, error_if_nonfinite=True)
        optimiser.step()
        schedule.step()
        yield loss.item()
