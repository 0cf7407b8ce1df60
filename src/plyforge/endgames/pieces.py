"""What the tables need to know of a game: its kinds of piece, and the way between a state and sets of squares.

There is a set for each kind of the mover's, and then for each of the opponent's. Each side's squares are seen from its
own end of the board, so an exchange of the colours only exchanges the sets.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from plyforge.game.rules import State
from plyforge.games.checkers.board import packed, turned, unpacked
from plyforge.games.checkers.rules import IDLE_LIMIT, Checkers
from plyforge.games.chess.attacks import attackers
from plyforge.games.chess.board import ChessState, enemy_king, kings
from plyforge.games.chess.rules import FIFTY_MOVES
from plyforge.jit import Words, entry
from plyforge.jit.primitives import popcount, swap_bytes, view

# What reading gives instead of the count of idle plies.
OUTSIDE = -1
EN_PASSANT = -2  # the position has no place of its own, but those that follow it have


class Kind(NamedTuple):
    letter: str
    squares: range
    reach: int = 0  # the most moves that it can take back later; a piece with none only goes up the squares
    is_single: bool = False  # each side has just one


class Pieces(NamedTuple):
    kinds: tuple[Kind, ...]  # the most valuable first
    most: int
    read: Callable[[State, int, Words], int]  # given the most pieces
    write: Callable[[Words, State], bool]  # and say whether it is a position
    idle_limit: int
    counts_to_end: bool  # whether a distance is to the end, or to the next move that cannot be taken back
    symmetries: tuple[Callable[[int], int], ...] = (lambda square: square,)  # the first two hold with pawns


@entry
def _read_checkers(state: State, most: int, sets: Words) -> int:
    game = view(Checkers, state)
    if popcount(game.own | game.other) > most:
        return OUTSIDE
    own, other, crowned = game.facing(0)
    sets[0] = packed(own & crowned)
    sets[1] = packed(own & ~crowned)
    sets[2] = packed(turned(other & crowned))
    sets[3] = packed(turned(other & ~crowned))
    return int(game.idle_plies)


@entry
def _write_checkers(sets: Words, state: State) -> bool:
    game = view(Checkers, state)
    game.turn = game.idle_plies = 0
    game.own = unpacked(sets[0] | sets[1])
    game.other = turned(unpacked(sets[2] | sets[3]))
    game.kings = unpacked(sets[0]) | turned(unpacked(sets[2]))
    return bool(sets[0] & sets[1] | sets[2] & sets[3] | game.own & game.other == 0)


@entry
def _read_chess(state: State, most: int, sets: Words) -> int:
    game = view(ChessState, state)
    if popcount(game.own | game.enemy) > most or game.castling:
        return OUTSIDE
    queens = game.diagonal & game.straight
    for kind, squares in enumerate(
        (kings(game), queens, game.straight ^ queens, game.diagonal ^ queens, game.knights, game.pawns)
    ):
        sets[kind] = squares & game.own
        sets[6 + kind] = swap_bytes(squares & game.enemy)
    return EN_PASSANT if game.en_passant else int(game.quiet_plies)


@entry
def _write_chess(sets: Words, state: State) -> bool:
    game: Any = view(ChessState, state)
    game.turn = game.castling = game.en_passant = game.quiet_plies = game.full_moves = 0
    game.own = game.enemy = 0
    count = 0
    for kind in range(6):
        game.own |= sets[kind]
        game.enemy |= swap_bytes(sets[6 + kind])
        count += popcount(sets[kind]) + popcount(sets[6 + kind])
    queens = sets[1] | swap_bytes(sets[7])
    game.straight = queens | sets[2] | swap_bytes(sets[8])
    game.diagonal = queens | sets[3] | swap_bytes(sets[9])
    game.knights = sets[4] | swap_bytes(sets[10])
    game.pawns = sets[5] | swap_bytes(sets[11])
    occupied = game.own | game.enemy
    return popcount(occupied) == count and attackers(game, enemy_king(game), occupied) & game.own == 0


def _turning(flips: int, transposes: bool) -> Callable[[int], int]:
    return lambda square: (square % 8 * 8 + square // 8 if transposes else square) ^ flips


_BOARD = range(64)
PIECES = {
    "checkers": Pieces(
        kinds=(Kind("K", range(32), 4), Kind("M", range(28))),
        most=5,
        read=_read_checkers,
        write=_write_checkers,
        idle_limit=IDLE_LIMIT,
        counts_to_end=False,  # the quickest win may break the rule of forty moves
    ),
    "chess": Pieces(
        kinds=(
            Kind("K", _BOARD, 8, is_single=True),
            Kind("Q", _BOARD, 27),
            Kind("R", _BOARD, 14),
            Kind("B", _BOARD, 13),
            Kind("N", _BOARD, 8),
            Kind("P", range(8, 56)),
        ),
        most=4,
        read=_read_chess,
        write=_write_chess,
        idle_limit=FIFTY_MOVES,
        counts_to_end=True,  # with so few pieces, every mate comes within fifty moves
        symmetries=tuple(_turning(flips, transposes) for transposes in (False, True) for flips in (0, 7, 56, 63)),
    ),
}
