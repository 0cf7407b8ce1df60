"""Chess by FIDE's Laws, articles 3, 5 and 9. `board` shows the squares and the move code.

Draws that a player could claim, by a third repetition or fifty moves, end the game at once. Of the dead
positions, only those with too little material are recognised, not blocked ones.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from plyforge.drawing.picture import Picture, Step
from plyforge.games.chess import drawing, evaluation, exchange, fen, generation, hints, inputs, notation, terms
from plyforge.games.chess.attacks import beside, in_check
from plyforge.games.chess.board import (
    GREATEST_COUNTER,
    KING,
    KING_HOME,
    KINGSIDE,
    KINGSIDE_ROOK,
    LIGHT_SQUARES,
    PAWN,
    QUEENSIDE,
    QUEENSIDE_ROOK,
    TARGET_SHIFT,
    UPSIDE_DOWN,
    ChessState,
    arriving_piece,
    is_castling,
    leaving_piece,
    origin_of,
    planes,
    put_piece,
    target_of,
    turn_over,
)
from plyforge.jit import inline
from plyforge.jit.primitives import popcount, scratch, table

FIFTY_MOVES = 100  # plies

_RIGHTS_AT = {KING_HOME: KINGSIDE | QUEENSIDE, KINGSIDE_ROOK: KINGSIDE, QUEENSIDE_ROOK: QUEENSIDE}
# The castling rights that end with a move from or to each square.
RIGHTS_LOST = table([_RIGHTS_AT.get(at, 0) | _RIGHTS_AT.get(at ^ UPSIDE_DOWN, 0) << 2 for at in range(64)], "uint8")


class Chess(ChessState):
    """Chess by FIDE's rules. Checkmate the other king to win.

    Stalemate, a third repetition, fifty moves without a capture or a pawn's move, and too little material all draw.
    """

    game_name = "chess"
    runtime_checks = False
    max_result = 1
    max_moves = 15 * 27 + 8  # no position that `fen` admits has more than fifteen free queens and a king
    arrival_bits = -1 << TARGET_SHIFT
    evaluation_scale = 1.7  # pawns
    term_names = terms.TERM_NAMES
    material_names = term_names[:5]
    input_words = inputs.WORDS
    input_heads = inputs.HEADS
    input_families = inputs.FAMILIES
    key_word = KING
    key_buckets = inputs.KING_BUCKETS

    def setup(self) -> None:
        fen.read(self, fen.START)

    # Rules

    def moves(self) -> list[int]:
        out = scratch(self.max_moves)
        return list(out[: self.write_moves(out)])

    def write_moves(self, out: Any) -> int:
        return generation.write_legal(self, out, False)

    def legal_move_count(self) -> int:
        return generation.count_moves(self)

    def has_legal_move(self) -> bool:
        return generation.has_move(self)

    @inline
    def play(self, move: int) -> None:
        origin = origin_of(move)
        target = target_of(move)
        is_pawn = leaving_piece(move) == PAWN
        arrival = 1 << target
        touched = 1 << origin | arrival
        self.own ^= touched
        if exchange.is_en_passant(self, move):
            touched |= arrival >> 8
        elif is_castling(move):
            corner = 1 << (KINGSIDE_ROOK if target > origin else QUEENSIDE_ROOK)
            post = 1 << (origin + target >> 1)
            self.own ^= corner | post
            self.straight ^= corner | post
        irreversible = is_pawn | (self.enemy & arrival != 0)
        self.quiet_plies = 0 if irreversible else min(self.quiet_plies + 1, GREATEST_COUNTER)
        self.full_moves = min(self.full_moves + self.turn, GREATEST_COUNTER - 1)
        self.castling &= ~(RIGHTS_LOST[origin] | RIGHTS_LOST[target])
        self.enemy &= ~touched
        self.pawns &= ~touched
        self.knights &= ~touched
        self.diagonal &= ~touched
        self.straight &= ~touched
        put_piece(self, arriving_piece(move), arrival)
        exposed = is_pawn & (target - origin == 16) & (beside(arrival) & self.pawns & self.enemy != 0)
        turn_over(self)
        if exposed:
            self.en_passant = (origin + 8) ^ UPSIDE_DOWN
            if not generation.en_passant_capturers(self):
                self.en_passant = 0

    def result(self) -> int:
        return 2 * self.turn - 1 if in_check(self) else 0

    def drawn(self) -> bool:
        if self.quiet_plies >= FIFTY_MOVES:
            return True
        if self.pawns | self.straight:
            return False
        if self.knights:
            return popcount(self.knights | self.diagonal) == 1
        return self.diagonal & LIGHT_SQUARES == 0 or self.diagonal & ~LIGHT_SQUARES == 0

    # Knowledge

    def write_noisy_moves(self, out: Any) -> int:
        return generation.write_legal(self, out, True)

    def must_respond(self) -> bool:
        return in_check(self)

    def move_priority(self, move: int) -> int:
        return exchange.priority(self, move)

    def write_hinted_moves(self, out: Any) -> int:
        return hints.write_hinted_moves(self, out)

    def exchange_value(self, move: int) -> int:
        return exchange.static_exchange(self, move)

    def draw_nearness(self) -> float:
        return min(self.quiet_plies, FIFTY_MOVES) / FIFTY_MOVES

    def null_move(self) -> bool:
        """With only pawns, zugzwang is too common for a pass to prove anything."""
        if not self.own & (self.knights | self.diagonal | self.straight) or in_check(self):
            return False
        turn_over(self)
        return True

    def evaluate(self) -> float:
        return evaluation.estimate(self)

    def material_balance(self) -> int:
        return evaluation.material(self)

    def write_material(self, out: Any) -> None:
        kinds = planes(self)
        for piece in range(5):
            out[piece] = popcount(kinds[piece] & self.own) - popcount(kinds[piece] & self.enemy)

    def write_terms(self, out: Any) -> None:
        terms.write_terms(self, out)

    def write_inputs(self, out: Any) -> int:
        return inputs.write_inputs(self, out)

    def write_sides(self, out: Any) -> int:
        return inputs.write_sides(self, out)

    # Notation

    def move_name(self, move: int) -> str:
        return notation.move_name(move)

    def parse_move(self, text: str, legal: Sequence[int]) -> int:
        return notation.parse_move(text, legal)

    def position_text(self) -> str:
        return fen.write(self)

    def parse_position(self, text: str) -> None:
        fen.read(self, text)

    def board_text(self) -> str:
        return fen.diagram(self)

    def status_text(self) -> str:
        mover = self.player_names[self.turn]
        if not self.has_legal_move():
            return "Checkmate." if self.must_respond() else f"Stalemate: {mover} has no move."
        if self.quiet_plies >= FIFTY_MOVES:
            return "Fifty moves have passed without a capture or a pawn's move."
        if self.drawn():
            return "Insufficient material: neither side can mate."
        return f"{mover} is in check." if self.must_respond() else ""

    @staticmethod
    def __polyglot__() -> Any:
        """How books read and write Polyglot files."""
        from plyforge.games.chess import polyglot

        return polyglot

    def board_picture(self, picture: Picture) -> None:
        drawing.draw(picture, fen.write(self).split()[0], "Kk"[self.turn] if self.must_respond() else "")

    def move_steps(self, move: int) -> list[Step]:
        name = notation.move_name(move)
        return [(name[:2], name[2:4])]
