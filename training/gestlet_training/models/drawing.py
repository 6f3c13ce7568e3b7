"""Pictures of a video model's first layer: its filters, and what it is given."""

from pathlib import Path

import numpy as np
import torch
from PIL import Image, PngImagePlugin
from torch import Tensor, nn

from gestlet.arrays import Array
from gestlet.data.items import Item
from gestlet.data.reading import ClipReader
from gestlet.errors import InputError
from gestlet.inputs import VideoInput
from gestlet.outputs.atomic import check_replaceable, staged
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.fit.playing import player

_FILTERS, _FILTER_PIXELS, _GAP = 32, 32, 3
_MARK = "Drawn by Gestlet"  # stands in each picture's metadata, so that no other picture is ever replaced


def draw(saved: Checkpoint, picture: Path, clip: Path | None) -> None:
    if not isinstance(saved.description.input, VideoInput):
        raise InputError(f"{saved.description.model} reads keypoints, and has no pictures to draw. Give a video model.")
    check_replaceable(picture, _MARK.encode(), "Choose another name.")
    layers = saved.network.first_layers()
    rows = _given(saved, layers, clip) if clip else [row for layer in layers for row in _filters(*layer)]
    width = max(row.shape[1] for row in rows)
    sheet = np.vstack(
        [np.pad(row, [(0, _GAP), (0, width - row.shape[1]), (0, 0)], constant_values=255) for row in rows]
    )
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Comment", _MARK)
    with staged(picture, private=clip is not None) as fresh:  # a clip's frames are footage
        Image.fromarray(sheet).save(fresh, "PNG", pnginfo=metadata)


def _in_time(stacked: Tensor, channels: int) -> Tensor:
    """[C × T, H, W] or [C, T, H, W] to [T, C, H, W]."""
    return stacked.transpose(0, 1) if stacked.ndim == 4 else stacked.unflatten(0, (-1, channels))


def _row(frames: Tensor, zoom: int = 1) -> Array:
    """Frames [T, C, H, W] from 0 to 1, side by side. Flow shows as two grey tiles, across and then down."""
    tiles = frames if frames.shape[1] == 3 else frames.flatten(0, 1)[:, None].expand(-1, 3, -1, -1)
    pixels = (tiles * 255).round().byte().permute(0, 2, 3, 1).numpy().repeat(zoom, 1).repeat(zoom, 2)
    return np.hstack(list(np.pad(pixels, [(0, 0), (0, 0), (0, _GAP), (0, 0)], constant_values=255)))


def _filters(layer: nn.Module, channels: int) -> list[Array]:
    """One filter a row, the strongest first; grey is zero."""
    weight = layer.get_parameter("weight").detach()
    strongest = weight[weight.flatten(1).norm(dim=1).argsort(descending=True)[:_FILTERS]]
    zoom = max(_FILTER_PIXELS // weight.shape[-1], 1)
    return [_row(0.5 + _in_time(one, channels) / (2 * one.abs().max() + 1e-12), zoom) for one in strongest]


def _given(saved: Checkpoint, layers: list[tuple[nn.Module, int]], path: Path) -> list[Array]:
    timing, clip = saved.description.timing, ClipReader(saved.description.input).read(Item(path=path))
    times_s = np.mean(clip.active_span()) + (np.arange(timing.frames) - (timing.frames - 1) / 2) * timing.interval_s
    seen: dict[nn.Module, Tensor] = {}
    for layer, _ in layers:
        layer.register_forward_pre_hook(lambda layer, given: seen.__setitem__(layer, given[0]))
    player(saved.network, saved.description)(clip.ticks(clip.nearest(times_s)))
    stacks = [_in_time(stack, channels) for layer, channels in layers for stack in seen[layer]]
    return [_row((stack - stack.min()) / torch.clamp_min(stack.max() - stack.min(), 1e-9)) for stack in stacks]
