"""The memory command."""

from pathlib import Path
from typing import Annotated

import typer

from plyforge.cli.common import Game, Json, command
from plyforge.cli.output import emit

TEXT = """\
Records          {records:,} of at most {capacity:,}; {stale:,} more are by other evaluators
Their depth      6 or more in {depth_6_or_more:,}, 9 or more in {depth_9_or_more:,}, at most {deepest}
Searches so far  effective depth {effective_depth:.2f}, hit rate {hit_rate:.2%}
A look-up        {lookup:,.0f} ns, against {recompute:,.0f} ns to search to depth {recompute_depth}"""


@command()
def memory(
    game: Game,
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A rote memory, or the folder of a rote run.")],
    source: Annotated[str | None, typer.Option("--eval", metavar="E", help="Whose records to count.")] = None,
    json: Json = False,
) -> None:
    """Describe a rote memory: its records, hit rate, effective depth, and the cost of a look-up."""
    from plyforge.evaluation import load_model
    from plyforge.evaluation.model_file import MODEL_FILE
    from plyforge.games import load_rules
    from plyforge.memory.rote_file import memory_path
    from plyforge.memory.rote_report import describe

    model = load_model(load_rules(game), source or (file if (file / MODEL_FILE).is_file() else None))
    found = describe(memory_path(file), model)
    lookup, recompute = (1e9 * found[f"{name}_seconds"] for name in ("lookup", "recompute"))
    emit(json, found, TEXT.format(**found, lookup=lookup, recompute=recompute))
