"""Xiangqi PGN, in any of the notations. Other kinds of file are told by their content and passed on."""

from __future__ import annotations

import bisect
import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator

from plyforge.errors import PositionError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.xiangqi import other_formats, problems
from plyforge.games.xiangqi.chinese_text import decoded_lines
from plyforge.games.xiangqi.notation import CHINESE_MOVE, looks_like_move
from plyforge.games.xiangqi.replay import ReplayError, replay
from plyforge.records.archives import Source
from plyforge.records.json_files import is_list
from plyforge.records.plain import read_rows
from plyforge.records.record import Record, Skipped
from plyforge.records.source import with_head
from plyforge.records.tables import header_in
from plyforge.records.tagged import TAG_LINE, Tagged, comment_text, format_game, split_games

SUFFIX = ".pgn"
WRITTEN_RESULTS = {1: "1-0", -1: "0-1", 0: "1/2-1/2", None: "*"}
RESULTS: dict[str, int | None] = {text: result for result, text in WRITTEN_RESULTS.items()}
RESULTS |= dict.fromkeys(("红胜", "紅勝", "红先胜", "紅先勝"), 1) | dict.fromkeys(
    ("黑胜", "黑勝", "红先负", "紅先負"), -1
)
RESULTS |= dict.fromkeys(("½-½", "0.5-0.5", "1/2", "和棋", "和局", "红先和", "紅先和"), 0)

_OUR_GAME = re.compile(r"xiang\s*qi|chinese|象棋|standard|normal|from position|^\W*\d*$", re.IGNORECASE)
_PGN_SIGN = re.compile(r'^\s*\[\s*\w+\s*"|(?:^|\s)\d+\s*[.．、](?!\d)')
_MOVE_NUMBER = re.compile(r"\d{1,4}[．、]")
_REPLACED_TAGS = {"game", "red", "white", "black", "result", "fen", "setup", "format", "variant", "whiteelo"}


def _moves(game: Tagged) -> Iterator[tuple[str, int]]:
    """With their index among the words. Chinese text needs no spaces, and has its own marks after numbers."""
    for index, (word, _) in enumerate(game.moves):
        word = _MOVE_NUMBER.sub("", word)
        run = CHINESE_MOVE.findall(word)
        for name in run if "".join(run) == word else [word]:
            yield name, index


def _record(rules: Rules, game: Tagged, file: str, number: int) -> Record | Skipped:
    def skipped(reason: str, line: int = game.line) -> Skipped:
        return Skipped(file, number, line, reason)

    if game.fault:
        return skipped(game.fault)
    if not _OUR_GAME.search(game.tag("Variant")) or re.search("mini|manchu", game.tag("Variant"), re.IGNORECASE):
        return skipped(f"this is a game of {game.tag('Variant')}, not of xiangqi")
    moves = list(_moves(game))
    try:
        end = replay(Position.parse(rules, game.tag("FEN").strip() or "start"), [name for name, _ in moves])
    except PositionError as error:
        return skipped(str(error))
    except ReplayError as error:
        return skipped(f"ply {error.index + 1}: {error}", game.moves[moves[error.index][1]][1])
    stated = RESULTS.get(game.result)
    result = RESULTS.get(unicodedata.normalize("NFC", game.tag("Result")).strip()) if stated is None else stated
    result = game.stated_result if result is None else result
    comments: dict[int, str] = {}
    for words, text in game.comments.items():
        ply = bisect.bisect_left(moves, words, key=lambda move: move[1])
        comments[ply] = f"{comments.get(ply, '')} {text}".strip()
    solution = game.tag("Solution").split()
    return Record(
        end,
        result,
        (game.tag("Red") or game.tag("White"), game.tag("Black")),
        (game.rating("Red") or game.rating("White"), game.rating("Black")),
        game.tags,
        comments,
        best=tuple(name for name in solution[:1] if name in end.moves),
        file=file,
        number=number,
        line=game.line,
        dropped=game.dropped(result),
    )


def _read_games(rules: Rules, file: str, games: Iterable[Tagged]) -> Iterator[Record | Skipped]:
    count = 0
    prose = None
    for game in games:
        if not game.tags and not game.fault and not any(looks_like_move(name) for name, _ in _moves(game)):
            prose = prose or game  # some programs sign off after every game
            continue
        count += 1
        yield _record(rules, game, file, count)
    if prose and not count:
        yield Skipped(file, 1, prose.line, "there are no xiangqi tags or moves here")


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    head, lines = with_head(decoded_lines(source))
    file = source.name
    texts = [line for line in head if not line.lstrip().startswith(("#", '{"'))]
    if is_list(head):
        return problems.read_json(rules, file, lines)
    if any(map(other_formats.DHTML_SIGN.search, texts)) and not any(map(TAG_LINE.match, texts)):
        return _read_games(rules, file, other_formats.split_dhtml(lines))
    if any(map(other_formats.WXF_SIGN.match, texts)):
        return _read_games(rules, file, split_games(other_formats.wxf_as_pgn(lines), RESULTS))
    if header := header_in(head):
        return read_rows(rules, lines, header, file, problems.from_moves)
    if any(_PGN_SIGN.search(text) and (text.lstrip()[0] == "[" or not problems.FEN.search(text)) for text in texts):
        return _read_games(rules, file, split_games(lines, RESULTS))
    return problems.read_plain(rules, file, head, lines)


def _comment(text: str) -> str:
    """ElephantEye counts parentheses as braces, so a comment whose own do not pair up gets the Chinese ones."""
    written = comment_text(text)
    depths = list(itertools.accumulate((sign == "(") - (sign == ")") for sign in written))
    return written.replace("(", "（").replace(")", "）") if min(depths) or depths[-1] else written


def write(record: Record) -> str:
    line = record.end.line()
    result = record.result
    outcome = WRITTEN_RESULTS[None if result is None else (result > 0) - (result < 0)]
    tags = {"Game": "Chinese Chess", "Format": "ICCS"}  # without the second, ElephantEye expects Chinese
    tags |= {name: value for name, value in record.tags.items() if name.lower() not in _REPLACED_TAGS}
    tags |= {"Red": record.players[0], "Black": record.players[1], "Result": outcome}
    tags |= {name: str(elo) for name, elo in zip(("RedElo", "BlackElo"), record.ratings, strict=True) if elo}
    if line[0].state != record.end.rules.start:
        tags["FEN"] = line[0].text
    words = []
    for ply, position in enumerate(line):
        if ply in record.comments:
            words.append(_comment(record.comments[ply]))
        if position is not record.end:
            if position.turn == 0 or ply == 0:
                words.append(f"{position.game.full_moves + 1}{'...' if position.turn else '.'}")
            name = position.name_of(line[ply + 1].last_code).upper()
            words.append(f"{name[:2]}-{name[2:]}")
    return format_game(tags, [*words, outcome])
