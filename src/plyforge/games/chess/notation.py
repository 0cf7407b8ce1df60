"""Moves as text. We write UCI's coordinates, and also read standard and long algebraic notation."""

from __future__ import annotations

import re
from collections.abc import Sequence

from plyforge.errors import AmbiguousMoveError
from plyforge.games.chess.board import (
    KING_HOME,
    KINGSIDE_ROOK,
    PAWN,
    PLAYER_SHIFT,
    QUEENSIDE_ROOK,
    TARGET_SHIFT,
    UPSIDE_DOWN,
    arriving_piece,
    is_castling,
    leaving_piece,
    origin_of,
    target_of,
)

LETTERS = "PNBRQK"
SQUARES = [file + rank for rank in "12345678" for file in "abcdefgh"]

_SIGNS = str.maketrans("♙♘♗♖♕♔♟♞♝♜♛♚×–—‑−", LETTERS * 2 + "x----")
_REMARKS = re.compile(r"^[^\w-]+|(?:\s*e\.?p\.?)?[^\w)]*(?:(?<=[2-7+!?])T?N[^\w]*)?$")  # an N there is a novelty
_CASTLING = re.compile(r"[O0]-?[O0](-?[O0])?", re.IGNORECASE)
_MOVE = re.compile(r"([PNBRQK])?([a-h])?([1-8])?[-x:]?([a-h][1-8])(?:[=/(]?([NBRQnbrq])\)?)?")
_LONGEST = 20


def _flip(move: int) -> int:
    return UPSIDE_DOWN * (move >> PLAYER_SHIFT)


def _promotion(move: int) -> str:
    return LETTERS[arriving_piece(move)].lower() if arriving_piece(move) != leaving_piece(move) else ""


def move_name(move: int) -> str:
    return SQUARES[origin_of(move) ^ _flip(move)] + SQUARES[target_of(move) ^ _flip(move)] + _promotion(move)


def _castling(legal: Sequence[int], queenside: bool) -> list[int]:
    return [move for move in legal if is_castling(move) and (target_of(move) < KING_HOME) == queenside]


def _fitting(text: str, legal: Sequence[int]) -> list[int]:
    if castles := _CASTLING.fullmatch(text):
        return _castling(legal, queenside=bool(castles[1]))
    if not (parts := _MOVE.fullmatch(text)):
        return []
    letter, file, rank, target_name, promotion = parts.groups("")
    flip = _flip(legal[0])
    target = SQUARES.index(target_name) ^ flip
    in_full = bool(file and rank)
    if not letter and not in_full:
        letter = LETTERS[PAWN]
        file = file or target_name[0]
    fitting = [
        move
        for move in legal
        if move >> TARGET_SHIFT & 63 == target  # `target_of`, without a call for each move of each record
        and letter in ("", LETTERS[leaving_piece(move)])
        and file in ("", move_name(move)[0])
        and rank in ("", move_name(move)[1])
        and promotion.lower() in ("", _promotion(move))
        and (in_full or not is_castling(move))
    ]
    takes_own_rook = file + rank == SQUARES[KING_HOME ^ flip] and target in (KINGSIDE_ROOK, QUEENSIDE_ROOK)
    if not fitting and takes_own_rook and letter in ("", "K") and not promotion:
        return _castling(legal, queenside=target == QUEENSIDE_ROOK)
    return fitting


def parse_move(text: str, legal: Sequence[int]) -> int:
    """Letter case counts only where it must: `bxc3` is a pawn's move if there is one, else a bishop's."""
    bare = _REMARKS.sub("", text.translate(_SIGNS)) if len(text) <= _LONGEST else ""
    fitting = _fitting(bare, legal)
    if not fitting and not _MOVE.fullmatch(bare):
        fitting = _fitting(bare.lower(), legal)
    fitting = fitting or _fitting(bare.capitalize(), legal) or _fitting(bare.removesuffix("N").removesuffix("T"), legal)
    if len(fitting) > 1:
        names = ", ".join(map(move_name, fitting))
        raise AmbiguousMoveError(f"{text!r} fits more than one move. Write one of {names}.", fitting)
    if not fitting:
        raise ValueError
    return fitting[0]
