"""The tune command."""

from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Cluster, Encoding, Game, Json, Seed, WorkerCount, command
from plyforge.cli.match import Folder, OpeningsFile
from plyforge.cli.output import emit, progress_bar
from plyforge.errors import PlyforgeError


def _variation(text: str) -> tuple[str, tuple[float, float] | None]:
    key, equals, ends = text.partition("=")
    if not equals:
        return key.strip(), None
    try:
        low, high = map(float, ends.split(","))
    except ValueError:
        raise PlyforgeError(f"--vary takes a key and its range, such as exploration=0.2,2, not {text!r}.") from None
    return key.strip(), (low, high)


@command()
def tune(
    game: Game,
    player: Annotated[str, typer.Argument(metavar="P", help="The player to begin from, with its limit.")],
    vary: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY=LOW,HIGH", help="Tune this setting.  [default: those that the player names]"),
    ] = None,
    games: Annotated[int, typer.Option(help="How many to learn from.")] = 2000,
    openings: OpeningsFile = None,
    out: Folder = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Tune a player's numeric settings by play."""
    varied = dict(map(_variation, vary or []))
    with progress_bar("Tuning") as progress:
        found = pf.tune(
            game,
            player,
            varied,
            games=games,
            out=out,
            openings=openings,
            seed=seed,
            workers=workers,
            cluster=cluster,
            progress=progress,
        )
    emit(json, found.as_dict(), found)
