"""OpenSpiel, by its own test and its own algorithms."""

import importlib
import re
import subprocess
import sys

import numpy as np
import pytest
from support import CONNECT_FOUR, EXAMPLES, HEX, PIG, ROOT, package

import plyforge as pf

pytestmark = pytest.mark.native_oracle
GAMES = [CONNECT_FOUR, PIG, f"{HEX}:size=4", str(EXAMPLES / "rolit.py"), str(EXAMPLES / "twenty_forty_eight.py")]


def algorithm(name):
    package("pyspiel")
    return importlib.import_module(f"open_spiel.python.algorithms.{name}")


@pytest.mark.parametrize("game", [*GAMES, "backgammon"])
def test_its_own_test(game):
    pyspiel = package("pyspiel")
    ours = pf.openspiel_game(game)
    pyspiel.random_sim_test(ours, num_sims=2, serialize=game == PIG, verbose=False)
    assert pyspiel.load_game(str(ours)).num_distinct_actions() == ours.num_distinct_actions()


def test_its_algorithms_solve_a_users_class():
    states = algorithm("get_all_states")
    game = pf.openspiel_game(ROOT / "benchmarks" / "small" / "tic_tac_toe.py")
    assert len(states.get_all_states(game, to_string=str)) == 5478
    assert algorithm("minimax").alpha_beta_search(game)[0] == 0


@pytest.mark.parametrize(("game", "player"), [(CONNECT_FOUR, "alphabeta:depth=6"), (PIG, "mcts:nodes=300")])
def test_our_bot_meets_its_tree_search(game, player):
    mcts = algorithm("mcts")
    ours = pf.openspiel_game(game)
    generator = np.random.RandomState(0)
    theirs = mcts.MCTSBot(ours, 2, 2, mcts.RandomRolloutEvaluator(1, generator), random_state=generator)
    bots = [pf.openspiel_bot(player), theirs]
    results = [algorithm("evaluate_bots").evaluate_bots(ours.new_initial_state(), bots, generator) for _ in range(4)]
    assert sum(first for first, _ in results) >= 2


def test_a_bot_refuses_other_games():
    state = package("pyspiel").load_game("tic_tac_toe").new_initial_state()
    with pytest.raises(pf.PlyforgeError, match="openspiel_game"):
        pf.openspiel_bot("random").step(state)


def test_the_example_in_the_docs(tmp_path):
    """The other examples run on the newest Python, which OpenSpiel may lack."""
    package("pyspiel")
    page = (ROOT / "docs" / "elsewhere.md").read_text(encoding="utf-8")
    for name, text in re.findall(r'```python title="(.*)"\n((?s:.*?))```', page):
        (tmp_path / name).write_text(text, encoding="utf-8")
    assert subprocess.run([sys.executable, "with_openspiel.py"], cwd=tmp_path).returncode == 0
