"""Moves by name. We write coordinates, and also read XBoard's algebraic notation, WXF and Chinese.

The last two name a piece, a direction and a number. Each player counts the files 1 to 9 from their own right.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Sequence

from plyforge.errors import AmbiguousMoveError
from plyforge.games.xiangqi.fen import KIND_NAMES, KIND_OF_LETTER, square_name
from plyforge.games.xiangqi.tables import (
    FILES,
    GUARD,
    KNIGHT,
    MINISTER,
    MOVE_SHIFT,
    SIDE,
    SQUARES,
    TARGET_MASK,
)

_PIECES = {"R": "车車俥伡硨", "H": "马馬傌㐷", "C": "炮砲包", "E": "相象", "A": "仕士", "K": "帅帥将將", "P": "兵卒"}
_PLACES = {"+": "前", "-": "后後", "~": "中"}
_DIRECTIONS = {"+": "进進上", "-": "退下", "=": "平"}
_NUMERALS = "一二三四五六七八九"
_TO_WXF = str.maketrans(
    {sign: wxf for names in (_PIECES, _PLACES, _DIRECTIONS) for wxf, signs in names.items() for sign in signs}
    | {numeral: str(value) for value, numeral in enumerate(_NUMERALS, 1)}
    | dict.fromkeys("−–—", "-")
    | {".": "=", " ": ""}
)

CHINESE_MOVE = re.compile(
    f"[{''.join([*_PIECES.values(), *_PLACES.values()])}].[{''.join(_DIRECTIONS.values())}][{_NUMERALS}1-9１-９]"
)
_COORDINATES = re.compile(r"([A-I])([0-9])[-X:]?([A-I])([0-9])")
ALGEBRAIC = re.compile(f"([{''.join(KIND_OF_LETTER)}]?)([a-i]?)(10|[0-9]|)[-x:]?([a-i])(10|[0-9])[+#!?]*")
_KIND = f"(?P<kind>[{''.join(KIND_OF_LETTER)}])"
_ACTION = "(?P<direction>[-+=])(?P<number>[1-9])"
_WXF_FORMS = [
    re.compile(subject + _ACTION)
    for subject in (
        _KIND + "(?P<file>[1-9])",  # C2=5
        "(?P<place>[-+~=1-5])" + _KIND + "(?P<file>[1-9])?",  # +C=5, 2P=4, +P7=6
        _KIND + "(?P<place>[-+~=A-E])",  # C+=5, Pb=4
        "(?P<place>[-+~=1-5])(?P<file>[1-9])",  # +7=6 and 27=6, for pawns only
        _KIND,  # K+1
    )
]


def move_name(move: int) -> str:
    return square_name(move >> MOVE_SHIFT) + square_name(move & TARGET_MASK)


def _as_wxf(text: str) -> str:
    return unicodedata.normalize("NFKC", text).translate(_TO_WXF).upper().rstrip("!?#+")


def looks_like_move(text: str) -> bool:
    plain = _as_wxf(text)
    return bool(ALGEBRAIC.fullmatch(text)) or any(form.fullmatch(plain) for form in (_COORDINATES, *_WXF_FORMS))


def _side_by_spelling(text: str) -> int | None:
    """Most writers give Red the Chinese numerals, and in WXF some give Black the small letters."""
    if CHINESE_MOVE.fullmatch(text):
        return int(text[-1] not in _NUMERALS)
    return int(text.islower()) if any(form.fullmatch(_as_wxf(text)) for form in _WXF_FORMS) else None


def movers_of(names: Sequence[str]) -> Callable[[str], int | None]:
    """Tells whose a move is by its spelling, if the writer of these moves makes that difference."""
    sides = {_side_by_spelling(name) for name in names}
    is_telling = sides >= {0, 1} or any(name[-1] in _NUMERALS for name in names)
    return _side_by_spelling if is_telling else lambda _name: None


def _seen_by(side: int, square: int) -> tuple[int, int]:
    """The rank from the side's own end, and the file from its right."""
    rank, file = divmod(SQUARES - 1 - square if side else square, FILES)
    return rank, FILES - file


def _in_place(points: list[tuple[int, int]], place: str, file_named: bool) -> list[tuple[int, int]]:
    """Of like pieces, those that `place` can mean."""
    files = sorted({file for _, file in points})
    stacks = [sorted((point for point in points if point[1] == file), reverse=True) for file in files]
    stacks = [stack for stack in stacks if len(stack) > 1]
    if place in "+-":
        return [stack[0 if place == "+" else -1] for stack in stacks]
    if place in "~=":
        return [point for stack in stacks for point in stack[1:-1]]
    # Pawns are numbered from the front. With no file named, the count runs on from the right file to the left one.
    index = "12345ABCDE".index(place) % 5
    return [point for stack in (stacks if file_named else [sum(stacks, [])]) for point in stack[index : index + 1]]


def _described(board: list[int], side: int, parts: dict[str, str], legal: Sequence[int]) -> list[int]:
    kind = KIND_OF_LETTER[parts.get("kind", "P")]
    point_of = {square: _seen_by(side, square) for square, piece in enumerate(board) if piece == kind + SIDE * side}
    points = list(point_of.values())
    if parts.get("place"):
        points = _in_place(points, parts["place"], bool(parts.get("file")))
    if parts.get("file"):
        points = [point for point in points if point[1] == int(parts["file"])]
    if not points:
        raise ValueError(f"the side to move has no such {KIND_NAMES[kind]}")
    found = []
    for move in legal:
        if (source := point_of.get(move >> MOVE_SHIFT)) in points and source:
            rank, file = _seen_by(side, move & TARGET_MASK)
            direction = "+" if rank > source[0] else "-" if rank < source[0] else "="
            number = file if direction == "=" or kind in (KNIGHT, MINISTER, GUARD) else abs(rank - source[0])
            if (direction, str(number)) == (parts["direction"], parts["number"]):
                found.append(move)
    return found


def _by_target(board: list[int], parts: tuple[str, ...], legal: Sequence[int]) -> list[int]:
    """As in chess, a move without a piece's letter is a pawn's."""
    letter, file, rank, target_file, target_rank = parts
    return [
        move
        for move in legal
        if (name := move_name(move))[2:] == target_file + target_rank
        and board[move >> MOVE_SHIFT] % SIDE == KIND_OF_LETTER[letter or "P"]
        and file in ("", name[0])
        and rank in ("", name[1])
    ]


def parse_move(board: list[int], side: int, text: str, legal: Sequence[int]) -> int:
    plain = _as_wxf(text)
    algebraic = ALGEBRAIC.fullmatch(text)
    if algebraic and (algebraic[1] or not (algebraic[2] and algebraic[3])):
        found = _by_target(board, algebraic.groups(), legal)
    elif match := _COORDINATES.fullmatch(plain):
        source, target = (FILES * int(match[at + 1]) + ord(match[at]) - ord("A") for at in (1, 3))
        found = [move] if (move := source << MOVE_SHIFT | target) in legal else []
    elif match := next(filter(None, (form.fullmatch(plain) for form in _WXF_FORMS)), None):
        found = _described(board, side, match.groupdict(), legal)
    else:
        raise ValueError("write a move as h2e2, with ranks 0 to 9, or as Che2, C2=5 or 炮二平五")
    if len(found) > 1:
        raise AmbiguousMoveError(f"{text!r} could be {' or '.join(map(move_name, found))}. Write one of those.", found)
    if not found:
        raise ValueError
    return found[0]
