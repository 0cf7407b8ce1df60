"""Reviewing games and test suites: what each move gave away, and which answers are right."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from plyforge.analysis.analyse import request_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.games import GameLike, load_rules
from plyforge.games.record_files import readable
from plyforge.jit.limits import Control
from plyforge.parallel import Job, start_workers
from plyforge.players.player import DEFAULT_PLAYER, Player, PlayerLike
from plyforge.players.player import player as make_player
from plyforge.players.seat import Seat
from plyforge.records.record import Record
from plyforge.search.agent import ALL_MOVES, Analysis, Line, Request
from plyforge.storage.files import FilePath

MARKS = ((0.2, "??"), (0.1, "?"), (0.05, "?!"))  # by the chance of winning that a move gives away
WORST_MOVES = 3
SURPRISE = 0.05  # a change in the chance of winning that makes a review look back
HINDSIGHT_PLIES = 6
SECOND_LOOK = 2  # times the first search


@dataclass(frozen=True)
class Finding:
    """An analysis of a position on record."""

    analysis: Analysis
    correct: bool | None = None  # where a test suite gives the answer
    played: str | None = None  # the move on record
    loss: float | None = None  # how much less it is worth than the best, in the game's units
    chance_lost: float | None = None  # the same, as a chance of winning
    worst: bool = False  # whether it is among the game's three worst

    @property
    def mark(self) -> str:
        return next((mark for least, mark in MARKS if (self.chance_lost or 0) >= least), "")

    def as_dict(self) -> dict[str, Any]:
        found = self.analysis.as_dict() | ({} if self.correct is None else {"correct": self.correct})
        if self.played is not None:
            found |= {name: getattr(self, name) for name in ("played", "loss", "chance_lost", "mark", "worst")}
        return found


@dataclass(frozen=True)
class Review:
    """A finding for each decision of a game, or for the one position of a record without moves."""

    record: Record
    findings: tuple[Finding, ...]


def _shortfall(best: Line, played: Line) -> tuple[float, float]:
    """In the game's units, and as a chance of winning."""
    return max((best.value or 0) - (played.value or 0), 0), max((best.win_chance or 0) - (played.win_chance or 0), 0)


def _judged(seat: Seat, request: Request, after: Position) -> Finding:
    """Analyse the position before a move, and find what that move gave away."""
    before = after.parent
    code = after.last_code
    assert before is not None
    analysis = seat.think(before, request)
    best = analysis.lines[0]
    played = next((line for line in analysis.lines if line.codes[0] == code), None)
    if played is None and best.value is not None:
        played = seat.think(before, dataclasses.replace(request, among=(code,), lines=1)).lines[0]
    if played is None or played.codes[0] != code or played.value is None or best.value is None:
        return Finding(analysis, played=before.name_of(code))
    return Finding(analysis, None, before.name_of(code), *_shortfall(best, played))


def _as_it_went(finding: Finding, following: Analysis) -> Line | None:
    """The move on record, as the search after it sees it, which is a ply further."""
    before = finding.analysis.position
    after = following.position
    if after.ply != before.ply + 1 or before.rules.players != 2 or finding.loss is None:
        return None
    if following.value is None or following.win_chance is None or finding.analysis.win_chance is None:
        return None
    is_own = after.turn == before.turn
    chance = following.win_chance if is_own else 1 - following.win_chance
    codes = (after.last_code, *following.lines[0].codes)
    return Line(codes, following.value if is_own else -following.value, chance=lambda: chance)


