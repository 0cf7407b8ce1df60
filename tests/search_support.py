"""A plain search in Python to hold the compiled ones against, and small games that set traps for them."""

from plyforge import CHANCE, Game, number
from plyforge.players.player import player
from plyforge.search.agent import ALL_MOVES, Request


def think(description, position, all_moves=False, **limits):
    with player(description).start(position.rules) as seat:
        return seat.think(position, Request(lines=ALL_MOVES if all_moves else 1, always_search=True, **limits))


def plain_value(position, depth, model):
    """For player 0, as (result or 0, estimate): a result outranks any estimate, unless the game has chance."""
    linear = position.rules.facts.has_chance
    if position.over:
        return (0, position.result) if linear else (position.result, 0)
    if depth == 0:
        viewer = position.rules.viewer(position.state)
        return 0, model.value_of(position) * (1 - 2 * viewer)
    if position.turn == CHANCE:
        values = (plain_value(position.play(code), depth, model)[1] for code in position.codes)
        return 0, sum(chance * value for chance, value in zip(position.probabilities, values, strict=True))
    values = [plain_value(position.play(code), depth - 1, model) for code in position.codes]
    return min(values) if position.turn else max(values)


def plain_for_mover(position, depth, model):
    result, estimate = plain_value(position, depth, model)
    sign = 1 - 2 * position.turn
    return sign * result if result else model.in_game_units(sign * estimate + 0.0)


class Twice(Game):
    """Player 0 may settle for a draw with move 0, or move again and win with 1, 1."""

    stage = number()

    def moves(self):
        if self.stage < 2:
            yield 0
            yield 1

    def play(self, move):
        if self.stage == 0 and move == 1:
            self.stage = 1
        else:
            self.stage = 2 if self.stage == 0 else 3 + move
            self.turn = 1

    def result(self):
        return (0, 0, 0, -1, 1)[self.stage]


class Doomed(Game):
    """Player 0 loses in 2 plies after move 0 and in 6 after move 1."""

    left = number()
    begun = number()

    def moves(self):
        if not self.begun:
            yield 0
            yield 1
        elif self.left:
            yield 0

    def play(self, move):
        self.left = 1 + 4 * move if not self.begun else self.left - 1
        self.begun = 1
        self.turn = 1 - self.turn

    def result(self):
        return -1
