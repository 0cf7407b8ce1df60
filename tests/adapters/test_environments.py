"""PettingZoo and Gymnasium, by their own tests and against `Position`."""

import random
import sys

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.wrappers.vector import RecordEpisodeStatistics
from pettingzoo.test import api_test, seed_test
from support import CONNECT_FOUR, EXAMPLES, HEX, PIG

import plyforge as pf

ROLIT, PUZZLE = (str(EXAMPLES / name) for name in ("rolit.py", "twenty_forty_eight.py"))
GAMES = [CONNECT_FOUR, PIG, f"{HEX}:size=4", ROLIT, PUZZLE, "checkers", "backgammon:cube=true"]
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # the peers' advice, such as that a mask is all zeros


class Corridor(pf.Game):
    """Random games never get far, so they never see the moves at its end."""

    place = pf.number()

    def moves(self):
        if self.place == 40:
            yield from range(100, 103)
        elif 0 <= self.place < 40:
            yield from (0, 1)

    def play(self, move):
        self.place = self.place + 1 if move == 1 else -1
        self.turn = 1 - self.turn

    def result(self):
        return 1 if self.turn else -1


def legal(mask, generator):
    return generator.choice(mask.nonzero()[0].tolist())


@pytest.mark.parametrize("game", GAMES)
def test_pettingzoos_own_tests(game):
    api_test(pf.pettingzoo_env(game), 100)
    seed_test(lambda: pf.pettingzoo_env(game), 50)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize("opponent", [None, "mcts:nodes=3"])
def test_gymnasiums_own_test(game, opponent):
    check_env(pf.gymnasium_env(game, opponent, side=None, render_mode="ansi"))


@pytest.mark.parametrize("game", [*GAMES, "chess"])
def test_masks_ends_and_rewards_are_those_of_the_position(game):
    env = pf.pettingzoo_env(game)
    generator = random.Random(0)
    for seed in range(3):
        env.reset(seed=seed)
        earned = dict.fromkeys(env.agents, 0.0)
        for agent in env.agent_iter():
            observation, reward, is_over, _, _ = env.last()
            earned[agent] += reward
            at = env.position
            names = env.action_names()
            assert is_over == at.over and sorted(names.values()) == sorted(at.moves)
            assert observation["action_mask"].nonzero()[0].tolist() == list(names)
            action = None if is_over else legal(observation["action_mask"], generator)
            env.step(action)
            assert is_over or (agent, env.position.history[at.ply]) == (f"player_{at.turn}", names[action])
        expected = at.result if at.rules.players > 2 else (at.result, -at.result)[: at.rules.players]
        assert tuple(earned.values()) == pytest.approx(expected)


def test_a_repetition_ends_the_game():
    env = pf.pettingzoo_env("chess", render_mode="svg")
    env.reset()
    for name in ["g1f3", "g8f6", "f3g1", "f6g8"] * 2:
        assert not any(env.terminations.values())
        env.step(next(action for action, each in env.action_names().items() if each == name))
    assert all(env.terminations.values()) and not any(env.rewards.values()) and env.render().startswith("<svg")


def test_small_integers_are_their_own_actions_and_cells_are_planes():
    env = pf.pettingzoo_env(CONNECT_FOUR)
    env.reset()
    env.step(3)
    seen = env.observe("player_0")["observation"]
    board = np.asarray(env.position.game.board).ravel()
    assert env.action_space("player_0").n == 7 and env.position.last_code == 3
    assert seen[: 3 * 42].reshape(3, 42).argmax(axis=0).tolist() == board.tolist() and seen[-4:].tolist() == [
        0,
        1,
        1,
        0,
    ]


def test_moves_that_were_never_seen_borrow_numbers():
    def walk(env):
        env.reset()
        for _ in range(40):
            env.step(1)
        return env.action_names()

    with pytest.raises(pf.PlyforgeError, match="actions=4"):
        walk(pf.pettingzoo_env(Corridor))
    assert sorted(walk(pf.pettingzoo_env(Corridor, actions=4)).values()) == ["100", "101", "102"]


def test_an_illegal_action_loses_and_nonsense_is_refused():
    env = pf.gymnasium_env("othello")
    with pytest.raises(pf.PlyforgeError, match="reset"):
        env.step(0)
    env.reset(seed=0)
    for nonsense in (-1, 10**6, 1.5, "a1", None):
        with pytest.raises(pf.PlyforgeError, match="whole number"):
            env.step(nonsense)
    _, reward, is_over, _, info = env.step(0)
    assert (reward, is_over, info["illegal_action"]) == (-64, True, True)
    assert env.step(0)[1:3] == (0, True)


@pytest.mark.parametrize(("opponent", "least", "most"), [(None, 0.35, 0.65), ("alphabeta:depth=4", 0, 0.1)])
def test_the_vector_plays_the_opponent_and_begins_again(opponent, least, most):
    env = RecordEpisodeStatistics(pf.gymnasium_vector_env(CONNECT_FOUR, 16, opponent, side=None), 1000)
    generator = np.random.default_rng(0)
    observations, info = env.reset(seed=0)
    assert set(observations[:, -1]) == {0, 1}
    for _ in range(150):
        observations, rewards, ended, _, info = env.step(
            (info["action_mask"] * (1 + generator.random((16, 7)))).argmax(1)
        )
        assert observations in env.observation_space and not rewards[~ended].any() and not info["illegal_action"].any()
    assert len(env.return_queue) > 100 and least <= np.mean(np.array(env.return_queue) > 0) <= most


def test_a_fault_in_the_game_is_raised():
    class Faulty(Corridor):
        def play(self, move):
            self.place = self.place + 1 + 0 // (30 - self.place) if move == 1 else -1

    env = pf.pettingzoo_env(Faulty)
    env.reset()
    with pytest.raises(pf.GameError, match="ZeroDivisionError|by zero"):
        for _ in range(40):
            env.step(1)


@pytest.mark.parametrize(
    ("make", "module", "extra"),
    [
        (pf.pettingzoo_env, "pettingzoo", "pettingzoo"),
        (pf.gymnasium_env, "gymnasium", "gymnasium"),
        (pf.openspiel_game, "pyspiel", "openspiel"),
    ],
)
def test_a_missing_extra_gets_its_command(make, module, extra, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(pf.PlyforgeError, match=rf'pip install "plyforge\[{extra}\]"'):
        make("othello")
