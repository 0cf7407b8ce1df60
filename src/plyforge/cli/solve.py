"""The solve and tables commands."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Game, Json, Moves, PositionText, WorkerCount, command
from plyforge.cli.output import emit, progress_bar, table


@command()
def solve(
    game: Game,
    position: PositionText = None,
    moves: Moves = "",
    all_moves: Annotated[bool, typer.Option("--all-moves", help="Give the value of every move.")] = False,
    minutes: Annotated[float, typer.Option(help="Stop after so long.")] = 30,
    out: Annotated[
        Path | None, typer.Option(metavar="TABLE", help="Keep what is proven here. The same command goes on.")
    ] = None,
    megabytes: Annotated[int, typer.Option(help="The most memory to use.")] = 2000,
    eval: Annotated[str | None, typer.Option(metavar="RUN", help="A model that helps to order the moves.")] = None,
    json: Json = False,
) -> None:
    """Prove who wins with best play."""
    start = pf.position(game, position, moves)
    with progress_bar("Solving") as progress:
        solution = pf.solve(
            start, all_moves=all_moves, minutes=minutes, out=out, megabytes=megabytes, eval=eval, progress=progress
        )
    parts = [str(solution)]
    if solution.values:
        parts.append(table(("Move", "Value"), ((move, f"{value:+.7g}") for move, value in solution.values.items())))
    if solution.reason == "the time ran out":
        parts.append("The same command goes on from here." if out else "With --out, a later command can go on.")
    emit(json, solution.as_dict(), "\n".join(parts))


@command()
def tables(
    game: Annotated[str, typer.Argument(metavar="GAME", help="checkers or chess.")],
    pieces: Annotated[int, typer.Option(help="Of both sides together: up to 5 in checkers, and 4 in chess.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="The tables' folder. The same command goes on.")],
    workers: WorkerCount = None,
    json: Json = False,
) -> None:
    """Build endgame tables, which a player takes as tables=DIR."""
    with progress_bar("Building") as progress:
        built = pf.tables(game, pieces, out, workers=workers, progress=progress)
    emit(json, built.as_dict(), built)
