"""The study command."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Cluster, Game, Json, Seed, WorkerCount, command
from plyforge.cli.output import emit, progress_bar, say
from plyforge.errors import PlyforgeError


def _variations(texts: list[str]) -> dict[str, list[str]]:
    from plyforge.game.options import Typed

    found: dict[str, list[str]] = {}
    for text in texts:
        name, _, values = (part.strip() for part in text.partition("="))
        if not name or not values:
            raise PlyforgeError(f"--vary takes an option and its values, such as size=5,7,9, not {text!r}.")
        found.setdefault(name, []).extend(Typed(value.strip()) for value in values.split(",") if value.strip())
    return found


@command()
def study(
    game: Game,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The report's folder. The same command resumes it.")],
    minutes: Annotated[float, typer.Option(help="For all variants together.")] = 5,
    vary: Annotated[
        list[str] | None, typer.Option(metavar="NAME=V1,V2,...", help="Study each of these values of an option.")
    ] = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Learn a game, and report whether it is fair and deep."""
    varied = _variations(vary or [])
    with progress_bar("Studying") as progress:
        found = pf.study(
            game, out, minutes=minutes, vary=varied, seed=seed, workers=workers, cluster=cluster, progress=progress
        )
    if json:
        for variant in found.variants:
            emit(json, variant, "")
    else:
        say(found)
