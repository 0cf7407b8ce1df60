"""Engines that cannot start, hang, die or cheat."""

import shlex
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from support import position

from plyforge import PlyforgeError
from plyforge.arena.match import match
from plyforge.games import load_rules
from plyforge.players.player import player
from plyforge.search.agent import ForfeitError

FAKE = Path(__file__).with_name("fake_engine.py")
GAMES = {"uci": "chess", "gtp": "othello"}


@pytest.fixture
def log(tmp_path):
    return tmp_path / "a log"


def command(fault, log):
    return shlex.join([sys.executable, "-S", str(FAKE), fault, str(log)])


def fake(kind, fault, log, **settings):
    return player(kind, cmd=command(fault, log), **settings).start(load_rules(GAMES[kind]))


def pids(log):
    return [int(line[4:]) for line in log.read_text().splitlines() if line.startswith("pid ")]


def running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.mark.parametrize(
    "game, text, message",
    [
        ("chess", "uci", "needs its command"),
        ("chess", "uci:cmd=no-such-engine", "no program 'no-such-engine'"),
        ("chess", f"uci:cmd={FAKE}", "Make it executable"),
        ("chess", f"uci:cmd={sys.executable} -c 'exit(\"no net\")'", "exited with status 1; it last said 'no net'"),
        ("chess", "uci:cmd=x,timeout=0", "more than 0"),
        ("chess", "gtp:cmd=x", "plays othello, Go or Hex, not chess"),
        ("othello", "uci:cmd=x", "plays chess or xiangqi"),
        ("backgammon", "gnubg:plies=9", "from 0 to 4"),
        ("backgammon", f"gnubg:cmd={sys.executable} -c pass", "exited with status 0"),
    ],
)
def test_an_engine_that_cannot_start_is_a_clear_error(game, text, message):
    with pytest.raises(PlyforgeError, match=message):
        player(text).start(load_rules(game))


@pytest.mark.parametrize("kind", GAMES)
def test_a_failed_handshake_is_an_error_and_leaves_no_process(kind, log):
    with pytest.raises(PlyforgeError, match="did not answer"):
        fake(kind, "mute", log, timeout=1)
    assert not any(map(running, pids(log)))


@pytest.mark.parametrize(
    "kind, fault, limit, message",
    [
        *((kind, "die", "time", "out of cheese") for kind in GAMES),
        *((kind, "illegal", "time", "illegal move") for kind in GAMES),
        *((kind, "hang", "depth", "did not answer") for kind in GAMES),
        ("uci", "garbage", "time", "illegal move"),
        ("uci", "flood", "depth", "did not answer"),
        ("uci", "idle", "time", "did not answer"),
    ],
)
def test_a_fault_forfeits_and_the_next_game_has_a_new_process(kind, fault, limit, message, log):
    start = position(GAMES[kind])
    with fake(kind, fault, log, **{limit: 1 if limit == "depth" else 0.01}) as seat:
        seat.agent.timeout = 0.3
        with pytest.raises(ForfeitError, match=message):
            seat.think(start)
        assert eventually(lambda: not any(map(running, pids(log))))
        seat.agent.timeout = 30
        seat.new_game(1)
        assert seat.think(start).move in ("e2e4", "f5")
    assert not any(map(running, pids(log)))


def test_a_match_counts_the_forfeits_and_goes_on(log):
    result = match("chess", player("uci", cmd=command("die", log)), "random", 2, openings="none", workers=1)
    assert (result.games, result.forfeits, len(pids(log))) == (2, (2, 0), 2)


def test_an_engine_that_ignores_its_limit_is_stopped_and_its_line_is_checked(log):
    with fake("uci", "heedless", log, nodes=100) as seat:
        analysis = seat.think(position("chess"))
    assert (analysis.pv, analysis.value, analysis.nodes, analysis.depth) == (["e2e4", "e7e5"], 0.31, 99999, 9)


@pytest.mark.parametrize(
    "setting", [{"option.Book File": f"a{mark}go"} for mark in "\n\r\0\u2028"] + [{"option.a\ngo": "1"}]
)
def test_text_cannot_become_a_command(setting, log):
    with pytest.raises(PlyforgeError, match="option"):
        fake("uci", "none", log, **setting)
    assert "go" not in log.read_text().split()


def test_options_are_set_again_after_a_restart(log):
    with fake("uci", "die", log, **{"option.book_file": "my book; $HOME"}) as seat:
        with pytest.raises(ForfeitError):
            seat.think(position("chess"))
        seat.new_game(1)
    assert log.read_text().count("setoption name Book File value my book; $HOME\n") == 2


def test_a_gtp_engine_that_cannot_be_given_a_position_says_so(log):
    with fake("gtp", "none", log) as seat, pytest.raises(PlyforgeError, match="moves from the start"):
        seat.think(position("othello", position("othello", moves="f5").text))


def test_a_hung_engine_and_its_child_end_when_we_are_killed(log):
    script = (
        "import sys, time; from plyforge.players.engines.child import Child, command_words;"
        "child = Child(command_words(sys.argv[1])); child.send('go'); time.sleep(60)"
    )
    with subprocess.Popen([sys.executable, "-c", script, command("hang", log)]) as parent:
        started = eventually(lambda: log.exists() and len(pids(log)) == 2)
        family = [process.pid for process in psutil.Process(parent.pid).children(recursive=True)]
        parent.kill()
    assert started and set(pids(log)) < set(family)
    assert eventually(lambda: not any(map(running, family)))
