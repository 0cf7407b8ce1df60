"""Compute the match equity table by the shipped network's own play, and put it into the package.

The network plays cubeless games against itself. At each score, nearest the end first, every game is then replayed from
both seats with the cube, which is handled by the part of the table that is already known. The same games serve every
score, which keeps the table smooth. The checkers are played as for money, whatever the score.
"""

import argparse
from pathlib import Path

import numpy as np

from plyforge.evaluation import load_model
from plyforge.evaluation.greedy import Greedy
from plyforge.game.rules import State
from plyforge.game.turns import CHANCE
from plyforge.games import load_rules
from plyforge.games.backgammon import cubeful, match_equity
from plyforge.games.backgammon.match_equity import FIGURE_UNIT, LONGEST_MATCH, Needs, as_worths, worth
from plyforge.games.backgammon.rules import Backgammon
from plyforge.jit import Floats, Ints, entry
from plyforge.jit.primitives import view

MOST_TURNS = 100  # a game, on average
COLUMNS = 6  # for a turn: the prospects of the player on roll, and the cube's efficiency
CENTRED = 2
HEAD = '''\
"""The leader's chance of winning a match, in ten-thousandths. `recipes/match_equities.py` writes this file.

Line n is for a leader who needs n points, against a trailer who needs n + 1, n + 2 and so on.
"""
'''


class Games(Greedy):
    turns: Floats  # player 0 has the first turn of each game, before which nobody may double
    ends: Ints  # by game: the number of turns in all, up to its end
    results: Ints
    worths: Floats

    @entry
    def record(self, start: State, games: int) -> None:
        rules = self.rules
        state = rules.at(self.states, 0)
        turn = 0
        for game in range(games):
            rules.copy(start, state)
            while count := rules.moves(state, self.moves):
                if state.turn == CHANCE:
                    self.note(state, self.turns[turn * COLUMNS :])
                    turn += 1
                self.advance(self.choose(state, count))
            self.ends[game] = turn
            self.results[game] = int(rules.result(state))

    def note(self, state: State, row: Floats) -> None:
        self.evaluator.compute_all(self.evaluator, state, row)
        if self.rules.viewer(state):
            row[0], row[1], row[2], row[3], row[4] = -row[4], -row[3], -row[2], -row[1], -row[0]
        wins = (1 + row[2]) / 2, (1 + row[3]) / 2, (1 + row[4]) / 2
        losses = (1 - row[1]) / 2, (1 - row[0]) / 2
        row[0], row[1], row[2], row[3], row[4] = cubeful.prospects_of(wins[0], wins[1], wins[2], losses[0], losses[1])
        row[5] = cubeful.efficiency_of(view(Backgammon, state))

    def replay(self, game: int, needs: Needs, has_cube: bool) -> float:
        """The worth of the game's end for its opener, whose needs these are."""
        first = self.ends[game - 1] if game else 0
        cube = 1
        owner = CENTRED
        for turn in range(1, self.ends[game] - first if has_cube else 0):
            side = turn % 2
            own = (needs[1], needs[0]) if side else needs
            if owner == 1 - side or cube >= own[0]:
                continue
            row = self.turns[(first + turn) * COLUMNS :]
            prospects = row[0], row[1], row[2], row[3], row[4]
            taken = cubeful.taken_equity(self.worths, own, cube, prospects, row[5])
            cashed = worth(self.worths, own, cube)
            if min(taken, cashed) > cubeful.equity(
                self.worths, own, cube, (True, owner != side), True, prospects, row[5]
            ):
                if taken > cashed:
                    return -cashed if side else cashed
                cube *= 2
                owner = 1 - side
        return worth(self.worths, needs, cube * self.results[game])

    @entry
    def chance(self, games: int, leader: int, trailer: int, has_cube: bool) -> float:
        total = 0.0
        for game in range(games):
            total += self.replay(game, (leader, trailer), has_cube) - self.replay(game, (trailer, leader), has_cube)
        return 0.5 + total / (4 * games)


def figures(name: str, rows: list[list[float]]) -> str:
    lines = (" ".join(str(min(round(chance * FIGURE_UNIT), FIGURE_UNIT - 1)) for chance in row) for row in rows)
    return f'{name} = """\n' + "\n".join(lines) + '\n"""\n'


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--eval", default="shipped")
    arguments = parser.parse_args()
    rules = load_rules("backgammon")
    games = Games(load_model(rules, arguments.eval).evaluator(), "match equities")
    games.turns = np.zeros((MOST_TURNS * (arguments.games + 100), COLUMNS))
    games.ends, games.results = np.zeros((2, arguments.games), np.int64)
    games.record(rules.record(rules.start), arguments.games)

    before: list[list[float]] = [[] for _ in range(1, LONGEST_MATCH)]
    after: list[float] = []
    for trailer in range(2, LONGEST_MATCH + 1):
        games.worths = as_worths(before, after)
        after.append(games.chance(arguments.games, 1, trailer, True))
        for leader in range(1, trailer):
            games.worths = as_worths(before, after)
            before[leader - 1].append(games.chance(arguments.games, leader, trailer, leader > 1))
    path = Path(match_equity.__file__).with_name("match_equity_figures.py")
    path.write_text(
        f"{HEAD}\n{figures('BEFORE_CRAWFORD', before)}{figures('AFTER_CRAWFORD', [after])}", encoding="utf-8"
    )
    print(f"Wrote {path}")


if __name__ == "__main__":
    main()
