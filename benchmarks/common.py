"""What the benchmark commands share: choosing rows, and printing each as it is done."""

import argparse
import fnmatch
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from plyforge import PlyforgeError
from plyforge.cli.output import results_only, say, table

HERE = Path(__file__).resolve().parent
CONNECT_FOUR = str(HERE.parent / "examples" / "connect_four.py")
PLYFORGE = [sys.executable, "-m", "plyforge"]


def parser_for(summary: str, names: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=summary, epilog=f"Rows: {', '.join(names)}.")
    parser.add_argument("rows", nargs="*", metavar="ROW", help="a row's name, or a pattern such as '*chess*'")
    return parser


def chosen(parser: argparse.ArgumentParser, patterns: list[str], names: Iterable[str]) -> list[str]:
    known = list(names)
    for pattern in patterns:
        if not fnmatch.filter(known, pattern):
            parser.error(f"no row is called {pattern}. Choose from: {', '.join(known)}")
    return [name for name in known if any(fnmatch.fnmatch(name, pattern) for pattern in patterns or ["*"])]


def verdict(met: bool | None) -> str:
    return {True: "met", False: "MISSED", None: ""}[met]


def report(header: Sequence[str], names: list[str], measure: Callable[[str], Sequence[str]]) -> int:
    """Print the table, and give the exit status. A row that cannot be measured does not stop the others."""
    rows = []
    failed = False
    with results_only():
        for name in names:
            try:
                rows.append([name, *measure(name)])
                print(*rows[-1], sep="  ", file=sys.stderr, flush=True)
            except (PlyforgeError, ImportError) as error:
                print(f"{name} was not measured: {error}", file=sys.stderr, flush=True)
                rows.append([name, *["-"] * (len(header) - 2), "not measured"])
                failed = True
        say(table(header, rows))
    return int(failed)
