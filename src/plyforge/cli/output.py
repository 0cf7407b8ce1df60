"""Results go to standard output. Progress, and whatever players and games print, go to standard error."""

from __future__ import annotations

import contextlib
import io
import json
import os
import re
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

QUIET_SECONDS = 10.0  # between lines of progress, where there is no terminal

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_results: list[TextIO] = []


def results() -> TextIO:
    """The real standard output."""
    return _results[-1] if _results else sys.stdout


@contextlib.contextmanager
def results_only() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        stream = sys.stdout
        if stream is sys.__stdout__ and isinstance(stream, io.TextIOWrapper):  # child processes and C print too
            stream.flush()
            kept = os.dup(1)
            stream = stack.enter_context(open(kept, "w", encoding=stream.encoding, errors="replace"))
            os.dup2(2, 1)
            stack.callback(os.dup2, kept, 1)
            stack.callback(sys.stdout.flush)
        _results.append(stream)
        stack.callback(_results.pop)
        stack.enter_context(contextlib.redirect_stdout(sys.stderr))
        yield


def say(text: object = "") -> None:
    """Print for people. Text from files cannot steer the terminal."""
    print(_CONTROLS.sub("\ufffd", str(text)), file=results(), flush=True)


def command_line(words: Sequence[str]) -> str:
    """A command to copy, quoted for this system's shells."""
    return subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)


def emit(as_json: bool, content: Mapping[str, Any], text: object) -> None:
    say(json.dumps(content, allow_nan=False) if as_json else text)


def table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> str:
    """Columns of text. The first `left` are flush left, and the rest flush right."""
    lines = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[at]) if at < left else cell.rjust(widths[at]) for at, cell in enumerate(line)
        ).rstrip()
        for line in lines
    )


@contextlib.contextmanager
def progress_bar(title: str) -> Iterator[Callable[[float, str], None]]:
    """Gives a function that takes the share done and a few words."""
    if not sys.stderr.isatty():
        last = time.monotonic()

        def write_line(share: float, words: str) -> None:
            nonlocal last
            if time.monotonic() - last >= QUIET_SECONDS:
                last = time.monotonic()
                print(f"{title}: {share:.0%}, {words}", file=sys.stderr, flush=True)

        yield write_line
        return
    from rich import console, progress

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    texts = (progress.TextColumn(text, markup=False) for text in ("{task.description}", "{task.fields[words]}"))
    screen = console.Console(stderr=True)
    with progress.Progress(
        next(texts), *columns, next(texts), console=screen, transient=True, refresh_per_second=4
    ) as bar:
        task = bar.add_task(title, total=1.0, words="getting ready")
        yield lambda share, words: bar.update(task, completed=share, words=words)
