"""The records command."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Encoding, Game, Json, command
from plyforge.cli.output import emit


@command()
def records(
    game: Game,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files of games or positions.")],
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the sound games to this file.")] = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Check files of games, and convert them."""
    count = pf.records(game, *files, out=out)
    summary = f"{count.games:,} games, {count.plies:,} plies, {len(count.skipped):,} skipped."
    emit(json, count.as_dict(), "\n".join([*map(str, count.skipped), summary]))
