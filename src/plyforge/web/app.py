"""The routes and the page's files, behind the guard."""

from __future__ import annotations

import asyncio
import contextlib
import mimetypes
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles

from plyforge.errors import PlyforgeError
from plyforge.games import GameLike
from plyforge.storage.files import FilePath
from plyforge.web import limits
from plyforge.web.guard import Guard
from plyforge.web.routes import analysis, boards, general, play, records, studies, training, trees
from plyforge.web.site import Site

STATIC = Path(__file__).parent / "static"
ROUTERS = [module.router for module in (general, boards, play, records, analysis, trees, training, studies)]
SWEEP_SECONDS = 1.0


def _refuse(_request: Request, error: Exception) -> JSONResponse:
    message = str(error)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][1:]))[:80] or "The request"
        message = f"{where} {first['msg'][6:]}." if first["msg"].startswith("Input ") else f"{where}: {first['msg']}."
    elif isinstance(error, OSError):
        message = f"Cannot use {error.filename or 'a file'}: {error.strerror}. Mend that, and try again."
    return JSONResponse({"error": message.encode(errors="replace").decode()}, limits.status_of(error))


def create_app(games: Iterable[GameLike] = (), runs: FilePath = "runs") -> FastAPI:
    """The built-in games and `games`. Runs, books and memories are in the folder `runs`."""
    site = Site(games, Path(runs))

    async def sweep() -> None:
        while True:
            await asyncio.sleep(SWEEP_SECONDS)
            site.jobs.sweep()

    @contextlib.asynccontextmanager
    async def lifespan(_app: FastAPI) -> AsyncIterator[None]:
        sweeper = asyncio.create_task(sweep())
        yield
        sweeper.cancel()
        await asyncio.to_thread(site.close)

    app = FastAPI(lifespan=lifespan, openapi_url=None)
    app.state.site = site
    app.add_middleware(Guard)
    for error in (PlyforgeError, RequestValidationError, OSError):
        app.add_exception_handler(error, _refuse)
    for router in ROUTERS:
        app.include_router(router, prefix="/api")
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may say otherwise
    app.mount("/", StaticFiles(directory=STATIC, html=True))
    return app
