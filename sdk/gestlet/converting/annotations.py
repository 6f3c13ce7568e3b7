"""The time spans of one video, as a labelling tool has them."""

from dataclasses import dataclass

from gestlet.data.spans import Span


@dataclass(frozen=True, slots=True, kw_only=True)
class Annotated:
    where: str
    """The file, and the task in it, for messages."""
    videos: dict[str, float]
    """Paths or addresses that may lead to the video, each with the time in it from which the spans count."""
    spans: list[Span]
