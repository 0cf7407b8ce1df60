"""Portable Game Notation. Main lines and their comments are kept; variations are dropped."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from plyforge.errors import MoveError, PositionError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.chess.fen import START
from plyforge.games.chess.languages import translations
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
    """A list of alternative moves, by our names. They may be in quotes, and their signs may stand apart."""
    names = (word for word in re.split(r"[\s,\"']+", text) if any(map(str.isalnum, word)) and word != "e.p.")
    return tuple(position.name_of(position.code_of(name)) for name in names)


def stale_rights(fen: str, position: Position) -> tuple[str, ...]:
    """What to report if the FEN gave castling rights that the position does not have."""
    stated = "".join(fen.split()[2:3]).strip("-")
    is_stale = stated and len(set(stated)) > position.game.castling.bit_count()
    return ("castling rights whose king or rook has left home",) if is_stale else ()


def _start(rules: Rules, game: Tagged, given: Position | None) -> Position:
    if (variant := game.tag("Variant").strip()).lower() not in STANDARD_VARIANTS:
        raise PositionError(f"this is a game of {variant[:60]}, and only standard chess is played")
    fen = game.tag("FEN").strip()
    return Position.parse(rules, fen) if fen else given or Position(rules)


def _cut_at_null_move(game: Tagged) -> tuple[str, ...]:
    """No rule allows one, but databases use it where a score sheet has a gap. What follows becomes a comment."""
    ply = next((ply for ply, (name, _) in enumerate(game.moves) if name in NULL_MOVES), None)
    if ply is None:
        return ()
    rest = " ".join(name for name, _ in game.moves[ply:])
    game.comments = {at: text for at, text in game.comments.items() if at <= ply}
    game.comments[ply] = f"{game.comments.get(ply, '')} The record goes on with a null move: {rest}".lstrip()
    del game.moves[ply:]
    return ("the moves from a null move on, which become a comment",)


def _cut_double_forfeit(game: Tagged) -> None:
    """Under that result, the last word is the result again, and not castling."""
    if game.moves and not game.result and game.moves[-1][0] == game.tag("Result").replace(" ", "") == "0-0":
        del game.moves[-1]
        game.comments = {min(ply, len(game.moves)): text for ply, text in game.comments.items()}


def _follow(position: Position, names: list[str]) -> tuple[Position, MoveError | None]:
    """As far as the moves are legal."""
    try:
        for name in names:
            position = position.after(name)
    except MoveError as error:
        return position, error
    return position, None


def _in_any_language(start: Position, names: list[str]) -> tuple[Position, MoveError | None]:
    english = _follow(start, names)
    others = [_follow(start, translated) for translated in translations(names)] if english[1] else []
    if len({tuple(end.history) for end, error in others if not error}) > 1:
        return start, MoveError("its piece letters fit several languages; write them as K, Q, R, B and N")
    return max([english, *others], key=lambda reading: reading[0].ply)


def replay(rules: Rules, game: Tagged, file: str, number: int, start: Position | None = None) -> Record | Skipped:
    """One game, or why not, with the line of the fault."""
    _cut_double_forfeit(game)
    dropped = _cut_at_null_move(game)
    try:
        start = _start(rules, game, start)
        if game.fault:
            return Skipped(file, number, game.line, game.fault)
        end, fault = _in_any_language(start, [name for name, _ in game.moves])
        if fault:
            return Skipped(file, number, game.moves[end.ply - start.ply][1], str(fault))
        best = answers(end, game.tag(BEST_TAG))
        avoid = answers(end, game.tag(AVOID_TAG))
    except (MoveError, PositionError) as error:
        return Skipped(file, number, game.line, str(error))
    result = end.result if game.stated_result is None and not end.codes else game.stated_result
    dropped += game.dropped(result) + stale_rights(game.tag("FEN"), start)
    white, black = ("" if (name := game.tag(side).strip()) == "?" else name for side in SIDES)
    ratings = game.rating("White"), game.rating("Black")
    place = file, number, game.line
    return Record(end, result, (white, black), ratings, game.tags, game.comments, best, avoid, {}, *place, dropped)


def from_text(start: Position, text: str) -> Record:
    """One game, as a line or a table's cell holds it."""
    lines = enumerate(text.splitlines() if "[" in text else [text.replace(",", " ")], 1)
    games = list(split_games(lines, RESULTS)) or [Tagged(1)]
    if len(games) > 1:
        raise ValueError("moves follow the result; give each game a line")
    if isinstance(found := replay(start.rules, games[0], "", 0, start), Skipped):
        raise ValueError(found.reason)
    return found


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
