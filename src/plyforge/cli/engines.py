"""Commands that make a player an engine for other programs: uci, ugi and gtp."""

import os
import sys
from typing import Annotated, TextIO

import typer

from plyforge.cli.common import Game, PlayerText, command
from plyforge.cli.output import results


@command()
def uci(
    game: Annotated[str, typer.Argument(metavar="[GAME]", help="chess or xiangqi.")] = "chess",
    player: PlayerText = "best",
) -> None:
    """Be a UCI engine, for a chess or xiangqi program."""
    from plyforge.adapters.uci import serve

    serve(game, player, _take_standard_input(), results())


@command()
def ugi(game: Game, player: PlayerText = "best") -> None:
    """Be a UGI engine, for any game."""
    from plyforge.adapters.uci import serve
    from plyforge.players.engines.uci_text import UGI

    serve(game, player, _take_standard_input(), results(), UGI)


@command()
def gtp(game: Game, player: PlayerText = "best") -> None:
    """Be a GTP engine, for a Go, Hex or Othello program."""
    from plyforge.adapters.gtp import serve

    serve(game, player, _take_standard_input(), results())


def _take_standard_input() -> TextIO:
    """A private reader of the commands. For the rest of the process, standard input is empty from now on.

    Python cannot shut down while a thread is waiting on `sys.stdin`. On Windows, such a thread also blocks whatever
    else looks at that pipe, as SciPy's libraries do while they load.
    """
    descriptor = sys.stdin.fileno()
    commands = open(os.dup(descriptor), encoding="utf-8", errors="replace")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), descriptor)
    return commands
