"""Names what is odd about a user's data before the long work, since each is often a mistake."""

from collections import Counter
from collections.abc import Iterator, Sequence

from gestlet.data.items import Item, gesture_labels
from gestlet_training.earlier import Earlier
from gestlet_training.settings import Settings

_MOST_NAMED = 8


def notices(items: Sequence[Item], earlier: Earlier | None, settings: Settings) -> Iterator[str]:
    counts = Counter(item.label for item in items) + Counter(span.label for item in items for span in item.spans)
    gestures = gesture_labels(items)
    single = [label for label in gestures if counts[label] == 1]
    if single:
        yield (
            f"There is only one example of {_listed(single)}. It cannot be held out, so the estimate says nothing "
            "about it. Record about ten of each gesture."
        )
    silent = [item.name for item in items if not item.label and not item.rows]
    if silent:
        yield (
            f"events.csv has no row for {_listed(silent)}, so nothing in there counts as a gesture. "
            "If there are gestures, add their rows."
        )
    numbered = [item.name for item in items if item.group and item.group.isdecimal()]
    if len(numbered) > len(items) / 2 and not items[0].padded:
        yield (
            f"Names such as {numbered[0]} begin with a number, which is taken for a person. If it only counts the "
            "takes, the estimate will flatter: put the person first, as in anna_03.mp4."
        )
    if earlier:
        yield from _of_earlier(earlier, gestures, settings)


def _of_earlier(earlier: Earlier, gestures: Sequence[str], settings: Settings) -> Iterator[str]:
    absent = [label for label in earlier.description.gestures if label not in gestures]
    if not absent:
        return
    lacks = f"The data has no clips of {_listed(absent)}, which {earlier.name} knows."
    if not earlier.is_extended_by(gestures, settings):
        yield f"{lacks} The new model will not know them. To keep them, add --set keep=true."
        return
    stored = absent if earlier.clips is None else {label for label, _ in earlier.clips}
    lost = [label for label in absent if label not in stored]
    if lost:
        yield f"{lacks} It holds no example of {_listed(lost)}, which will be lost unless you add clips of them."
    else:
        yield f"{lacks} They are kept, from its own examples. To drop them, add --set keep=false."


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more
