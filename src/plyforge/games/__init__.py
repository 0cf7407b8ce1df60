"""The built-in games, and the way from whatever names a game to its compiled rules."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.game import pickling as pickling  # teaches pickle how to send rules
from plyforge.game.game import Game
from plyforge.game.loading import compile_game, game_in_file
from plyforge.game.rules import Rules
from plyforge.resolver import Registry, split_class_path
from plyforge.storage.files import FilePath

# Each is a folder here, whose `rules` module holds the class of the same name.
BUILT_IN = {
    "checkers": "English draughts",
    "othello": "Othello, or reversi",
    "chess": "Chess by FIDE's rules",
    "xiangqi": "Chinese chess",
    "backgammon": "Backgammon without the cube",
}
_GAMES = Registry[Game](
    "game", __name__, {name: f"{name}.rules:{name.title()}" for name in BUILT_IN}, besides=["the path of a .py file"]
)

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
        return _GAMES.resolve(name)
    path = split_class_path(text)[0]
    if path.suffix.lower() == ".py" or Path(path).is_file():
        return game_in_file(text)
    raise _GAMES.unknown(text)


def load_rules(game: GameLike) -> Rules:
    return game if isinstance(game, Rules) else compile_game(game_class(game))