def _in_hindsight(seat: Seat, request: Request, finding: Finding, following: Analysis) -> Finding:
    """Clear a sacrifice that looked like a mistake, and find the mistake whose cost showed only later."""
    if (played := _as_it_went(finding, following)) is None:
        return finding
    analysis = finding.analysis
    expected = (analysis.win_chance or 0) - (finding.chance_lost or 0)
    if abs((played.win_chance or 0) - expected) < SURPRISE:
        loss, chance_lost = _shortfall(analysis.lines[0], played)
        return dataclasses.replace(
            finding, loss=min(finding.loss or 0, loss), chance_lost=min(finding.chance_lost or 0, chance_lost)
        )

    # The first search missed something, so its rivals are in doubt too, and get a longer one.
    lines = [played]
    if others := tuple(code for code in analysis.position.codes if code != played.codes[0]):
        nodes = request.nodes and SECOND_LOOK * request.nodes
        seconds = request.time and SECOND_LOOK * request.time
        lines += seat.think(
            analysis.position, dataclasses.replace(request, among=others, nodes=nodes, time=seconds)
        ).lines
    lines.sort(key=lambda line: -(line.win_chance or 0))
    revised = dataclasses.replace(analysis, lines=tuple(lines[: request.lines]))
    return Finding(revised, None, finding.played, *_shortfall(lines[0], played))


def reviewing(seat: Seat, request: Request, end: Position) -> Iterator[list[Finding]]:
    """The findings so far, after each decision of a game. If it could go on, the last has no move on record."""
    request = dataclasses.replace(request, always_search=True)  # forced moves too
    findings: list[Finding] = []
    for before, after in itertools.pairwise([*end.line(), None]):
        if before and before.is_decision:
            findings.append(_judged(seat, request, after) if after else Finding(seat.think(before, request)))
            for at in reversed(range(len(findings) - 1)[-HINDSIGHT_PLIES:]):
                earlier = findings[at]
                findings[at] = _in_hindsight(seat, request, earlier, findings[at + 1].analysis)
                if findings[at].analysis is earlier.analysis:
                    break
            yield findings


def _is_right(analysis: Analysis, test: Record) -> bool:
    """Any move will do that is seen to mate as soon as the test says. Without other answers, that must be seen."""
    if moves := test.mate_in:
        plies = analysis.lines[0].plies_to_result
        if plies is not None and (analysis.value or 0) * moves > 0 and plies <= 2 * abs(moves):
            return True
        if not test.best:
            return False
    return analysis.move in (test.best or [analysis.move]) and analysis.move not in test.avoid


def review(seat: Seat, request: Request, record: Record) -> Review:
    seat.new_game(0)
    end = record.end
    is_test = bool(record.best or record.avoid or record.mate_in)
    if is_test or not any(position.turn != CHANCE for position in end.line()[:-1]):
        if not end.is_decision:
            return Review(record, ())
        analysis = seat.think(end, request)
        return Review(record, (Finding(analysis, _is_right(analysis, record) if is_test else None),))
    whole = max(reviewing(seat, request, end), key=len, default=[])
    findings = [finding for finding in whole if finding.played is not None]
    ranked = sorted(range(len(findings)), key=lambda at: (findings[at].chance_lost or 0, findings[at].loss or 0))
    for index in ranked[-WORST_MOVES:]:
        findings[index] = dataclasses.replace(findings[index], worst=bool(findings[index].loss))
    return Review(record, tuple(findings))


@dataclass
class _Reviewing(Job[Record, Review]):
    rules: Rules
    player: Player
    lines: int

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Record], Review]:
        seat = resources.enter_context(self.player.start(self.rules))
        return lambda record: review(seat, request_of(seat, self.lines, control), record)


def analyse_file(
    game: GameLike,
    file: FilePath,
    player: PlayerLike = DEFAULT_PLAYER,
    *,
    all_moves: bool = False,
    workers: int | None = None,
) -> Iterator[Review]:
    """Each game or position of the file in turn. A faulty one is logged as a warning, and skipped."""
    rules = load_rules(game)
    rules.require_two("A review of a file", "Analyse its positions one by one, with --moves.")
    job = _Reviewing(rules, make_player(player), ALL_MOVES if all_moves else 1)
    with start_workers(job, workers or job.player.most_workers) as pool:
        yield from pool.ordered(readable(job.rules, [file]), ahead=2)
