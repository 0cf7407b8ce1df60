"""A player as people write it: `KIND:key=value,...`, or a TOML file. The settings are not checked here."""

from __future__ import annotations

import json
import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.records.archives import Source
from plyforge.records.source import read_lines

Description: TypeAlias = tuple[str, list[tuple[str, Any]]]  # the kind, and the settings in their order

LARGEST_FILE = 100_000  # characters
BACKSLASHES = "In double quotes a backslash begins an escape. Write such a path in single quotes, or with slashes."
FILE_KEYS = ("eval", "book", "memory", "tables", "path")

_NEXT_KEY = r",(?=\s*[A-Za-z_][^,=]*=|\s*$)"
_SETTING = re.compile(rf"\s*([^,=]+?)\s*=\s*(.*?)\s*(?:{_NEXT_KEY}|$)", re.DOTALL)
_QUOTED = re.compile(rf"""\s*([^,=]+?)\s*=\s*(["'])((?:(?!\2).|\2\2)*+)\2\s*(?:{_NEXT_KEY}|$)""", re.DOTALL)
_COMMAND = re.compile(rf"""\s*(cmd)\s*=\s*((?:"[^"]*"|'[^']*'|[^"'])*?)\s*(?:{_NEXT_KEY}|$)""", re.IGNORECASE)


def _longest_path(text: str, found: re.Match[str]) -> tuple[str, int]:
    """The value and its end. What looks like further keys is part of a path, if such a file is there."""
    ends = [comma.start() for comma in re.finditer(_NEXT_KEY, text) if comma.start() >= found.end()] + [len(text)]
    for end in reversed(ends) if found[1].lower() in FILE_KEYS else ():
        if os.path.exists(_file_in(value := text[found.start(2) : end].strip())):
            return value, end + 1
    return found[2], found.end()


def _split(text: str) -> Iterator[tuple[str, str]]:
    """A value runs to the comma before the next key, so it may hold commas itself. In quotes it may hold anything."""
    at = 0
    while text[at:].strip():
        if found := _COMMAND.match(text, at):
            value, at = found[2], found.end()
        elif found := _QUOTED.match(text, at):
            value, at = found[3].replace(2 * found[2], found[2]), found.end()
        elif found := _SETTING.match(text, at):
            value, at = _longest_path(text, found)
        else:
            raise PlyforgeError(f"Cannot read {text[at:][:80]!r}. Write a player as KIND:key=value,key=value.")
        yield found[1], value


def quoted(value: str) -> str:
    """As a description must write it, if other keys may follow."""
    is_plain = value == value.strip() and not re.search(r"^[\"']|,.*=|,$", value, re.DOTALL)
    return value if is_plain else '"' + value.replace('"', '""') + '"'


def from_text(text: str) -> Description:
    kind, _, rest = text.partition(":")
    settings = list(_split(rest))
    keys = [key.lower() for key, _ in settings]
    if twice := [key for key in keys if keys.count(key) > 1]:
        raise PlyforgeError(f"The player {text!r} sets {twice[0]} twice. Keep one.")
    return kind, settings


def names_a_file(text: str) -> bool:
    """A setting's value may end in .toml too."""
    return text.lower().endswith(".toml") and not re.match(r"[\w-]+:.*=", text)


def from_file(path: Path) -> Description:
    text = ""
    try:
        for _, line in read_lines(Source.of(path)):
            if len(text := f"{text}{line}\n") > LARGEST_FILE:
                raise ValueError(f"it is longer than {LARGEST_FILE:,} characters")
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        way_out = BACKSLASHES if "\\" in text else 'Write lines such as kind = "alphabeta".'
        raise PlyforgeError(f"{path} is no player file: {error}. {way_out}") from None
    if len(table) == 1 and isinstance(only := next(iter(table.values())), dict):  # all under one heading
        table = only
    kind = None
    settings = []
    for key, value in table.items():
        if re.search("[\0-\x1f]", "".join(map(str, value.values() if isinstance(value, dict) else [value]))):
            raise PlyforgeError(f"{path}: {key} holds a control character, as \\n or \\t gives one. {BACKSLASHES}")
        if key.lower() == "kind":
            kind = str(value)
        elif isinstance(value, dict):
            settings += [(f"{key}.{name}", item) for name, item in value.items()]
        elif key.lower() in FILE_KEYS:
            settings.append((key, _beside(path, str(value))))
        else:
            settings.append((key, value))
    if kind is None:
        raise PlyforgeError(f'{path} names no kind of player. Add a line such as kind = "alphabeta".')
    return kind, settings


def as_toml(kind: str, settings: Mapping[str, Any]) -> str:
    """A player file that reads back from any folder."""
    lines = []
    for key, value in {"kind": kind, **settings}.items():
        if not isinstance(value, str | int | float):
            raise PlyforgeError(f"The player's {key} is an object, which no file can hold. Give the path of its file.")
        names_file = key in FILE_KEYS and _file_in(str(value)).exists()
        written = str(Path(str(value)).expanduser().absolute()) if names_file else value
        lines.append(f"{json.dumps(key, ensure_ascii=False)} = {json.dumps(written, ensure_ascii=False)}\n")
    return "".join(lines)


def _file_in(name: str) -> Path:
    """Without the class that may follow a Python file."""
    return Path(os.path.expanduser(re.sub(r"(?<=\.py):\w+$", "", name)))


def _beside(file: Path, name: str) -> str:
    """A file named in a player file is looked for beside it first."""
    return str(file.parent / name) if (file.parent / _file_in(name)).exists() and name[:1] != "~" else name
