"""What the commands share: the app, the usual arguments, and one way to fail."""

from __future__ import annotations

import contextlib
import functools
import logging
import sys
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import typer

import plyforge
from plyforge.cli.output import results_only
from plyforge.errors import PlyforgeError
from plyforge.exhaustion import OUT_OF_MEMORY, is_out_of_memory

F = TypeVar("F", bound=Callable[..., None])

BAD_INPUT = 2
INTERRUPTED = 130
PIPE_CLOSED = 141
RESUMING = ("train", "match", "tournament", "tune", "reproduce", "solve", "tables", "study")

Game = Annotated[
    str,
    typer.Argument(
        metavar="GAME", help="checkers, othello, chess, xiangqi, backgammon, or file.py[:Class][:option=value,...]."
    ),
]
PositionText = Annotated[str | None, typer.Option("--position", metavar="TEXT", help="Start from this position.")]
Moves = Annotated[str, typer.Option("--moves", metavar='"M1, M2"', help="Play these moves first.", show_default=False)]
PlayerText = Annotated[str, typer.Option("--player", metavar="P", help="KIND:key=value,... or a TOML file.")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON objects, one a line, and nothing else.")]
Seed = Annotated[int, typer.Option(help="The seed of everything random.")]
WorkerCount = Annotated[int | None, typer.Option("--workers", help="Threads to use.  [default: all cores]")]
Encoding = Annotated[
    str | None, typer.Option(metavar="NAME", help="Of the files of games, such as cp1251.  [default: it is guessed]")
]
Cluster = Annotated[str | None, typer.Option(metavar="ADDRESS", help="Use the workers of this Dask scheduler.")]

DEFAULT_PLAYER = "best:time=1"


def new_app(summary: str) -> typer.Typer:
    return typer.Typer(
        help=summary,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )


app = new_app("Write a game's rules in Python. Plyforge compiles it, teaches itself to play, and plays you.")


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"plyforge {plyforge.__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    pass


def command(name: str | None = None, group: typer.Typer = app) -> Callable[[F], F]:
    """Add a command. While it runs, `print` goes to standard error, and only `cli.output` reaches standard output."""

    def add(function: F) -> F:
        @functools.wraps(function)
        def guarded(**arguments: Any) -> None:
            handler = logging.StreamHandler(sys.stderr)
            logging.getLogger("plyforge").addHandler(handler)
            try:
                with results_only(), _reading_as(arguments.get("encoding")):
                    function(**arguments)
            except BrokenPipeError:
                raise typer.Exit(PIPE_CLOSED) from None
            except Exception as error:
                if (message := _message(error)) is None:
                    raise
                print(f"Error: {message}", file=sys.stderr)
                raise typer.Exit(BAD_INPUT) from None
            except KeyboardInterrupt:
                resumes = function.__name__ in RESUMING and arguments.get("out")
                print(f"\nStopped.{' The same command goes on from here.' if resumes else ''}", file=sys.stderr)
                raise typer.Exit(INTERRUPTED) from None
            finally:
                logging.getLogger("plyforge").removeHandler(handler)

        group.command(name)(guarded)
        return function

    return add


def _reading_as(encoding: str | None) -> contextlib.AbstractContextManager[None]:
    """A command that reads games declares `encoding`, and need not pass it on."""
    if encoding is None:
        return contextlib.nullcontext()
    from plyforge.records.source import reading_as

    return reading_as(encoding)


def _message(error: Exception) -> str | None:
    """What to tell the user, or None if the fault is ours."""
    if is_out_of_memory(error):
        return OUT_OF_MEMORY
    if isinstance(error, OSError):
        return f"Cannot use {error.filename or 'a file'}: {error.strerror or error}. Mend that, and run again."
    return str(error) if isinstance(error, PlyforgeError) else None
