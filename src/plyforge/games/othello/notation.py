"""Moves as `f5` and `pass`, and positions as 64 squares from a1 to h8 and the side to move."""

from __future__ import annotations

import re

from plyforge.games.othello.board import NAMES, PASS

CODES = {name: code for code, name in enumerate(NAMES)} | dict.fromkeys(("pa", "ps", "--"), PASS)
_SPELLINGS = str.maketrans("*B●W0○._", "XXXOOO--", "/;")
FEN = re.compile(r"((?:[pP1-8]{1,8}/){7}[pP1-8]{1,8})\s+([bw])\b")
_SIDES = {"BLACK": "X", "WHITE": "O"}


def parse_move(text: str) -> int:
    if (code := CODES.get(text.lower())) is None:
        raise ValueError("a move is a square from a1 to h8, or pass")
    return code


def _marks(black: int, white: int) -> str:
    return "".join("X" if black >> square & 1 else "O" if white >> square & 1 else "-" for square in range(64))


def position_text(turn: int, black: int, white: int) -> str:
    return f"{_marks(black, white)} {'XO'[turn]}"


def _from_fen(rows: str, side: str) -> str:
    """Edax's begins with row 8, and has `p` for Black."""
    marks = [re.sub(r"\d", lambda gap: "-" * int(gap[0]), row) for row in reversed(rows.split("/"))]
    if any(len(row) != 8 for row in marks):
        raise ValueError("each row of a FEN has 8 squares")
    return f"{''.join(marks).replace('p', 'X').replace('P', 'O')} {side}"


def parse_position(text: str) -> tuple[int, int, int]:
    """The turn, Black's discs and White's."""
    text = _from_fen(*fen.groups()) if (fen := FEN.match(text)) else text
    marks = "".join(_SIDES.get(word, word) for word in text.upper().split()).translate(_SPELLINGS)
    if strange := marks.strip("XO-"):
        raise ValueError(f"a square is X, O or -, not {strange[0]!r}")
    if len(marks) != 65 or marks[64] == "-":
        raise ValueError(f"it needs 64 squares and then the side to move, X or O, but has {len(marks)} marks")
    black, white = (sum(1 << square for square in range(64) if marks[square] == side) for side in "XO")
    return "XO".index(marks[64]), black, white


def board_text(black: int, white: int) -> str:
    marks = _marks(black, white)
    rows = (f"{row + 1} {' '.join(marks[8 * row : 8 * row + 8])}" for row in range(8))
    return "\n".join(["  a b c d e f g h", *rows, f"X {black.bit_count()}, O {white.bit_count()}"])
