"""The uci command."""

import os
import sys
from typing import Annotated

import typer

from plyforge.cli.common import PlayerText, command
from plyforge.cli.output import results


@command()
def uci(
    game: Annotated[str, typer.Argument(metavar="[GAME]", help="chess or xiangqi.")] = "chess",
    player: PlayerText = "best",
) -> None:
    """Be a UCI engine, for a chess or xiangqi program."""
    from plyforge.uci import serve

    # A reader of its own: Python cannot shut down while a thread is waiting on sys.stdin.
    lines = open(os.dup(sys.stdin.fileno()), encoding="utf-8", errors="replace")
    serve(game, player, lines, results())
