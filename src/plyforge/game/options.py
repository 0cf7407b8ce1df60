"""A game's options, such as the size of its board. Each choice of values makes a variant, with a class of its own."""

from __future__ import annotations

import contextlib
import contextvars
import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from plyforge.errors import PlyforgeError, unknown

Value: TypeAlias = bool | int | float | str
V = TypeVar("V", bool, int, float, str)

WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
TRUTHS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
FIRST_OPTION = re.compile(r":(?=\s*\w+\s*=)")
NEXT_OPTION = re.compile(r",(?=\s*\w+\s*=)")


class OptionError(PlyforgeError):
    """The fault lies with the value that was given, and not with the game's file."""


class Option(NamedTuple):
    default: Value | None
    value: Value


class Typed(str):
    """A value from a command line, whose type only the option's default can tell."""


def written(value: Value) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _parsed(text: str, kind: type) -> Any:
    try:
        return TRUTHS[text.lower()] if kind is bool else kind(text)
    except (KeyError, ValueError):
        return None


def converted(name: str, given: Any, default: Value) -> Value:
    """The value in the type of the default."""
    kind = type(default)
    value = _parsed(given, kind) if isinstance(given, Typed) else given
    is_truth = isinstance(value, bool | np.bool_)
    fits = {
        bool: is_truth,
        int: isinstance(value, Integral) and not is_truth,
        float: isinstance(value, Real) and not is_truth and math.isfinite(value),
        str: isinstance(value, str),
    }
    if not fits[kind]:
        raise OptionError(f"The option {name} must be {WANTED[kind]}, such as {written(default)}, not {given!r}.")
    return kind(value)


@dataclass
class Choice:
    """The values that were given for one run of a game's code, and the options that it has declared so far."""

    given: Mapping[str, Any]
    declared: dict[str, Option] = field(default_factory=dict)

    def declare(self, name: str, default: Value) -> Value:
        value = converted(name, self.given[name], default) if name in self.given else default
        self.declared[name] = Option(default, value)
        return value

    def declare_required(self, name: str) -> None:
        """An option without a default, whose every value makes a variant."""
        self.declared[name] = Option(None, self.given[name])

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        token = _choice.set(self)
        try:
            yield
        finally:
            _choice.reset(token)


_choice: contextvars.ContextVar[Choice | None] = contextvars.ContextVar("choice", default=None)


def option(name: str, default: V) -> V:
    """A value that the game's user may choose, as in `go.py:size=7`. It has the type of its default."""
    if not (isinstance(name, str) and name.isidentifier()):
        raise ValueError(f"an option's name must be one word, as in option('size', 9), not {name!r}")
    if type(default) not in WANTED:
        raise TypeError(f"the default of the option {name} must be an int, a float, a bool or a str, not {default!r}")
    choice = _choice.get()
    return choice.declare(name, default) if choice else default  # type: ignore[return-value]


def refuse_unknown(game_name: str, given: Mapping[str, Any], declared: Mapping[str, Option]) -> None:
    for name in given:
        if not declared:
            raise OptionError(
                f"{game_name} has no options, so it cannot take {name}. "
                f"A game's file declares one with `plyforge.option({name!r}, default)`."
            )
        if name not in declared:
            raise unknown(f"option of {game_name}:", name, declared)


def split_options(text: str) -> tuple[str, dict[str, Typed]]:
    """`go.py:Go:size=7,komi=5.5` as the game and its options."""
    game, *listed = FIRST_OPTION.split(text, maxsplit=1)
    given = {}
    for part in NEXT_OPTION.split(listed[0].rstrip(", ")) if listed else ():
        name, _, value = (word.strip() for word in part.partition("="))
        if name in given:
            raise OptionError(f"The option {name} is given twice in {text}. Give it once.")
        given[name] = Typed(value)
    return game, given


def options_of(game: type) -> dict[str, Option]:
    return dict(getattr(game, "__options__", {}))


def values_of(game: type) -> dict[str, Value]:
    return {name: each.value for name, each in options_of(game).items()}


def changed(options: Mapping[str, Option]) -> dict[str, Value]:
    """The values that are not the defaults, by name."""
    return {name: each.value for name, each in sorted(options.items()) if each.value != each.default}


def listed(values: Mapping[str, Value]) -> str:
    return ",".join(f"{name}={written(value)}" for name, value in values.items())


def variant_name(name: str, game: type) -> str:
    """Such as `Go:size=7`. Stored files record it, so it must never change."""
    values = changed(options_of(game))
    return f"{name}:{listed(values)}" if values else name
