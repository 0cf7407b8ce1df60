"""The World Xiangqi Federation's files, which PlayOK also writes, and the DhtmlXQ of Chinese web pages."""

from __future__ import annotations

import re
from collections.abc import Iterator

from plyforge.games.xiangqi.tables import FILES, RANKS
from plyforge.records.source import Lines
from plyforge.records.tagged import LONGEST_GAME, Tagged

WXF_SIGN = re.compile(r"\s*(FORMAT\s+WXF|START\s*\{)", re.IGNORECASE)
DHTML_SIGN = re.compile(r"\[DhtmlXQ", re.IGNORECASE)
_WXF_FIELD = re.compile(r"\s*([A-Z]+)[\s{]+(.*)", re.IGNORECASE)
_WXF_START = re.compile(r"\s*START\s*\{", re.IGNORECASE)
_WXF_END = re.compile(r"\}\s*END", re.IGNORECASE)
_DHTML_FIELD = re.compile(r"\[(/?)DhtmlXQ(_\w+|\w*)\]", re.IGNORECASE)
_DHTML_PIECES = "RNBAKABNRCCPPPPPrnbakabnrccppppp"  # in the order of `binit`
_DHTML_TAGS = {"redrating": "RedElo", "blackrating": "BlackElo", "place": "Site", "open": "Opening", "fen": "FEN"}


def _tag_line(name: str, value: str) -> str:
    escaped = value.strip().replace("\\", "\\\\").replace('"', '\\"')
    return f'[{name} "{escaped}"]'


def wxf_as_pgn(lines: Lines) -> Lines:
    """A player's line has the name and then perhaps a rating, with semicolons after each."""
    in_moves = False
    for number, line in lines:
        if in_moves or (start := _WXF_START.match(line)):
            moves, *ending = _WXF_END.split(line if in_moves or not start else line[start.end() :], maxsplit=1)
            in_moves = not ending
            yield number, moves + " *" * bool(ending)
        elif (field := _WXF_FIELD.match(line)) and (field[1].isupper() or field[1].islower()):
            name = field[1].title()
            if name in ("Red", "Black"):
                player, rating, *_ = f"{field[2]};".split(";")
                yield number, _tag_line(name, player) + (_tag_line(f"{name}Elo", rating) if rating.strip() else "")
            else:
                yield number, _tag_line(name, field[2] or "?")


def _square(point: str) -> str:
    """A point is its file from the left, and then its row from the top."""
    return f"{'abcdefghij'[int(point[0])]}{RANKS - 1 - int(point[1])}"


def _fen(points: str, first_move: str) -> str:
    """A piece that is off the board stands on 99. The first move shows whose turn it is."""
    pieces = dict(zip(re.findall("..", points), _DHTML_PIECES, strict=True))
    rows = "/".join("".join(pieces.get(f"{file}{row}", "1") for file in range(FILES)) for row in range(RANKS))
    return f"{rows} {'b' if pieces.get(first_move[:2], '').islower() else 'w'}"


def _dhtml_game(fields: dict[str, str], line: int) -> Tagged:
    game = Tagged(line, has_variations=any(name.startswith("move_") for name in fields))
    moves = re.sub(r"\[/?[\d_]+\]|\s", "", fields.pop("movelist", ""))
    points = "".join(fields.pop("binit", "").split())
    if not re.fullmatch("([0-9]{4})*", moves) or not re.fullmatch("([0-9]{64})?", points):
        game.fault = "its movelist must be four digits for each move, and its binit 64 digits"
        return game
    game.moves = [(_square(move[:2]) + _square(move[2:]), line) for move in re.findall("....", moves)]
    for name, value in fields.items():
        if re.fullmatch("comment[0-9]{1,5}", name):
            game.comments[int(name.removeprefix("comment"))] = value.replace("||", " ")
        elif value and not name.startswith(("move_", "comment")):
            game.tags[_DHTML_TAGS.get(name, name.title())] = value
    if points:
        game.tags["FEN"] = _fen(points, moves)
    return game


def split_dhtml(lines: Lines) -> Iterator[Tagged]:
    """A game ends at the closing mark that has no field's name, or where a field comes again."""
    fields: dict[str, str] = {}
    first = 0
    name = ""  # of the field that is open
    for number, line in lines:
        text, *marks = _DHTML_FIELD.split(line)
        for is_closing, word, following in [("", "", text), *zip(marks[::3], marks[1::3], marks[2::3], strict=True)]:
            if is_closing or word:
                name = word[1:].lower() if word.startswith("_") and not is_closing else ""
                if fields and (name in fields or (is_closing and not word.startswith("_"))):
                    yield _dhtml_game(fields, first)
                    fields = {}
                first = first if fields else number
            if name and len(fields.setdefault(name, "")) < LONGEST_GAME:
                fields[name] = f"{fields[name]} {following}".strip()
    if fields:
        game = _dhtml_game(fields, first)
        game.fault = "the game is cut short" if name else game.fault
        yield game
