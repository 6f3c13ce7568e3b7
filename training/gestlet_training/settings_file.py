"""Settings as TOML: in a file, or one at a time on the command line."""

import json
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, get_args

from gestlet.errors import InputError
from gestlet_training.settings import Origin, from_values

MAX_BYTES = 1 << 20


def read_settings(path: Path) -> dict[str, Any]:
    """Paths in the file count from its folder."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than {MAX_BYTES >> 20} MB, so it is not a settings file. Check the path.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text ({error}). Save it as UTF-8.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path} is not TOML: {error}. Write lines such as: model = "hyperframe"') from error
    values = {name: typed(name, value, path.parent) for name, value in table.items()}
    try:
        from_values(values)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    return values


def read_assignment(text: str) -> tuple[str, Any]:
    """`KEY=VALUE`, where text needs no quotes and a list no brackets."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise InputError(f"--set takes KEY=VALUE, such as size=128; got {text!r}.")
    try:
        return name, typed(name, tomllib.loads(f"value = {value}")["value"])
    except (ValueError, RecursionError):
        return name, typed(name, value)


def typed(name: str, value: Any, folder: Path = Path()) -> Any:
    """TOML has no paths and no tuples."""
    if isinstance(value, str) and name in ("start_from", "teacher") and value not in get_args(Origin):
        return folder / Path(value).expanduser()
    if isinstance(value, str) and name == "switches":
        return tuple(part.strip().lower() for part in value.split(",") if part.strip())
    return tuple(value) if isinstance(value, list) else value


def settings_text(values: Mapping[str, Any]) -> str:
    return "".join(f"{name} = {json.dumps(value, ensure_ascii=False)}\n" for name, value in values.items())
