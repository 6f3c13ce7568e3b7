"""Reads time spans from Label Studio's exports JSON and JSON-MIN, and from the files that it writes to a storage."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from gestlet.converting.annotations import Annotated
from gestlet.converting.data_folder import DataFolder
from gestlet.converting.options import Options
from gestlet.data.spans import Span
from gestlet.data.text_files import opened_text
from gestlet.errors import InputError

_Object = dict[str, Any]


def read(path: Path, options: Options, folder: DataFolder) -> Iterator[Annotated]:
    with opened_text(path) as file:
        text = file.read()
    try:
        loaded = json.loads(text)
        tasks = loaded if isinstance(loaded, list) else [loaded]
        found = [
            _task(task, f"{path}, task {task['id']}" if "id" in task else str(path), options, folder) for task in tasks
        ]
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read as Label Studio's JSON ({type(error).__name__}: {error}). Export it again as JSON."
        ) from error
    yield from filter(None, found)


def _task(task: _Object, where: str, options: Options, folder: DataFolder) -> Annotated | None:
    data, regions = _data_and_regions(task, where, folder)
    if regions is None:  # it would all count as `none`
        folder.leave_out("task(s) that were skipped or not annotated", where)
        return None
    spans = [span for region in regions for span in _spans(region, where, options)]
    if regions and not spans:
        folder.leave_out("task(s) with boxes, choices or text but no time spans", where)
        return None
    return Annotated(where=where, videos={text: 0 for text in data.values() if isinstance(text, str)}, spans=spans)


def _data_and_regions(task: _Object, where: str, folder: DataFolder) -> tuple[_Object, list[_Object] | None]:
    if isinstance(task.get("task"), dict):  # one annotation, with its task inside or beside it
        data, annotations = task["task"]["data"], [task.get("annotation", task)]
    elif isinstance(task.get("data"), dict):
        data, annotations = task["data"], task.get("annotations", [])
    else:  # JSON-MIN has the data and the regions side by side
        lists = [value for value in task.values() if isinstance(value, list)]
        return task, [region for value in lists for region in value if isinstance(region, dict)] or None
    kept = [annotation for annotation in annotations if not annotation.get("was_cancelled")]
    if not kept:
        return data, None
    kept.sort(key=lambda annotation: (bool(annotation.get("ground_truth")), annotation.get("updated_at") or ""))
    for _ in kept[:-1]:
        folder.leave_out("older annotation(s) of a task that has several", where)
    return data, [result["value"] for result in kept[-1]["result"] if "value" in result]


def _spans(region: _Object, where: str, options: Options) -> Iterator[Span]:
    if "ranges" in region:
        if not options.fps:
            raise InputError(
                f"{where} counts frames. Give the frameRate of the project's <Video> tag with --fps. "
                "If the tag has none, that is --fps 24, whatever the video's own rate."
            )
        for frames in region["ranges"]:
            for label in region.get("timelinelabels") or [""]:
                # The first frame is 1, and the last frame of a range belongs to it.
                yield Span(_text(label), max(frames["start"] - 1, 0) / options.fps, frames["end"] / options.fps)
    elif {"start", "end", "labels"} <= region.keys() and "text" not in region:  # on the sound track, in seconds
        for label in region["labels"] or [""]:
            yield Span(_text(label), float(region["start"]), float(region["end"]))


def _text(label: object) -> str:
    if not isinstance(label, str):
        raise TypeError(f"the label {label!r:.40} is not text")
    return label
