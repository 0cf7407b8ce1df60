"""The reproduce command."""

from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import Encoding, Json, Seed, WorkerCount, command
from plyforge.cli.output import emit, progress_bar, say, table
from plyforge.errors import PlyforgeError, unknown
from plyforge.experiments import EXPERIMENTS


def _list(json: bool) -> None:
    rows = [
        (name, each.title, each.records and f"{each.records} games{'' if each.needs_records else ', if given'}")
        for name, each in EXPERIMENTS.items()
    ]
    listed = [dict(zip(("name", "title", "from"), row, strict=True)) for row in rows]
    text = table(("Experiment", "Subject", "--from"), rows, left=3)
    emit(json, {"experiments": listed, "claims": []}, f"{text}\nRun one: plyforge reproduce NAME --quick --out DIR")


@command()
def reproduce(
    name: Annotated[str | None, typer.Argument(metavar="[NAME]", help="An experiment.  [default: all]")] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to write. The same command resumes.")] = None,
    quick: Annotated[bool, typer.Option("--quick", help="Small budgets: under a minute each.")] = False,
    records: Annotated[list[Path] | None, typer.Option("--from", metavar="FILE", help="Master games.")] = None,
    minutes: Annotated[float | None, typer.Option(help="Of learning, for each run of knightcap and td-gammon.")] = None,
    seed: Seed = 0,
    workers: WorkerCount = None,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Rerun published experiments, and test their claims. Without NAME and --out, list them."""
    if out is None:
        if name is None:
            return _list(json)
        if name not in EXPERIMENTS:
            raise unknown("experiment", name, EXPERIMENTS)
        raise PlyforgeError(f"{name} needs a folder for its tables and plots. Add --out DIR.")
    with progress_bar("Reproducing") as progress:
        found = pf.reproduce(
            name,
            out,
            quick=quick,
            records=records or (),
            seed=seed,
            workers=workers,
            minutes=minutes,
            progress=progress,
            finished=lambda report: emit(json, report.as_dict(), f"{report}\n"),
        )
    for each, why in found.left_out.items():
        if json:
            emit(json, {"name": each, "left_out": why, "claims": []}, "")
        else:
            say(f"Left out: {why}")
