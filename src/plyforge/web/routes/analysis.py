"""The best lines, the evaluator's terms and the book's moves of a position; and the review of a game."""

import dataclasses
import itertools
from typing import Any

from fastapi import APIRouter

from plyforge.api.analysis import Finding, is_decision, judge_move, request_of
from plyforge.api.books import book_show
from plyforge.core.errors import PlyforgeError
from plyforge.core.pictures.steps import steps_of
from plyforge.core.position import Position
from plyforge.evaluation import Model
from plyforge.evaluation.terms import terms_of
from plyforge.search.agent import Analysis
from plyforge.web import limits
from plyforge.web.catalogue import Line
from plyforge.web.folder import BOOKS
from plyforge.web.jobs import Job
from plyforge.web.players import Choice, Word
from plyforge.web.site import Here

LINES = 3

router = APIRouter()


class Question(Line):
    player: Choice = Choice()


class BookQuestion(Line):
    book: Word


def _chance_of(side: int, analysis: Analysis) -> float | None:
    chance = analysis.win_chance
    return chance if chance is None or analysis.position.turn == side else 1 - chance


def _reviewed(findings: list[Finding]) -> list[dict[str, Any]]:
    """The search after a move sees a ply further, so it may clear a sacrifice that the search before it blamed."""
    rows = []
    for found, following in zip(findings, [*findings[1:], None], strict=False):
        analysis, shown = found.analysis, found.analysis.position
        if found.chance_lost and following and following.analysis.position.ply == shown.ply + 1:
            fall = (analysis.win_chance or 0) - (_chance_of(shown.turn, following.analysis) or 0)
            found = dataclasses.replace(found, chance_lost=min(found.chance_lost, max(fall, 0)))
        row = {"ply": shown.ply, "chance": _chance_of(0, analysis), "best": analysis.move}
        rows.append(row | {"lost": found.chance_lost, "mark": found.mark})
    return rows


def _described(analysis: Analysis) -> dict[str, Any]:
    """Values and chances are the mover's."""
    shown = analysis.position
    lines = [
        {"moves": line.names(shown), "steps": steps_of(shown, line.codes[0]), "value": line.value}
        | {"chance": line.win_chance, "exact": line.exact, "plies_to_result": line.plies_to_result}
        for line in analysis.lines
    ]
    return {"lines": lines, "depth": analysis.depth, "nodes": analysis.nodes, "turn": shown.turn}


def _terms(model: Model | None, shown: Position) -> dict[str, Any]:
    """A polynomial's shares of its value; for other evaluators, what the game's own terms measure."""
    shares = model.explain(shown) if model else None
    values = shares or terms_of(shown.rules).of(shown)
    named = [[name, value] for name, value in values.items() if value and name != "constant"]
    return {"weighted": bool(shares), "values": [pair for pair in named if shares or "(mover)" not in str(pair[0])]}


@router.post("/hint")
def hint(site: Here, asked: Question) -> dict[str, Any]:
    return _think(site, asked, explain=False)


@router.post("/analyse")
def analyse(site: Here, asked: Question) -> dict[str, Any]:
    return _think(site, asked, explain=True)


def _think(site: Here, asked: Question, explain: bool) -> dict[str, Any]:
    player = asked.player.player(site.folder)

    def work(job: Job) -> dict[str, Any]:
        shown = site.games.position(asked)
        with player.start(shown.rules) as seat:
            seat.check(shown)
            terms = {"terms": _terms(seat.model, shown)} if explain else {}

            def report(analysis: Analysis) -> None:
                job.progress = _described(analysis) | terms

            seat.warm_up()
            job.control.stop_after(limits.SECONDS)
            request = request_of(seat, LINES if explain else 1, job.control)
            return (
                _described(seat.think(shown, dataclasses.replace(request, always_search=True, report=report))) | terms
            )

    return site.jobs.run(work)


@router.post("/review")
def review(site: Here, asked: Question) -> dict[str, Any]:
    """For each decision, player 0's chance before it and what the move gave away."""
    if (asked.player.time or limits.SECONDS) > limits.REVIEW_SECONDS:
        raise PlyforgeError(f"A review needs a time for each move, of at most {limits.REVIEW_SECONDS:g} s.")
    player = asked.player.player(site.folder)

    def work(job: Job) -> list[dict[str, Any]]:
        end = site.games.position(asked)
        findings: list[Finding] = []
        with player.start(end.rules) as seat:
            seat.warm_up()
            request = dataclasses.replace(request_of(seat, 1, job.control), always_search=True)
            for before, after in itertools.pairwise(end.line()):
                if is_decision(before) and not job.control.stopped:
                    findings.append(judge_move(seat, request, after))
                    job.progress = _reviewed(findings)
            if is_decision(end):
                return _reviewed([*findings, Finding(seat.think(end, request))])
        last = None if end.result is None else (1 + (end.result > 0) - (end.result < 0)) / 2
        return [*_reviewed(findings), {"ply": end.ply, "chance": last, "best": None, "lost": None, "mark": ""}]

    return site.jobs.run(work)


@router.post("/book")
def book(site: Here, asked: BookQuestion) -> list[dict[str, Any]]:
    return [move.as_dict() for move in book_show(site.games.position(asked), site.folder.path(asked.book, BOOKS))]
