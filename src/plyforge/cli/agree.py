"""The agree command."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Encoding, Game, Json, PlayerText, Seed, WorkerCount, command
from plyforge.cli.output import emit, progress_bar


@command()
def agree(
    game: Game,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Files of games.")],
    player: PlayerText,
    every: Annotated[int, typer.Option(metavar="N", help="Take only every Nth game.")] = 1,
    seed: Seed = 0,
    workers: WorkerCount = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Measure how often a player would make the moves on record. alphabeta:depth=1,eval=RUN tests an evaluator."""
    with progress_bar("Comparing") as progress:
        found = pf.agree(game, *files, player=player, every=every, seed=seed, workers=workers, progress=progress)
    emit(json, found.as_dict(), found)
