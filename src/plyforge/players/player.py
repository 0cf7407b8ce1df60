"""A player's description: a kind and its settings, from text, a TOML file or keywords. It names no game."""

from __future__ import annotations

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.core.errors import PlyforgeError, unknown
from plyforge.core.rules import Rules
from plyforge.core.travel import Portable
from plyforge.evaluation import Model, load_model
from plyforge.players.baselines import bot_in_file
from plyforge.players.kinds import agent_class
from plyforge.players.seat import Seat
from plyforge.records.source import read_lines
from plyforge.settings import ANY_TEXT, Declaration, as_text, checked, positive

DEFAULT_PLAYER = "best:time=1"
LARGEST_FILE = 100_000  # characters
COMMON: dict[str, Declaration] = {
    "depth": positive(int),
    "nodes": positive(int),
    "time": positive(float),
    "eval": str,
    "book": str,
    "learn": str,
    "memory": str,
    "seed": int,
}
FILE_KEYS = ("eval", "book", "memory", "path")

_NEXT_KEY = r",(?=\s*[A-Za-z_][^,=]*=|\s*$)"
_SETTING = re.compile(rf"\s*([^,=]+?)\s*=\s*(.*?)\s*(?:{_NEXT_KEY}|$)", re.DOTALL)
_COMMAND = re.compile(rf"""\s*(cmd)\s*=\s*((?:"[^"]*"|'[^']*'|[^"'])*?)\s*(?:{_NEXT_KEY}|$)""", re.IGNORECASE)


@dataclass(frozen=True)
class Player:
    """Made by `player`. It holds no state, so one serves any number of games and threads."""

    kind: str
    settings: Mapping[str, Any]

    def start(self, rules: Rules) -> Seat:
        """Put it to work on a game. Close the seat afterwards."""
        return Seat(rules, self.kind, self.settings, str(self))

    @property
    def most_workers(self) -> int | None:
        """1 for an object, which cannot play two games at once, and for a search that takes several cores itself."""
        bot = self.settings.get("path")
        return (
            1 if (hasattr(bot, "choose") and not isinstance(bot, type)) or self.settings.get("threads", 1) > 1 else None
        )

    def for_travel(self, rules: Rules) -> Player:
        """With its model in hand, for a machine that lacks the file."""
        settings = dict(self.settings)
        if source := settings.get("eval"):
            settings["eval"] = load_model(rules, source)
        if self.kind == "python" and isinstance(bot := settings.get("path"), str | type):
            settings["path"] = Portable(bot_in_file(bot) if isinstance(bot, str) else bot)
        if file := settings.get("book"):  # it stays where it is, on a disk that the machines share
            from plyforge.memory.book.player import SharedPath, open_for_player

            open_for_player(rules, file, settings.get("learn")).close()
            settings["book"] = SharedPath(Path(file).expanduser().resolve())
        return Player(self.kind, settings)

    def __str__(self) -> str:
        settings = ",".join(f"{key}={_written(value)}" for key, value in self.settings.items())
        return f"{self.kind}:{settings}" if settings else self.kind

    def __hash__(self) -> int:
        return hash(str(self))


PlayerLike: TypeAlias = Any  # a Player, its text, a TOML file's path, or a class or object with `choose`


def _written(value: Any) -> str:
    if isinstance(value, Model):
        return f"<{value.kind}>"
    return getattr(value, "__name__", type(value).__name__) if hasattr(value, "choose") else as_text(value)


def _split(text: str) -> Iterator[tuple[str, str]]:
    """A value runs to the comma before the next key, so it may hold commas itself."""
    at = 0
    while text[at:].strip():
        found = _COMMAND.match(text, at) or _SETTING.match(text, at)
        if not found:
            raise PlyforgeError(f"Cannot read {text[at:][:80]!r}. Write a player as KIND:key=value,key=value.")
        yield found[1], found[2]
        at = found.end()


def _from_file(path: Path) -> tuple[str, list[tuple[str, Any]]]:
    text = ""
    try:
        for _, line in read_lines(path):
            if len(text := f"{text}{line}\n") > LARGEST_FILE:
                raise ValueError(f"it is longer than {LARGEST_FILE:,} characters")
        table = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise PlyforgeError(f'{path} is no player file: {error}. Write lines such as kind = "alphabeta".') from None
    if len(table) == 1 and isinstance(only := next(iter(table.values())), dict):  # all under one heading
        table = only
    kind = None
    settings = []
    for key, value in table.items():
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


def _beside(file: Path, name: str) -> str:
    """A file named in a player file is looked for beside it first."""
    return str(file.parent / name) if (file.parent / re.sub(r"(?<=\.py):\w+$", "", name)).exists() else name


def _checked(kind: str, settings: list[tuple[str, Any]]) -> dict[str, Any]:
    known = {**COMMON, **agent_class(kind).options}
    values = {}
    for written, value in settings:
        family, dot, ending = written.partition(".")
        name = family.lower() + dot
        if name not in known:
            raise unknown(f"key of {kind}", written, (key + "NAME" * key.endswith(".") for key in known))
        key = name + ending
        if isinstance(value, Model):
            values[key] = value
        elif value is not None:
            values[key] = checked(key, value, ANY_TEXT if dot else known[name])
    return values


def _checked_file(path: Path) -> Player:
    kind, given = _from_file(path)
    kind = kind.strip().lower()
    try:
        return Player(kind, _checked(kind, given))
    except PlyforgeError as error:
        raise PlyforgeError(f"{path}: {error}") from None


def player(description: PlayerLike = DEFAULT_PLAYER, /, **settings: Any) -> Player:
    """A player from `KIND:key=value,...`, a TOML file, another player, or a class or object with `choose`.

    Keywords add to the description's settings, or overrule them.
    """
    given: list[tuple[str, Any]]
    if isinstance(description, Player):
        kind = description.kind
        given = list(description.settings.items())
    elif hasattr(description, "choose"):
        kind = "python"
        given = [("path", description)]
    elif not isinstance(description, str | os.PathLike):
        raise PlyforgeError(f"{description!r} is no player. Give text such as 'alphabeta:depth=4'.")
    elif (text := os.fspath(description).strip()).lower().endswith(".toml") and not re.match(r"[\w-]+:.*=", text):
        return player(_checked_file(Path(text).expanduser()), **settings)
    else:
        kind, _, rest = text.partition(":")
        given = list(_split(rest))
        keys = [key.lower() for key, _ in given]
        if twice := [key for key in keys if keys.count(key) > 1]:
            raise PlyforgeError(f"The player {text!r} sets {twice[0]} twice. Keep one.")
    kind = kind.strip().lower()
    return Player(kind, _checked(kind, [*given, *settings.items()]))
