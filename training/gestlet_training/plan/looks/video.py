"""The look of a gesture in video, mostly as the pre-trained models see it. It needs the default model's pictures."""

import itertools
from collections.abc import Sequence

import cv2
import numpy as np
import torch
from safetensors.torch import load_file

from gestlet.arrays import Array
from gestlet.data.spans import Span
from gestlet.stepper import step_inputs
from gestlet_training.data.takes import Take
from gestlet_training.models.default.hand_shape import HAND_WEIGHTS, HandShape
from gestlet_training.models.default.hyperframe_sequence import PRETRAINED, PRETRAINED_TIMING, SIZE, HyperframeSequence
from gestlet_training.models.network import split_outputs
from gestlet_training.plan.looks.record import BEGINNINGS, Look, Looks, look_at
from gestlet_training.rendering.paths import SHAPES

_BUDGET = 200
_STEPS = 9  # each movement is played in this many, whatever its length
_SURE = 0.4  # label smoothing keeps even the best chance well under 1
_SAME_IN_A_MIRROR = ("up", "down", "wave", "bounce", "push", "pull", "open", "close")
_MOMENTS = 9
# Both keep a camera's noise from counting as movement.
_BLUR_PIXELS = 5
_NOISE_LEVELS = 6.0
_CROP_CELLS = 12
_PLACES_APART = 0.2 * SIZE
_SIZES_APART = np.log(1.5)


def video_looks(takes: Sequence[Take]) -> Looks:
    return look_at(takes, _Viewer().look, _BUDGET)


class _Viewer:
    def __init__(self) -> None:
        self._network = HyperframeSequence(classes=1 + len(SHAPES), window=PRETRAINED_TIMING.window).eval()
        self._network.load_state_dict(load_file(PRETRAINED))
        self._hand_shape = HandShape().eval()
        self._hand_shape.load_state_dict(load_file(HAND_WEIGHTS))

    @torch.no_grad()
    def look(self, take: Take, span: Span) -> Look:
        clip = take.open()

        def frames(shares: Array) -> Array:
            return np.asarray(clip.data[clip.nearest(span.start_s + shares * span.duration_s)])

        moments = frames(np.linspace(0, 1, _MOMENTS))
        middle, reach = _hands_region(take) or _moving_region(moments)
        edges = _edges(moments[1::3], middle, reach)
        hop = PRETRAINED_TIMING.hop
        shares = (np.arange(-hop, (_STEPS + 1) * hop + 1) / (_STEPS * hop)).clip(0, 1)  # a step of rest at each end
        plays = [frames(shares * share) for share in (1, *BEGINNINGS)]
        plays += [plays[0][::-1], plays[0][:, :, ::-1]]
        chances = np.zeros((len(plays), len(SHAPES))) if span.held else self._chances(plays)
        # A pose is told by its picture, and a movement by the shapes that it is like.
        forms = np.c_[np.sqrt(chances), np.tile(edges.ravel() * span.held, (len(plays), 1))]
        return Look(
            label=span.label,
            group=take.item.group,
            held=span.held,
            form=forms[0],
            beginnings=forms[1:-2],
            backwards=forms[-2],
            sided=np.r_[np.sqrt(chances[0]), edges.ravel()],
            mirrored=np.r_[np.sqrt(chances[-1]), edges[:, :, ::-1].ravel()],
            ways=(_way(chances[0]), _way(chances[-1])),
            duration_s=span.duration_s,
            place=np.r_[middle / _PLACES_APART, 0 if span.held else np.log(reach) / _SIZES_APART],
            hand_shape=self._hand_shape(torch.from_numpy(moments[2:7:2]).float()).mean(0).numpy(),
            chances={} if span.held else dict(zip(SHAPES, chances[0].tolist(), strict=True)),
        )

    def _chances(self, plays: Sequence[Array]) -> Array:
        """Return [plays, shapes]."""
        inputs = np.concatenate([step_inputs(ticks, PRETRAINED_TIMING) for ticks in plays])
        lengths = [len(inputs) // len(plays)] * len(plays)
        codes = self._network.encode_streams(torch.from_numpy(np.ascontiguousarray(inputs)), lengths)
        _, clip_logits, _ = split_outputs(self._network.read(codes, lengths).outputs)
        return clip_logits.reshape(len(plays), lengths[0], -1)[:, 1:, 1:].mean(1).softmax(1).numpy()


def _way(chances: Array) -> str:
    name = list(SHAPES)[int(chances.argmax())]
    return name if chances.max() > _SURE and name not in _SAME_IN_A_MIRROR else ""


def _hands_region(take: Take) -> tuple[Array, float] | None:
    """The middle of the hands that hold a pose, as x and y in the square, and how far they reach from it."""
    if not take.hand_outlines or not take.picture:
        return None
    corners = np.concatenate(take.hand_outlines) + (SIZE - np.array(take.picture)) / 2
    return (corners.max(0) + corners.min(0)) / 2, max(float(np.ptp(corners, axis=0).max()) * 0.6, 1)


def _moving_region(frames: Array) -> tuple[Array, float]:
    """The same for whatever moves."""
    differences = [cv2.absdiff(later, earlier) for earlier, later in itertools.pairwise(frames)]
    changes = np.stack([cv2.blur(difference, (_BLUR_PIXELS, _BLUR_PIXELS)) for difference in differences])
    weights = (changes - _NOISE_LEVELS).clip(min=1e-6).sum(0)
    shares = np.stack([weights.sum(0), weights.sum(1)]) / weights.sum()
    middle = shares @ np.arange(SIZE)
    variance = (shares * np.square(np.arange(SIZE) - middle[:, None])).sum()
    return middle, max(1.5 * float(np.sqrt(variance)), 1)


def _edges(frames: Array, middle: Array, reach: float) -> Array:
    """Where a region has edges in each frame, [frames, cells, cells], whatever is light or dark. Its length is 1."""
    side = max(int(2 * reach), _CROP_CELLS)
    crops = [cv2.getRectSubPix(frame, (side, side), tuple(middle.tolist())).astype(np.float32) for frame in frames]
    strengths = [np.abs(crop - cv2.blur(crop, (_BLUR_PIXELS, _BLUR_PIXELS))) for crop in crops]
    edges = np.stack([cv2.resize(part, (_CROP_CELLS,) * 2, interpolation=cv2.INTER_AREA) for part in strengths]) ** 0.5
    edges -= edges.mean()
    return np.asarray(edges / (np.linalg.norm(edges) + 1e-6))
