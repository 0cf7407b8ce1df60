"""The thorough check of a game's class."""

from __future__ import annotations

import math
import random
from dataclasses import dataclass

from plyforge.core import checker
from plyforge.core.errors import MoveError, PositionError
from plyforge.core.facts import random_game
from plyforge.core.game import Game, hook
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.core.source import fault_in
from plyforge.games import GameLike, load_rules
from plyforge.search.agent import Request
from plyforge.search.mcts import MonteCarlo

GAMES = 200
NOTATION_POSITIONS, NOTATION_MOVES = 60, 50
PLAYOUT_SECONDS = 0.3


@dataclass(frozen=True)
class Check:
    """A game that has passed."""

    game: str
    games: int  # played as Python and compiled
    positions: int
    has_chance: bool
    typical_plies: float
    typical_moves: float
    max_result: float
    playouts_per_second: float
    allocates: bool
    notes: tuple[str, ...]

    def __str__(self) -> str:
        lines = [
            f"{self.game} passes: {self.positions:,} positions of {self.games} games agree as Python and compiled.",
            f"A random game has {self.typical_plies:.0f} plies, with {self.typical_moves:.1f} moves to choose from"
            f"{', and chance' * self.has_chance}. Results reach {self.max_result:g}.",
            f"Compiled, it plays {self.playouts_per_second:,.0f} random games a second.",
        ]
        return "\n".join([*lines, *self.notes])


def _check_notation(rules: Rules, seed: int) -> None:
    """What the game writes, it must read back as the same position or move."""
    generator = random.Random(seed)
    states = [state for _ in range(3) for state, _ in random_game(rules, generator)]
    for state in generator.sample(states, min(len(states), NOTATION_POSITIONS)):
        position = Position(rules, state)
        if method := hook(rules.game, "position_text") or hook(rules.game, "parse_position"):
            try:
                fault = "" if Position.parse(rules, position.text) == position else "It is read as another position."
            except PositionError as error:
                fault = str(error)
            if fault:
                advice = "position_text and parse_position must undo each other"
                raise fault_in(method, f"{advice}, but fail on {position.text!r}. {fault}")
        if method := hook(rules.game, "move_name"):
            for code in position.codes[:NOTATION_MOVES]:
                name = position.name_of(code)
                try:
                    same = position.code_of(name) == code
                except MoveError:
                    same = False
                if not same:
                    advice = "Give each legal move a name of its own, which parse_move reads if there is one."
                    raise fault_in(method, f"{name!r} is not read back as the move {code} in {position.text}. {advice}")


def _notes(rules: Rules, plies_per_second: float) -> tuple[str, ...]:
    notes = []
    if rules.program.allocates:
        notes.append(
            f"Its methods allocate lists or arrays, so a ply costs {1e9 / plies_per_second:.0f} ns. A list costs some "
            "50 to 200 ns each time it is made: `yield`, tuples and `scratch` cost nothing."
        )
    if math.isinf(rules.result_bound):
        notes.append(
            "The greatest result was sampled, so a search must see the whole tree before it calls a win exact. "
            "Declare `max_result` to spare it that."
        )
    return tuple(notes)


def check(game: GameLike, *, seconds: float = 3.0, seed: int = 0) -> Check:
    """Play random games as Python and compiled, and compare. A fault raises GameError, with its file and line."""
    rules = load_rules(game)
    games, positions = checker.compare(rules, GAMES, seconds, seed, thorough=True)
    facts, start = rules.facts, Position(rules)
    if not facts.ends and rules.max_plies == Game.max_plies:
        raise checker.endless(rules)
    if start.over:
        method = hook(rules.game, "moves") or hook(rules.game, "write_moves")
        raise fault_in(method, "The game is over before its first move. Arrange the start in `setup`, or mend `moves`.")
    _check_notation(rules, seed)
    rate = playout_rate(start, PLAYOUT_SECONDS)
    return Check(
        rules.name,
        games,
        positions,
        facts.has_chance,
        facts.typical_plies,
        facts.typical_moves,
        facts.max_result,
        rate,
        rules.program.allocates,
        _notes(rules, rate * facts.typical_plies),
    )


def playout_rate(start: Position, seconds: float) -> float:
    analysis = MonteCarlo(start.rules).think(start, Request(time=seconds, always_search=True))
    return analysis.nodes / analysis.seconds
