"""The graph of starter-hands. It reads each hand by itself: one net names its pose, and another its strokes.

In shapes, the first axis is the two hands.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from gestlet.data.spans import NONE
from gestlet.teaching.graphs import TICK_S
from gestlet_export.matcher import describe
from gestlet_export.matcher.columns import SHAPE, Features, choose, flag, length, other_side
from recipes.starter_hands.shapes import POSES
from recipes.starter_hands.streams import STROKES

LABELS = (NONE, *POSES, *STROKES)
FIRE_AT = 0.8
REARM_BELOW = 0.25
RELEASE_TICKS = 4
HOLD_TICKS = 6
"""For so long a resting hand must show a pose. A shorter rest may be the one before a stroke."""

_POSE_WIDTH = 96
_STROKE_WIDTH = 64
_CLUES = 9

# Added to their logits. A face that is taken for a hand looks like the first, and a talker's hand like the second.
_LEANINGS = {"pinch": -3.0, "thumbs-up": -1.0}
_POSE_MEMORY = 0.4
_SPENT_TICKS = 8.0
_RESTING_LOGIT = 0.5
_RESTING_MOTION = 0.2
_HELD_SCORE = 0.6
_STROKE_AT = 0.7
_PINCH = POSES.index("pinch")
_AWAKE_TICKS = 15.0

# A clip is named by its best gesture.
_STROKE_VOTE = 2.0
_NONE_VOTE = 0.4


class PoseNet(nn.Sequential):
    """A shape to logits: of `none` and each pose, and last of the hand's being held up."""

    def __init__(self) -> None:
        layers = [nn.Linear(SHAPE, _POSE_WIDTH), nn.ReLU(), nn.Linear(_POSE_WIDTH, _POSE_WIDTH), nn.ReLU()]
        super().__init__(*layers, nn.Linear(_POSE_WIDTH, len(POSES) + 2))


class StrokeNet(nn.Module):
    """Clues to logits: of `none` and each stroke, and of resting. Then the seconds since a stroke's start and end."""

    def __init__(self) -> None:
        super().__init__()
        self.entry = nn.Sequential(nn.Linear(_CLUES, _STROKE_WIDTH), nn.ReLU())
        self.memory = nn.GRU(_STROKE_WIDTH, _STROKE_WIDTH, batch_first=True)
        self.exit = nn.Sequential(
            nn.Linear(_STROKE_WIDTH, _STROKE_WIDTH), nn.ReLU(), nn.Linear(_STROKE_WIDTH, len(STROKES) + 4)
        )

    def forward(self, clues: Tensor) -> Tensor:
        """Whole streams, [B, T, clues]."""
        outputs: Tensor = self.exit(self.memory(self.entry(clues))[0])
        return outputs

    def tick(self, clues: Tensor, hidden: Tensor) -> tuple[Tensor, Tensor]:
        """The same for one tick, written out, since Core ML has no GRU cell."""
        (given_weight, kept_weight, given_bias, kept_bias) = self.memory.parameters()
        given = nn.functional.linear(self.entry(clues), given_weight, given_bias).split(_STROKE_WIDTH, -1)
        kept = nn.functional.linear(hidden, kept_weight, kept_bias).split(_STROKE_WIDTH, -1)
        fresh = (given[2] + (given[0] + kept[0]).sigmoid() * kept[2]).tanh()
        hidden = choose((given[1] + kept[1]).sigmoid(), hidden, fresh)
        return self.exit(hidden), hidden


def clues_of(features: Features, pose_logits: Tensor, other_activity: Tensor) -> Tensor:
    is_raised = pose_logits[..., -1:].sigmoid() * features.present
    return torch.cat(
        [(features.step * 1.5).tanh() * 2, features.motion, features.present, is_raised, other_activity], -1
    )


class _Memory(NamedTuple):
    hidden: Tensor
    poses: Tensor
    """Their smoothed probabilities."""
    shown_ticks: Tensor
    kept_ticks: Tensor
    """Counts down once a pose is no longer seen."""
    spent: Tensor
    """The pose that the hand had during a stroke, and has kept since."""
    awake: Tensor


