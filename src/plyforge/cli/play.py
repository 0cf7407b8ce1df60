"""The play command: a game in the terminal."""

import dataclasses
import io
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import plyforge as pf
from plyforge.cli.common import DEFAULT_PLAYER, Game, Json, Moves, PlayerText, PositionText, command
from plyforge.cli.inspect import standing
from plyforge.cli.output import emit, results, say
from plyforge.errors import PlyforgeError

if TYPE_CHECKING:
    from plyforge.arena.session import Session

HELP = "Type a move, or: moves, hint, undo, resign, quit."
MOVES_SHOWN = 12


def _take_turn(session: "Session", tell: Callable[[object], None], prompt: Callable[[], None]) -> bool:
    """Read lines until one changes the game. Gives false if the person leaves."""
    position = session.position
    moves = session.position.moves
    choices = f" Moves: {', '.join(moves)}" if len(moves) <= MOVES_SHOWN else ""
    tell(f"\n{position}\n{standing(position, None)}{choices}")
    while session.position is position and session.result is None:
        prompt()
        line = sys.stdin.readline()
        typed = line.strip("\ufeff \t\r\n")
        word = "" if typed in moves else typed.lower()
        try:
            if not line or word in ("quit", "exit"):
                return False
            if word == "moves":
                tell(", ".join(moves))
            elif word == "hint":
                request = dataclasses.replace(session.seat.request, always_search=True)
                tell(f"Try {session.seat.think(position, request).move}.")
            elif word in ("undo", "resign"):
                getattr(session, word)()
            elif word in ("help", "?") or not typed:
                tell(HELP)
            else:
                session.play(typed)
        except PlyforgeError as error:
            if isinstance(error, pf.GameError):
                raise
            tell(error)
    return True


def _play(session: "Session", tell: Callable[[object], None], prompt: Callable[[], None]) -> None:
    names = session.position.rules.player_names
    tell(f"You are {names[session.person]}, against {session.seat.name}. {HELP}" if len(names) > 1 else HELP)
    while session.result is None:
        before = session.position
        if session.waits_for_person:
            if not _take_turn(session, tell, prompt):
                return
        elif analysis := session.step():
            chance = "" if analysis.win_chance is None else f" It gives itself {analysis.win_chance:.0%}."
            tell(f"{before.rules.player_names[before.turn]} plays {analysis.move}.{chance}")
        elif session.seat_resigned:
            tell(f"{before.rules.player_names[before.turn]} resigns.")
        else:
            tell(f"Chance gives {before.name_of(session.position.last_code)}.")
    tell(f"\n{session.position}\n{standing(session.position, session.result)}")


@command()
def play(
    game: Game,
    player: PlayerText = DEFAULT_PLAYER,
    level: Annotated[int | None, typer.Option(help="From 1, for a beginner, to 10.")] = None,
    side: Annotated[
        str | None, typer.Option(help="Yours: a number from 0, or a colour.  [default: the side to move]")
    ] = None,
    position: PositionText = None,
    moves: Moves = "",
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Save the game in this new file.")] = None,
    seed: Annotated[int | None, typer.Option(help="The seed of the dice and the player.")] = None,
    json: Json = False,
) -> None:
    """Play a game in the terminal."""
    from plyforge.arena.session import Session

    if out and out.exists():
        raise PlyforgeError(f"{out} exists already. Save the game under a new name.")
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")  # a stray byte is a mistyped move, not the end of the game
    start = pf.position(game, position, moves)
    screen = sys.stderr if json else results()
    with pf.player(player, **({} if level is None else {"level": level})).start(start.rules) as seat:
        mover = 0 if start.turn == pf.CHANCE else start.turn
        session = Session(start, seat, mover if side is None else start.rules.side_named(side), seed)
        try:
            _play(session, print if json else say, lambda: print("> ", end="", file=screen, flush=True))
        finally:
            if out:
                pf.write_records(start.rules, [session.record()], out)
    if json:
        emit(json, pf.show(session.position) | {"result": session.result, "history": session.position.history}, "")
