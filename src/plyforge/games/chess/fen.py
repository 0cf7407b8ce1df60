"""Positions as text. The compiled rules check nothing, so whatever they could not play is refused here."""

from __future__ import annotations

import copy
import re

from plyforge.games.chess.attacks import KING_REACH, in_check
from plyforge.games.chess.board import (
    GREATEST_COUNTER,
    KING_HOME,
    KINGSIDE_ROOK,
    QUEENSIDE_ROOK,
    RANK_1,
    RANK_8,
    UPSIDE_DOWN,
    ChessState,
    enemy_king,
    own_king,
    planes,
    put_piece,
    turn_over,
)
from plyforge.games.chess.generation import en_passant_capturers
from plyforge.games.chess.notation import LETTERS, SQUARES

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
RIGHTS = "KQkq"  # in the order of their bits, with White to move


def _letters(game: ChessState) -> list[str]:
    """From a1 to h8, with a dot for an empty square."""
    letters = ["."] * 64
    own = game.own
    flip = UPSIDE_DOWN * game.turn
    for letter, squares in zip(LETTERS, planes(game), strict=True):
        while squares:
            square = squares.bit_length() - 1
            squares ^= 1 << square
            letters[square ^ flip] = letter if own >> square & 1 != game.turn else letter.lower()
    return letters


def _rows(game: ChessState) -> list[str]:
    letters = "".join(_letters(game))
    return [letters[start : start + 8] for start in range(56, -1, -8)]


def diagram(game: ChessState) -> str:
    rows = [f"{8 - index}  {' '.join(row)}" for index, row in enumerate(_rows(game))]
    return "\n".join([*rows, "", "   a b c d e f g h"])


def write(game: ChessState) -> str:
    placement = re.sub(r"\.+", lambda gap: str(len(gap[0])), "/".join(_rows(game)))
    rights = "".join(right for bit, right in enumerate(RIGHTS) if game.castling >> (bit ^ 2 * game.turn) & 1)
    target = SQUARES[game.en_passant ^ UPSIDE_DOWN * game.turn] if game.en_passant else "-"
    return f"{placement} {'wb'[game.turn]} {rights or '-'} {target} {game.quiet_plies} {game.full_moves + 1}"


def _read_placement(text: str) -> str:
    if "[" in text or "~" in text:
        raise ValueError("pieces in hand belong to Crazyhouse, and only standard chess is played")
    rows = text.removesuffix("/").split("/")
    if len(rows) != 8:
        raise ValueError(f"a FEN has 8 ranks with / between them, not {len(rows)}")
    if stray := re.search(r"[^1-8/PNBRQKpnbrqk]", text):
        raise ValueError(f"{stray[0]!r} is no piece; use PNBRQK for White and pnbrqk for Black")
    rows = [re.sub(r"\d", lambda digit: "." * int(digit[0]), row) for row in reversed(rows)]
    for rank, row in enumerate(rows, 1):
        if len(row) != 8:
            raise ValueError(f"rank {rank} has {len(row)} squares, not 8")
    letters = "".join(rows)
    for player, own in (("White", LETTERS), ("Black", LETTERS.lower())):
        counts = [letters.count(letter) for letter in own]
        if counts[-1] != 1:
            raise ValueError(f"{player} must have one king, not {counts[-1]}")
        if counts[0] > 8 or sum(counts) > 16:
            raise ValueError(f"{player} has over 8 pawns or over 16 pieces")
    return letters


def _castling_files(rank: str, rights: str) -> tuple[int, ...] | None:
    """Where one side's king and then its rooks stand, if Chess960 would allow these rights. All is in capitals."""
    king = rank.find("K")
    rooks = [rank.rfind("R", king) if right == "K" else rank.find("R", 0, king) for right in sorted(rights)]
    return (king, *rooks) if 0 < king < 7 and -1 not in rooks else None


