"""Games in many styles compile, agree with their uncompiled runs, and follow the contract."""

import copy
import pickle

import numpy as np
import pytest
from command_support import NIM, RACE, SHAPES, TIC_TAC_TOE
from support import CONNECT_FOUR

import plyforge as pf

NAMES = "TicTacToe Nim Misere Hex Breakthrough DotsAndBoxes Auction LoadedRace Chase".split()


def plain_perft(game, depth):
    leaves = 0
    for move in game.moves():
        child = copy.copy(game)
        child.play(move)
        leaves += plain_perft(child, depth - 1) if depth > 1 else 1
    return leaves


@pytest.mark.parametrize("name", NAMES)
def test_compiled_as_python(name):
    start = pf.position(f"{SHAPES}:{name}")
    depth = 1 if name == "Auction" else 3
    assert pf.check(start.rules, seconds=0.2).positions > 0
    assert pf.perft(start, depth).leaves == plain_perft(start.game, depth)
    later = start.play(start.codes[-1])
    assert pf.position(start, later.text) == later


def test_known_counts_and_values():
    assert pf.perft(TIC_TAC_TOE, 9).leaves == 127_872
    drawn, won = (pf.analyse(game, "alphabeta:depth=12") for game in (TIC_TAC_TOE, NIM))
    assert (drawn.value, drawn.exact, won.move, won.value) == (0, True, "take2", 1)
    assert pf.analyse(f"{SHAPES}:Misere", "alphabeta:depth=12").value == -1


def test_huge_moves_reach_the_search_whole():
    second = pf.position(f"{SHAPES}:Auction").after(2**63 - 1)
    answer = pf.analyse(second, "alphabeta:depth=1")
    assert len(second.moves) == 5000
    assert answer.code > 2**62 and second.after(answer.move).result == -1


def test_weighted_chance():
    gamble = pf.position(RACE).after(1)
    assert (gamble.turn, gamble.probabilities) == (pf.CHANCE, [0.5, 0.1, 0.4])
    assert "turn=chance" in gamble.text


def test_a_third_repetition_draws_whatever_the_unhashed_fields():
    start = pf.position(f"{SHAPES}:Chase")
    second = start.after(1, 4, 0, 3)
    assert second == start and hash(second) == hash(start) and second.identity == start.identity
    assert second.text != start.text and not second.over
    assert second.after(1, 4, 0, 3).result == 0
    assert pf.position(start, "place=0,3 plies=30").result == 0


def test_check_says_which_game_allocates():
    assert pf.check(TIC_TAC_TOE, seconds=0.05).allocates
    assert not pf.check(CONNECT_FOUR, seconds=0.05).allocates


def test_a_position_keeps_its_history_through_pickle():
    position = pf.position(NIM, moves="TAKE1, take3")
    restored = pickle.loads(pickle.dumps(position))
    assert restored == position and restored.history == ["take1", "take3"]


@pytest.mark.parametrize("text", ["", "board=1", "board=000000003", "turn=7", "bord=000000000", "board=00000000x"])
def test_bad_position_text(text):
    with pytest.raises(pf.PositionError, match="The start is written"):
        pf.position(TIC_TAC_TOE, text)


class Smoothed(pf.Game):
    row = pf.numbers(4)

    def moves(self):
        return [] if np.convolve(self.row, [1, 1]).max() > 3 else range(4)

    def play(self, index):
        self.row[index] += 1

    def result(self):
        return 1


class WithRecords(Smoothed):
    def result(self):
        return np.ones(1, [("points", int)])["points"].sum()


def test_check_says_what_python_runs_for_compiled_code():
    report = pf.check(Smoothed, seconds=0.05)
    assert report.compiled and "numpy.convolve" in str(report)


def test_a_rare_use_of_numpy_runs_as_python_with_a_warning(caplog):
    assert not pf.check(WithRecords, seconds=0.05).compiled
    assert f"{__file__}:{WithRecords.result.__code__.co_firstlineno + 1}: " in caplog.text
