"""The squares, the pieces and the move code.

The board is always seen from the mover's side: it is turned upside down after every move, so no code
asks about colours. Files stay as they are. The mover's pawns go up, towards the high bits.

    56 57 58 59 60 61 62 63    the opponent's back rank
     .  .  .  .  .  .  .  .
     0  1  2  3  4  5  6  7    the mover's: a1 to h1 for White, a8 to h8 for Black

A move holds, from its lowest bit: origin (6 bits), target (6), the piece that arrives (3), the piece
that leaves (3), and the player (1). The pieces differ in a promotion. Castling is the king's two steps.
"""

from __future__ import annotations

from plyforge.game.fields import bitboard, number
from plyforge.game.game import Game
from plyforge.jit import inline
from plyforge.jit.primitives import lowest_bit, swap_bytes, table

PAWN, KNIGHT, BISHOP, ROOK, QUEEN, KING = range(6)
PIECE_NAMES = ("pawn", "knight", "bishop", "rook", "queen", "king")
PIECE_VALUES = table([1, 3, 3, 5, 9, 100])  # in pawns; the king's only has to outweigh any exchange

FILE_A = 0x0101010101010101
FILE_H = FILE_A << 7
RANK_1, RANK_2, RANK_3, RANK_4, RANK_5, RANK_6, RANK_7, RANK_8 = (0xFF << 8 * rank for rank in range(8))
LIGHT_SQUARES = 0x55AA55AA55AA55AA
UPSIDE_DOWN = 56  # exclusive-or a square with this to see it from the other side

# The mover's castling rights. The opponent's are the next two bits.
KINGSIDE = 1
QUEENSIDE = 2
KING_HOME = 4
KINGSIDE_ROOK = 7
QUEENSIDE_ROOK = 0

GREATEST_COUNTER = 30_000  # of moves

TARGET_SHIFT = 6
ARRIVING_SHIFT = 12
LEAVING_SHIFT = 15
PLAYER_SHIFT = 18
UNCHANGED = 1 << ARRIVING_SHIFT | 1 << LEAVING_SHIFT  # times a piece: it leaves and arrives as itself

# By a square's bits in pawns, knights, diagonal and straight sliders, from the lowest.
_PIECE_BY_BITS = table([{1: PAWN, 2: KNIGHT, 4: BISHOP, 8: ROOK, 12: QUEEN}.get(bits, KING) for bits in range(16)])


class ChessState(Game):
    """A state is 64 bytes, seen from the mover's side. A king is a piece that is of no other kind."""

    player_names = ("White", "Black")

    own = bitboard()
    enemy = bitboard()
    pawns = bitboard()
    knights = bitboard()
    diagonal = bitboard()  # bishops and queens
    straight = bitboard()  # rooks and queens
    castling = number(high=15)
    en_passant = number(high=63)  # the target, only if the capture is legal; else 0
    quiet_plies = number(high=GREATEST_COUNTER, hashed=False)  # since a capture or a pawn's move
    full_moves = number(high=GREATEST_COUNTER, hashed=False)  # completed


@inline
def origin_of(move: int) -> int:
    return move & 63


@inline
def target_of(move: int) -> int:
    return move >> TARGET_SHIFT & 63


@inline
def arriving_piece(move: int) -> int:
    return move >> ARRIVING_SHIFT & 7


@inline
def leaving_piece(move: int) -> int:
    return move >> LEAVING_SHIFT & 7


@inline
def is_castling(move: int) -> bool:
    return leaving_piece(move) == KING and abs(target_of(move) - origin_of(move)) == 2


@inline
def kings(game: ChessState) -> int:
    return (game.own | game.enemy) & ~(game.pawns | game.knights | game.diagonal | game.straight)


@inline
def own_king(game: ChessState) -> int:
    return lowest_bit(game.own & kings(game))


@inline
def enemy_king(game: ChessState) -> int:
    return lowest_bit(game.enemy & kings(game))


@inline
def planes(game: ChessState) -> tuple[int, int, int, int, int, int]:
    """The squares of each kind of piece, of both players."""
    queens = game.diagonal & game.straight
    return game.pawns, game.knights, game.diagonal ^ queens, game.straight ^ queens, queens, kings(game)


@inline
def piece_on(game: ChessState, square: int) -> int:
    """The kind of piece on an occupied square."""
    steppers = game.pawns >> square & 1 | (game.knights >> square & 1) << 1
    return _PIECE_BY_BITS[steppers | (game.diagonal >> square & 1) << 2 | (game.straight >> square & 1) << 3]


@inline
def put_piece(game: ChessState, piece: int, bit: int) -> None:
    """Say which kind of piece is on a square that held none."""
    game.pawns |= bit if piece == PAWN else 0
    game.knights |= bit if piece == KNIGHT else 0
    game.diagonal |= bit if (piece == BISHOP) | (piece == QUEEN) else 0
    game.straight |= bit if (piece == ROOK) | (piece == QUEEN) else 0


@inline
def turn_over(game: ChessState) -> None:
    """Hand the move to the other player."""
    game.own, game.enemy = swap_bytes(game.enemy), swap_bytes(game.own)
    game.pawns = swap_bytes(game.pawns)
    game.knights = swap_bytes(game.knights)
    game.diagonal = swap_bytes(game.diagonal)
    game.straight = swap_bytes(game.straight)
    game.castling = game.castling >> 2 | (game.castling & 3) << 2
    game.en_passant = 0
    game.turn ^= 1
