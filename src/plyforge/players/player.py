"""A player: a kind and its checked settings. It names no game."""

from __future__ import annotations

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.errors import PlyforgeError, unknown
from plyforge.evaluation import Model, load_model
from plyforge.game.game import Game
from plyforge.game.pickling import Portable
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.positions import position as position_of
from plyforge.players.companion import Companion
from plyforge.players.description import from_file, from_text, names_a_file
from plyforge.players.kinds import agent_class
from plyforge.players.python_bot import bot_in_file
from plyforge.players.seat import Seat
from plyforge.settings import ANY_TEXT, Declaration, as_text, checked, positive

DEFAULT_PLAYER = "best:time=1"
COMMON: dict[str, Declaration] = {
    "depth": positive(int),
    "nodes": positive(int),
    "time": positive(float),
    "eval": str,
    "book": str,
    "learn": str,
    "memory": str,
    "tables": str,
    "seed": int,
}


@dataclass(frozen=True)
class Player:
    """Made by `player`. Only `choose` keeps anything, so one serves any number of matches and threads."""

    kind: str
    settings: Mapping[str, Any]
    _companion: Companion = field(default_factory=Companion, init=False, repr=False, compare=False)

    def choose(self, position: Position | Game) -> str:
        """The name of its move in a position, or in an instance of a game's class.

        It keeps its table and its tree between calls, for as long as it is asked about the same game.
        """
        if not isinstance(position, Position | Game):
            raise PlyforgeError(f"choose takes a position, not {position!r}. Make one with plyforge.position.")
        return self._companion.choose(position if isinstance(position, Position) else position_of(position), self.start)

    def close(self) -> None:
        """Forget what `choose` has kept, and end any outside engine. The player can still be used."""
        self._companion.close()

    def start(self, rules: Rules) -> Seat:
        """Put it to work on a game. Close the seat afterwards."""
        return Seat(rules, self.kind, self.settings, str(self))

    @property
    def most_workers(self) -> int | None:
        """1 for an object, which cannot play two games at once, and for a search that takes several cores itself."""
        bot = self.settings.get("path")
        is_object = hasattr(bot, "choose") and not isinstance(bot, type)
        return 1 if is_object or self.settings.get("threads", 1) > 1 else None

    def portable(self, rules: Rules) -> Player:
        """The same player with its model and its class loaded, for a machine that lacks their files."""
        settings = dict(self.settings)
        if source := settings.get("eval"):
            settings["eval"] = load_model(rules, source)
        if self.kind == "python" and isinstance(bot := settings.get("path"), str | type):
            settings["path"] = Portable(bot_in_file(bot) if isinstance(bot, str) else bot)
        if source := settings.get("tables"):  # on a disk that the machines share
            settings["tables"] = str(Path(source).expanduser().resolve())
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


def declaration_of(kind: str, written: str) -> Declaration:
    known = {**COMMON, **agent_class(kind).options}
    prefix, dot, _ = written.partition(".")
    if (name := prefix.lower() + dot) not in known:
        raise unknown(f"key of {kind}", written, (f"{key}NAME" if key.endswith(".") else key for key in known))
    return known[name]


def _checked(kind: str, settings: list[tuple[str, Any]]) -> dict[str, Any]:
    agent_class(kind)  # an unknown kind is refused even without settings
    values = {}
    for written, value in settings:
        declared = declaration_of(kind, written)
        prefix, dot, ending = written.partition(".")
        key = prefix.lower() + dot + ending
        if isinstance(value, Model):
            values[key] = value
        elif value is not None:
            values[key] = checked(key, value, ANY_TEXT if dot and declared is not float else declared)
    return values


def _checked_file(path: Path) -> Player:
    kind, given = from_file(path)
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
    elif names_a_file(text := os.fspath(description).strip()):
        return player(_checked_file(Path(text).expanduser()), **settings)
    else:
        kind, given = from_text(text)
    kind = kind.strip().lower()
    return Player(kind, _checked(kind, [*given, *settings.items()]))
