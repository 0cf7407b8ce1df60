"""A real scheduler and two worker processes, on loopback."""

import os
import runpy
import socket
import subprocess
import sys
from unittest import mock

import pytest
from command_support import SHAPES
from support import CONNECT_FOUR, ROOT, short_runs

import plyforge as pf
from plyforge.arena.match import JOURNAL_FILE, recorded_games
from plyforge.parallel import cluster as remote

loopback_cluster = runpy.run_path(str(ROOT / "benchmarks" / "loopback.py"))["loopback_cluster"]

PLAYERS = "mcts:nodes=50", "alphabeta:depth=3"
GAME = """
from plyforge import Game, number
from pile import SIZE

class Pile(Game):
    taken = number()
    def moves(self):
        yield from (count for count in (1, 2) if self.taken + count <= SIZE)
    def play(self, count):
        self.taken += count
        self.turn = 1 - self.turn
    def result(self):
        return 1 if self.turn else -1

class Bot:
    def choose(self, position):
        return position.moves[0]
"""
SCRIPT = """
import sys, plyforge
print(plyforge.match(Pile, Bot, Bot, 2, openings="none", cluster=sys.argv[1]).points)
"""
# A result that has not been fetched yet dies with its worker, so the bot waits until one game is safe.
CRASHING_BOT = """
import os, pathlib, time

class Crash:
    games = 0
    def choose(self, at):
        self.games += at.ply < 2
        if self.games < 6:
            return at.moves[0]
        journal = pathlib.Path({journal!r})
        give_up = time.monotonic() + 30
        while time.monotonic() < give_up and not (journal.exists() and '"number"' in journal.read_text()):
            time.sleep(0.05)
        os._exit(1)
"""


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster() as running:
        yield running


def games_in(folder):
    return [(game.number, game.codes, game.points, game.nodes) for game in recorded_games(folder)]


def test_a_study_learns_and_plays_on_the_workers(cluster, tmp_path):
    with short_runs():
        (found,) = pf.study(
            f"{CONNECT_FOUR}:rows=4,columns=4", tmp_path, minutes=0.01, cluster=cluster.address
        ).variants
    assert found["games"] >= 4 and found["options"] == {"rows": 4, "columns": 4}


def test_self_play_and_its_model_in_a_match(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run = pf.train(CONNECT_FOUR, "run", games=300, cluster=cluster.address)
    assert run.games == 300 and run.metrics[-1]["positions"] > 3000
    players = "alphabeta:depth=2,eval=run", "random"
    far, near = (pf.match(CONNECT_FOUR, *players, 6, cluster=where) for where in (cluster.address, None))
    assert (far.points, far.nodes_per_move) == (near.points, near.nodes_per_move)


def test_the_local_network_is_fitted_on_the_workers_and_a_stop_changes_nothing(cluster, tmp_path):
    def train(out, **options):
        with short_runs():
            return pf.train(CONNECT_FOUR, tmp_path / out, model="local", games=600, cluster=cluster.address, **options)

    whole = train("whole")
    assert whole.metrics[-1]["loss"] > 0
    control = pf.Control()
    with pytest.raises(pf.StoppedError):
        train("stopped", control=control, progress=lambda share, _words: share > 0 and control.stop())
    assert train("stopped").model.read_bytes() == whole.model.read_bytes()


def test_users_files_travel_and_a_later_edit_counts(cluster, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "pile.py").write_text("SIZE = 5")
    (tmp_path / "mine.py").write_text(GAME)
    bot = "python:path=mine.py:Bot"
    assert pf.match("mine.py", bot, bot, 2, openings="none", cluster=cluster.address).points == (1, -1)

    (tmp_path / "pile.py").write_text("SIZE = 10")
    command = [sys.executable, "-m", "plyforge", "match", "mine.py", bot, bot, "--games", "1", "--openings", "none"]
    assert "+0 =0 -1" in subprocess.check_output([*command, "--cluster", cluster.address], text=True)


def test_a_game_in_a_script_travels(cluster, tmp_path):
    (script := tmp_path / "script.py").write_text(GAME.replace("from pile import SIZE", "SIZE = 7") + SCRIPT)
    environment = os.environ | {"PLYFORGE_CACHE": str(tmp_path / "cache")}  # so the workers compile it themselves
    assert subprocess.check_output([sys.executable, script, cluster.address], env=environment) == b"(1, -1)\n"


def test_a_games_fault_comes_back_with_its_line(cluster):
    faulty = SHAPES.with_name("faulty.py")
    with pytest.raises(pf.GameError, match=r"faulty.py:\d+: IndexError"):
        pf.match(faulty, "random", "random", 2, openings=[pf.position(faulty, "fault=3")], cluster=cluster.address)


def test_the_loss_of_a_worker_then_of_the_scheduler(tmp_path, monkeypatch):
    monkeypatch.setattr(remote, "HEARTBEAT_SECONDS", 0.2)
    pf.match(CONNECT_FOUR, *PLAYERS, 80, out=tmp_path / "near", workers=1)
    with loopback_cluster() as cluster:

        def play(games, victim, share):
            kill = lambda done, _words: done >= share and victim.kill()  # noqa: E731
            pf.match(CONNECT_FOUR, *PLAYERS, games, out=tmp_path / "far", cluster=cluster.address, progress=kill)

        play(60, cluster.workers[0], 0.3)
        assert games_in(tmp_path / "far") == games_in(tmp_path / "near")[:60]
        monkeypatch.setattr(remote, "WORKER_SECONDS", 3)
        monkeypatch.setattr(remote, "CONNECT_SECONDS", 3)
        with pytest.raises(pf.PlyforgeError, match="The cluster failed"):
            play(80, cluster.scheduler, 0)
    pf.match(CONNECT_FOUR, *PLAYERS, 80, out=tmp_path / "far", workers=1)
    assert games_in(tmp_path / "far") == games_in(tmp_path / "near")


def test_no_scheduler(monkeypatch):
    monkeypatch.setattr(remote, "CONNECT_SECONDS", 0.3)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))  # held, and not listening
        for address in (f"tcp://127.0.0.1:{ours.getsockname()[1]}", ""):
            with pytest.raises(pf.PlyforgeError, match="Start `dask scheduler`"):
                pf.match(CONNECT_FOUR, *PLAYERS, 2, cluster=address)


def test_a_task_that_kills_every_worker_ends_in_a_message(tmp_path):
    (bot := tmp_path / "crash.py").write_text(CRASHING_BOT.format(journal=str(tmp_path / JOURNAL_FILE)))
    with mock.patch.dict(os.environ, DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES="0"), loopback_cluster() as cluster:
        with pytest.raises(pf.PlyforgeError, match="killed every worker"):
            pf.match(
                CONNECT_FOUR, f"python:path={bot}", "random", 40, openings="none", out=tmp_path, cluster=cluster.address
            )
    assert games_in(tmp_path)
