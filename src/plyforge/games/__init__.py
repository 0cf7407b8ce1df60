"""The built-in games, and the way from whatever names a game to its compiled rules."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.game import pickling as pickling  # teaches pickle how to send rules
from plyforge.game import variants
from plyforge.game.game import Game
from plyforge.game.loading import compile_game
from plyforge.game.options import changed, options_of, split_options
from plyforge.game.rules import Rules
from plyforge.game.variants import game_from_function, game_in_file
from plyforge.resolver import Registry, split_class_path
from plyforge.storage.files import FilePath

# Each is a folder here, whose `rules` module holds the class of the same name.
BUILT_IN = {
    "checkers": "English draughts",
    "othello": "Othello, or reversi",
    "chess": "Chess by FIDE's rules",
    "xiangqi": "Chinese chess",
    "backgammon": "Backgammon; for the cube, add :cube=true or :match=7",
}
_GAMES = Registry[Game](
    "game", __name__, {name: f"{name}.rules:{name.title()}" for name in BUILT_IN}, besides=["the path of a .py file"]
)

GameLike: TypeAlias = FilePath | type[Game] | Rules


def built_in_name(game: type) -> str | None:
    """The built-in game that the class is, or is a variant of."""
    name = vars(game).get("game_name")
    return name if name in BUILT_IN and game.__module__.startswith(f"{__name__}.{name}.") else None


def variant_of(game: type[Game], given: Mapping[str, Any]) -> type[Game]:
    """The class with some of its options changed."""
    if given and built_in_name(game) == "backgammon":
        from plyforge.games.backgammon.cube_rules import variant

        return variant(changed(options_of(game)) | dict(given))
    return variants.variant_of(game, given)


def game(source: GameLike | Callable[..., type[Game]], /, **options: Any) -> type[Game]:
    """The class of a game with these options, which serves wherever a game is taken.

    `source` is a game, or a function that returns the class, and whose parameters are then the options.
    """
    if isinstance(source, Rules):
        return variant_of(source.game, options)
    if isinstance(source, type) and issubclass(source, Game):
        return variant_of(source, options)
    if inspect.isfunction(source):
        return game_from_function(source, options)
    if not isinstance(source, str | os.PathLike):
        raise PlyforgeError(f"{source!r} is no game. Give a name, a file's path, or a class that extends Game.")
    text = os.fspath(source)
    given: dict[str, Any] = {}
    if not os.path.isfile(split_class_path(text)[0]):  # a path may hold anything
        text, given = split_options(text)
    if (name := text.strip().lower()) in BUILT_IN:
        return variant_of(_GAMES.resolve(name), given | options)
    path = split_class_path(text)[0]
    if path.suffix.lower() == ".py" or os.path.isfile(path):
        return game_in_file(text, given | options)
    raise _GAMES.unknown(text)


def load_rules(source: GameLike) -> Rules:
    return source if isinstance(source, Rules) else compile_game(game(source))
