"""The built-in games, and the way from whatever names a game to its compiled rules."""

from __future__ import annotations

import os
from importlib import import_module
from pathlib import Path
from typing import TypeAlias

from plyforge.core.errors import PlyforgeError, unknown
from plyforge.core.game import Game
from plyforge.core.loading import compile_game, game_in_file, split_class_path
from plyforge.core.rules import Rules
from plyforge.core.storage import FilePath

# Each is a folder here, whose `rules` module holds the class of the same name.
BUILT_IN = {
    "checkers": "English draughts",
    "othello": "Othello, or reversi",
    "chess": "Chess by FIDE's rules",
    "xiangqi": "Chinese chess",
    "backgammon": "Backgammon without the cube",
}

GameLike: TypeAlias = FilePath | type[Game] | Rules


def game_class(game: GameLike) -> type[Game]:
    if isinstance(game, Rules):
        return game.game
    if isinstance(game, type) and issubclass(game, Game):
        return game
    if not isinstance(game, str | os.PathLike):
        raise PlyforgeError(f"{game!r} is no game. Give a name, a file's path, or a class that extends Game.")
    text = os.fspath(game)
    if (name := text.strip().lower()) in BUILT_IN:
        found: type[Game] = getattr(import_module(f"plyforge.games.{name}.rules"), name.title())
        return found
    path = split_class_path(text)[0]
    if path.suffix.lower() == ".py" or Path(path).is_file():
        return game_in_file(text)
    raise unknown("game", text, [*BUILT_IN, "the path of a .py file"])


def load_rules(game: GameLike) -> Rules:
    return game if isinstance(game, Rules) else compile_game(game_class(game))
