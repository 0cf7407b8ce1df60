"""The raw inputs of Tesauro's TD-Gammon, as Sutton and Barto describe them.

Each player has 98, player 0 first: four for each point from its own 1 to 24, then the bar, then the checkers
off. The last two say who is on roll.
"""

from __future__ import annotations

from plyforge.games.backgammon.board import BAR, CHECKERS, OFF, BackgammonState
from plyforge.jit import Float32s

SIDE_INPUTS = 24 * 4 + 2


def write_td_gammon_inputs(game: BackgammonState, out: Float32s) -> None:
    for side in range(2):
        at = side * SIDE_INPUTS
        for point in range(1, BAR):
            count = game.checkers[side, point]
            for unit in range(3):
                out[at + unit] = 1.0 if count > unit else 0.0
            out[at + 3] = max(count - 3, 0) / 2
            at += 4
        out[at] = game.checkers[side, BAR] / 2
        out[at + 1] = game.checkers[side, OFF] / CHECKERS
        out[2 * SIDE_INPUTS + side] = 1.0 if game.on_roll == side else 0.0
