"""Pictures of a video model's first layer: its filters, and what it is given."""

from pathlib import Path

import numpy as np
from PIL import Image, PngImagePlugin
from torch import Tensor, nn

from gestlet.arrays import Array
from gestlet.data.items import Item
from gestlet.data.reading import ClipReader
from gestlet.errors import InputError
from gestlet.outputs.atomic import check_replaceable, staged
from gestlet_training.checkpoint import Checkpoint
from gestlet_training.fit.playing import player
from gestlet_training.kinds import kind_of

_MAX_FILTERS = 32  # of each layer; with tiles of this size, about a screen's height
_FILTER_PIXELS = 32
_GAP_PIXELS = 3
_WHITE = 255
_MARK = "Drawn by Gestlet"  # stands in each picture's metadata, so that no other picture is ever replaced


def draw(checkpoint: Checkpoint, picture: Path, clip: Path | None) -> None:
    """Write the filters to `picture`, or with `clip`, what they get from the middle of its movement."""
    description = checkpoint.description
    if not kind_of(description.input).has_pictures:
        raise InputError(f"{description.model} reads keypoints, and has no pictures to draw. Give a video model.")
    check_replaceable(picture, _MARK.encode(), "Choose another name.")
    rows = _input_rows(checkpoint, clip) if clip else _filter_rows(checkpoint)
    metadata = PngImagePlugin.PngInfo()
    metadata.add_text("Comment", _MARK)
    with staged(picture, private=clip is not None) as fresh:  # a clip's frames are footage
        Image.fromarray(_sheet(rows)).save(fresh, "PNG", pnginfo=metadata)


def _filter_rows(checkpoint: Checkpoint) -> list[Array]:
    """One filter a row, the strongest first. Grey is zero."""
    rows = []
    for layer, channels in checkpoint.network.first_layers():
        weight = layer.get_parameter("weight").detach()
        strongest_first = weight.flatten(1).norm(dim=1).argsort(descending=True)
        zoom = max(_FILTER_PIXELS // weight.shape[-1], 1)
        for kernel in weight[strongest_first[:_MAX_FILTERS]]:
            shades = 0.5 + kernel / (2 * kernel.abs().max() + 1e-12)
            rows.append(_row(_as_frames(shades, channels), zoom))
    return rows


def _input_rows(checkpoint: Checkpoint, path: Path) -> list[Array]:
    """One row for each stack of frames that reaches a first layer in one step."""
    description = checkpoint.description
    timing = description.timing
    clip = ClipReader(description.input).read(Item(path=path))
    offsets = np.arange(timing.frames) - (timing.frames - 1) / 2
    times_s = np.mean(clip.active_span()) + offsets * timing.interval_s

    inputs: dict[nn.Module, Tensor] = {}

    def keep_input(layer: nn.Module, arguments: tuple[Tensor, ...]) -> None:
        inputs[layer] = arguments[0]

    layers = checkpoint.network.first_layers()
    for layer, _ in layers:
        layer.register_forward_pre_hook(keep_input)
    play = player(checkpoint.network, description)
    play(clip.ticks(clip.nearest(times_s)))

    rows = []
    for layer, channels in layers:
        for stack in inputs[layer]:
            shades = (stack - stack.min()) / (stack.max() - stack.min()).clamp_min(1e-9)
            rows.append(_row(_as_frames(shades, channels)))
    return rows


def _as_frames(stack: Tensor, channels: int) -> Tensor:
    """A 3D layer's [C, T, H, W], or a 2D layer's [T × C, H, W], to [T, C, H, W]."""
    if stack.ndim == 4:
        return stack.transpose(0, 1)
    return stack.reshape(-1, channels, *stack.shape[1:])


def _row(frames: Tensor, zoom: int = 1) -> Array:
    """Frames [T, C, H, W] from 0 to 1, side by side as RGB pixels."""
    is_colour = frames.shape[1] == 3
    if not is_colour:
        # Each channel gets a grey tile. Flow has two: across, and then down.
        frames = frames.flatten(0, 1)[:, None].expand(-1, 3, -1, -1)
    tiles = (frames * _WHITE).round().byte().permute(0, 2, 3, 1).numpy()
    tiles = tiles.repeat(zoom, axis=1).repeat(zoom, axis=2)
    return np.hstack([_padded(tile, right=_GAP_PIXELS) for tile in tiles])


def _sheet(rows: list[Array]) -> Array:
    width = max(row.shape[1] for row in rows)
    return np.vstack([_padded(row, right=width - row.shape[1], below=_GAP_PIXELS) for row in rows])


def _padded(pixels: Array, *, right: int, below: int = 0) -> Array:
    return np.pad(pixels, [(0, below), (0, right), (0, 0)], constant_values=_WHITE)
