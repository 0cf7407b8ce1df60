"""The thorough check of a game's class."""

from __future__ import annotations

import inspect
import itertools
import math
import random
from dataclasses import dataclass, field

from plyforge.game import comparison, hooks
from plyforge.game.declaration import check_methods, warnings_about
from plyforge.game.facts import random_game
from plyforge.game.game import Game
from plyforge.game.options import Value, listed, values_of
from plyforge.game.position import Position
from plyforge.game.profiling import MethodTime, playout_profile
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE, CHANCE_OF_TWO, for_players
from plyforge.games import GameLike, load_rules
from plyforge.geometry.finding import geometry_of
from plyforge.geometry.summary import GeometrySummary
from plyforge.jit.digest import Snapshot
from plyforge.search.agent import Request
from plyforge.search.mcts import MonteCarlo
from plyforge.source_lines import fault_in

GAMES = 200
TURN_GAMES = 10  # in which the order of turns is looked at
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
    playout_time: tuple[MethodTime, ...] = ()  # the slowest method first
    compiled: bool = True
    geometry: GeometrySummary | None = None  # what learning will take from the rules
    players: int = 2
    options: dict[str, Value] = field(default_factory=dict)

    def __str__(self) -> str:
        verdict = "agree as Python and compiled" if self.compiled else "keep to the contract"
        shares = ", ".join(f"{each.method} {each.share:.0%}" for each in self.playout_time)
        lines = [
            f"{self.game} passes: {self.positions:,} positions of {self.games} games {verdict}.",
            f"A random game has {self.typical_plies:.0f} plies, with {self.typical_moves:.1f} moves to choose from"
            f"{', and chance' * self.has_chance}. Results reach {self.max_result:g}.",
            f"{'Compiled' if self.compiled else 'As Python'}, it plays {self.playouts_per_second:,.0f} random games a "
            f"second. Their time goes to {shares}.",
        ]
        if self.players != 2:
            lines.append(f"It is a game {for_players(self.players)}.")
        if self.options:
            lines.append(f"Options: {listed(self.options)}")
        if self.geometry:
            lines.append(str(self.geometry))
        return "\n".join([*lines, *self.notes])


def _writes_a_two(function: object, game: type[Game]) -> bool:
    """Whether a function that deals with `turn` has the number 2 in it, as a literal or by a name."""
    if not inspect.isfunction(function) or "turn" not in function.__code__.co_names:
        return False
    code = function.__code__
    named = [function.__globals__.get(name, getattr(game, name, None)) for name in code.co_names]
    owners = [value for value in named if inspect.isclass(value) or inspect.ismodule(value)]
    named += [vars(owner).get(name) for owner in owners for name in code.co_names]
    return any(isinstance(value, int) and value in (CHANCE, CHANCE_OF_TWO) for value in (*code.co_consts, *named))


def _has_a_third_player(rules: Rules) -> bool:
    """Whether `turn` becomes 2, which stands for chance, in a game that shows no sign of meaning that."""
    if rules.players > 2 or not rules.facts.has_chance:
        return False
    if rules.has(hooks.PROBABILITY) or rules.has(hooks.NEXT_MOVER):
        return False
    reached = Snapshot(rules.game, members=(hooks.PLAY.name, hooks.SETUP.name))
    if "CHANCE" in reached.names:
        return False
    generator = random.Random(0)
    lines = ([rules.turn_of(state) for state, _ in random_game(rules, generator)] for _ in range(TURN_GAMES))
    changes = {(turn, then) for line in lines for turn, then in itertools.pairwise(line) if turn != then}
    goes_round = changes == {(0, 1), (1, 2), (2, 0)}
    return goes_round or not any(_writes_a_two(function, rules.game) for function in reached.functions)


def _notes(rules: Rules) -> tuple[str, ...]:
    notes = warnings_about(rules.game)
    if _has_a_third_player(rules):
        message = (
            f"`turn` becomes 2, which is no player in a game {for_players(rules.players)}. "
            "At 2, chance picks the move. If that is meant, write plyforge.CHANCE. If not, set `players`."
        )
        notes.append(str(fault_in(rules.game.play, message)).splitlines()[0])
    if slow := rules.program.left_to_python:
        notes.append(f"Compiled code has Python itself run {', '.join(slow)}, at tens of microseconds for each call.")
    if math.isinf(rules.result_bound):
        notes.append(
            "The greatest result was sampled, so a search must see the whole tree before it calls a win exact. "
            "Declare `max_result` to spare it that."
        )
    return tuple(notes)


def check(game: GameLike, *, seconds: float = 3.0, seed: int = 0) -> Check:
    """Try every hook in random games, as Python and compiled. A fault raises GameError, with its file and line."""
    rules = load_rules(game)
    check_methods(rules.game, strictly=True)
    games, positions = comparison.compare(rules, GAMES, seconds, seed, thorough=True)
    facts = rules.facts
    start = Position(rules)
    if not facts.ends and rules.max_plies == Game.max_plies:
        raise comparison.endless(rules)
    if start.over:
        method = hooks.MOVES.of(rules.game) or hooks.WRITE_MOVES.of(rules.game)
        raise fault_in(method, "The game is over before its first move. Arrange the start in `setup`, or mend `moves`.")
    return Check(
        rules.name,
        games,
        positions,
        facts.has_chance,
        facts.typical_plies,
        facts.typical_moves,
        facts.max_result,
        playout_rate(start, PLAYOUT_SECONDS),
        rules.program.allocates,
        _notes(rules),
        playout_profile(rules, PLAYOUT_SECONDS),
        rules.is_compiled,
        GeometrySummary.of(geometry_of(rules)),
        rules.players,
        values_of(rules.game),
    )


def playout_rate(start: Position, seconds: float) -> float:
    analysis = MonteCarlo(start.rules).think(start, Request(time=seconds, always_search=True))
    return analysis.nodes / analysis.seconds
