"""The bench command."""

from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Json, command
from plyforge.cli.output import emit, say

ROW = "{:<14}{:>14}{:>14}{:>14}{:>14}{:>11}"


@command()
def bench(
    games: Annotated[
        list[str] | None, typer.Argument(metavar="[GAME]...", help="By default, the built-in ones.")
    ] = None,
    json: Json = False,
) -> None:
    """Measure this machine's speed, on one core."""
    from plyforge.games import BUILT_IN

    if not json:
        say(ROW.format("A second", "Perft leaves", "Search nodes", "Best's nodes", "Playouts", "Signature"))
    for game in games or BUILT_IN:
        found = pf.bench(game)
        rates = (f"{rate:,.0f}" for rate in (found.perft, found.search, found.best, found.playouts))
        emit(json, vars(found), ROW.format(found.game, *rates, found.signature))
