"""Patterns that both the evaluation and the terms count. Each is for the mover, whose pawns go up."""

from __future__ import annotations

from plyforge.games.chess.attacks import KING_REACH, beside, enemy_pawn_attacks
from plyforge.games.chess.board import FILE_A, RANK_1, ChessState
from plyforge.jit import inline
from plyforge.jit.primitives import popcount, table, unsigned

FULL_PHASE = 24
CENTRALITY = table([min(file, 7 - file) + min(rank, 7 - rank) for rank in range(8) for file in range(8)])  # 0 to 6


@inline
def phase(game: ChessState) -> int:
    """From FULL_PHASE down to 0 with only pawns. A minor piece counts 1, a rook 2 and a queen 4."""
    queens = game.diagonal & game.straight
    return min(popcount(game.knights | game.diagonal) + 2 * popcount(game.straight) + popcount(queens), FULL_PHASE)


@inline
def distance(square: int, other: int) -> int:
    """In king's steps."""
    return max(abs((square & 7) - (other & 7)), abs((square >> 3) - (other >> 3)))


@inline
def below(squares: int) -> int:
    squares |= squares >> 8
    squares |= squares >> 16
    return (squares | squares >> 32) >> 8


@inline
def files_of(squares: int) -> int:
    """The whole files that hold any of the squares."""
    return unsigned(((squares | below(squares)) & RANK_1) * FILE_A)


@inline
def doubled(pawns: int) -> int:
    return pawns & below(pawns)


@inline
def isolated(pawns: int) -> int:
    return pawns & ~beside(files_of(pawns))


@inline
def passed(pawns: int, enemy_pawns: int) -> int:
    return pawns & ~below(pawns | enemy_pawns | beside(enemy_pawns))


@inline
def king_zone(king: int) -> int:
    return KING_REACH[king] | 1 << king


@inline
def shelter(king: int) -> int:
    """The two or three squares in front of the king."""
    return unsigned((1 << king | beside(1 << king)) << 8)


@inline
def mobility_area(game: ChessState) -> int:
    """The squares worth reaching: not the mover's own, and not guarded by a pawn."""
    return unsigned(~(game.own | enemy_pawn_attacks(game.pawns & game.enemy)))


@inline
def has_bishop_pair(game: ChessState) -> bool:
    return popcount(game.own & game.diagonal & ~game.straight) > 1
