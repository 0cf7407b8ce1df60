"""A game between the person and a player."""

import contextlib
import datetime
from typing import Any

from fastapi import APIRouter

from plyforge.arena.session import PERSON
from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.games.positions import position
from plyforge.web.folder import BOOKS
from plyforge.web.jobs import Job
from plyforge.web.lessons import UndoableSession
from plyforge.web.limits import GoneError
from plyforge.web.lines import start_text
from plyforge.web.players import RequestBody, ShortText
from plyforge.web.sheets import Browser, Lesson, Place, Sheet
from plyforge.web.site import CurrentSite, Site
from plyforge.web.tables import Table

router = APIRouter()


class NewGame(Sheet):
    browser: Browser | None = None  # with it, this becomes that browser's game in play


class Move(RequestBody):
    move: ShortText
    version: ShortText | None = None


def _sheet(asked: Sheet, start: Position) -> Sheet:
    """In our own spelling. A record's names stand only while its ending does."""
    players = start.rules.players
    if asked.side >= players or len(asked.players) not in (0, players):
        raise PlyforgeError(
            f"{asked.game} has {players} sides, from 0 on. Choose one, and give a name for each or none."
        )
    if asked.result is not None and isinstance(asked.result, tuple) != (players > 2):
        raise PlyforgeError(
            f"That is no result of {asked.game}. Give one number, or with three or more players one each."
        )
    sheet = Sheet(**{name: getattr(asked, name) for name in Sheet.model_fields})
    sheet.position = start_text(start)
    sheet.moves = start.history
    sheet.first_ply = start.ply if asked.first_ply is None else min(asked.first_ply, start.ply)
    sheet.over = asked.result is not None or start.over
    if not sheet.over:
        is_of_others = any(asked.players) and PERSON not in asked.players
        sheet.tags = {} if is_of_others else sheet.tags
        sheet.players = sheet.ratings = ()
    if not sheet.players and "date" not in map(str.lower, sheet.tags):
        sheet.tags["Date"] = f"{datetime.date.today():%Y.%m.%d}"
    return sheet


def _open(
    site: Site, job: Job, sheet: Sheet, start: Position, place: Place | None, lesson: Lesson | None = None
) -> Table:
    with contextlib.ExitStack() as resources:
        seat = resources.enter_context(sheet.player.player(site.folder).start(start.rules))
        seat.name = sheet.player.title
        session = UndoableSession(start, seat, sheet.side, sheet.seed)
        session.resigned = sheet.resigned
        session.stated_result = None if start.over else sheet.result
        session.first_ply = min(sheet.first_ply or 0, start.ply)
        session.lesson = lesson
        session.has_learned = lesson is not None
        if sheet.player.book and sheet.player.learn:
            session.book = site.folder.path(sheet.player.book, BOOKS)
            session.spare = site.shelf.path(place, ".book") if place else None
        if job.control.stopped:
            raise GoneError("The game was closed before it began. Try again.")
        if place and (former := site.tables.kept(place)):
            site.tables.close(former.id)
        site.tables.add(table := Table(session, sheet, site.shelf, place))
        resources.pop_all()
    return table


@router.post("/tables")
def open_table(site: CurrentSite, asked: NewGame) -> dict[str, Any]:
    asked.player.player(site.folder)
    site.tables.make_room()

    def work(job: Job) -> dict[str, Any]:
        start = site.games.position(asked)
        place = Place(browser=asked.browser, game=asked.game) if asked.browser else None
        with site.tables.keeping if place else contextlib.nullcontext():
            table = _open(site, job, _sheet(asked, start), start, place)
            table.keep()
        return table.state()

    return site.jobs.run(work)


def _replayed(site: Site, sheet: Sheet) -> Position:
    """As far as the rules still allow, for their file may have been edited."""
    end = position(site.games.rules(sheet.game), sheet.position)
    with contextlib.suppress(MoveError):
        for name in sheet.moves:
            end = end.after(name)
    return end


@router.post("/in-play")
def in_play(site: CurrentSite, asked: Place) -> dict[str, Any]:
    """The table of the game that was last opened for this browser, or None."""

    def work(job: Job) -> dict[str, Any] | None:
        rules = site.games.rules(asked.game)
        with site.tables.keeping:
            if (table := site.tables.kept(asked)) and table.rules is rules:
                table.pages += 1
                return table.state()
            if not (kept := site.shelf.get(asked)):
                return None
            start = _replayed(site, kept.sheet)
            state = _open(site, job, kept.sheet, start, asked, kept.lesson).state()
        if unplayed := kept.sheet.moves[start.ply :]:
            state["notice"] = f"The rules no longer allow {unplayed[0]}, so the game goes on from before it."
        return state

    return site.jobs.run(work)


@router.post("/tables/{name}/advance")
def advance(site: CurrentSite, name: str) -> dict[str, Any]:
    table = site.tables.find(name)
    return site.jobs.run(lambda job: table.advance(job.control))


@router.post("/tables/{name}/move")
def move(site: CurrentSite, name: str, asked: Move) -> dict[str, Any]:
    return site.tables.find(name).change(lambda session: session.play(asked.move), asked.version)


@router.post("/tables/{name}/undo")
def undo(site: CurrentSite, name: str) -> dict[str, Any]:
    return site.tables.find(name).change(lambda session: session.undo())


@router.post("/tables/{name}/resign")
def resign(site: CurrentSite, name: str) -> dict[str, Any]:
    return site.tables.find(name).change(lambda session: session.resign())


@router.delete("/tables/{name}")
def close_table(site: CurrentSite, name: str) -> dict[str, Any]:
    site.tables.leave(name)
    return {}
