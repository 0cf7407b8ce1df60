"""From a game's file or function, and values for its options, to the class of that variant."""

from __future__ import annotations

import inspect
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.game import hooks
from plyforge.game.game import Game
from plyforge.game.options import WANTED, Choice, OptionError, changed, options_of, refuse_unknown
from plyforge.game.user_files import FILE_MODULE, options_in, run_file
from plyforge.jit.digest import is_ours
from plyforge.resolver import class_in_file, split_class_path
from plyforge.source_lines import fault_from


def _is_game(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, Game) and value is not Game


def _class_in_file(text: str, given: Mapping[str, Any]) -> type[Game]:
    game: type[Game] = class_in_file(
        text,
        lambda path: run_file(path, given),
        "game",
        "Write a class that extends plyforge.Game.",
        fits=_is_game,
        is_complete=lambda each: bool(hooks.PLAY.of(each) and hooks.RESULT.of(each)),
    )
    if declared := options_in(run_file(split_class_path(text)[0].expanduser(), given)):
        game.__options__ = declared  # type: ignore[attr-defined]
    return game


def game_in_file(text: str, given: Mapping[str, Any]) -> type[Game]:
    """The file is run once for each variant, however its values were spelt."""
    game = _class_in_file(text, given)
    refuse_unknown(game.__name__, given, options_of(game))
    return _class_in_file(text, changed(options_of(game))) if given else game


def game_from_function(function: Callable[..., Any], given: Mapping[str, Any]) -> type[Game]:
    """Its options are its parameters, and those that it declares as a file would."""
    choice = Choice(given)
    arguments = {}
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            continue
        if type(parameter.default) in WANTED:
            arguments[name] = choice.declare(name, parameter.default)
        elif type(given.get(name)) in WANTED:
            arguments[name] = given[name]
            choice.declare_required(name)
        elif name in given or parameter.default is parameter.empty:
            raise OptionError(f"{function.__name__} needs an int, a float, a bool or a str as its option {name}.")
    try:
        with choice.in_force():
            game = function(**arguments)
    except OptionError:
        raise
    except Exception as error:
        raise fault_from(error) from None
    if not _is_game(game):
        raise PlyforgeError(f"{function.__name__} returned {game!r}. It must return a class that extends Game.")
    refuse_unknown(game.__name__, given, choice.declared)
    game.__options__ = options_of(game) | choice.declared
    return game


def variant_of(game: type[Game], given: Mapping[str, Any]) -> type[Game]:
    """The class with some of its options changed, for which its file is run again."""
    if not given:
        return game
    file = getattr(sys.modules.get(game.__module__), "__file__", None)
    if is_ours(game.__module__):
        refuse_unknown(game.__name__, given, {})
    if not file or game.__module__ == "__main__" or game.__qualname__ != game.__name__:
        raise OptionError(
            f"{game.__name__} has no file that could be run again with other options. "
            "Give `plyforge.game` a function that makes the class."
        )
    earlier = changed(options_of(game)) if game.__module__.startswith(FILE_MODULE) else {}
    return game_in_file(f"{Path(file)}:{game.__name__}", earlier | dict(given))
