"""Has pydantic check one setting's value against its type, and words the refusal for a user."""

from collections.abc import Mapping
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from gestlet.errors import InputError

# TOML has types of its own, so "3" or true in place of a number is a mistake, and is not converted.
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)

# By the `type` of pydantic's error.
_WANTED = {
    "int_type": "a whole number",
    "float_type": "a number",
    "finite_number": "a number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "tuple_type": "a list",
    "is_instance_of": "a path",
}


def checked(name: str, value: Any, annotation: Any) -> Any:
    """Return `value` as the type `annotation`, or raise an `InputError` that says what to give."""
    adapter = TypeAdapter(annotation, config=_STRICT)
    try:
        valid = adapter.validate_python(value)
        if type(valid) is int and type(value) is not int:
            # Even in strict mode, Literal[1] takes true and 1.0. As text, they get the usual refusal.
            adapter.validate_python(str(value))
    except ValidationError as error:
        raise InputError(_refusal(name, value, error)) from None
    return valid


def _refusal(name: str, value: Any, error: ValidationError) -> str:
    faults = error.errors()  # a union has one for each of its members
    bounds = faults[0].get("ctx", {})
    if "ge" in bounds:
        return f"{name} must be at least {bounds['ge']:.10g}, got {value}."
    if "le" in bounds:
        return f"{name} must be at most {bounds['le']:.10g}, got {value}."
    wanted = dict.fromkeys(_wanted(fault) for fault in faults)
    return f"{name} cannot be {value!r}. Give {', or '.join(wanted)}."


def _wanted(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "literal_error":
        choices = fault["ctx"]["expected"].replace("'", "").replace(" or ", ", ")
        wanted = f"one of: {choices}"
    else:
        wanted = _WANTED.get(fault["type"], fault["msg"])
    is_in_a_list = any(isinstance(place, int) for place in fault["loc"])
    return f"a list, each {wanted}" if is_in_a_list else wanted
