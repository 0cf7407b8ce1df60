"""Games with the cube, to and from the cubeless records that the files' readers and writer know.

Those keep the cube's actions in a tag. A match is one record. A resignation has no move, so it begins another.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator

from plyforge.game.game import blank, pack
from plyforge.game.loading import compile_game
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.games.backgammon import mat_format, position_id
from plyforge.games.backgammon.cube_rules import DOUBLE, DROP, ROLL, TAKE
from plyforge.games.backgammon.mat_format import CUBE, JACOBY, MATCH_LENGTH, POINTS, SCORE
from plyforge.games.backgammon.rules import Backgammon
from plyforge.records.record import Record, Skipped

# Tags for what the rows of a file cannot show.
START = "CubeStart"
RESULT = "CubeResult"


def _is_between_games(at: Position) -> bool:
    return bool(at.parent and at.game.score.tolist() != at.parent.game.score.tolist())


# Reading


def _score_of(record: Record) -> list[int]:
    return [int(points) for points in record.tags.get(SCORE, "0-0").split("-")]


def _start(rules: Rules, record: Record, is_crawford: bool) -> Position:
    if START in record.tags:
        return Position.parse(rules, record.tags[START])
    game = Position(rules).game
    length = int(record.tags.get(MATCH_LENGTH, 0))
    if game.length and length != game.length:
        wanted = f"backgammon:match={length}" if length else "backgammon:cube=true"
        raise ValueError(f"it is from {f'a match to {length}' if length else 'a money session'}; read it as {wanted}")
    if game.length:
        if max(_score_of(record)) >= length:
            raise ValueError("the match was won before this game")
        game.score = _score_of(record)
        game.is_crawford = is_crawford
    elif JACOBY in record.tags:
        game.jacoby = not length and record.tags[JACOBY].strip().lower() == "on"
    first = record.end.line()[0]
    opens_as_usual = mat_format.board_letters(first) == position_id.board_letters(game) and first.turn == CHANCE
    if not (opens_as_usual and (game.length or not first.game.on_roll)):
        for name in ("checkers", "pips", "on_roll", "roll", "turn"):
            setattr(game, name, getattr(first.game, name))
        if not game.roll and not opens_as_usual:
            game.begin_turn()
    return Position(rules, pack(game))


def _after_actions(at: Position, words: list[str]) -> Position:
    for word in words:
        if word.lower().startswith(("beaver", "raccoon")):
            raise ValueError("beavers are not played; plain backgammon reads this game")
        if not at.game.is_about_cube():
            raise ValueError(f"{word!r} comes where the rules allow no cube action")
        at = at.after(word.partition("=")[0])
    return at


def _with_cube(start: Position, record: Record) -> Record:
    actions = mat_format.cube_actions(record.tags.get(CUBE, ""))
    comments = {}
    at = start
    line = record.end.line()
    for before, after in zip(line, [*line[1:], None], strict=True):
        at = _after_actions(at, actions.get(before.ply, []))
        if before.ply in record.comments:
            comments[at.ply] = record.comments[before.ply]
        if after is None:
            break
        code = after.last_code
        if at.game.is_about_cube():
            at = at.after("roll")
        if at.game.is_contested_opening() and before.game.on_roll:
            code = int(str(code)[::-1])
        if code not in at.codes:  # some servers let a game open with a double
            game = at.game
            game.roll = code
            game.turn = game.on_roll = before.game.on_roll
            at = Position(at.rules, pack(game))
        else:
            at = at.play(code)
    tags = {name: value for name, value in record.tags.items() if name not in (CUBE, POINTS, START, RESULT)}
    return dataclasses.replace(record, end=at, result=_result(at, record), tags=tags, comments=comments)


def _result(end: Position, record: Record) -> float | None:
    if end.over or RESULT in record.tags:
        return end.result if end.over else float(record.tags[RESULT])
    if record.result is None or _is_between_games(end):
        return None
    game = end.game
    points = int(record.result) * game.cube if game.counts_gammons() else max(min(int(record.result), 1), -1)
    if not game.length:
        return points
    winner = int(points < 0)
    return 1 - 2 * winner if abs(points) >= game.needs(winner)[0] else None


def _joined(first: Record, game: Record) -> Record:
    end = first.end
    for position in game.end.line()[1:]:
        end = end.play(position.last_code)
    comments = first.comments | {first.end.ply + ply: text for ply, text in game.comments.items()}
    return dataclasses.replace(first, end=end, result=game.result, comments=comments)


def with_cube(rules: Rules, cubeless: Iterable[Record | Skipped]) -> Iterator[Record | Skipped]:
    held: Record | None = None  # the match so far
    was_close = False  # whether a player needed one point in the game before
    for item in cubeless:
        if isinstance(item, Record):
            try:
                is_close = Position(rules).game.length - 1 in _score_of(item) and any(_score_of(item))
                # Where the file begins at such a score, only a double can show that the Crawford game is over.
                is_crawford = is_close and not was_close and CUBE not in item.tags
                was_close = is_close
                item = _with_cube(_start(rules, item, is_crawford), item)
            except ValueError as error:
                item = Skipped(item.file, item.number, item.line, str(error))
        if held and isinstance(item, Record) and held.result is None and held.end == item.end.line()[0]:
            held = _joined(held, item)
            continue
        yield from [held] if held else []
        held = item if isinstance(item, Record) else None
        yield from [] if held else [item]
    yield from [held] if held else []


# Writing


def _games_of(end: Position) -> Iterator[list[Position]]:
    """Each game's positions. Its last is also the next game's first."""
    game: list[Position] = []
    for at in end.line():
        game.append(at)
        if _is_between_games(at) and at is not end:
            yield game
            game = [at]
    yield game


def _cubeless_start(line: list[Position]) -> Position:
    first = line[0].game
    game = blank(Backgammon)
    game.checkers = first.checkers
    game.pips = first.pips
    game.on_roll = line[1].game.on_roll if len(line) > 1 and first.is_contested_opening() else first.on_roll
    game.roll = first.roll
    game.turn = game.on_roll if game.roll else CHANCE
    return Position(compile_game(Backgammon), pack(game))


def _cubeless_game(line: list[Position], record: Record) -> Record:
    at = _cubeless_start(line)
    actions: mat_format.CubeActions = {}
    comments = {}
    for before, after in zip(line, [*line[1:], None], strict=True):
        if before.ply in record.comments and (after or before is record.end):
            comments[at.ply] = record.comments[before.ply]
        if after is None:
            break
        if not before.game.is_about_cube():
            at = at.play(after.game.roll if before.turn == CHANCE else after.last_code)
        elif after.last_code != ROLL:
            words = {DOUBLE: f"Doubles => {2 * before.game.cube}", TAKE: "Takes", DROP: "Drops"}
            actions.setdefault(at.ply, []).append(words[after.last_code])

    first = line[0].game
    tags = record.tags | {CUBE: mat_format.cube_tag(actions)}
    tags |= {MATCH_LENGTH: str(first.length), SCORE: "{}-{}".format(*first.score)} if first.length else {}
    tags |= {JACOBY: "On"} if first.jacoby else {}
    result = None
    if len(line) > 1 and _is_between_games(line[-1]):
        won = line[-1].game.score - first.score
        result = int(won[0] - won[1]) // line[-2].game.cube
    elif record.result is not None and not line[-1].over:
        tags[RESULT] = str(record.result)
        result = 1 if record.result > 0 else -1
    game = Record(
        at, result, record.players, record.ratings, {name: text for name, text in tags.items() if text}, comments
    )
    is_close = first.length - 1 in first.score and any(first.score)
    if not line[0].ply and _start(record.end.rules, game, is_close and not actions) != line[0]:
        game.tags[START] = line[0].text
    return game


def without_cube(record: Record) -> list[Record]:
    return [_cubeless_game(line, record) for line in _games_of(record.end)]
