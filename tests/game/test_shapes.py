"""Games in many styles compile, agree with their uncompiled runs, and follow the contract."""

import copy
import pickle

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
    start, depth = pf.position(f"{SHAPES}:{name}"), 1 if name == "Auction" else 3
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
    assert "allocate" in str(pf.check(TIC_TAC_TOE, seconds=0.05))
    assert not pf.check(CONNECT_FOUR, seconds=0.05).allocates


def test_a_position_keeps_its_history_through_pickle():
    position = pf.position(NIM, moves="TAKE1, take3")
    restored = pickle.loads(pickle.dumps(position))
    assert restored == position and restored.history == ["take1", "take3"]


@pytest.mark.parametrize("text", ["", "board=1", "board=000000003", "turn=7", "bord=000000000", "board=00000000x"])
def test_bad_position_text(text):
    with pytest.raises(pf.PositionError, match="The start is written"):
        pf.position(TIC_TAC_TOE, text)
