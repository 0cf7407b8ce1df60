"""The games on offer, and a page's way to name a position in one."""

from __future__ import annotations

import functools
import random
from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import Field

from plyforge.errors import PlyforgeError, unknown
from plyforge.evaluation import shipped_file
from plyforge.game import hooks
from plyforge.game.facts import random_move
from plyforge.game.game import Game
from plyforge.game.options import changed, options_of, split_options
from plyforge.game.pictures import picture_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules, player_names
from plyforge.game.turns import CHANCE
from plyforge.games import BUILT_IN, GameLike, load_rules, variant_of
from plyforge.games import game as game_class
from plyforge.games.positions import position, turn_of
from plyforge.web import limits
from plyforge.web.players import RequestBody, ShortText

PREVIEW_PLIES = 11


class Line(RequestBody):
    """A game's start, or the position in `position`, and the moves that follow it."""

    game: ShortText
    position: Annotated[str, Field(max_length=limits.TEXT)] | None = None
    moves: Annotated[list[ShortText], Field(max_length=limits.PLIES)] = []


def line_of(end: Position) -> dict[str, Any]:
    """As a page keeps it, with who made each move."""
    line = end.line()
    start = None if line[0].state == end.rules.start else line[0].text
    turns = [turn_of(each) for each in line]
    return {"game": end.rules.name, "position": start, "moves": end.history, "turns": turns}


def _under_way(rules: Rules) -> Game:
    """An empty board says little about a game."""
    shown = Position(rules)
    generator = random.Random(3)
    while shown.ply < PREVIEW_PLIES and not shown.over:
        after = shown.play(random_move(rules, shown.state, list(shown.codes), generator))
        if after.over:
            break
        shown = after
    game: Game = shown.game
    return game


class Catalogue:
    """Users' games are compiled at once, so that a fault shows in the terminal; the others on first use."""

    def __init__(self, games: Iterable[GameLike] = ()) -> None:
        self._classes: dict[str, type[Game]] = {}
        built_in = {name: game_class(name) for name in BUILT_IN}
        for rules in (load_rules(game) for game in games if game_class(game) not in built_in.values()):
            rules.require_two("The web app", "Use `plyforge play`.")
            if rules.name in built_in or self._classes.setdefault(rules.name, rules.game) is not rules.game:
                raise PlyforgeError(f"Two games are named {rules.name}. Give one of them another `game_name`.")
        self._classes |= built_in

    def rules(self, name: str) -> Rules:
        """A game on offer, or with options after its name a variant of one, as in `Go:size=7`."""
        if name in self._classes:
            return load_rules(self._classes[name])
        base, given = split_options(name)
        served = {split_options(each)[0]: game for each, game in self._classes.items()} | self._classes
        if base not in served:
            raise unknown("game", name, self._classes)
        options = options_of(served[base])  # a name tells all that differs from the defaults
        rules = load_rules(
            variant_of(served[base], {option: options[option].default for option in changed(options)} | given)
        )
        rules.require_two("The web app", "Use `plyforge play`.")
        return rules

    def position(self, line: Line) -> Position:
        return position(self.rules(line.game), line.position, line.moves)

    @functools.cached_property
    def summaries(self) -> list[dict[str, Any]]:
        summaries = []
        for name, game in self._classes.items():
            picture = picture_of(game() if name in BUILT_IN else _under_way(self.rules(name)))
            about = BUILT_IN.get(name) or (vars(game).get("__doc__") or "Your game").strip().splitlines()[0]
            players = player_names(game)
            summaries.append(
                {"name": name, "about": about, "players": players, "picture": picture.svg()}
                | {"colours": picture.colours, "facing": picture.facing, "rolls_first": game().turn == CHANCE}
            )
        return summaries

    def details(self, name: str) -> dict[str, Any]:
        """What only the compiled game can tell."""
        rules = self.rules(name)
        evaluators = {
            "shipped": shipped_file(rules),
            "builtin": rules.has(hooks.EVALUATE),
            "material": rules.has(hooks.MATERIAL_BALANCE),
            "zero": True,
        }
        return {"chance": rules.facts.has_chance, "evaluators": [name for name in evaluators if evaluators[name]]}
