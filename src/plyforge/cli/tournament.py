"""The commands tournament and export."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Cluster, Encoding, Game, Json, Seed, WorkerCount, command
from plyforge.cli.match import Folder, OpeningsFile
from plyforge.cli.output import emit, progress_bar


@command()
def tournament(
    game: Game,
    players: Annotated[list[str], typer.Argument(metavar="PLAYER...", help="Two or more.")],
    games: Annotated[int, typer.Option(help="How many for each pairing.")] = 100,
    gauntlet: Annotated[bool, typer.Option("--gauntlet", help="Only the first player meets the others.")] = False,
    openings: OpeningsFile = None,
    out: Folder = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Rate many players by a round robin or a gauntlet."""
    from plyforge.arena.tournament import PLOT_FILE

    with progress_bar("Playing") as progress:
        result = pf.tournament(
            game,
            players,
            games,
            gauntlet=gauntlet,
            openings=openings,
            out=out,
            seed=seed,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    emit(json, result.as_dict(), f"{result}\nThe plot is {out / PLOT_FILE}." if out else result)


@command()
def export(
    game: Game,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A match, a tournament or a run.")],
    out: Annotated[Path, typer.Option(metavar="FILE", help="Its name ends in .csv or .npz.")],
    table: Annotated[
        str | None, typer.Option(help="games, ratings or matches; of a run, positions or curve.  [default: the first]")
    ] = None,
    json: Json = False,
) -> None:
    """Write results or self-play positions as CSV or NumPy arrays."""
    rows = pf.export(game, folder, out, table)
    emit(json, {"file": str(out), "rows": rows}, f"Wrote {rows:,} rows to {out}.")
