"""The best lines, the evaluator's terms and the book's moves of a position; and the review of a game."""

import dataclasses
import re
from typing import Any

from fastapi import APIRouter

from plyforge.analysis.analyse import request_of
from plyforge.analysis.cube import with_cube
from plyforge.analysis.review import HINDSIGHT_PLIES, Finding, reviewing
from plyforge.analysis.solve import solve
from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model
from plyforge.evaluation.terms import terms_of
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.steps import steps_of
from plyforge.learning.books import book_show
from plyforge.search.agent import Analysis
from plyforge.web import limits
from plyforge.web.folder import BOOKS
from plyforge.web.jobs import Job
from plyforge.web.lines import Line, label_of, labels_of
from plyforge.web.pace import nodes_for
from plyforge.web.players import Choice, ShortText
from plyforge.web.site import CurrentSite

LINES = 3
MOST_PRIORS = 12
FOLDERS = re.compile(r"(?<==)[^,=]*[\\/]")  # of a file in the name of a player that a book has learned from

router = APIRouter()


class Question(Line):
    player: Choice = Choice()


class BookQuestion(Line):
    book: ShortText


def _row(found: Finding) -> dict[str, Any]:
    """The chance is player 0's. With three or more, only the mover's is known."""
    shown = found.analysis.position
    chance = found.analysis.win_chance
    if chance is not None and shown.turn:
        chance = 1 - chance if shown.rules.players == 2 else None
    return {
        "ply": shown.ply,
        "chance": chance,
        "best": found.analysis.move,
        "label": label_of(shown, found.analysis.move),
        "lost": found.chance_lost,
        "mark": found.mark,
    }


def _described(analysis: Analysis) -> dict[str, Any]:
    """Values and chances are the mover's."""
    shown = analysis.position
    lines = [
        {"moves": (names := line.names(shown)), "labels": labels_of(shown, line.codes[: len(names)])}
        | {"steps": steps_of(shown, line.codes[0]), "value": line.value}
        | {"chance": line.win_chance, "exact": line.exact, "plies_to_result": line.plies_to_result}
        for line in analysis.lines
    ]
    return {"lines": lines, "depth": analysis.depth, "nodes": analysis.nodes, "turn": shown.turn, "cube": analysis.cube}


def _priors(model: Model | None, shown: Position) -> list[dict[str, Any]]:
    """The moves that a model's policy likes best, before any search."""
    priors = model.priors_in(shown) if model else None
    ranked = sorted(zip(priors or (), shown.codes, strict=False), reverse=True)[:MOST_PRIORS]
    return [{"move": shown.name_of(code), "steps": steps_of(shown, code), "prior": prior} for prior, code in ranked]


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
            terms = {"terms": _terms(seat.model, shown), "priors": _priors(seat.model, shown)} if explain else {}

            def report(analysis: Analysis) -> None:
                job.progress = _described(analysis) | terms

            seat.warm_up()
            job.control.stop_after(limits.SECONDS)
            request = request_of(seat, LINES if explain else 1, job.control)
            request = dataclasses.replace(request, always_search=True, report=report)
            analysis = seat.think(shown, request)
            return _described(with_cube(seat, dataclasses.replace(request, report=None), analysis)) | terms

    return site.jobs.run(work)


@router.post("/review")
def review(site: CurrentSite, asked: Question) -> dict[str, Any]:
    """For each decision, player 0's chance before it and what the move gave away. The same request gives the same."""
    if (asked.player.time or limits.SECONDS) > limits.REVIEW_SECONDS:
        raise PlyforgeError(f"A review needs a time for each move, of at most {limits.REVIEW_SECONDS:g} s.")
    player = asked.player.player(site.folder)

    def work(job: Job) -> list[dict[str, Any]]:
        end = site.games.position(asked)
        rows: list[dict[str, Any]] = []
        with player.start(end.rules) as seat:
            seat.warm_up()
            request = request_of(seat, 1, job.control)
            nodes = nodes_for(seat, asked.player.kind, request.time or limits.REVIEW_SECONDS)
        with player.start(end.rules) as seat:  # afresh, since measuring the pace has filled its tables
            request = dataclasses.replace(request, time=None, nodes=min(nodes, request.nodes or nodes))
            for findings in reviewing(seat, request, end):
                settled = max(len(findings) - HINDSIGHT_PLIES - 1, 0)
                job.progress = rows = rows[:settled] + [_row(found) for found in findings[settled:]]
                if job.control.stopped:
                    break
        if end.is_decision:
            return rows
        last = game_score(end.result) if end.over and end.rules.players == 2 else None
        return [*rows, {"ply": end.ply, "chance": last, "best": None, "lost": None, "mark": ""}]

    return site.jobs.run(work)


@router.post("/solve")
def solve_position(site: CurrentSite, asked: Line) -> dict[str, Any]:
    def work(job: Job) -> dict[str, Any]:
        shown = site.games.position(asked)
        minutes = limits.SOLVING_SECONDS / 60
        found = solve(
            shown, minutes=minutes, megabytes=limits.SOLVING_MEGABYTES, progress=job.note, control=job.control
        )
        return found.as_dict() | {"verdict": found.verdict(), "label": found.move and label_of(shown, found.move)}

    return site.jobs.run(work)


@router.post("/book")
def book(site: CurrentSite, asked: BookQuestion) -> list[dict[str, Any]]:
    shown = site.games.position(asked)
    moves = book_show(shown, site.folder.path(asked.book, BOOKS))
    for move in moves:
        move.reasons = [FOLDERS.sub("", reason) for reason in move.reasons]
    return [move.as_dict() | {"label": label_of(shown, move.move)} for move in moves]
