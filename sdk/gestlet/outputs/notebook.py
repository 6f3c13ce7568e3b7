"""Progress and reports inside a Jupyter notebook."""

import html
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from gestlet.outputs.progress import Progress

T = TypeVar("T")

_REDRAW_S = 0.5


def is_in_notebook() -> bool:
    return "ipykernel" in sys.modules


class NotebookProgress(Progress):
    """One bar for each job, which is redrawn in place."""

    def track(self, items: Iterable[T], title: str, total: int) -> Iterator[T]:
        from IPython.display import display

        shown = display(_bar(title, 0, total), raw=True, display_id=True)
        due_s = time.monotonic() + _REDRAW_S
        for done, item in enumerate(items):
            if time.monotonic() >= due_s:
                shown.update(_bar(title, done, total), raw=True)
                due_s = time.monotonic() + _REDRAW_S
            yield item
        shown.update(_bar(title, total, total), raw=True)

    def note(self, text: str) -> None:
        print(text, flush=True)


def _bar(title: str, done: int, total: int) -> dict[str, str]:
    text = f"{title}: {done}/{total}"
    return {"text/plain": text, "text/html": f'<progress value="{done}" max="{total}"></progress> {html.escape(text)}'}


def report_frame(report: Path | None) -> str | None:
    """The page in a frame, so that its styles do not reach the notebook. With None, a notebook shows plain text."""
    if not (report and report.is_file()):
        return None
    page = html.escape(report.read_text(encoding="utf-8"))
    return f'<iframe sandbox title="Report" srcdoc="{page}" style="width: 100%; height: 45em; border: 0"></iframe>'
