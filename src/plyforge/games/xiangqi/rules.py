"""Xiangqi by the rules of the World Xiangqi Federation.

9  r n b a k a b n r      Red, in capitals, is player 0 and moves first.
8  . . . . . . . . .      A side without a legal move has lost, in check or not.
7  . c . . . . . c .      Perpetual check and perpetual chase lose; other repetitions are drawn.
6  p . p . p . p . p      So are sixty moves each without a capture, and a board without attackers.
5  . . . . . . . . .
4  . . . . . . . . .      The rules on chasing leave some cases to an arbiter:
3  P . P . P . P . P      docs/games/xiangqi.md says how those are judged here.
2  . C . . . . . C .
1  . . . . . . . . .
0  R N B A K A B N R
   a b c d e f g h i
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from plyforge.drawing.picture import Picture, Step
from plyforge.game.fields import bitboards, cells, number, numbers
from plyforge.game.game import Game
from plyforge.games.xiangqi import drawing, evaluation, fen, inputs, notation
from plyforge.games.xiangqi.attacks import army, either, in_check, occupancy, pieces, size, some
from plyforge.games.xiangqi.fen import LARGEST_COUNT
from plyforge.games.xiangqi.moves import can_move, count_moves, index_board, move_piece, open_squares, write_moves_to
from plyforge.games.xiangqi.repetition import judge_cycle
from plyforge.games.xiangqi.tables import (
    CANNON,
    FILES,
    KNIGHT,
    MOVE_SHIFT,
    PAWN,
    RED,
    ROOK,
    SIDE,
    SQUARES,
    TARGET_MASK,
)
from plyforge.games.xiangqi.terms import TERM_NAMES, add_terms
from plyforge.jit.primitives import scratch

MOST_MOVES = 128  # the sixteen pieces could not reach more points on an empty board
QUIET_PLIES_TO_DRAW = 120
MOST_DEFENDERS = 10  # generals, guards and ministers


class Xiangqi(Game):
    """Chinese chess. Leave the other general without a move to win.

    Whoever repeats a position by perpetual checks or chases loses. Any other third repetition draws.
    """

    board = cells(SQUARES, kinds=2 * SIDE)
    generals = numbers(2, high=SQUARES - 1)  # this and `armies` follow from the board
    armies = bitboards(2, 2)  # by side, the set of its squares
    quiet_plies = number(hashed=False)
    full_moves = number(hashed=False)

    game_name = "xiangqi"
    player_names = fen.SIDE_NAMES
    runtime_checks = False
    max_result = 1
    max_moves = MOST_MOVES
    evaluation_scale = evaluation.EVALUATION_SCALE
    term_names = TERM_NAMES
    material_names = TERM_NAMES[:6]
    input_words = inputs.INPUT_WORDS
    input_heads = inputs.INPUT_HEADS
    input_families = inputs.INPUT_FAMILIES
    symmetry_count = 2
    pattern_width = FILES

    def setup(self) -> None:
        fen.read_fen(self, fen.START)

    # Rules

    def moves(self) -> Iterator[int]:
        out = scratch(MOST_MOVES)
        for index in range(self.write_moves(out)):
            yield out[index]

    def write_moves(self, out: Any) -> int:
        return write_moves_to(self, open_squares(self), out)

    def legal_move_count(self) -> int:
        return count_moves(self)

    def has_legal_move(self) -> bool:
        return can_move(self)

    def play(self, move: int) -> None:
        source = move >> MOVE_SHIFT & TARGET_MASK
        target = move & TARGET_MASK
        self.quiet_plies = 0 if self.board[target] else self.quiet_plies + (self.quiet_plies < LARGEST_COUNT)
        self.full_moves += self.turn & (self.full_moves < LARGEST_COUNT)
        move_piece(self, self.turn, source, target)
        self.turn = 1 - self.turn

    def result(self) -> int:
        return -1 if self.turn == RED else 1

    def drawn(self) -> bool:
        if self.quiet_plies >= QUIET_PLIES_TO_DRAW:
            return True
        if size(occupancy(self)) > MOST_DEFENDERS:
            return False
        for side in range(2):
            if self.has_major_piece(side) or some(pieces(self, side, PAWN)):
                return False
        return True

    def repeated(self, cycle: Any, length: int) -> int:
        return judge_cycle(cycle, length)

    def has_major_piece(self, side: int) -> bool:
        return some(either(pieces(self, side, ROOK), either(pieces(self, side, KNIGHT), pieces(self, side, CANNON))))

    # Knowledge

    def write_noisy_moves(self, out: Any) -> int:
        return write_moves_to(self, army(self, 1 - self.turn), out)

    def must_respond(self) -> bool:
        return in_check(self, self.turn)

    def move_priority(self, move: int) -> int:
        return evaluation.capture_priority(self, move >> MOVE_SHIFT & TARGET_MASK, move & TARGET_MASK)

    def exchange_value(self, move: int) -> float:
        return evaluation.exchange(self, move >> MOVE_SHIFT & TARGET_MASK, move & TARGET_MASK)

    def null_move(self) -> bool:
        """With only pawns and defenders, having to move often loses."""
        if not self.has_major_piece(self.turn) or self.must_respond():
            return False
        self.turn = 1 - self.turn
        return True

    def evaluate(self) -> float:
        return evaluation.estimate(self)

    def material_balance(self) -> float:
        return evaluation.material(self)

    def write_material(self, out: Any) -> None:
        for index in range(6):
            out[index] = size(pieces(self, self.turn, ROOK + index)) - size(pieces(self, 1 - self.turn, ROOK + index))

    def write_terms(self, out: Any) -> None:
        add_terms(self, out)

    def write_inputs(self, out: Any) -> int:
        return inputs.write_planes(self, out)

    def apply_symmetry(self, index: int) -> None:
        if index:
            for left in range(SQUARES):
                right = left + FILES - 1 - 2 * (left % FILES)
                if left < right:
                    self.board[left], self.board[right] = self.board[right], self.board[left]
            index_board(self)

    # Notation

    def move_name(self, move: int) -> str:
        return notation.move_name(move)

    def parse_move(self, text: str, legal: Sequence[int]) -> int:
        return notation.parse_move(self.board.tolist(), self.turn, text, legal)

    def position_text(self) -> str:
        return fen.write_fen(self)

    def parse_position(self, text: str) -> None:
        fen.read_fen(self, text)

    def board_text(self) -> str:
        return fen.picture(self)

    def status_text(self) -> str:
        mover = self.player_names[self.turn]
        if not self.has_legal_move():
            return "Checkmate." if self.must_respond() else f"Stalemate: {mover} has no move, which loses."
        if self.quiet_plies >= QUIET_PLIES_TO_DRAW:
            return f"{QUIET_PLIES_TO_DRAW // 2} moves have passed without a capture."
        if self.drawn():
            return "Neither side has a piece that can cross the river."
        return f"{mover} is in check." if self.must_respond() else ""

    def board_picture(self, picture: Picture) -> None:
        drawing.draw(picture, self.board.tolist(), self.generals[self.turn] if self.must_respond() else None)

    def move_steps(self, move: int) -> list[Step]:
        name = notation.move_name(move)
        return [(name[:2], name[2:])]
