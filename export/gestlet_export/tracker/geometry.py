"""The arithmetic of crops, in operations that every format has.

A crop is a turned square, as four numbers in the picture's pixels: the x and y of its centre, and the x and y of the
vector along its top edge. A point in a crop runs from -0.5 to 0.5 on both axes, with y down.
"""

import torch
from torch import Tensor


def channels_first(pixels: Tensor) -> Tensor:
    """[N, S, S, 3] to [N, 3, S, S]. Without the copy, ExecuTorch's operators disagree on the order in memory."""
    return pixels.permute(0, 3, 1, 2).contiguous()


def turned_clockwise(vectors: Tensor) -> Tensor:
    """Turn vectors [..., 2] by a quarter: up becomes right, and right becomes down."""
    return torch.cat([-vectors[..., 1:], vectors[..., :1]], -1)


def length(vectors: Tensor) -> Tensor:
    """The lengths [..., 1] of vectors [..., 2]; never 0, so that it is safe to divide by them."""
    return ((vectors * vectors).sum(-1, keepdim=True) + 1e-12).sqrt()


def to_picture(points: Tensor, crop: Tensor) -> Tensor:
    """Map points [N, 2] in a crop [1, 4] to the picture's pixels."""
    centre, across = crop[:, :2], crop[:, 2:]
    return centre + points[:, :1] * across + points[:, 1:] * turned_clockwise(across)


def merge_boxes(scores: Tensor, boxes: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """Non-maximum suppression, in which boxes that overlap are averaged by their scores.

    Args:
        scores: [N, 1], from 0 to 1.
        boxes: [N, V]: the x and y of a square's centre, its side, and any other values to average.
        count: how many boxes to return. The loop is unrolled into the graph.

    Returns:
        Scores [count, 1], best first, and boxes [count, V].
    """
    # With the N boxes along the last axis, runtimes go through them several times as fast.
    scores = scores.reshape(1, -1)
    boxes = boxes.transpose(0, 1).contiguous()
    scores = scores + torch.linspace(1e-4, 2e-4, scores.shape[1])  # int8 gives ties, and one box must win
    best_scores, merged = [], []
    for _ in range(count):
        best_score = scores.amax(1, keepdim=True)
        is_best = (scores >= best_score).float()
        best = (is_best * boxes[:3]).sum(1, keepdim=True) / is_best.sum(1, keepdim=True)
        is_same = (_overlap(boxes, best) > 0.3).float()  # MediaPipe's limit for one object
        is_same = torch.maximum(is_same, is_best)
        # Boxes that are far less sure than the best are suppressed, but would only blur the average.
        weights = is_same * scores * (scores > best_score / 2).float() + 1e-12
        best_scores.append(best_score)
        merged.append(((weights * boxes).sum(1, keepdim=True) / weights.sum(1, keepdim=True)).reshape(1, -1))
        scores = scores * (1 - is_same)
    return torch.cat(best_scores), torch.cat(merged)


def _overlap(boxes: Tensor, other: Tensor) -> Tensor:
    """Intersection over union [1, N] of upright squares [V, N] with one other [3, 1]."""
    side, other_side = boxes[2:3], other[2:3]
    reach = (side + other_side) / 2 - (boxes[:2] - other[:2]).abs()
    shared = torch.minimum(reach, torch.minimum(side, other_side)).relu()
    area = shared[:1] * shared[1:]
    return area / (side * side + other_side * other_side - area + 1e-9)


def anchor_centres(size: int, grids: tuple[tuple[int, int], ...]) -> Tensor:
    """The points [N, 2] that a detector's boxes are offsets from. `grids` has each stride and its anchors a cell."""
    centres = []
    for stride, per_cell in grids:
        steps = (torch.arange(size // stride) + 0.5) * stride / size - 0.5
        cells = torch.stack(torch.meshgrid(steps, steps, indexing="xy"), -1).reshape(-1, 2)
        centres.append(cells.repeat_interleave(per_cell, 0))
    return torch.cat(centres)
