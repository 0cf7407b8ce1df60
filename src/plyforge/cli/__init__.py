"""The `plyforge` command. A command's module imports the library only when it runs, so `--help` is quick."""

from __future__ import annotations

from collections.abc import Sequence
from importlib import import_module

# The modules that add commands, in the order of the help.
MODULES = (
    "inspect",
    "analyse",
    "solve",
    "study",
    "train",
    "match",
    "tournament",
    "tune",
    "play",
    "serve",
    "engines",
    "records",
    "agree",
    "book",
    "memory",
    "reproduce",
    "bench",
)


def main(arguments: Sequence[str] | None = None) -> None:
    from plyforge.cli.common import app

    for module in MODULES:
        import_module(f"plyforge.cli.{module}")
    app(arguments, prog_name="plyforge")
