"""A fault cannot unwind through a search, so the search's limits must notice it."""

import threading

import pytest
from support import CONNECT_FOUR, position

import plyforge as pf
from plyforge.jit import Struct, entry
from plyforge.jit.limits import Control, Limits
from plyforge.search.agent import Request


class Trap(pf.Game):
    """Random games never repeat a move twelve times, but a depth-first search does so at once."""

    plies = pf.number()
    repeats = pf.number()
    last = pf.number()
    ratio = pf.number()

    def moves(self):
        if self.plies < 60:
            yield from range(8)

    def play(self, move):
        self.repeats = self.repeats + 1 if move == self.last else 0
        self.last = move
        self.ratio = 12 // (12 - self.repeats)
        self.plies += 1
        self.turn = 1 - self.turn

    def result(self):
        return 1 if self.last % 2 else -1


def test_a_search_that_would_never_end_stops_at_the_fault():
    with pytest.raises(pf.GameError, match="ZeroDivisionError"):
        pf.analyse(Trap, "minimax:depth=30")


def test_so_does_perft():
    with pytest.raises(pf.GameError, match="ZeroDivisionError"):
        pf.perft(Trap, 25)


def test_so_does_training(tmp_path):
    with pytest.raises(pf.GameError, match="ZeroDivisionError"):
        pf.train(Trap, tmp_path, method="samuel", games=1, settings={"depth": 30, "opening": 0})


def test_a_fault_in_another_game_stops_nothing():
    def fail_elsewhere(_analysis):
        with pytest.raises(pf.GameError):
            pf.perft(Trap, 25)

    start = position(CONNECT_FOUR)
    with pf.player("alphabeta").start(start.rules) as seat:
        assert seat.think(start, Request(depth=8, report=fail_elsewhere)).depth == 8


class Watcher(Struct):
    limits: Limits

    @entry
    def spin(self, nodes: int) -> None:
        while self.limits.nodes < nodes and not self.limits.stopped:
            self.limits.nodes += 1
            self.limits.poll()


def test_a_deadline_that_is_moved_by_another_thread_is_never_seen_half_written():
    watcher = Watcher(limits=Limits())
    watcher.spin(0)
    control = Control()
    with watcher.limits.running(control=control):
        thread = threading.Thread(target=watcher.spin, args=(3_000_000,))
        watcher.limits.hears_signals = False
        thread.start()
        while thread.is_alive():
            control.stop_after(1000)
    assert watcher.limits.nodes == 3_000_000
