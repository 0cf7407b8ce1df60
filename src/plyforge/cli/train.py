"""The train command."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Cluster, Encoding, Game, Json, Seed, WorkerCount, command
from plyforge.cli.output import command_line, emit, progress_bar
from plyforge.errors import PlyforgeError


def parse_settings(changes: list[str] | None) -> dict[str, str]:
    if wrong := [change for change in changes or [] if "=" not in change]:
        raise PlyforgeError(f"--set takes KEY=VALUE, not {wrong[0]!r}.")
    return {key.strip(): value.strip() for key, _, value in (change.partition("=") for change in changes or [])}


@command()
def train(
    game: Game,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The run's folder. The same command resumes it.")],
    method: Annotated[
        str, typer.Option(help="selfplay, td, tdleaf, treestrap, samuel, rote, book or fit.")
    ] = "selfplay",
    model: Annotated[
        str | None, typer.Option(help="auto, local, network, tuples, patterns, signature, polynomial or material.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="Learn for so long in all.  [default: 2]")] = None,
    games: Annotated[int | None, typer.Option(help="Or from so many games in all.")] = None,
    records: Annotated[list[Path] | None, typer.Option("--from", metavar="FILE", help="Games to learn from.")] = None,
    changes: Annotated[list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change a setting.")] = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Learn to play a game, then prove the gain in a match."""
    from plyforge.players.description import quoted

    with progress_bar("Learning") as progress:
        run = pf.train(
            game,
            out,
            method=method,
            model=model,
            minutes=minutes,
            games=games,
            records=records or (),
            seed=seed,
            workers=workers,
            cluster=cluster,
            settings=parse_settings(changes),
            progress=progress,
        )
    playing = command_line(["plyforge", "play", game, "--player", f"best:eval={quoted(str(out))}"])
    emit(json, run.as_dict(), f"{run}\nPlay it: {playing}")
