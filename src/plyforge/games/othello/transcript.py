"""Games as bare moves (`f5d6c3`) or under PGN's tags, and positions with scores (Edax's OBF)."""

from __future__ import annotations

import re
from collections.abc import Iterator

from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.othello.board import NAMES, PASS
from plyforge.games.othello.notation import CODES, FEN
from plyforge.records.record import Record, Skipped
from plyforge.records.source import Lines
from plyforge.records.tagged import Tagged, split_games

_POSITION = re.compile(r"(?:[-XO*.][\s/]*+){65}", re.IGNORECASE)
_BOARD_LIKE = re.compile(r"[-XO*.]{16}|[-XO*.]{8}[\s/][-XO*.]{8}", re.IGNORECASE)
_MOVE = re.compile(r"[\s,]*+(?:\d{1,2}\.++\s*+)?([a-h][1-8]|pass|pa|ps|--|[^\s,]+)", re.IGNORECASE)
_RESULT = re.compile(r"(\d\d?)-(\d\d?)|[+-]\d\d?")
_MOVES_AFTER_BOARD = re.compile(r";\s*+(?:[a-h][1-8]|p[as])(?!\s*:)", re.IGNORECASE)  # as Edax saves a game
_SCORE = re.compile(r"(\w+|--)\s*:\s*([+-]?\d\d?)")


def advance(position: Position, code: int) -> Position:
    """Play a recorded move. Records may leave out a pass, or add some once the game is over."""
    codes = position.codes
    if code not in codes:
        if codes == (PASS,):
            return advance(position.play(PASS), code)
        if code == PASS and not codes:
            return position
        position.code_of(NAMES[code])  # raises, with the legal moves
    return position.play(code)


def after_word(position: Position, word: str) -> Position:
    code = CODES.get(word.lower())
    return advance(position, position.code_of(word) if code is None else code)


def _after_text(position: Position, text: str) -> Position:
    for move in _MOVE.finditer(text.rstrip(", \t")):
        position = after_word(position, move[1])
    return position


def _outcome(end: Position, text: str) -> float | None:
    """From the board if the game was played out, or else from a score such as `33-31` or `+2`."""
    found = _RESULT.fullmatch(text)
    if not end.codes or not found:
        return end.result
    return max(-64, min(int(found[1]) - int(found[2]) if found[1] else int(text), 64))


def _with_scores(position: Position, text: str) -> Record:
    scores: dict[str, float] = {}
    for item in filter(None, map(str.strip, text.partition("%")[0].split(";"))):
        if not (found := _SCORE.fullmatch(item)):
            raise ValueError(f"{item[:20]!r} is not a move and its score, as in G8:+18")
        scores[NAMES[position.code_of(found[1])]] = int(found[2])
    best = tuple(name for name, score in scores.items() if score == max(scores.values()))
    return Record(position, position.result, best=best, scores=scores)


def from_line(rules: Rules, line: str) -> Record:
    """A position with scores; or moves, with perhaps a position before them and a result after."""
    start = Position(rules)
    if found := _POSITION.match(line):
        start = Position.parse(rules, found[0])
        line = line[found.end() :]
        if _MOVES_AFTER_BOARD.match(line):
            line = line.lstrip("; ").partition(";")[0]
        elif line.startswith((";", "%")) or ":" in line:
            return _with_scores(start, line)
    elif FEN.match(line):
        return Record(Position.parse(rules, line))
    if not found and _BOARD_LIKE.match(line) or line.lower() in ("start", "startpos"):
        return Record(Position.parse(rules, line.partition(";")[0]))
    record = from_moves(start, line)
    if not found and not record.end.ply:
        raise ValueError("the line holds neither moves nor a position")
    return record


def from_moves(start: Position, text: str) -> Record:
    """With perhaps a result after them."""
    last = text.rsplit(maxsplit=1)[-1] if text.strip() else ""
    score = last if _RESULT.fullmatch(last) else ""
    end = _after_text(start, text.rstrip().removesuffix(score))
    return Record(end, _outcome(end, score))


class _Results:
    def __contains__(self, word: object) -> bool:
        return word in ("*", "1/2-1/2") or bool(_RESULT.fullmatch(str(word)))


def _from_tagged(rules: Rules, game: Tagged, file: str, number: int) -> Record | Skipped:
    line = game.line
    try:
        if game.fault:
            raise ValueError(game.fault)
        end = Position.parse(rules, game.tag("FEN") or "start")
        for word, line in game.moves:  # noqa: B007
            end = _after_text(end, word)
    except ValueError as error:
        return Skipped(file, number, line, str(error))
    players = (game.tag("Black"), game.tag("White"))
    ratings = (game.rating("Black"), game.rating("White"))
    result = _outcome(end, game.tag("Result") or game.result)
    result = game.stated_result if result is None else result
    dropped = game.dropped(result) + ("comments",) * bool(game.comments)
    return Record(end, result, players, ratings, game.tags, file=file, number=number, line=game.line, dropped=dropped)


def read_tagged(rules: Rules, lines: Lines, file: str) -> Iterator[Record | Skipped]:
    for number, game in enumerate(split_games(lines, _Results()), 1):
        yield _from_tagged(rules, game, file, number)


def write(record: Record) -> str:
    """The moves without passes, after the first position if it is not the usual one."""
    start = record.end.line()[0]
    moves = "".join(name for name in record.end.history if name != NAMES[PASS])
    position = start.text if start != Position(start.rules) or not moves else ""
    score = f"{round(record.result):+}" if record.result is not None and record.end.codes else ""
    return " ".join(filter(None, (position, moves, score))) + "\n"


def write_scores(record: Record) -> str:
    """The last position, as OBF."""
    scores = (f" {'PS' if name == 'pass' else name.upper()}:{round(score):+};" for name, score in record.scores.items())
    return f"{record.end.text};{''.join(scores)}\n"
