"""The match command."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Cluster, Encoding, Game, Json, Seed, WorkerCount, command
from plyforge.cli.output import emit, progress_bar
from plyforge.errors import PlyforgeError

OpeningsFile = Annotated[
    str | None, typer.Option(metavar="FILE|none", help="Where games begin.  [default: generated openings]")
]
Folder = Annotated[Path | None, typer.Option(metavar="DIR", help="Keep the games here. The same command resumes.")]


def _bounds(text: str) -> tuple[float, float]:
    try:
        low, high = map(float, text.split(","))
    except ValueError:
        raise PlyforgeError(f"--sprt takes two Elo differences, such as 0,10, not {text!r}.") from None
    return low, high


@command()
def match(
    game: Game,
    a: Annotated[str, typer.Argument(metavar="A", help="The player whose result is given.")],
    b: Annotated[str, typer.Argument(metavar="B", help="Its opponent.")],
    games: Annotated[int, typer.Option(help="How many; with --sprt, the most.")] = 100,
    openings: OpeningsFile = None,
    sprt: Annotated[str | None, typer.Option(metavar="E0,E1", help="Stop once either Elo gap is accepted.")] = None,
    out: Folder = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Play two players against each other."""
    with progress_bar("Playing") as progress:
        result = pf.match(
            game,
            a,
            b,
            games,
            openings=openings,
            sprt=None if sprt is None else _bounds(sprt),
            out=out,
            seed=seed,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    emit(json, result.as_dict(), result)
