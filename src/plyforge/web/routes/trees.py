"""The tree that a search looks at, of a real position or of one that is typed."""

import dataclasses
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from plyforge.errors import PlyforgeError
from plyforge.players.player import player
from plyforge.search.trees import traced, typed
from plyforge.web import limits
from plyforge.web.catalogue import Line
from plyforge.web.jobs import Job
from plyforge.web.players import Choice, RequestBody
from plyforge.web.site import CurrentSite

router = APIRouter()


class Search(RequestBody):
    player: Choice
    line: Line | None = None
    tree: Annotated[str, Field(max_length=limits.TEXT)] | None = None


@router.post("/tree")
def tree(site: CurrentSite, asked: Search) -> dict[str, Any]:
    if (asked.line is None) == (asked.tree is None):
        raise PlyforgeError("There must be one thing to search. Give either line or tree.")
    searcher = asked.player.player(site.folder)

    def work(job: Job) -> dict[str, Any]:
        if asked.line:
            root = site.games.position(asked.line)
            chosen = searcher
        else:
            root, model = typed(asked.tree or "")
            chosen = searcher if asked.player.kind in ("mcts", "random") else player(searcher, eval=model)
        with chosen.start(root.rules) as seat:
            seat.warm_up()
            seconds = min(seat.request.time or limits.TREE_SECONDS, limits.TREE_SECONDS)
            request = dataclasses.replace(seat.request, time=seconds, always_search=True, control=job.control)
            return traced(seat.agent, root, request, limits.TREE_NODES, asked.player.kind)[1].as_dict()

    return site.jobs.run(work)
