"""Reads an actions file. Its complaints name settings, and never repeat one that may hold a password."""

import tomllib
import unicodedata
from pathlib import Path
from typing import Any

import msgspec

from gestlet.actions.settings import KINDS, Action, Actions
from gestlet.actions.spelling import suggestion
from gestlet.actions.text_files import read_text
from gestlet.errors import InputError
from gestlet.sources.addresses import refuse_address

_EXAMPLE = 'Write lines such as: up = ["echo", "up"]'
_PATH_SETTINGS = ("ca_file", "password_file")
_WHAT_IT_TAKES = {
    "gestures": 'a list of names in quotes, such as ["up", "down"]',
    "when": '"fired", "released" or "both"',
    "max_age_s": "a number of seconds, above 0 and at most 60",
    "run": 'a list of words in quotes, such as ["echo", "17"]',
    "headers": 'a table of texts, such as { Authorization = "Bearer ..." }',
    "port": "a number from 1 to 65535, without quotes",
    "tls": "true or false, without quotes",
    "discovery": "true or false, without quotes",
}


def read_actions(path: Path) -> Actions:
    """Checks the file's form. `Dispatcher` checks it against the model and the machine."""
    refuse_address(path)
    text = read_text(path)
    try:
        values = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        remedy = "Put text with a backslash in single quotes." if "\\" in text else _EXAMPLE
        raise InputError(f"{path} cannot be read as TOML: {error}. {remedy}") from None
    if not values:
        raise InputError(f"{path} holds no action. {_EXAMPLE}")
    try:
        return {name: _actions_under(name, value, path.parent) for name, value in values.items()}
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _actions_under(name: str, value: object, folder: Path) -> list[Action]:
    items: list[Any] = value if isinstance(value, list) else [value]
    if items and all(isinstance(item, dict) for item in items):
        if name not in KINDS:
            raise InputError(f"[{name}] is no kind of action. {suggestion(name, KINDS)}")
        return [_action(name, table, folder) for table in items]
    if not (isinstance(value, list) and value and all(isinstance(word, str) for word in value)):
        raise InputError(
            f"{name} must be {_WHAT_IT_TAKES['run']}. If it is a setting, put it below a heading such as [mqtt]."
        )
    return [_action("command", {"gestures": [name], "run": value}, folder)]


def _action(kind: str, table: dict[str, Any], folder: Path) -> Action:
    fields = {field.name: field for field in msgspec.structs.fields(KINDS[kind])}
    values = {}
    for name, value in table.items():
        if name not in fields:
            hint = " A gesture's own line belongs above the first heading." if isinstance(value, list) else ""
            raise InputError(f"[{kind}] has no setting {name!r}. {suggestion(name, fields)}{hint}")
        try:
            values[name] = msgspec.convert(value, fields[name].type)
        except msgspec.ValidationError:
            raise InputError(f"{name} in [{kind}] must be {_WHAT_IT_TAKES.get(name, 'text in quotes')}.") from None
    for name, field in fields.items():
        if field.required and name not in values:
            raise InputError(f"[{kind}] lacks the setting {name}. Add it, as {_WHAT_IT_TAKES.get(name, 'text')}.")
    for name in values.keys() & _PATH_SETTINGS:
        values[name] = str(folder / Path(values[name]).expanduser())
    if "gestures" in values:
        values["gestures"] = tuple(unicodedata.normalize("NFC", label) for label in values["gestures"])
    return KINDS[kind](**values)
