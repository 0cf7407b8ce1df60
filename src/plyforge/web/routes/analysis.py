"""The best lines, the evaluator's terms and the book's moves of a position; and the review of a game."""

import dataclasses
from typing import Any

from fastapi import APIRouter

from plyforge.analysis.analyse import request_of
from plyforge.analysis.review import Finding, reviewing
from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.evaluation.terms import terms_of
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.steps import steps_of
from plyforge.learning.books import book_show
from plyforge.search.agent import Analysis
from plyforge.web import limits
from plyforge.web.catalogue import Line
from plyforge.web.folder import BOOKS
from plyforge.web.jobs import Job
from plyforge.web.players import Choice, ShortText
from plyforge.web.site import CurrentSite

LINES = 3

router = APIRouter()


class Question(Line):
    player: Choice = Choice()


class BookQuestion(Line):
    book: ShortText


def _row(found: Finding) -> dict[str, Any]:
    """The chance is player 0's."""
    shown = found.analysis.position
    chance = found.analysis.win_chance
    chance = 1 - chance if chance is not None and shown.turn else chance
    return {
        "ply": shown.ply,
        "chance": chance,
        "best": found.analysis.move,
        "lost": found.chance_lost,
        "mark": found.mark,
    }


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
def hint(site: CurrentSite, asked: Question) -> dict[str, Any]:
    return _think(site, asked, explain=False)


@router.post("/analyse")
def analyse(site: CurrentSite, asked: Question) -> dict[str, Any]:
    return _think(site, asked, explain=True)


def _think(site: CurrentSite, asked: Question, explain: bool) -> dict[str, Any]:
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
            request = dataclasses.replace(request, always_search=True, report=report)
            return _described(seat.think(shown, request)) | terms

    return site.jobs.run(work)


@router.post("/review")
def review(site: CurrentSite, asked: Question) -> dict[str, Any]:
    """For each decision, player 0's chance before it and what the move gave away."""
    if (asked.player.time or limits.SECONDS) > limits.REVIEW_SECONDS:
        raise PlyforgeError(f"A review needs a time for each move, of at most {limits.REVIEW_SECONDS:g} s.")
    player = asked.player.player(site.folder)

    def work(job: Job) -> list[dict[str, Any]]:
        end = site.games.position(asked)
        rows = []
        with player.start(end.rules) as seat:
            seat.warm_up()
            for findings in reviewing(seat, request_of(seat, 1, job.control), end):
                job.progress = rows = [_row(found) for found in findings]
                if job.control.stopped:
                    break
        if end.is_decision:
            return rows
        last = None if end.result is None else game_score(end.result)
        return [*rows, {"ply": end.ply, "chance": last, "best": None, "lost": None, "mark": ""}]

    return site.jobs.run(work)


@router.post("/book")
def book(site: CurrentSite, asked: BookQuestion) -> list[dict[str, Any]]:
    return [move.as_dict() for move in book_show(site.games.position(asked), site.folder.path(asked.book, BOOKS))]
