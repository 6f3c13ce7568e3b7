"""Reads a small text file, however an editor saved it."""

import codecs
from pathlib import Path

from gestlet.errors import InputError

_MAX_BYTES = 2**20


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(_MAX_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check the path and its permissions.") from error
    if len(data) > _MAX_BYTES:
        raise InputError(f"{path} is larger than 1 MB, so it holds no settings. Check the path.")
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))  # as Windows PowerShell's > writes
    try:
        return data.decode("utf-16" if is_utf16 else "utf-8-sig")
    except UnicodeDecodeError:
        # The cause is left out, since it holds the file's bytes.
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
