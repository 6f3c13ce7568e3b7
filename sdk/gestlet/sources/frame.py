"""One picture from a source."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gestlet.arrays import Array
from gestlet.inputs import Input, VideoInput
from gestlet.pixels import Layout

RGB = Layout()


class Frame:
    """A picture and its time. The picture is converted when it is first read."""

    def __init__(
        self,
        time_s: float,
        convert: Callable[[], Array],
        layout: Layout = RGB,
        luma: Callable[[], tuple[Array, Layout]] | None = None,
    ) -> None:
        self.time_s, self.layout, self._convert, self._luma = time_s, layout, convert, luma

    def cheapest(self, spec: Input) -> tuple[Array, Layout]:
        """The stored picture, with no more converted than `spec` reads: a decoder has the luma as it is."""
        if self._luma and isinstance(spec, VideoInput) and not spec.colour:
            return self._luma()
        return self.stored, self.layout

    @cached_property
    def stored(self) -> Array:
        """The picture before `layout.rotation` turns it upright."""
        return self._convert()

    @cached_property
    def pixels(self) -> Array:
        """The upright picture: uint8 RGB [H, W, 3]."""
        return np.ascontiguousarray(np.rot90(self.stored, -self.layout.rotation // 90))
