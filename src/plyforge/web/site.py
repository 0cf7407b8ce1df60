"""All that one server holds, as its routes receive it."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Request

from plyforge.games import GameLike
from plyforge.web.catalogue import Catalogue
from plyforge.web.folder import RunsFolder
from plyforge.web.jobs import Jobs
from plyforge.web.sheets import Shelf
from plyforge.web.tables import Tables
from plyforge.web.trainer import Trainer


class Site:
    def __init__(self, games: Iterable[GameLike], runs: Path) -> None:
        self.folder = RunsFolder(runs)
        self.games = Catalogue(games)
        self.jobs = Jobs()
        self.shelf = Shelf(self.folder.root)
        self.tables = Tables()
        self.trainer = Trainer(self.folder)

    def close(self) -> None:
        self.jobs.close()
        self.tables.close()
        self.trainer.close()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


CurrentSite = Annotated[Site, Depends(_site)]
