"""One picture from a source."""

from collections.abc import Callable
from functools import cached_property

from gestlet.arrays import Array
from gestlet.inputs import Input
from gestlet.pixels import RGB, FrameFormat


class Frame:
    """A picture and its time. The picture is converted when it is first read."""

    def __init__(
        self,
        time_s: float,
        convert: Callable[[], Array],
        frame_format: FrameFormat = RGB,
        luma: Callable[[], tuple[Array, FrameFormat]] | None = None,
    ) -> None:
        self.time_s = time_s
        self.frame_format = frame_format
        self.live = False
        """Whether the frame comes from a camera or a live stream, and not from a file."""
        self._convert = convert
        self._luma = luma

    def cheapest(self, spec: Input) -> tuple[Array, FrameFormat]:
        """The stored picture, with no more converted than `spec` reads: a decoder has the luma as it is."""
        if self._luma and spec.reads_only_luma:
            return self._luma()
        return self.stored, self.frame_format

    @cached_property
    def stored(self) -> Array:
        """The picture before `frame_format` turns and mirrors it."""
        return self._convert()

    @cached_property
    def pixels(self) -> Array:
        """The upright picture: uint8 RGB [H, W, 3]."""
        return self.frame_format.upright(self.stored)
