"""Names for the array types that pass between modules."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
