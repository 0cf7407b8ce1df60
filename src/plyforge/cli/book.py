"""The book commands."""

import sys
from pathlib import Path
from typing import Annotated

import typer

import plyforge as pf
from plyforge.cli.common import (
    DEFAULT_PLAYER,
    Cluster,
    Encoding,
    Game,
    Json,
    Moves,
    PlayerText,
    PositionText,
    Seed,
    WorkerCount,
    app,
    command,
    new_app,
)
from plyforge.cli.output import emit, progress_bar, table

PLIES = 30

Book = Annotated[Path, typer.Argument(metavar="BOOK", help="The book's file.")]
Side = Annotated[
    str | None,
    typer.Option("--side", "--colour", metavar="SIDE", help="Only this side: 0, 1, or a name such as white."),
]
Name = Annotated[str | None, typer.Option(metavar="TEXT", help="Only the players whose name holds this.")]

books = new_app("Build, inspect, teach and grow opening books.")
app.add_typer(books, name="book")


def _report(json: bool, report: "pf.BookReport", deed: str) -> None:
    size = f"{report.book} has {report.moves:,} moves in {report.positions:,} positions."
    emit(json, report.as_dict(), "\n".join([*map(str, report.skipped), f"{deed} {size}".strip()]))


@command(group=books)
def build(
    game: Game,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Games, and books or .bin files to merge.")],
    out: Annotated[Path, typer.Option(metavar="BOOK", help="The new book; a name in .bin makes a Polyglot file.")],
    plies: Annotated[int, typer.Option(help="How much of each game to take.")] = PLIES,
    min_games: Annotated[int, typer.Option(help="Leave out moves that were played in fewer games.")] = 1,
    min_rating: Annotated[int | None, typer.Option(help="Only the players with at least this rating.")] = None,
    side: Side = None,
    name: Name = None,
    force: Annotated[bool, typer.Option("--force", help="Replace a book that has learned, or another file.")] = False,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Make a book from games and from other books."""
    with progress_bar("Reading") as progress:
        report = pf.book_build(
            game,
            *files,
            out=out,
            plies=plies,
            min_games=min_games,
            min_rating=min_rating,
            side=side,
            name=name,
            force=force,
            progress=progress,
        )
    _report(json, report, f"Used {report.games:,} games, left out {report.left_out:,}." if report.games else "")


def _percent(share: float | None) -> str:
    return "" if share is None else f"{share:.0%}"


@command(group=books)
def show(game: Game, book: Book, position: PositionText = None, moves: Moves = "", json: Json = False) -> None:
    """List a position's book moves, with what was learned and why."""
    shown = pf.position(game, position, moves)
    found = pf.book_show(shown, book)
    rows = [
        (
            each.move,
            "banned" if each.banned else _percent(each.share),
            each.weight,
            each.games,
            _percent(each.score),
            f"{each.learn:+g}" if each.learn else "",
            _percent(each.value),
        )
        for each in found
    ]
    lines = [table(("Move", "Share", "Weight", "Games", "Score", "Learn", "Value"), rows)]
    lines += [f"{each.move}: {reason}" for each in found for reason in each.reasons]
    text = "\n".join(lines) if found else f"The book has no move in {shown.text}."
    emit(json, {"position": shown.text, "moves": [each.as_dict() for each in found]}, text)


@command(group=books)
def learn(
    game: Game,
    book: Book,
    files: Annotated[list[Path], typer.Argument(metavar="FILE...", help="Finished games.")],
    rule: Annotated[
        str | None,
        typer.Option(
            "--rule", "--learn", help="crafty, mchess, lower, romi or buro.  [default: the book's last, else crafty]"
        ),
    ] = None,
    side: Side = None,
    name: Name = None,
    player: Annotated[
        str | None, typer.Option(metavar="P", help="Scores positions.  [default: a quick search]")
    ] = None,
    again: Annotated[bool, typer.Option("--again", help="Also learn from games that it has learned before.")] = False,
    encoding: Encoding = None,
    json: Json = False,
) -> None:
    """Learn from games on record."""
    with progress_bar("Learning") as progress:
        report = pf.book_learn(
            game, book, *files, rule=rule, side=side, name=name, player=player, again=again, progress=progress
        )
    left_out = f" Left out {report.left_out:,}: learned before, without a result, or by other players."
    deed = f"Learned from {report.games:,} games, with {report.changes:,} changes."
    _report(json, report, deed + left_out * bool(report.left_out))


@command(group=books)
def grow(
    game: Game,
    book: Book,
    position: PositionText = None,
    moves: Moves = "",
    player: PlayerText = DEFAULT_PLAYER,
    positions: Annotated[int | None, typer.Option(help="Stop when all runs together have added so many.")] = None,
    minutes: Annotated[
        float | None, typer.Option(help="Stop after this long.  [default: 1, unless --positions]")
    ] = None,
    plies: Annotated[int, typer.Option(help="The longest line.")] = PLIES,
    drop_out: Annotated[float, typer.Option(metavar="CP", help="A mistake of this size costs a line one ply.")] = 10.0,
    seed: Seed = 0,
    workers: WorkerCount = None,
    cluster: Cluster = None,
    json: Json = False,
) -> None:
    """Extend a book, new or old, by search. It can be stopped at any time, and goes on when run again."""
    try:
        with progress_bar("Growing") as progress:
            report = pf.book_grow(
                pf.position(game, position, moves),
                book,
                player,
                positions=positions,
                minutes=minutes,
                plies=plies,
                drop_out=drop_out,
                seed=seed,
                workers=workers,
                cluster=cluster,
                progress=progress,
            )
    except KeyboardInterrupt:
        print("\nWhat has grown is kept, and the same command goes on from here.", end="", file=sys.stderr)
        raise
    _report(json, report, f"Grew by {report.changes:,} positions: {report.reason}.")


@command(group=books)
def export(
    game: Game,
    book: Book,
    out: Annotated[Path, typer.Option(metavar="FILE", help="A Polyglot .bin, a .book, or a file of game records.")],
    json: Json = False,
) -> None:
    """Write a book as a Polyglot file, as a copy, or as its lines."""
    report = pf.book_export(game, book, out)
    emit(json, report.as_dict(), f"Wrote {report.book}, with {report.changes:,} {report.reason}.")


@command(group=books)
def reset(
    game: Game,
    book: Book,
    grown: Annotated[bool, typer.Option("--grown", help="Also forget what `book grow` added.")] = False,
    json: Json = False,
) -> None:
    """Forget what games have taught a book."""
    report = pf.book_reset(game, book, grown=grown)
    _report(json, report, f"Forgot {report.games:,} games.")
