"""One to eight players, and chance in a game of any size."""

import random

import pytest
from family_support import ROLIT, TILES, Pebbles, Rerolls, make_pig
from support import package, random_line

import plyforge as pf

NEXT = {0: pf.CHANCE, 1: pf.CHANCE, pf.CHANCE: 1}


class Mixed(pf.Game):
    """As one could write when chance was 2 in every game."""

    players = ("a table", "of its own")
    steps = pf.number()
    last = pf.number(high=2)

    def moves(self):
        if self.steps < 6:
            yield from range(3 if self.turn == 2 else 2 if self.turn < pf.CHANCE else 1)

    def play(self, move):
        self.steps += 1 + (self.last == pf.CHANCE) * (pf.CHANCE != self.turn)
        self.last = self.turn
        self.turn = 2 if self.steps == 1 else NEXT[self.turn]

    def result(self):
        return 1


def test_two_players_may_still_write_chance_as_2():
    assert pf.check(Mixed, seconds=0.05).has_chance
    rolling = pf.position(Mixed, moves="0")
    assert rolling.turn == pf.CHANCE and rolling.turn == 2 and rolling.state[0] == 2
    assert {pf.CHANCE: "dice"}[rolling.turn] == ["X", "O", "dice"][rolling.turn] == "dice"
    assert rolling.text.startswith("turn=chance") and len(rolling.moves) == 3


@pytest.mark.parametrize("players", [3, 8])
def test_in_a_larger_game_2_is_a_player(players):
    game = pf.game(make_pig, players=players)
    line = random_line(game, 1, 2000)
    assert {each.turn for each in line} == {*range(players), pf.CHANCE}
    assert all(pf.position(game, each.text) == each for each in line)
    assert all((pf.show(each)["turn"] == "chance") == (len(each.probabilities) == 6) for each in line)
    assert len(line[-1].result) == players and max(line[-1].result) == 1


@pytest.mark.parametrize("game", [Pebbles, Rerolls, ROLIT, TILES, type("Python", (Pebbles,), {"compiled": False})])
def test_they_pass_the_check(game):
    assert pf.check(game, seconds=0.1).players in (1, 3)


@pytest.mark.native_oracle
@pytest.mark.parametrize("players", [3, 5])
def test_pig_agrees_with_open_spiel(players):
    theirs = package("pyspiel").load_game("pig", {"players": players, "winscore": 20})
    game = pf.game(make_pig, players=players)
    generator = random.Random(0)
    for _ in range(100):
        state = theirs.new_initial_state()
        position = pf.position(game)
        while not state.is_terminal():
            assert list(position.codes) == state.legal_actions()
            assert position.turn == (pf.CHANCE if state.is_chance_node() else state.current_player())
            move = generator.choice(position.codes)
            state.apply_action(move)
            position = position.play(move)
        assert position.result == pytest.approx(state.returns())


def test_2048_slides_and_merges():
    start = pf.position(TILES, "turn=0 board=1,1,2,2/3,0,3,3/0,0,0,0/1,2,1,2 score=100000")
    slid = start.after("left").game
    assert slid.board.tolist() == [[2, 3, 0, 0], [4, 3, 0, 0], [0, 0, 0, 0], [1, 2, 1, 2]]
    assert slid.score == 100_028


def faulty(**members):
    return type("Faulty", (Pebbles,), members)


def too_short(self):
    return 1, 0


def just_one(self):
    return 1


def fourth_player(self, move):
    self.turn = 3


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"result": too_short}, r"tuple of 3 numbers.*\(1, 0\)"),
        ({"result": just_one}, "tuple of 3 numbers"),
        ({"play": fourth_player}, "Use 0 to 2 or plyforge.CHANCE"),
        ({"players": 9}, "from 1 to 8"),
        ({"player_names": ("A", "B")}, "3 names"),
    ],
)
def test_a_class_that_miscounts_its_players_gets_one_error(members, words):
    with pytest.raises(pf.GameError, match=words):
        pf.position(faulty(**members))


def test_a_fault_that_only_compiled_code_meets_is_explained_too():
    class Late(Pebbles):
        def result(self):
            return (1, 0) if self.hands[0] == 99 else (1, 0, 0)

    with pytest.raises(pf.GameError, match="tuple of 3 numbers"):
        _ = pf.position(Late, "turn=0 hands=99,0,0").result
