"""How long jobs tell their caller what they are doing."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

T = TypeVar("T")


class Progress:
    """Says nothing. The command line has a subclass that draws on standard error."""

    def track(self, items: Iterable[T], title: str, total: int) -> Iterator[T]:
        return iter(items)

    def note(self, text: str) -> None:
        """Something that the user should know."""
