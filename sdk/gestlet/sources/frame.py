"""One picture from a source."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from gestlet.arrays import Array
from gestlet.pixels import Layout

RGB = Layout()


class Frame:
    """A picture and its time. The picture is converted when it is first read."""

    def __init__(self, time_s: float, convert: Callable[[], Array], layout: Layout = RGB) -> None:
        self.time_s, self.layout, self._convert = time_s, layout, convert

    @cached_property
    def stored(self) -> Array:
        """The picture before `layout.rotation` turns it upright."""
        return self._convert()

    @cached_property
    def pixels(self) -> Array:
        """The upright picture: uint8 RGB [H, W, 3]."""
        return np.ascontiguousarray(np.rot90(self.stored, -self.layout.rotation // 90))
