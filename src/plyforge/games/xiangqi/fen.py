"""Positions as FEN, and as a picture."""

from __future__ import annotations

import re
import unicodedata
from typing import Any

from plyforge.games.xiangqi.attacks import in_check
from plyforge.games.xiangqi.moves import index_board
from plyforge.games.xiangqi.tables import (
    CANNON,
    FILES,
    GENERAL,
    GUARD,
    KNIGHT,
    MINISTER,
    PAWN,
    RANKS,
    ROOK,
    SIDE,
    SQUARES,
    in_palace,
)

START = "rnbakabnr/9/1c5c1/p1p1p1p1p/9/9/P1P1P1P1P/1C5C1/9/RNBAKABNR w - - 0 1"
SIDE_NAMES = ("Red", "Black")
KIND_NAMES = ("", "rook", "knight", "cannon", "minister", "guard", "pawn", "general")
LETTERS = ".RNCBAPK.rncbapk"
KIND_OF_LETTER = {letter: kind for kind, letter in enumerate(LETTERS[:SIDE]) if kind}
KIND_OF_LETTER |= {"H": KNIGHT, "E": MINISTER, "M": MINISTER, "G": GUARD}
MOST = {ROOK: 2, KNIGHT: 2, CANNON: 2, MINISTER: 2, GUARD: 2, PAWN: 5, GENERAL: 1}
LARGEST_COUNT = 30_000
_TURNS = {"w": 0, "r": 0, "red": 0, "b": 1, "black": 1}


def square_name(square: int) -> str:
    return f"{'abcdefghi'[square % FILES]}{square // FILES}"


def _rows(game: Any) -> list[str]:
    """From Black's end."""
    letters = "".join(LETTERS[piece] for piece in game.board.tolist())
    return [letters[start : start + FILES] for start in range(SQUARES - FILES, -1, -FILES)]


def write_fen(game: Any) -> str:
    placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(_rows(game)))
    return f"{placement} {'wb'[game.turn]} - - {game.quiet_plies} {game.full_moves + 1}"


def picture(game: Any) -> str:
    lines = [f"{RANKS - 1 - index}  {' '.join(letters)}" for index, letters in enumerate(_rows(game))]
    lines.insert(RANKS // 2, "   " + "~" * (2 * FILES - 1))
    return "\n".join([*lines, "   a b c d e f g h i"])


def _read_placement(text: str) -> list[int]:
    rows = text.strip("/").split("/")
    if len(rows) != RANKS:
        raise ValueError(f"a FEN has {RANKS} ranks with / between them, and this has {len(rows)}")
    board: list[int] = []
    for rank, letters in enumerate(reversed(rows)):
        for letter in letters:
            if letter in "123456789":
                board += [0] * int(letter)
            elif letter.upper() in KIND_OF_LETTER:
                board.append(KIND_OF_LETTER[letter.upper()] + SIDE * letter.islower())
            else:
                raise ValueError(f"{letter!r} is no piece; use R, N, B, A, K, C and P, in lower case for Black")
        if len(board) != FILES * (rank + 1):
            raise ValueError(f"rank {rank} has {len(board) - FILES * rank} points, not {FILES}")
    return board


def _can_stand(kind: int, rank: int, file: int) -> bool:
    """The rank counts from the owner's end."""
    if kind in (GENERAL, GUARD):
        return rank < 3 and in_palace(rank, file) and (kind == GENERAL or (rank + file) % 2 == 1)
    if kind == MINISTER:
        return rank < 5 and rank % 2 == 0 and (rank + file) % 4 == 2
    return kind != PAWN or rank > 4 or (rank > 2 and file % 2 == 0)


def _check_pieces(board: list[int]) -> None:
    """Compiled code relies on all of this."""
    for side, name in enumerate(SIDE_NAMES):
        if GENERAL + SIDE * side not in board:
            raise ValueError(f"{name} has no general")
        for kind, most in MOST.items():
            if (count := board.count(kind + SIDE * side)) > most:
                raise ValueError(f"{name} has {count} {KIND_NAMES[kind]}s, and can have only {most}")
    for square, piece in enumerate(board):
        side, kind = divmod(piece, SIDE)
        if not _can_stand(kind, *divmod(SQUARES - 1 - square if side else square, FILES)):
            raise ValueError(f"{SIDE_NAMES[side]}'s {KIND_NAMES[kind]} cannot stand on {square_name(square)}")


def read_fen(game: Any, text: str) -> None:
    """All but the placement may be left out."""
    placement, *fields = unicodedata.normalize("NFKC", text).split() or [""]
    board = _read_placement(placement)
    _check_pieces(board)
    turn, *counters = [field for field in fields if field.strip("-–—")] or ["w"]
    if turn.lower() not in _TURNS:
        raise ValueError(f"the side to move is w (or r) or b, not {turn[:20]!r}")
    if len(counters) > 2 or not all(re.fullmatch("[0-9]{1,9}", counter) for counter in counters):
        raise ValueError("only `- -`, the plies since a capture and the move's number may follow the side to move")
    quiet_plies, move_number = (min(int(counter), LARGEST_COUNT) for counter in [*counters, "0", "0"][:2])
    game.board = board
    game.turn = _TURNS[turn.lower()]
    game.quiet_plies = quiet_plies
    game.full_moves = max(move_number - 1, 0)
    index_board(game)
    if in_check(game, 1 - game.turn):
        raise ValueError(f"the generals face each other, or {SIDE_NAMES[1 - game.turn]} is in check but not to move")
