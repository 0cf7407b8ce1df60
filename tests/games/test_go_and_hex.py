"""The Go and Hex of `examples/`."""

import random

import pytest
from support import GO, HEX, package, position

KO = "B9 C9 A8 D8 B7 C7 pass B8 C8"  # Black has just taken B8


def in_step(game, state, seed):
    """Play at random in both, with the same names for the same moves, and give our last position."""
    generator = random.Random(seed)
    at = position(game)
    while not state.is_terminal():
        actions = {state.action_to_string(action).split()[-1].lower(): action for action in state.legal_actions()}
        codes = {at.name_of(code).lower(): code for code in at.codes}
        assert (codes.keys(), at.turn) == (actions.keys(), state.current_player())
        name = generator.choice(sorted(codes))
        at = at.play(codes[name])
        state.apply_action(actions[name])
    return at


@pytest.mark.native_oracle
@pytest.mark.parametrize(("size", "games"), [(9, 20), (19, 1)])
def test_openspiel_agrees_on_go(size, games):
    oracle = package("pyspiel").load_game("go", {"board_size": size, "komi": 7.5, "max_game_length": 2000})
    game = f"{GO}:size={size}"
    scored = 0
    for seed in range(games):
        state = oracle.new_initial_state()
        end = in_step(game, state, seed)
        if state.returns()[0]:  # OpenSpiel calls a draw when a board comes for the second time
            assert end.result == state.returns()[0]
            scored += 1
    assert scored > games / 2


@pytest.mark.native_oracle
@pytest.mark.parametrize(("size", "games"), [(9, 20), (11, 4)])
def test_openspiel_agrees_on_hex(size, games):
    oracle = package("pyspiel").load_game("hex", {"board_size": size})
    game = f"{HEX}:size={size}"
    for seed in range(games):
        state = oracle.new_initial_state()
        assert in_step(game, state, seed).result == state.returns()[0]


def test_a_ko_may_be_retaken_only_after_a_move_elsewhere():
    assert "B8" not in position(GO, moves=KO).moves
    assert "B8" in position(GO, moves=f"{KO} J1 J2").moves


def test_suicide_is_no_move():
    assert "A1" not in position(GO, moves="A2 pass B1").moves


@pytest.mark.parametrize(("moves", "result"), [("", -1), ("E5", 1), ("E5 A1", -1)])
def test_two_passes_score_the_board_as_it_stands(moves, result):
    assert position(GO, moves=f"{moves} pass pass").result == result


def test_boards_are_shown_with_the_names_of_their_points():
    go = str(position(GO, moves="J9 A1")).splitlines()
    assert [go[0], go[1], go[9]] == ["   A B C D E F G H J", " 9 . . . . . . . . X", " 1 O . . . . . . . ."]
    rows = str(position(HEX, moves="i1 a2")).splitlines()
    assert rows[:3] == ["  a b c d e f g h i", " 1 . . . . . . . . X", "  2 O . . . . . . . ."]