_MEMORY_COLUMNS = [_STROKE_WIDTH, *[len(POSES)] * 4, 1]
STATE_SIZE = describe.STATE_SIZE + 2 * sum(_MEMORY_COLUMNS)


class StarterHands(nn.Module):
    leanings: Tensor

    def __init__(self, describing: describe.Describe) -> None:
        super().__init__()
        self.describe = describing
        self.pose_net = PoseNet()
        self.stroke_net = StrokeNet()
        self.register_buffer("leanings", torch.tensor([_LEANINGS.get(label, 0.0) for label in (NONE, *POSES)]))

    def forward(self, step: Tensor, past: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        described_past, own_past = past.split([describe.STATE_SIZE, STATE_SIZE - describe.STATE_SIZE], 1)
        rows, described_past = self.describe(step, described_past)
        features = Features.of(rows[0])
        before = _Memory(*own_past.reshape(2, -1).split(_MEMORY_COLUMNS, 1))

        pose_logits = self.pose_net(features.shape)
        outputs, hidden = self.stroke_net.tick(
            clues_of(features, pose_logits, other_side(features.activity)), before.hidden
        )
        stroke_logits, resting, ago_s = outputs.split([len(STROKES) + 1, 1, 2], 1)
        poses = (pose_logits[:, :-1] + self.leanings).softmax(1)[:, 1:] * features.present
        poses = poses + _POSE_MEMORY * (before.poses - poses)
        is_held = flag(before.shown_ticks >= HOLD_TICKS)

        # A pinch drags things, so its movement is no stroke. Any other hold goes on through one.
        strokes = stroke_logits.softmax(1)[:, 1:] * (1 - is_held[:, _PINCH : _PINCH + 1])
        strokes = strokes * flag(before.awake > 0)
        best_stroke = strokes.amax(1, keepdim=True)
        kept_ticks = torch.maximum(before.kept_ticks - 1, _SPENT_TICKS * flag(poses >= REARM_BELOW))
        is_kept = flag(kept_ticks > _SPENT_TICKS - RELEASE_TICKS)
        spent = flag(kept_ticks > 0) * torch.maximum(before.spent, flag(best_stroke > _STROKE_AT))
        # The net knows sooner that a hand has stopped, and the leash knows more surely.
        rests = torch.maximum(flag(resting > _RESTING_LOGIT), flag(length(features.motion[:, :2]) < _RESTING_MOTION))
        shown = poses * torch.maximum(is_held, rests * (1 - spent))
        shown_ticks = (before.shown_ticks + 1) * choose(is_held, is_kept, flag(shown > FIRE_AT))
        # A pose that has fired steps back, so that a stroke or the other hand's pose can fire in its turn.
        shown = choose(flag(shown_ticks > HOLD_TICKS + 1), shown.clamp_max(_HELD_SCORE), shown)

        scores = torch.cat([shown, strokes], 1).amax(0, keepdim=True)
        votes = torch.cat([(poses + shown) / 2, _STROKE_VOTE * strokes], 1).amax(0, keepdim=True)
        votes = torch.cat([torch.full((1, 1), _NONE_VOTE), votes], 1) ** 4
        is_stroke = flag(best_stroke > _STROKE_AT)
        pose_ago_s = torch.tensor([[(HOLD_TICKS + 1) * TICK_S, 0]])
        ago_s = choose(is_stroke.amax(0, keepdim=True), (ago_s.relu() * is_stroke).amax(0, keepdim=True), pose_ago_s)

        # Without a hand, the state becomes blank, which lets a host rest.
        awake = torch.maximum(before.awake - 1, _AWAKE_TICKS * features.present)
        memory = torch.cat(_Memory(hidden, poses, shown_ticks, kept_ticks, spent, awake), 1) * flag(awake > 0)
        return (
            torch.cat([1 - scores.amax(1, keepdim=True), scores], 1),
            votes,
            ago_s,
            torch.cat([described_past, memory.reshape(1, -1)], 1),
        )
