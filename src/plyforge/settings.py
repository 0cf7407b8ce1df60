"""The settings of players and of methods, checked by Pydantic.

A setting is declared as `int`, `float`, `bool`, `str` or `object`, or as `positive(int)`, `between(int, 1, 10)`
or `one_of("a", "b")`.
This uses Pydantic's validator without its models, whose import would delay every script by about 0.1 s.
"""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias

from pydantic_core import SchemaValidator, ValidationError, core_schema

from plyforge.errors import PlyforgeError, unknown

Declaration: TypeAlias = Any  # a type, or a schema of Pydantic's

SCHEMAS: dict[type, Any] = {
    int: core_schema.int_schema(),
    float: core_schema.float_schema(allow_inf_nan=False),
    bool: core_schema.bool_schema(),
    str: core_schema.str_schema(min_length=1),
    object: core_schema.any_schema(),
}
ANY_TEXT: Declaration = core_schema.str_schema()  # which may be empty
EXPECTED = {"int": "a whole number", "float": "a number", "bool": "true or false", "str": "text"}


class Range(NamedTuple):
    """Where a numeric setting may be tuned."""

    start: float
    low: float
    high: float
    is_whole: bool = False

    @property
    def width(self) -> float:
        return self.high - self.low

    def fitted(self, value: float) -> float:
        """The nearest value that the setting can take, with no more digits than play could tell apart."""
        digits = None if self.is_whole else 3 - math.floor(math.log10(self.width))
        return min(max(round(value, digits), round(self.low, digits)), round(self.high, digits))


def is_whole(declared: Declaration, *values: float) -> bool:
    """Whether a setting takes whole numbers. One that takes text, such as an engine's, goes by the values given."""
    kind = (SCHEMAS[declared] if isinstance(declared, type) else declared)["type"]
    return kind == "int" or (kind != "float" and all(float(value).is_integer() for value in values))


def positive(kind: type) -> Declaration:
    return SCHEMAS[kind] | {"gt": 0}


def between(kind: type, least: float, most: float = math.inf) -> Declaration:
    """Both ends are allowed."""
    return SCHEMAS[kind] | {"ge": least} | ({"le": most} if most < math.inf else {})


def one_of(*words: str) -> Declaration:
    return core_schema.literal_schema(list(words))


def as_text(value: Any) -> str:
    """A value as it is written after `key=`."""
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def _whole_number(text: str) -> int | str:
    """Pydantic refuses `nodes=1e6`, which is the usual way to write a million."""
    try:
        return int(float(text)) if "e" in text.lower() and float(text).is_integer() else text
    except ValueError:
        return text


def _complaint(fault: str, schema: Mapping[str, Any], value: Any) -> str:
    """Pydantic's type of error in a user's words."""
    if fault == "string_too_short":
        return "is empty. Give it a value, or leave it out."
    if fault == "greater_than":
        return f"must be more than {schema['gt']}, not {value}."
    if fault in ("greater_than_equal", "less_than_equal"):
        allowed = f"from {schema['ge']} to {schema['le']}" if "le" in schema else f"{schema['ge']} or more"
        return f"must be {allowed}, not {value}."
    if fault == "literal_error":
        return f"must be one of {', '.join(schema['expected'])}, not {str(value)[:80]!r}."
    return f"must be {EXPECTED[schema['type']]}, not {str(value)[:80]!r}."


def checked(key: str, value: Any, declared: Declaration) -> Any:
    """A setting as its declared type, whether it came as text or not."""
    schema = SCHEMAS[declared] if isinstance(declared, type) else declared
    given = os.fspath(value) if isinstance(value, os.PathLike) else value
    if schema["type"] == "str":
        given = as_text(given)
    elif schema["type"] == "int":
        given = _whole_number(str(given))
    elif schema["type"] != "any":
        given = str(given)  # so that True is no number
    try:
        return SchemaValidator(schema).validate_python(given)
    except ValidationError as error:
        raise PlyforgeError(f"{key} {_complaint(error.errors()[0]['type'], schema, value)}") from None


def check_limits(settings: Mapping[str, Any], limits: Mapping[str, tuple[float, float]]) -> None:
    """Refuse a method's setting that lies outside its least and greatest value."""
    for key, (least, most) in limits.items():
        if key in settings:
            checked(f"The setting {key}", settings[key], between(float, least, most))


def check_choices(settings: Mapping[str, Any], choices: Mapping[str, tuple[str, ...]]) -> None:
    for key, allowed in choices.items():
        if key in settings and settings[key] not in allowed:
            raise unknown(key, settings[key], allowed)
