"""The serve command: the web app."""

import threading
import webbrowser
from pathlib import Path
from typing import Annotated

import typer

from plyforge.cli.common import Json, command
from plyforge.cli.output import emit


@command()
def serve(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME.py]...", help="Your games, besides the built-in ones.")
    ] = None,
    port: Annotated[int | None, typer.Option(help="0 for any free one.  [default: 8765, if it is free]")] = None,
    runs: Annotated[Path, typer.Option(metavar="DIR", help="The folder of runs, books and memories.")] = Path("runs"),
    browser: Annotated[bool, typer.Option(help="Open the page.")] = True,
    json: Json = False,
) -> None:
    """Play, analyse and train in the browser."""
    from plyforge.web.app import create_app
    from plyforge.web.server import Server

    server = Server(create_app(games or (), runs), port)
    emit(json, {"url": server.url, "port": server.port}, f"Plyforge is at {server.url} Ctrl-C stops it.")
    if browser:  # one that runs in the terminal would wait for the server
        threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
    server.run()
