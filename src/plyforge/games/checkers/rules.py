"""English checkers, by the rules of the World Checkers Draughts Federation. `board` has the diagram.

Men step and jump forwards, and kings both ways. A jump is compulsory and must be finished, but any may be chosen.
A side that cannot move has lost. Both draws, by repetition and by forty moves, come without a claim.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from plyforge.drawing.picture import Picture, Step
from plyforge.game.fields import bitboard, number
from plyforge.game.game import Game
from plyforge.game.hooks import TACTICAL
from plyforge.games.checkers import drawing, evaluation, notation, terms
from plyforge.games.checkers.board import (
    BACK_ROWS,
    BIT_OF,
    BOARD,
    CENTRE,
    MOST_MOVES,
    after,
    count_hops,
    jumpers,
    landings,
    packed,
    rows,
    steps_between,
    turned,
    write_jumps,
    write_steps,
)
from plyforge.jit.primitives import popcount, scratch, unsigned

IDLE_LIMIT = 80  # plies without a capture or a man's move
KING_VALUE = 1.5
PIECES_PER_HEAD = 6
CAPTURE_PRIORITY = 100
KING_CAPTURE_PRIORITY = 50
CROWNING_PRIORITY = 40

# For pattern tables: diamonds, triangles of six either way up, neighbouring bits, and one table for any single square.
_FIGURES = ((0, 4, 5, 9), (0, 4, 5, 8, 9, 10), (0, 1, 2, 5, 6, 10), (0, 1))
_PLACED = ([first + step for step in figure] for figure in _FIGURES for first in BIT_OF.values())
PATTERN_SHAPES = (
    *([bits] for bits in _PLACED if all(BOARD >> bit & 1 for bit in bits)),
    [[bit] for bit in BIT_OF.values()],
)


class Checkers(Game):
    """English draughts. Leave the other side without a move to win.

    Men move and jump diagonally forwards, and kings both ways. A jump must be made, and carried on to its end.
    """

    own = bitboard()  # the pieces of the side to move
    other = bitboard()
    kings = bitboard()
    idle_plies = number(high=IDLE_LIMIT, hashed=False)

    game_name = "checkers"
    player_names = ("Black", "White")
    runtime_checks = False
    max_result = 1
    max_moves = MOST_MOVES
    evaluation_scale = 0.7
    term_names = terms.NAMES
    material_names = ("men", "kings")
    pattern_shapes = PATTERN_SHAPES
    input_words = 2
    input_heads = 4

    # Rules

    def setup(self) -> None:
        self.own = rows(0, 1, 2)
        self.other = rows(5, 6, 7)

    def movers(self) -> tuple[int, int, int]:
        """The mover's pieces that may go up the numbers, those that may go down, and the empty squares."""
        white = unsigned(-self.turn)
        return self.own & (self.kings | ~white), self.own & (self.kings | white), BOARD ^ (self.own | self.other)

    def write_moves(self, out: Any) -> int:
        rising, falling, empty = self.movers()
        able = jumpers(rising, falling, self.other, empty)
        if able:
            return write_jumps(out, able, rising, falling, self.other, empty)
        up = steps_between(rising, empty)
        down = steps_between(empty, falling)
        # Forward steps come first, so that the second loop is predictably empty until there are kings.
        forwards = down if self.turn else up
        return write_steps(out, write_steps(out, 0, forwards), up ^ down ^ forwards)

    def legal_move_count(self) -> int:
        rising, falling, empty = self.movers()
        hops = count_hops(rising, falling, self.other, empty)
        kings = rising & falling
        steps = popcount(steps_between(rising, empty)) + popcount(steps_between(empty, falling))
        # Where the pieces that can go on upwards may land, and those that can go on downwards.
        upwards = landings(rising, kings, self.other, empty)
        downwards = landings(kings, falling, self.other, empty)
        if jumpers(upwards, downwards, self.other, empty):
            return self.write_moves(scratch(MOST_MOVES))
        return hops if hops else steps

    def has_legal_move(self) -> bool:
        rising, falling, empty = self.movers()
        return steps_between(rising, empty) | steps_between(empty, falling) != 0 or self.must_respond()

    def play(self, move: int) -> None:
        idle = (move & self.kings != 0) & (move <= BOARD)
        self.idle_plies = min(self.idle_plies + 1, IDLE_LIMIT) * idle
        self.other, self.own, self.kings = after(self.own, self.other, self.kings, move)
        self.turn ^= 1

    def result(self) -> int:
        return 1 if self.turn else -1

    def drawn(self) -> bool:
        return self.idle_plies >= IDLE_LIMIT

    # Knowledge

    def sides(self) -> tuple[int, int]:
        """Black's pieces and White's."""
        return (self.other, self.own) if self.turn else (self.own, self.other)

    def facing(self, side: int) -> tuple[int, int, int]:
        """`own`, `other` and `kings`, with the board turned if need be so that the mover plays as `side` does."""
        if self.turn == side:
            return self.own, self.other, self.kings
        return turned(self.own), turned(self.other), turned(self.kings)

    def swap_sides(self) -> None:
        self.own = turned(self.own)
        self.other = turned(self.other)
        self.kings = turned(self.kings)
        self.turn ^= 1

    def must_respond(self) -> bool:
        rising, falling, empty = self.movers()
        return jumpers(rising, falling, self.other, empty) != 0

    def move_priority(self, move: int) -> int:
        taken = move & self.other
        reached = move & BOARD & ~(self.own | self.other)
        left = move & self.own
        crowns = (reached & BACK_ROWS != 0) & (left & self.kings == 0)
        gain = CAPTURE_PRIORITY * popcount(taken) + KING_CAPTURE_PRIORITY * popcount(taken & self.kings)
        gain += CROWNING_PRIORITY * crowns
        return TACTICAL + gain if gain else popcount(reached & CENTRE) - popcount(left & BACK_ROWS & ~self.kings)

    def evaluate(self) -> float:
        black, white = self.sides()
        return evaluation.evaluate(black, white, self.kings) * (1 - 2 * self.turn) * (1 / evaluation.MAN)

    def material_balance(self) -> float:
        kings = popcount(self.own & self.kings) - popcount(self.other & self.kings)
        return popcount(self.own) - popcount(self.other) + (KING_VALUE - 1) * kings

    def write_material(self, out: Any) -> None:
        out[0] = popcount(self.own & ~self.kings) - popcount(self.other & ~self.kings)
        out[1] = popcount(self.own & self.kings) - popcount(self.other & self.kings)

    def write_terms(self, out: Any) -> None:
        active, passive, kings = self.facing(1)
        terms.write_terms(out, active, passive, kings)

    def write_inputs(self, out: Any) -> int:
        """Four planes of 32 squares: the mover's men and kings, then the opponent's."""
        own, other, kings = self.facing(0)
        out[0] = packed(own & ~kings) | packed(own & kings) << 32
        out[1] = packed(other & ~kings) | packed(other & kings) << 32
        return min(max(popcount(own | other) - 1, 0) // PIECES_PER_HEAD, self.input_heads - 1)

    # Notation

    def move_name(self, move: int) -> str:
        return notation.move_name(move, self.own)

    def parse_move(self, text: str, legal: Sequence[int]) -> int:
        return notation.parse_move(text, legal, self.own)

    def position_text(self) -> str:
        return notation.position_text(self.turn, *self.sides(), self.kings)

    def parse_position(self, text: str) -> None:
        self.turn, black, white, self.kings = notation.parse_position(text)
        self.own, self.other = (white, black) if self.turn else (black, white)

    def board_text(self) -> str:
        return notation.board_text(*self.sides(), self.kings)

    def status_text(self) -> str:
        mover = self.player_names[self.turn]
        if not self.has_legal_move():
            return f"{mover} has no move." if self.own else f"{mover} has no piece left."
        if self.drawn():
            return f"{IDLE_LIMIT // 2} moves have passed without a capture or a man's move."
        return f"{mover} must jump." if self.must_respond() else ""

    def board_picture(self, picture: Picture) -> None:
        drawing.draw(picture, *self.sides(), self.kings)

    def move_steps(self, move: int) -> list[Step]:
        return list(pairwise(map(str, notation.route(move, self.own))))
