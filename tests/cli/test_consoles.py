"""Terminals, pipes and shells that are not those of Linux."""

import json
import os
import subprocess
import sys

import pytest

from plyforge.cli import output


def run_in(encoding, *arguments, typed=b""):
    environment = os.environ | {"PYTHONIOENCODING": encoding}
    command = [sys.executable, "-m", "plyforge", *arguments]
    return subprocess.run(command, input=typed, env=environment, capture_output=True, check=True).stdout


def test_a_board_is_shown_in_an_encoding_that_lacks_its_pieces():
    assert b"rnbakabnr" in run_in("cp1252", "show", "xiangqi")


def test_bytes_that_are_no_text_are_only_a_mistyped_move():
    played = run_in("utf-8", "play", "checkers", "--player", "random", "--json", typed=b"\xff\x81\n11-15\nquit\n")
    assert json.loads(played)["history"][0] == "11-15"


@pytest.mark.parametrize(
    "platform, line",
    [("linux", r"play 'my game.py' 'eval=runs\a'"), ("win32", r'play "my game.py" eval=runs\a')],
)
def test_a_command_to_copy_is_quoted_for_the_system(platform, line, monkeypatch):
    monkeypatch.setattr(sys, "platform", platform)
    assert output.command_line(["play", "my game.py", r"eval=runs\a"]) == line
