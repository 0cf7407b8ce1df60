"""Running the command, in this process or in a fresh one."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from collections import namedtuple
from unittest import mock

import pytest
from support import ROOT

from plyforge.cli import main

SHAPES = ROOT / "tests" / "game" / "games" / "shapes.py"
NIM, TIC_TAC_TOE, RACE = (f"{SHAPES}:{name}" for name in ("Nim", "TicTacToe", "LoadedRace"))
PATIENCE = 240  # seconds; it only keeps a broken test from hanging

Ended = namedtuple("Ended", "code out err")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


def run(*arguments, typed=""):
    out, err = io.StringIO(), io.StringIO()
    with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err), mock.patch("sys.stdin", io.StringIO(typed)):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
    return Ended(ended.value.code, out.getvalue(), err.getvalue())


def objects(*arguments, typed=""):
    """What the command prints with --json. It must succeed, and print nothing else."""
    ended = run(*arguments, "--json", typed=typed)
    assert ended.code == 0, ended.err
    return [json.loads(line) for line in ended.out.splitlines()]


@contextlib.contextmanager
def started(*arguments, prelude="pass", **variables):
    """The command in a fresh process, after the Python in `prelude`."""
    hearing = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)"  # even under nohup
    command = [sys.executable, "-c", f"{hearing}; {prelude}; from plyforge.cli import main; main()", *arguments]
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([str(word) for word in command], env=environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def end_of(process):
    out, err = process.communicate(timeout=PATIENCE)
    return Ended(process.returncode, out, err)


def run_fresh(*arguments, **options):
    with started(*arguments, **options) as process:
        return end_of(process)


def wait_until(process, condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert process.poll() is None, process.stderr.read()
        assert time.monotonic() < deadline
        time.sleep(0.02)


def interrupt(process):
    process.send_signal(signal.SIGINT)
    return end_of(process)


def disk_of(size):
    """A prelude after which no file can grow past so many bytes."""
    return f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({size}, {size}))"


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}
