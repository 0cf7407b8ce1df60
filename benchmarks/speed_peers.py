"""The peers' side of the speed table. Rates are for a second of CPU time."""

import contextlib
import re
from unittest import mock

import psutil
from speed_ours import rate

from plyforge.players.engines.child import Child, command_words

WAIT = 600
CALIBRATION_ROUNDS = 20
EVALUATIONS_A_ROUND = 1024


def children_seconds() -> float:
    """The CPU time of the engines that are running."""
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children(recursive=True))


def engine_perft(program: str, variant: str, depth: int) -> float:
    child = Child(command_words(program))

    def count() -> int:
        child.send(f"go perft {depth}")
        return int(child.until(lambda line: line.startswith("Nodes searched"), "go perft", WAIT)[-1].split()[-1])

    with contextlib.closing(child):
        child.send("uci", f"setoption name UCI_Variant value {variant}", "position startpos", "isready")
        child.until(lambda line: line == "readyok", "isready", WAIT)
        return rate(count, children_seconds)


def gnubg_evaluations() -> float:
    """Its own test, on random positions. The rate that it prints goes by the wall clock, so the better one counts."""
    printed = []

    def calibrate() -> int:
        child.send(f"calibrate {CALIBRATION_ROUNDS}")
        line = child.until(lambda line: "Calibration result" in line, "calibrate", WAIT)[-1]
        printed.append(float(re.findall(r"result: (\d+)", line)[0]))
        return CALIBRATION_ROUNDS * EVALUATIONS_A_ROUND

    with contextlib.closing(Child(command_words("gnubg -t -q -r"))) as child:
        calibrate()
        return max(rate(calibrate, children_seconds), *printed)


def spiel_start(name: str):
    import pyspiel

    game = pyspiel.load_game(name)
    state = game.new_initial_state()
    while state.is_chance_node():
        state.apply_action(state.chance_outcomes()[0][0])
    return game, state


def spiel_perft(name: str, depth: int) -> float:
    """Driven from Python, with the last ply counted in bulk."""

    def count(state, depth: int) -> int:
        actions = state.legal_actions()
        return len(actions) if depth == 1 else sum(count(state.child(action), depth - 1) for action in actions)

    start = spiel_start(name)[1]
    return rate(lambda: count(start, depth))


def spiel_alpha_beta(name: str, depth: int) -> float:
    """With an evaluation that costs nothing. Nodes are counted in a run of their own, which is not timed."""
    from open_spiel.python.algorithms import minimax

    game, start = spiel_start(name)

    def search() -> None:
        minimax.alpha_beta_search(game, start, lambda _: 0, depth)

    with mock.patch.object(minimax, "_alpha_beta", wraps=minimax._alpha_beta) as visits:
        search()
    return rate(lambda: search() or visits.call_count)


def spiel_playouts(name: str, playouts: int) -> float:
    """Its C++ search."""
    import pyspiel

    game, start = spiel_start(name)
    bot = pyspiel.MCTSBot(game, pyspiel.RandomRolloutEvaluator(1, 0), 2**0.5, playouts, 1000, False, 0, False)
    return rate(lambda: bot.mcts_search(start).explore_count)


def easyai_negamax(depth: int) -> float:
    from easyAI import AI_Player, Negamax
    from easyAI.games import ConnectFour

    class Counted(ConnectFour):
        made = 0

        def make_move(self, column: int) -> None:
            Counted.made += 1
            super().make_move(column)

    def search() -> int:
        Counted.made = 0
        negamax = Negamax(depth)
        negamax(Counted([AI_Player(negamax), AI_Player(negamax)]))
        return Counted.made

    return rate(search)
