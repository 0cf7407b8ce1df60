"""Portable Game Notation. Main lines and their comments are kept; variations are dropped."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from plyforge.errors import MoveError, PositionError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.chess.fen import START
from plyforge.records.record import Record, Skipped
from plyforge.records.tagged import Tagged, comment_text, format_game, split_games

_SCORES = {("1", "0"): 1, ("0", "1"): -1, ("1/2", "1/2"): 0, ("½", "½"): 0, ("0.5", "0.5"): 0}
RESULTS: dict[str, float | None] = {dash.join(score): result for score, result in _SCORES.items() for dash in "-–—:"}
RESULTS |= {"1/2": 0, "*": None}
NULL_MOVES = ("--", "Z0", "0000", "@@@@")
STANDARD_VARIANTS = ("", "?", "standard", "chess", "normal", "classical", "from position", "fromposition")
ROSTER = {"Event": "?", "Site": "?", "Date": "????.??.??", "Round": "?", "White": "?", "Black": "?", "Result": "*"}
SIDES = ("White", "Black")
# These two tags are our own, so that a test suite loses nothing as PGN.
BEST_TAG = "BestMoves"
AVOID_TAG = "AvoidMoves"


def answers(position: Position, text: str) -> tuple[str, ...]:
    """A list of alternative moves, by our names."""
    return tuple(position.name_of(position.code_of(name)) for name in text.replace(",", " ").split())


def _start(rules: Rules, game: Tagged) -> Position:
    if (variant := game.tag("Variant").strip()).lower() not in STANDARD_VARIANTS:
        raise PositionError(f"this is a game of {variant[:60]}, and only standard chess is played")
    return Position.parse(rules, game.tag("FEN").strip() or "start")


def _cut_at_null_move(game: Tagged, ply: int) -> None:
    """No rule allows one, but databases use it where a score sheet has a gap. What follows becomes a comment."""
    rest = " ".join(name for name, _ in game.moves[ply:])
    game.comments = {at: text for at, text in game.comments.items() if at <= ply}
    game.comments[ply] = f"{game.comments.get(ply, '')} The record goes on with a null move: {rest}".lstrip()


def replay(rules: Rules, game: Tagged, file: str, number: int, start: Position | None = None) -> Record | Skipped:
    """One game, or why not, with the line of the fault."""
    line = game.line
    try:
        position = start or _start(rules, game)
        if game.fault:
            return Skipped(file, number, line, game.fault)
        for name, line in game.moves:  # noqa: B007
            if name in NULL_MOVES:
                _cut_at_null_move(game, position.ply)
                break
            position = position.after(name)
        best = answers(position, game.tag(BEST_TAG))
        avoid = answers(position, game.tag(AVOID_TAG))
    except (MoveError, PositionError) as error:
        return Skipped(file, number, line, str(error))
    recorded = (RESULTS.get(text) for text in (game.tag("Result").replace(" ", ""), game.result))
    result = next((result for result in recorded if result is not None), None if position.codes else position.result)
    white, black = ("" if (name := game.tag(side).strip()) == "?" else name for side in SIDES)
    ratings = game.rating("White"), game.rating("Black")
    return Record(
        position, result, (white, black), ratings, game.tags, game.comments, best, avoid, {}, file, number, game.line
    )


def read(rules: Rules, lines: Iterable[tuple[int, str]], file: str) -> Iterator[Record | Skipped]:
    for number, game in enumerate(split_games(lines, RESULTS), 1):
        yield replay(rules, game, file, number)


def _tags(record: Record, start: str) -> dict[str, str]:
    """The seven standard tags first. What the record's fields say overrules its tags."""
    result = "*" if record.result is None else "1-0" if record.result > 0 else "0-1" if record.result else "1/2-1/2"
    known = {"Result": result} | {side: name for side, name in zip(SIDES, record.players, strict=True) if name}
    known |= {f"{side}Elo": str(rating) for side, rating in zip(SIDES, record.ratings, strict=True) if rating}
    known |= {"SetUp": "1", "FEN": start} if start != START else {}
    known |= {tag: " ".join(names) for tag, names in ((BEST_TAG, record.best), (AVOID_TAG, record.avoid)) if names}
    spelling = {name.lower(): name for name in (*ROSTER, *known)}
    kept = {
        spelling.get(name.lower(), name): value
        for name, value in record.tags.items()
        if name.lower() not in ("fen", "setup")
    }
    return ROSTER | kept | known


def write(record: Record) -> str:
    import chess  # slow to import, and reading does without it

    start = record.end.line()[0].text
    board = chess.Board(start)
    tags = _tags(record, start)
    words = [comment_text(record.comments[0])] if 0 in record.comments else []
    for ply, name in enumerate(record.end.history):
        if board.turn == chess.WHITE:
            words.append(f"{board.fullmove_number}.")
        elif ply == 0 or ply in record.comments:
            words.append(f"{board.fullmove_number}...")
        words.append(board.san_and_push(chess.Move.from_uci(name)))
        if ply + 1 in record.comments:
            words.append(comment_text(record.comments[ply + 1]))
    return format_game(tags, [*words, tags["Result"]])
