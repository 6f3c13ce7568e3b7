"""Turns data as people keep it into a data folder."""

import os
from dataclasses import replace
from pathlib import Path

from gestlet.bundle.leftovers import sweep
from gestlet.converting import clip_forms, recordings
from gestlet.converting.data_folder import DataFolder
from gestlet.converting.options import Options
from gestlet.converting.unread import why_unread
from gestlet.data.other_forms import Form, recognise
from gestlet.errors import InputError
from gestlet.outputs.atomic import staged
from gestlet.outputs.progress import Progress

__all__ = ["Options", "convert"]


def convert(source: Path, target: Path, options: Options, progress: Progress) -> tuple[Form, DataFolder]:
    """Write `target` whole or not at all. Returns the form that `source` has, and the counts of what was written."""
    if not source.exists():
        raise InputError(f"{source} is missing. Check the path.")
    _check_free(target)
    form = recognise(source)
    if form is Form.CLIP_TABLE and source.is_file():  # it stands for the clips beside and below it
        options = replace(options, table=source)
        source = source.parent
        form = recognise(source)
    if options.table:
        form = form or Form.CLIP_TABLE
    if not form:
        raise InputError(why_unread(source))
    sweep(target.resolve().parent)
    with staged(target) as fresh:
        fresh.mkdir()
        folder = DataFolder(fresh, options.none, progress)
        write = recordings.write if form in (Form.ELAN, Form.LABEL_STUDIO) else clip_forms.write
        write(source, form, options, folder)
        folder.finish(source)
        _check_free(target)  # again, since converting may take hours
    return form, folder


def _check_free(target: Path) -> None:
    if os.path.lexists(target) and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{target} exists and is not an empty folder, so it is left alone. Choose another name.")
