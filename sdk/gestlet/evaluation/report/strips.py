"""A clip's frames or skeletons side by side, as the model gets them."""

import base64
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import av
import numpy as np

from gestlet.arrays import Array
from gestlet.clips import Clip
from gestlet.inputs import Input, KeypointInput, VideoInput

_GAP_PIXELS = 2
_WHITE = 255
# Takes the root of the largest difference, 255, back to white. The root brings out faint movement.
_DIFFERENCE_GAIN = 16
_TINY = 1e-9  # stands in for the extent of a single point that never moves

Point = Sequence[float]
"""x and y, as shares of a square cell."""
Bone = tuple[Point, Point]


@dataclass(frozen=True, slots=True, kw_only=True)
class Strip:
    """A picture or skeletons. It has neither if the clip has no keypoints."""

    png_base64: str | None = None
    skeletons: Sequence[list[Bone]] = ()


def clip_strip(clip: Clip, spec: Input, times_s: Array) -> Strip:
    """The clip at those times."""
    return _STRIP_BY_KIND[spec.kind](clip.data[clip.nearest(times_s)], spec)


def hyperframe_strip(clip: Clip, times_s: Array) -> Strip:
    """The frames at those times, and then the differences between them."""
    frames = clip.data[clip.nearest(times_s)].astype(np.int16)
    differences = np.sqrt(np.abs(np.diff(frames, axis=0))) * _DIFFERENCE_GAIN
    return Strip(png_base64=_png_base64(np.hstack([*frames, *differences]).astype(np.uint8)))


def _frame_strip(frames: Array, spec: VideoInput) -> Strip:
    """`frames` are [T, S, S] or [T, S, S, 3]."""
    gap = np.full_like(frames[0][:, :_GAP_PIXELS], _WHITE)
    panels = [np.hstack([frame, gap]) for frame in frames]
    return Strip(png_base64=_png_base64(np.hstack(panels)))


def _skeleton_strip(skeletons: Array, spec: KeypointInput) -> Strip:
    """`skeletons` are [T, J, D]. All share one scale, so that movement shows."""
    points = skeletons[..., :2].astype(float)
    if np.isnan(points).all():
        return Strip()
    if not spec.tracking and spec.axes == 3:  # depth cameras have y up; pictures have it down
        points[..., 1] *= -1
    low = np.nanmin(points, (0, 1))
    high = np.nanmax(points, (0, 1))
    centre = (low + high) / 2
    extent = max((high - low).max(), _TINY)
    shares = (points - centre) / extent + 0.5
    return Strip(skeletons=[_bones(pose, spec.skeleton.parents) for pose in shares])


_STRIP_BY_KIND: dict[str, Callable[[Array, Any], Strip]] = {
    VideoInput.kind: _frame_strip,
    KeypointInput.kind: _skeleton_strip,
}


def _bones(pose: Array, parents: Sequence[int]) -> list[Bone]:
    bones = []
    for joint, parent in enumerate(parents):
        start = pose[joint]
        end = pose[parent] if parent >= 0 else start  # a joint without a parent shows as a dot
        if np.isfinite([start, end]).all():
            bones.append((start.tolist(), end.tolist()))
    return bones


def _png_base64(picture: Array) -> str:
    pixel_format = "gray" if picture.ndim == 2 else "rgb24"
    encoder = av.VideoCodecContext.create("png", "w")
    assert isinstance(encoder, av.VideoCodecContext)
    encoder.height, encoder.width = picture.shape[:2]
    encoder.pix_fmt = pixel_format
    frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), pixel_format)
    packets = encoder.encode(frame) + encoder.encode(None)
    return base64.b64encode(bytes(packets[0])).decode()
