"""A game between the person and a player."""

import contextlib
from typing import Annotated, Any, Literal

from fastapi import APIRouter
from pydantic import Field

from plyforge.arena.session import Session
from plyforge.web.catalogue import Line
from plyforge.web.jobs import Job
from plyforge.web.limits import GoneError
from plyforge.web.players import Choice, RequestBody, ShortText
from plyforge.web.site import CurrentSite
from plyforge.web.tables import Table

router = APIRouter()


class NewGame(Line):
    """The last two keys are for opening a game again."""

    player: Choice = Choice()
    side: Literal[0, 1] = 0
    seed: int | None = None
    first_ply: Annotated[int, Field(ge=0)] | None = None
    resigned: bool = False


class Move(RequestBody):
    move: ShortText


@router.post("/tables")
def open_table(site: CurrentSite, asked: NewGame) -> dict[str, Any]:
    opponent = asked.player.player(site.folder)
    site.tables.make_room()

    def work(job: Job) -> dict[str, Any]:
        start = site.games.position(asked)
        with contextlib.ExitStack() as resources:
            seat = resources.enter_context(opponent.start(start.rules))
            seat.name = asked.player.title
            session = Session(start, seat, asked.side, asked.seed)
            session.resigned = asked.resigned
            session.first_ply = start.ply if asked.first_ply is None else min(asked.first_ply, start.ply)
            if job.control.stopped:
                raise GoneError("The game was closed before it began. Try again.")
            site.tables.add(table := Table(session, seat.name))
            resources.pop_all()
        return table.state()

    return site.jobs.run(work)


@router.post("/tables/{name}/advance")
def advance(site: CurrentSite, name: str) -> dict[str, Any]:
    table = site.tables.find(name)
    return site.jobs.run(lambda job: table.advance(job.control))


@router.post("/tables/{name}/move")
def move(site: CurrentSite, name: str, asked: Move) -> dict[str, Any]:
    return site.tables.find(name).change(lambda session: session.play(asked.move))


@router.post("/tables/{name}/undo")
def undo(site: CurrentSite, name: str) -> dict[str, Any]:
    return site.tables.find(name).change(Session.undo)


@router.post("/tables/{name}/resign")
def resign(site: CurrentSite, name: str) -> dict[str, Any]:
    return site.tables.find(name).change(Session.resign)


@router.delete("/tables/{name}")
def close_table(site: CurrentSite, name: str) -> dict[str, Any]:
    site.tables.close(name)
    return {}
