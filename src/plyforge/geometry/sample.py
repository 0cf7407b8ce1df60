"""The random games from which a geometry is found. Their size is a count, so that all machines find the same."""

from __future__ import annotations

import random
from dataclasses import dataclass

import numpy as np

from plyforge.game.facts import random_game
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE

PLIES = 8000
LEAST_GAMES = 4
MOST_GAMES = 150
TRIED_MOVES = 6  # in each position, besides the one that was played
PYTHON_SHARE = 0.1  # of the plies, for a game that is not compiled


@dataclass(frozen=True)
class Sample:
    games: list[list[bytes]]
    finished: list[bool]  # for each game, whether its last position has no moves

    # Moves that were tried at decisions, with a row for each.
    parents: np.ndarray
    moves: np.ndarray
    children: np.ndarray

    @property
    def states(self) -> np.ndarray:
        """The positions of all games, one game after another."""
        return table_of([state for game in self.games for state in game])


def table_of(states: list[bytes]) -> np.ndarray:
    """States as rows of words."""
    return np.frombuffer(bytearray(b"".join(states)), np.uint64).reshape(len(states), -1 if states else 1)


def sample_games(rules: Rules) -> Sample:
    generator = random.Random(1)
    wanted = PLIES if rules.is_compiled else PLIES * PYTHON_SHARE
    games: list[list[bytes]] = []
    finished = []
    parents = []
    tried = []
    while len(games) < LEAST_GAMES or (len(games) < MOST_GAMES and sum(map(len, games)) < wanted):
        line = list(random_game(rules, generator))
        games.append([state for state, _ in line])
        finished.append(not line[-1][1])
        for state, moves in line:
            if rules.turn_of(state) != CHANCE:
                chosen = generator.sample(moves, min(len(moves), TRIED_MOVES))
                parents += [state] * len(chosen)
                tried += chosen
    children = [rules.child(state, move) for state, move in zip(parents, tried, strict=True)]
    return Sample(games, finished, table_of(parents), np.array(tried, np.int64), table_of(children))
