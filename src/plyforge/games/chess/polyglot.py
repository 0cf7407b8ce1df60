"""The keys and move codes of Polyglot books. The 781 published constants come from python-chess."""

from __future__ import annotations

from chess.polyglot import POLYGLOT_RANDOM_ARRAY as CONSTANTS

from plyforge.game.position import Position
from plyforge.games.chess.board import PAWN, leaving_piece, origin_of, target_of
from plyforge.games.chess.fen import RIGHTS
from plyforge.games.chess.notation import SQUARES

KINDS = "pPnNbBrRqQkK"
CASTLING = 768
EN_PASSANT = 772
WHITE_TO_MOVE = 780
PROMOTIONS = ("", "n", "b", "r", "q")
KING_TAKES_ROOK = {"e1g1": "e1h1", "e1c1": "e1a1", "e8g8": "e8h8", "e8c8": "e8a8"}
_CASTLES = {theirs: ours for ours, theirs in KING_TAKES_ROOK.items()}
_GAPS = str.maketrans({str(length): "." * length for length in range(1, 9)})


def _squares(text: str) -> str:
    """From a1 to h8."""
    return "".join(reversed(text.partition(" ")[0].translate(_GAPS).split("/")))


def fen(position: Position) -> str:
    """Without counters. Unlike ours, it names the en passant square even if the pawn that could take is pinned."""
    placement, side, rights, target = position.text.split()[:4]
    last = position.last_code
    if target == "-" and position.parent and leaving_piece(last) == PAWN and target_of(last) - origin_of(last) == 16:
        file, rank = target_of(last) & 7, 4 if side == "w" else 3
        beside = _squares(placement)[8 * rank : 8 * rank + 8][max(file - 1, 0) : file + 2]
        if ("P" if side == "w" else "p") in beside:
            target = SQUARES[file + 8 * (5 if side == "w" else 2)]
    return f"{placement} {side} {rights} {target}"


def key(text: str) -> int:
    _, side, rights, target = text.split()
    total = CONSTANTS[WHITE_TO_MOVE] if side == "w" else 0
    for square, letter in enumerate(_squares(text)):
        if letter != ".":
            total ^= CONSTANTS[64 * KINDS.index(letter) + square]
    for right in rights.strip("-"):
        total ^= CONSTANTS[CASTLING + RIGHTS.index(right)]
    return total if target == "-" else total ^ CONSTANTS[EN_PASSANT + SQUARES.index(target) % 8]


def move_name(text: str, move: int) -> str:
    origin = move >> 6 & 63
    promotion = move >> 12 & 7
    name = SQUARES[origin] + SQUARES[move & 63] + (PROMOTIONS[promotion] if promotion < len(PROMOTIONS) else "?")
    return _CASTLES[name] if name in _CASTLES and _squares(text)[origin] in "Kk" else name


def move_code(text: str, name: str) -> int:
    origin = SQUARES.index(name[:2])
    if name in KING_TAKES_ROOK and _squares(text)[origin] in "Kk":
        name = KING_TAKES_ROOK[name]
    return PROMOTIONS.index(name[4:]) << 12 | origin << 6 | SQUARES.index(name[2:4])
