"""Othello, by the rules of the World Othello Federation. `board` has the layout.

A move's code is its square, or 64 for a pass. A side passes only if it has no move and the other has one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from plyforge.drawing.picture import Picture, Step
from plyforge.game.fields import bitboard
from plyforge.game.game import Game
from plyforge.games.othello import drawing, evaluation, notation, patterns, terms
from plyforge.games.othello.board import DISCS, NAMES, PASS, flips, legal_squares, squares, transformed
from plyforge.jit.primitives import lowest_bit, popcount

DISCS_PER_HEAD = 15


class Othello(Game):
    """Othello, or reversi. Have the most discs when neither side can move.

    Place a disc so that it traps a line of the other colour, which then turns. If you cannot, you pass.
    """

    own = bitboard()  # the discs of the side to move
    other = bitboard()

    game_name = "othello"
    player_names = ("Black", "White")
    runtime_checks = False
    max_result = 64
    max_moves = 64
    repetitions = 0
    perft_counts_endings = True
    evaluation_scale = 10.0
    term_names = terms.NAMES
    material_names = ("discs",)
    input_words = 2
    input_heads = 4
    symmetry_count = 8
    pattern_shapes = patterns.SHAPES
    pattern_stages = patterns.STAGES

    # Rules

    def setup(self) -> None:
        self.own = squares("e4 d5")
        self.other = squares("d4 e5")

    def write_moves(self, out: Any) -> int:
        legal = legal_squares(self.own, self.other)
        if not legal:
            out[0] = PASS
            return self.passes()
        count = popcount(legal)
        # Eight at a time, spare ones included, since a loop that ends unpredictably costs more than they do.
        for first in range(0, count, 8):
            for index in range(8):
                out[first + index] = lowest_bit(legal)
                legal &= legal - 1
        return count

    def passes(self) -> int:
        """For a side without a square to play: 1 if the game goes on, else 0."""
        return int(legal_squares(self.other, self.own) != 0)

    def legal_move_count(self) -> int:
        return popcount(legal_squares(self.own, self.other)) or self.passes()

    def has_legal_move(self) -> bool:
        return self.legal_move_count() > 0

    def play(self, move: int) -> None:
        flipped = flips(self.own, self.other, move)
        self.own, self.other = self.other ^ flipped, self.own | flipped | DISCS[move]
        self.turn ^= 1

    def result(self) -> int:
        """The disc difference, with the empty squares going to the winner."""
        lead = self.material_balance() * (1 - 2 * self.turn)
        return lead + self.plies_to_end() * ((lead > 0) - (lead < 0))

    # Knowledge

    def plies_to_end(self) -> int:
        return 64 - popcount(self.own | self.other)

    def material_balance(self) -> int:
        return popcount(self.own) - popcount(self.other)

    def evaluate(self) -> float:
        return evaluation.evaluate(self.own, self.other)

    def move_priority(self, move: int) -> int:
        return evaluation.move_priority(self.own, self.other, move)

    def write_terms(self, out: Any) -> None:
        terms.write_terms(out, self.own, self.other)

    def write_inputs(self, out: Any) -> int:
        out[0] = self.own
        out[1] = self.other
        return max(popcount(self.own | self.other) - 5, 0) // DISCS_PER_HEAD

    def pattern_stage(self) -> int:
        return max(popcount(self.own | self.other) - 5, 0) // patterns.DISCS_PER_STAGE

    def swap_sides(self) -> None:
        self.turn ^= 1

    def apply_symmetry(self, index: int) -> None:
        self.own = transformed(self.own, index)
        self.other = transformed(self.other, index)

    # Notation

    def sides(self) -> tuple[int, int]:
        """Black's discs and White's."""
        return (self.other, self.own) if self.turn else (self.own, self.other)

    def move_name(self, move: int) -> str:
        return NAMES[move]

    def parse_move(self, text: str, legal: Sequence[int]) -> int:
        return notation.parse_move(text)

    def position_text(self) -> str:
        return notation.position_text(self.turn, *self.sides())

    def parse_position(self, text: str) -> None:
        self.turn, black, white = notation.parse_position(text)
        self.own, self.other = (white, black) if self.turn else (black, white)

    def board_text(self) -> str:
        return notation.board_text(*self.sides())

    def status_text(self) -> str:
        if self.has_legal_move():
            return ""
        black, white = (int(discs).bit_count() for discs in self.sides())
        return f"Neither side can move. Black has {black} discs, and White has {white}."

    def board_picture(self, picture: Picture) -> None:
        drawing.draw(picture, *self.sides())

    def move_steps(self, move: int) -> list[Step]:
        return [] if move == PASS else [(None, NAMES[move])]
