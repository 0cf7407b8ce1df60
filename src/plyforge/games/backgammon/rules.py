"""Backgammon by the standard rules, without the cube. A gammon counts 2 and a backgammon 3.

     13 14 15 16 17 18 | 19 20 21 22 23 24
      X  .  .  .  O  . |  O  .  .  .  .  X       as X counts; X moves from 24 to 1, and bears off from 6-1
      O  .  .  .  X  . |  X  .  .  .  .  O
     12 11 10  9  8  7 |  6  5  4  3  2  1

A roll is a chance outcome, and a play is a whole turn. Player 0 opens, with any roll but a double. The state
holds no history, so the opening position with player 0 on roll is the opening even if a game returns to it.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from plyforge.drawing.picture import Picture, Step
from plyforge.game.options import Option
from plyforge.game.turns import CHANCE
from plyforge.games.backgammon import drawing, evaluation, inputs, notation, position_id, steps, td_gammon
from plyforge.games.backgammon.board import (
    BAR,
    HOME_EDGE,
    OFF,
    OPENING,
    ROW,
    BackgammonState,
    arrange,
    holding,
    move_checkers,
    survey,
)
from plyforge.games.backgammon.plays import MOST_PLAYS, write_plays
from plyforge.jit import Float32s, Ints, Words
from plyforge.jit.primitives import highest_bit, table

MIXED_ROLLS = 15
ALL_ROLLS = 21
ROLLS = table([10 * high + low for high in range(2, 7) for low in range(1, high)] + list(range(11, 67, 11)), "int64")
OPENING_PIPS = sum(point * count for point, count in OPENING.items())
OPENING_TWOS, OPENING_THREES, OPENING_FIVES = (
    sum(1 << point | 1 << point + ROW for point in OPENING if OPENING[point] == count) for count in (2, 3, 5)
)
OPTIONS: dict[str, Any] = {"cube": False, "match": 0, "jacoby": False}  # any other values lead to `cube_rules`


class Backgammon(BackgammonState):
    """Backgammon. Bring all fifteen checkers home, and be the first to bear them off.

    A win counts twice if the loser has borne off none, which is a gammon. It counts three times if one of them is also
    on the bar or in the winner's home, which is a backgammon. The options add the cube, for money or in a match.
    """

    __options__ = {name: Option(default, default) for name, default in OPTIONS.items()}
    game_name = "backgammon"
    runtime_checks = False
    max_result = 3
    possible_results = (-3, -2, -1, 1, 2, 3)
    max_moves = MOST_PLAYS
    spaces_in_moves = True
    player_names = ("X", "O")
    term_names = evaluation.TERM_NAMES
    material_names = ("race",)
    input_words = inputs.WORDS
    input_heads = inputs.HEADS

    def setup(self) -> None:
        for side in range(2):
            arrange(self, side, OPENING)
        self.turn = CHANCE

    def is_opening(self) -> bool:
        return (
            self.pips[0] == OPENING_PIPS
            and self.on_roll == 0
            and holding(self, 5, 0) == OPENING_FIVES
            and holding(self, 3, 0) == OPENING_THREES
            and holding(self, 2, 0) == OPENING_TWOS
        )

    def has_legal_move(self) -> bool:
        return self.pips[0] != 0 and self.pips[1] != 0

    def write_moves(self, out: Ints) -> int:
        if not self.has_legal_move():
            return 0
        if self.turn != CHANCE:
            return write_plays(self, out)
        for index in range(ALL_ROLLS):
            out[index] = ROLLS[index]
        return MIXED_ROLLS if self.is_opening() else ALL_ROLLS

    def probability(self, roll: int) -> float:
        if self.is_opening():
            return 1 / MIXED_ROLLS
        return 2 / 36 if roll % 11 else 1 / 36

    def play(self, move: int) -> None:
        if self.turn == CHANCE:
            self.roll = move
            self.turn = self.on_roll
        else:
            move_checkers(self, move)
            self.roll = 0
            self.turn = CHANCE
            self.on_roll = 1 - self.on_roll

    def result(self) -> int:
        loser = 1 if self.pips[0] == 0 else 0
        points = 1
        if not self.checkers[loser, OFF]:
            points = 3 if highest_bit(survey(self, loser)[0]) >= BAR - HOME_EDGE else 2
        return points if loser else -points

    # Knowledge

    def next_mover(self) -> int:
        return self.on_roll

    def evaluate(self) -> float:
        return evaluation.evaluate(self)

    def material_balance(self) -> float:
        return evaluation.SURE * evaluation.race_lead(self.pips[self.on_roll], self.pips[1 - self.on_roll])

    def move_priority(self, move: int) -> int:
        return 0 if self.turn == CHANCE else evaluation.priority(self, move)

    def write_terms(self, out: Float32s) -> None:
        evaluation.write_terms(self, out)

    def write_inputs(self, out: Words) -> int:
        return inputs.write_inputs(self, out)

    def write_td_gammon_inputs(self, out: Float32s) -> None:
        td_gammon.write_td_gammon_inputs(self, out)

    # Notation

    def move_name(self, move: int) -> str:
        return str(move) if self.turn == CHANCE else notation.play_name(self, move)

    def parse_move(self, text: str, legal: Sequence[int]) -> int:
        if self.turn != CHANCE:
            return notation.parse_play(self, text, legal)
        if (roll := notation.parse_roll(text)) not in legal:
            raise ValueError("the opening roll is never a double")
        return roll

    def position_text(self) -> str:
        return position_id.position_text(self)

    def parse_position(self, text: str) -> None:
        position_id.parse_position(self, text)

    def board_text(self) -> str:
        return notation.board_text(self)

    def status_text(self) -> str:
        if self.has_legal_move():
            return ""
        size = abs(Backgammon.result(self))
        return ("All fifteen checkers are borne off.", "A gammon.", "A backgammon.")[size - 1]

    def board_picture(self, picture: Picture) -> None:
        drawing.draw(self, picture)

    def move_steps(self, move: int) -> list[Step]:
        side = self.on_roll
        return [(steps.spot_name(side, old), steps.spot_name(side, new)) for old, new in notation.steps_of(move)]

    def next_steps(self, taken: Sequence[Step], legal: Sequence[int]) -> tuple[list[int], list[Step]]:
        return steps.next_steps(self, taken, legal)