def _is_chess960(text: str, letters: str) -> bool:
    """X-FEN writes its rights as KQkq too. Stale rights seldom all have a rook, on the same files for both sides."""
    ranks = re.sub("[a-z]", ".", letters[:8]), re.sub("[A-Z]", ".", letters[56:]).upper()
    rights = re.sub("[^KQ]", "", text), re.sub("[^kq]", "", text).upper()
    sides = [(_castling_files(rank, own), own) for rank, own in zip(ranks, rights, strict=True) if own]
    if any(files is None for files, _ in sides):
        return False
    places = {pair for files, own in sides for pair in zip(["king", *sorted(own)], files or (), strict=True)}
    if places <= {("king", 4), ("K", 7), ("Q", 0)} or len(places) > len(dict(places)):
        return False
    misplaced = sum(
        piece in "NBQ" and piece != home for rank in ranks for piece, home in zip(rank, "RNBQKBNR", strict=True)
    )
    has_minor_piece = any(piece in "NB" for piece in "".join(ranks))  # without one, ordinary play may have led here
    return has_minor_piece and (len(sides) == 2 or misplaced > 1)


def _read_rights(text: str, letters: str) -> int:
    """Rights whose king or rook has left home are dropped. Rooks may be named by their files."""
    if not re.fullmatch(r"[-KQkqA-Ha-h]+", text):
        raise ValueError(f"castling rights are some of KQkq, or -, not {text!r}")
    if _is_chess960(text, letters):
        raise ValueError(
            f"the castling rights {text!r} belong to Chess960, and only standard chess is played; "
            "if they are stale, write - for them"
        )
    rights = 0
    for right in text.replace("-", ""):
        king, rook, flip = ("K", "R", 0) if right.isupper() else ("k", "r", UPSIDE_DOWN)
        at_home = letters[KING_HOME ^ flip] == king
        if right not in RIGHTS and not (at_home and right in "AHah"):
            raise ValueError(f"the castling rights {text!r} belong to Chess960, and only standard chess is played")
        right = right.translate(str.maketrans("HAha", RIGHTS))
        if at_home and letters[(KINGSIDE_ROOK if right in "Kk" else QUEENSIDE_ROOK) ^ flip] == rook:
            rights |= 1 << RIGHTS.index(right)
    return rights


def _read_en_passant(game: ChessState, text: str) -> None:
    """The square is kept only if a pawn can take on it, since it is part of the position's identity."""
    if text == "-":
        return
    if text not in SQUARES:
        raise ValueError(f"the en passant square is one like e3, or -, not {text!r}")
    square = SQUARES.index(text) ^ UPSIDE_DOWN * game.turn
    if square >> 3 == 5 and (game.pawns & game.enemy) >> square - 8 & 1:
        crossed = 1 << square | 1 << square + 8
        game.en_passant = square
        if (game.own | game.enemy) & crossed or not en_passant_capturers(game):
            game.en_passant = 0


def _read_counter(text: str) -> int:
    if not re.fullmatch(r"[0-9]{1,5}|-", text) or int(text.replace("-", "0")) > GREATEST_COUNTER:
        raise ValueError(f"a move counter is a number from 0 to {GREATEST_COUNTER}, not {text!r}")
    return int(text.replace("-", "0"))


def read(game: ChessState, text: str) -> None:
    """Fill in a blank game. The fields after the side to move may be left out."""
    fields = text.split()
    letters = _read_placement(fields[0])
    if len(fields) > 6:
        raise ValueError(f"a FEN has six fields at most, but {fields[6]!r} follows them")
    side, rights, target, quiet_plies, move_number = fields[1:] + ["", "-", "-", "0", "1"][len(fields) - 1 :]
    if side.lower() not in ("w", "b"):
        raise ValueError("the side to move, w or b, must follow the pieces")
    for square, letter in enumerate(letters):
        if letter != ".":
            put_piece(game, LETTERS.index(letter.upper()), 1 << square)
            game.own |= letter.isupper() << square
            game.enemy |= letter.islower() << square
    if game.pawns & (RANK_1 | RANK_8):
        raise ValueError("a pawn stands on the first or last rank")
    game.castling = _read_rights(rights, letters)
    if side.lower() == "b":
        turn_over(game)
    waiting = copy.copy(game)
    turn_over(waiting)
    if in_check(waiting) or KING_REACH[own_king(game)] >> enemy_king(game) & 1:
        raise ValueError(f"{game.player_names[waiting.turn]} is in check, but is not to move")
    _read_en_passant(game, target.lower())
    game.quiet_plies = _read_counter(quiet_plies)
    game.full_moves = max(_read_counter(move_number) - 1, 0)
