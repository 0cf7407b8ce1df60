"""What a game does not declare, found by playing it at random."""

from __future__ import annotations

import dataclasses
import inspect
import itertools
import math
import random
from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.errors import GameError
from plyforge.game import hooks, uncompiled
from plyforge.game.game import Game, field_columns, fields_of
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.source_lines import fault_of_class

FEW_PLIES = 100
ASKED_FOR_SCORES = 500
MOST_GAMES = 400
MOST_PLIES = 30_000
MOST_PYTHON_PLIES = 3000  # for a game that is not compiled; a count and not a time, so that all machines agree


@dataclasses.dataclass(frozen=True)
class Facts:
    has_chance: bool
    max_result: float
    typical_result: float  # the root mean square of the results that are no draws
    typical_plies: float
    typical_moves: float  # at a decision
    ends: bool  # whether any game ended by its own rules
    cycles: bool  # whether any position came twice in one game
    ranges: dict[str, list[int]]  # the least and greatest value of each field; for bitboards, [0, bits used]
    players: int = 2
    has_running_score: bool = False  # whether, with one player, `result` also answers before the end

    @property
    def graded(self) -> bool:
        """Whether wins come in different sizes."""
        return not math.isclose(self.typical_result, self.max_result)

    @property
    def linear(self) -> bool:
        """Whether results and estimates share one scale. If not, any proven result outranks every estimate."""
        return self.has_chance or self.players != 2


def random_move(rules: Rules, state: bytes, moves: list[int], generator: random.Random) -> int:
    if rules.turn_of(state) == CHANCE and rules.has(hooks.PROBABILITY):
        return generator.choices(moves, rules.probabilities(state, moves))[0]
    return generator.choice(moves)


def random_game(rules: Rules, generator: random.Random) -> Iterator[tuple[bytes, list[int]]]:
    """Each state with its moves, up to one that has none or is drawn. Repetition ends nothing here."""
    state = rules.start
    for _ in range(rules.max_plies + 1):
        moves = rules.legal(state)
        yield state, moves
        if not moves or rules.drawn(state):  # type: ignore[arg-type]
            return
        state = rules.child(state, random_move(rules, state, moves, generator))


def play_a_little(rules: Rules) -> None:
    """Call the rules' methods, as sampling does when the facts are not in the cache."""
    for state, moves in itertools.islice(random_game(rules, random.Random(0)), FEW_PLIES):
        if not moves:
            rules.final_numbers(state)


def _ranges(rules: Rules, states: list[bytes]) -> dict[str, list[int]]:
    ranges = {}
    columns = field_columns(rules.game, b"".join(states))
    for name, field in fields_of(rules.game).items():
        values = columns[name]
        if field.is_bitboard:
            ranges[name] = [0, int(np.bitwise_or.reduce(values, axis=None))]
        else:
            ranges[name] = list(field.limits) if field.declared else [int(values.min()), int(values.max())]
    return ranges


def _names_chance(game: type[Game]) -> bool:
    """Whether `play`, or a function that it calls, might reach a chance node that random games have missed."""
    functions: list[Any] = [game.play]
    for function in filter(inspect.isfunction, functions):
        if "CHANCE" in function.__code__.co_names:
            return True
        for name in function.__code__.co_names:
            for callee in (getattr(game, name, None), function.__globals__.get(name)):
                if inspect.isfunction(callee) and callee not in functions:
                    functions.append(callee)
    return False


def _always_scores(rules: Rules, states: list[bytes]) -> bool:
    """It is asked as Python, where a fault cannot crash the process."""
    try:
        for state in states[:: 1 + len(states) // ASKED_FOR_SCORES]:
            uncompiled.ask(rules.game, state, hooks.RESULT)
    except GameError:
        return False
    return True


def sample_facts(rules: Rules) -> Facts:
    generator = random.Random(0)
    states: list[bytes] = []
    results: list[float] = []
    choices: list[int] = []
    games = 0
    ends = cycles = False
    most_plies = MOST_PLIES if rules.is_compiled else MOST_PYTHON_PLIES
    while games < MOST_GAMES and len(states) < most_plies:
        line = list(random_game(rules, generator))
        games += 1
        states += (state for state, _ in line)
        choices += (len(moves) for state, moves in line if moves and rules.turn_of(state) != CHANCE)
        cycles |= len({state[: rules.identity_size] for state, _ in line}) < len(line)
        ends |= len(line) <= rules.max_plies
        if not line[-1][1] or rules.players == 1:
            results.append(max(map(abs, rules.final_numbers(line[-1][0]))))
    decisive = np.array([result for result in results if result] or [1.0])
    declared = rules.game.max_result
    if declared is not None and max(results, default=0) > declared:
        raise fault_of_class(rules.game, f"A game ended with a result of size {max(results):g}. Raise `max_result`.")
    return Facts(
        has_chance=any(rules.turn_of(state) == CHANCE for state in states) or _names_chance(rules.game),
        max_result=float(declared or decisive.max()),
        typical_result=float(np.sqrt(np.mean(decisive**2))),
        typical_plies=len(states) / games,
        typical_moves=float(np.mean(choices or [1])),
        ends=ends,
        cycles=cycles,
        ranges=_ranges(rules, states),
        players=rules.players,
        has_running_score=rules.players == 1 and _always_scores(rules, states),
    )
