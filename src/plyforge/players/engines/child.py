"""An engine's process: finding it, talking to it in lines with deadlines, and ending it."""

from __future__ import annotations

import collections
import contextlib
import json
import os
import queue
import shlex
import shutil
import subprocess
import sys
import threading
import time
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import IO

from plyforge.errors import PlyforgeError
from plyforge.search.agent import ForfeitError

GAMES_FOLDERS = os.pathsep.join(["/usr/games", "/usr/local/games"])
SUPERVISOR = Path(__file__).with_name("supervisor.py")
LONGEST_LINE = 1 << 16
MOST_UNREAD = 1000  # lines; an engine that writes more waits for us
POLL_SECONDS = 0.02  # between looks at whether to give up
SECONDS_TO_END = 5


def find_program(name: str) -> str | None:
    name = os.path.expanduser(name)
    return shutil.which(name) or shutil.which(name, path=GAMES_FOLDERS)


def command_words(cmd: str) -> list[str]:
    """As a shell would split it, with the program's full path first."""
    if "\0" in cmd:
        raise PlyforgeError(f"The engine's command {cmd!r} holds a null character. Remove it.")
    lexer = shlex.shlex(cmd, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if sys.platform == "win32":
        lexer.escape = ""  # a backslash is part of a path
    try:
        words = [cmd] if os.path.isfile(cmd) else list(lexer)
    except ValueError as error:
        raise PlyforgeError(f"Cannot read the engine's command {cmd!r}: {str(error).lower()}.") from None
    if not words:
        raise PlyforgeError("The engine's command is empty. Give its program as cmd.")
    if program := find_program(words[0]):
        return [os.path.abspath(program), *words[1:]]
    if os.path.isfile(words[0]):
        raise PlyforgeError(
            f"Cannot start {words[0]!r}. Make it executable and write its folder too, or put its interpreter first."
        )
    raise PlyforgeError(
        f"Cannot start the engine: there is no program {words[0]!r} on PATH or in the games folder. "
        "Install it, or give its full path as cmd, in quotes if it has spaces."
    )


def _read(pipe: IO[bytes], keep: Callable[[str], None]) -> None:
    with contextlib.suppress(OSError), pipe:
        while line := pipe.readline(LONGEST_LINE):
            if text := line.decode(errors="replace").strip():
                keep(text)


def _end(process: subprocess.Popen[bytes], closed: threading.Event) -> None:
    closed.set()
    assert process.stdin
    with contextlib.suppress(OSError):
        process.stdin.close()
    try:
        process.wait(SECONDS_TO_END)
    except subprocess.TimeoutExpired:
        process.terminate()


class Child:
    """A failure raises ForfeitError, whose text is written to follow the engine's name."""

    def __init__(self, words: list[str], variables: Mapping[str, str] | None = None) -> None:
        pipe = subprocess.PIPE
        try:
            # In a session of its own, so that a signal to all of our group leaves it to do its work.
            process = subprocess.Popen(
                [sys.executable, "-I", "-S", str(SUPERVISOR)],
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env={**os.environ, **(variables or {})},
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise ForfeitError(f"could not be started: {error}") from None
        self._process = process
        # The threads must not refer to `self`, or an abandoned engine would never be finalised.
        closed = threading.Event()
        self.close = weakref.finalize(self, _end, process, closed)
        lines: queue.Queue[str | None] = queue.Queue(MOST_UNREAD)
        self._lines = lines
        self._last_line = ""
        self._last_errors: collections.deque[str] = collections.deque(maxlen=2)

        def keep(line: str | None) -> None:
            while not closed.is_set():
                with contextlib.suppress(queue.Full):
                    return lines.put(line, timeout=POLL_SECONDS)

        def read_output() -> None:
            assert process.stdout
            _read(process.stdout, keep)
            keep(None)

        keep_error = self._last_errors.append
        self._error_reader = threading.Thread(target=_read, args=(process.stderr, keep_error), daemon=True)
        self._error_reader.start()
        threading.Thread(target=read_output, daemon=True).start()
        self.send(json.dumps(words))

    def send(self, *lines: str) -> None:
        """It cannot block, as the supervisor always reads. A death shows at the next read."""
        if not all(line.isprintable() for line in lines):
            raise PlyforgeError(f"An engine's command must be one line of plain text, unlike {lines!r}.")
        assert self._process.stdin
        with contextlib.suppress(OSError, ValueError):
            self._process.stdin.write("".join(f"{line}\n" for line in lines).encode())
            self._process.stdin.flush()

    def poll(self) -> str:
        """The next line that is not blank, or nothing if none comes in a moment."""
        try:
            line = self._lines.get(timeout=POLL_SECONDS)
        except queue.Empty:
            return ""
        if line is None:
            self.close()
            self._error_reader.join(1)
            raise ForfeitError(f"exited with status {self._process.returncode}{self._last_output()}")
        self._last_line = line
        return line

    def until(
        self, wanted: Callable[[str], bool], what: str, seconds: float, give_up: Callable[[], bool] = bool
    ) -> list[str]:
        """The lines up to and including a wanted one, which is the answer to `what`."""
        deadline = time.monotonic() + seconds
        lines: collections.deque[str] = collections.deque(maxlen=MOST_UNREAD)
        while True:
            if line := self.poll():
                lines.append(line)
                if wanted(line):
                    return list(lines)
            if time.monotonic() > deadline:
                raise self.timed_out(what, seconds)
            if give_up():
                raise ForfeitError("was stopped before it answered")

    def timed_out(self, what: str, seconds: float) -> ForfeitError:
        return ForfeitError(
            f"did not answer `{what}` within {seconds:.3g} s (the player's `timeout` allows more){self._last_output()}"
        )

    def _last_output(self) -> str:
        said = " ".join(self._last_errors.copy()) or self._last_line
        return f"; it last said {said[:200]!r}" if said else ""
