"""The games on offer. One that comes from a file is read from it anew whenever that has changed."""

from __future__ import annotations

import contextlib
import functools
import random
from collections.abc import Iterable
from typing import Any

from plyforge.errors import PlyforgeError, unknown
from plyforge.evaluation import shipped_file
from plyforge.game import hooks
from plyforge.game.commentary import rules_text
from plyforge.game.game import Game
from plyforge.game.options import changed, options_of, split_options
from plyforge.game.pictures import picture_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.games import BUILT_IN, GameLike, built_in_name, load_rules, variant_of
from plyforge.games import game as game_class
from plyforge.games.positions import after_random_moves, position
from plyforge.geometry.layouts import layout_of
from plyforge.web.lines import Line

PREVIEW_PLIES = 11


def _under_way(rules: Rules) -> Game:
    """An empty board says little about a game."""
    end = after_random_moves(rules, PREVIEW_PLIES, random.Random(3))
    shown = end.parent if end.over and end.parent else end
    game: Game = shown.game
    return game


@functools.lru_cache(maxsize=64)
def _summary(name: str, game: Any) -> dict[str, Any]:
    """A built-in game is not compiled for it."""
    if built_in_name(game):
        picture = picture_of(game())
    else:
        rules = load_rules(game)
        picture = picture_of(_under_way(rules), layout=layout_of(rules))
    players = hooks.player_names(game)
    text = rules_text(game)
    return {
        "name": name,
        "about": BUILT_IN.get(name, "").partition(";")[0] or " ".join(text.partition("\n\n")[0].split()) or "Your game",
        "rules": text,
        "built_in": bool(built_in_name(game)),
        "players": players,
        "sides": picture.sides or players,
        "picture": picture.svg(),
        "colours": picture.colours,
        "facing": picture.facing,
        "rolls_first": game().turn == CHANCE,
        "options": {option: each._asdict() for option, each in options_of(game).items()},
    }


class Catalogue:
    """Users' games are compiled at once, so that a fault shows in the terminal; the others on first use."""

    def __init__(self, games: Iterable[GameLike] = ()) -> None:
        self._sources: dict[str, GameLike] = {}
        self._sound: dict[str, Any] = {}  # the latest class of each that could be used
        built_in = {name: game_class(name) for name in BUILT_IN}
        for source in (game for game in games if game_class(game) not in built_in.values()):
            rules = load_rules(source)
            if rules.name in built_in or self._sound.setdefault(rules.name, rules.game) is not rules.game:
                raise PlyforgeError(f"Two games are named {rules.name}. Give one of them another `game_name`.")
            self._sources[rules.name] = source
        self._sources |= built_in
        self._sound |= built_in

    def _class(self, name: str) -> type[Game]:
        """A game on offer, or with options after its name a variant of one, as in `Go:size=7`."""
        if name in self._sources:
            return game_class(self._sources[name])
        base, given = split_options(name)
        served = {split_options(each)[0]: source for each, source in self._sources.items()} | self._sources
        if base not in served:
            raise unknown("game", name, self._sources)
        game = game_class(served[base])
        options = options_of(game)  # a name tells all that differs from the defaults
        return variant_of(game, {option: options[option].default for option in changed(options)} | given)

    def rules(self, name: str) -> Rules:
        return load_rules(self._class(name))

    def position(self, line: Line) -> Position:
        return position(self.rules(line.game), line.position, line.moves)

    def edition(self, name: str) -> str:
        """It changes when the game's file does."""
        try:
            return self._class(name).__module__
        except PlyforgeError as error:
            return str(error)

    @property
    def names(self) -> list[str]:
        return list(self._sources)

    @property
    def summaries(self) -> list[dict[str, Any]]:
        for name in self._sources:
            with contextlib.suppress(PlyforgeError):  # the game's own page shows the fault
                game: Any = self._class(name)
                _summary(name, game)
                self._sound[name] = game
        return [_summary(name, game) for name, game in self._sound.items()]

    def details(self, name: str) -> dict[str, Any]:
        """Its summary, and what only the compiled game can tell."""
        rules = self.rules(name)
        evaluators = {
            "shipped": shipped_file(rules),
            "builtin": rules.has(hooks.EVALUATE),
            "material": rules.has(hooks.MATERIAL_BALANCE),
            "zero": True,
        }
        game: Any = rules.game
        return _summary(name if name in self._sources else rules.name, game) | {
            "chance": rules.facts.has_chance,
            "evaluators": [name for name in evaluators if evaluators[name]],
        }
