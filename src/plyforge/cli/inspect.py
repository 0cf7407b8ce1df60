"""Commands that look at a game: games, check, show and perft."""

import dataclasses
from typing import Annotated, Any

import typer

import plyforge as pf
from plyforge.cli.common import Game, Json, Moves, PositionText, Seed, command
from plyforge.cli.output import emit, say


@command()
def games(json: Json = False) -> None:
    """List the built-in games."""
    from plyforge.games import BUILT_IN

    for name, description in BUILT_IN.items():
        emit(json, {"game": name, "description": description}, f"{name:<12}{description}")
    if not json:
        say("\nOr give the path of a Python file with a class that extends plyforge.Game.")


@command()
def check(
    game: Game,
    seconds: Annotated[float, typer.Option(min=0.01, max=86400, help="About how long to play.")] = 3.0,
    seed: Seed = 0,
    json: Json = False,
) -> None:
    """Test a game's class, as Python and compiled."""
    found = pf.check(game, seconds=seconds, seed=seed)
    emit(json, {"ok": True, **dataclasses.asdict(found)}, found)


def standing(position: "pf.Position", result: Any) -> str:
    names = position.rules.player_names
    if result is None:
        return "Chance decides." if position.turn == pf.CHANCE else f"{names[position.turn]} to move."
    if len(names) == 1:
        return f"The game is over, with a score of {result:,}."
    if len(names) > 2:
        firsts = [name for name, number in zip(names, result, strict=True) if number == max(result)]
        outcome = f"{firsts[0]} has won" if len(firsts) == 1 else f"{' and '.join(firsts)} share first place"
        return f"{outcome}: {', '.join(f'{number:g}' for number in result)}."
    margin = f" by {abs(result):g}" if position.rules.facts.max_result != 1 else ""
    return f"{names[result < 0]} has won{margin}." if result else "The game is drawn."


@command()
def show(game: Game, position: PositionText = None, moves: Moves = "", json: Json = False) -> None:
    """Print a position and its legal moves."""
    shown = pf.position(game, position, moves)
    choices = "" if shown.over else f" {'Outcomes' if shown.turn == pf.CHANCE else 'Moves'}: {', '.join(shown.moves)}"
    from plyforge.game.options import listed

    data = pf.show(shown)
    options = f"\nOptions: {listed(data['options'])}" if data["options"] else ""
    emit(json, data, "" if json else f"{shown}\n\n{shown.text}\n{standing(shown, shown.result)}{choices}{options}")


@command()
def perft(
    game: Game,
    depth: Annotated[int, typer.Argument(metavar="DEPTH", help="Plies.")],
    position: PositionText = None,
    moves: Moves = "",
    json: Json = False,
) -> None:
    """Count the lines of play of a given length."""
    counted = pf.perft(pf.position(game, position, moves), depth)
    rate = counted.leaves / max(counted.seconds, 1e-9) / 1e6
    emit(json, vars(counted), f"{counted.leaves:,} leaves in {counted.seconds:.3f} s, {rate:,.1f} million a second")
