"""Settings as TOML: in a file, or one at a time on the command line."""

import json
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, get_args

from gestlet.errors import InputError
from gestlet_training.settings import Origin, Settings, from_values

_MAX_MEGABYTES = 1  # a file is read whole, and a real one has a few lines

# The settings that take a path, each with the words that it takes instead.
_PATH_SETTINGS = {"start_from": get_args(Origin), "teacher": ("starter",)}


def gather_settings(file: Path | None, assignments: Sequence[str], options: Mapping[str, Any]) -> Settings:
    """`--set` overrides the file, and the named options that are not None override both."""
    values = read_settings(file) if file else {}
    values.update(read_assignment(text) for text in assignments)
    for name, value in options.items():
        if value is not None:
            values[name] = _converted(name, value)
    return from_values(values)


def read_settings(path: Path) -> dict[str, Any]:
    """Paths in the file count from its folder."""
    if path.stat().st_size > _MAX_MEGABYTES * 2**20:
        raise InputError(f"{path} is larger than {_MAX_MEGABYTES} MB, so it is not a settings file. Check the path.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path} is not TOML: {error}. Write lines such as: model = "hyperframe"') from error
    values = {name: _converted(name, value, path.parent) for name, value in table.items()}
    try:
        from_values(values)  # now, so that the message can name the file
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return values


def read_assignment(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where text needs no quotes and a list no brackets."""
    name, equals, written = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as size=128; got {text!r}.")
    try:
        value = tomllib.loads(f"value = {written}")["value"]
    except (ValueError, RecursionError):
        value = written
    return name, _converted(name, value)


def _converted(name: str, value: Any, folder: Path = Path()) -> Any:
    """TOML has no paths and no tuples."""
    if isinstance(value, list):
        return tuple(value)
    if not isinstance(value, str):
        return value
    if name in _PATH_SETTINGS and value not in _PATH_SETTINGS[name]:
        return folder / Path(value).expanduser()
    if name in ("held", "moving"):
        return (value,)
    if name == "switches":
        return tuple(part.strip().lower() for part in value.split(",") if part.strip())
    return value


def settings_text(values: Mapping[str, Any]) -> str:
    """TOML for `values`. It spells text, numbers and lists as JSON does."""
    lines = [f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items()]
    return "".join(lines)
