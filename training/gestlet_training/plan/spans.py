"""Guesses when, in a file, the gestures happen."""

from gestlet.clips import Clip
from gestlet.data.items import Item
from gestlet.data.spans import NONE, Span


def spans_of(item: Item, clip: Clip, *, generous: bool = False) -> tuple[Span, ...]:
    if not item.label:
        return item.spans  # a recording's come from events.csv
    if item.label == NONE:
        return (Span(NONE, 0, clip.duration_s),)
    # People start and stop the camera at leisure, so the gesture is taken to be the movement.
    start_s, end_s = clip.active_span(generous=generous)
    return (Span(item.label, start_s, end_s),)
