"""Measure the adapters and the protocols: their speed beside PettingZoo's Connect Four, and real clients at work.

It needs the extras pettingzoo, openspiel and peers. The row `learner` also needs `pip install sb3-contrib`.
"""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable

import common
import numpy as np

import plyforge as pf
from plyforge.arena.statistics import share_interval

SECONDS = 1.0
ROUNDS = 3
GAMES = 100
VECTOR_GAMES = 256
LEARNING_STEPS = 40_000
EXAMPLES = common.HERE.parent / "examples"
GO = f"{EXAMPLES / 'go.py'}:size=5"
HEX = f"{EXAMPLES / 'hex.py'}:size=5"


def steps_a_second(steps: Callable[[], int]) -> float:
    steps()
    done = 0
    began = time.process_time()
    while (spent := time.process_time() - began) < SECONDS:
        done += steps()
    return done / spent


def turn_taking(env) -> Callable[[], int]:
    """The usual loop. It picks its moves cheaply, so that the time is the environment's."""
    generator = np.random.default_rng(0)

    def one_game() -> int:
        env.reset()
        steps = 0
        for _ in env.agent_iter():
            observation, _, is_over, _, _ = env.last()
            legal = observation["action_mask"].nonzero()[0]
            env.step(None if is_over else legal[int(generator.random() * len(legal))])
            steps += not is_over
        return steps

    return one_game


def side_by_side() -> Callable[[], int]:
    """Only the learner's moves count as steps. The opponent's replies and the restarts come on top."""
    env = pf.gymnasium_vector_env(common.CONNECT_FOUR, VECTOR_GAMES)
    generator = np.random.default_rng(0)
    masks = env.reset(seed=0)[1]["action_mask"]

    def one_step() -> int:
        nonlocal masks
        playing = np.count_nonzero(masks.any(axis=1))
        masks = env.step((masks * (1 + generator.random(masks.shape))).argmax(axis=1))[4]["action_mask"]
        return playing

    return one_step


def beside_pettingzoo(ours: Callable[[], int], target: float) -> list[str]:
    from pettingzoo.classic import connect_four_v3

    theirs = turn_taking(connect_four_v3.env())
    rates = np.median([(steps_a_second(ours), steps_a_second(theirs)) for _ in range(ROUNDS)], axis=0)
    ratio = rates[0] / rates[1]
    return [
        f"{ratio:.1f} times: {rates[0]:,.0f} steps a second against {rates[1]:,.0f}",
        common.verdict(ratio >= target),
    ]


def choose() -> list[str]:
    """The time of a call, less the time that the search itself reports."""
    overheads = []
    for game in (common.CONNECT_FOUR, "chess"):
        bot = pf.player("best:nodes=200")
        searched = []
        at = pf.position(game)
        bot.choose(at)
        seat = bot._companion._seat
        think = seat.mover.think
        seat.mover.think = lambda *arguments, think=think, searched=searched: timed(think, arguments, searched)
        extra = []
        while len(extra) < 500:
            at = pf.position(game) if at.over else at
            given = at if len(extra) % 2 else at.game
            began = time.perf_counter()
            move = bot.choose(given)
            extra.append(time.perf_counter() - began - searched[-1])
            at = at.after(move)
        overheads += [1e6 * statistics.median(extra[parity::2]) for parity in (1, 0)]
    text = "{:.0f} µs, or {:.0f} from an instance; in chess {:.0f} and {:.0f}".format(*overheads)
    return [text, common.verdict(max(overheads) < 100)]


def timed(function: Callable, arguments: tuple, seconds: list[float]):
    began = time.perf_counter()
    found = function(*arguments)
    seconds.append(time.perf_counter() - began)
    return found


def engine_words(protocol: str, game: str) -> list[str]:
    return [*common.PLYFORGE, protocol, game, "--player", "best:nodes=200"]


def through(protocol: str, games: list[str]) -> list[str]:
    results = [
        pf.match(
            game,
            pf.player(protocol, cmd=shlex.join(engine_words(protocol, game)), nodes=200),
            "random",
            GAMES,
            workers=1,
        )
        for game in games
    ]
    forfeits = sum(sum(result.forfeits) for result in results)
    return [f"{forfeits} forfeits in {GAMES} games each of {len(games)} games", common.verdict(not forfeits)]


def cold_start(protocol: str, game: str, greeting: str, readying: str, ready: str) -> list[str]:
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
        with subprocess.Popen(
            [*common.PLYFORGE, protocol, game], env=os.environ | {"PLYFORGE_CACHE": cache}, **pipes
        ) as engine:
            seconds = []
            for command, answer in ((greeting, ("ugiok", "=")), (readying, ready)):
                print(command, file=engine.stdin)
                next(line for line in engine.stdout if line.startswith(answer))
                seconds.append(time.perf_counter() - began)
            print("quit", file=engine.stdin)
    return ["answers in {:.1f} s, ready in {:.1f} s".format(*seconds), common.verdict(seconds[1] < 10)]


def controller() -> list[str]:
    """OpenSpiel's own GTP controller plays our engine by OpenSpiel's own rules of Hex."""
    import pyspiel
    from open_spiel.python.bots import gtp, uniform_random

    game = pyspiel.load_game("hex", {"board_size": 5})
    ours = gtp.GTPBot(game, engine_words("gtp", HEX))
    wins = 0
    for number in range(GAMES):
        side = number % 2
        bots = {side: ours, 1 - side: uniform_random.UniformRandomBot(1 - side, np.random.RandomState(number))}
        state = game.new_initial_state()
        ours.restart()
        while not state.is_terminal():
            mover = state.current_player()
            action = bots[mover].step(state)
            if action not in state.legal_actions():
                return [f"an illegal move in game {number + 1}", common.verdict(False)]
            if mover != side:
                ours.inform_action(state, mover, action)
            state.apply_action(action)
        wins += state.returns()[side] > 0
    ours.close()
    return [f"{GAMES} games of 5x5 Hex without a fault; it won {wins} against random play", common.verdict(True)]


def learner() -> list[str]:
    from sb3_contrib import MaskablePPO

    env = pf.gymnasium_env(common.CONNECT_FOUR, side=None)
    model = MaskablePPO("MlpPolicy", env, seed=0)

    def score() -> tuple[float, float, float]:
        wins = 0
        for number in range(1000):
            observation, _ = env.reset(seed=number)
            is_over = False
            while not is_over:
                action, _ = model.predict(observation, action_masks=env.action_masks())
                observation, reward, is_over, _, _ = env.step(action)
            wins += reward > 0
        return wins / 1000, *share_interval(wins / 1000, 1000)

    before = score()
    model.learn(LEARNING_STEPS)
    after = score()
    text = "MaskablePPO wins {:.0%} ({:.0%} to {:.0%}) against random play, up from {:.0%}".format(*after, before[0])
    return [text, common.verdict(after[1] > before[2])]


ROWS = {
    "pettingzoo": lambda: beside_pettingzoo(turn_taking(pf.pettingzoo_env(common.CONNECT_FOUR)), 5),
    "vector": lambda: beside_pettingzoo(side_by_side(), 100),
    "choose": choose,
    "games-ugi": lambda: through("ugi", [common.CONNECT_FOUR, str(EXAMPLES / "pig.py"), "backgammon", "checkers"]),
    "games-gtp": lambda: through("gtp", [GO, HEX, "othello"]),
    "cold-ugi": lambda: cold_start("ugi", common.CONNECT_FOUR, "ugi", "isready", "readyok"),
    "cold-ugi-chess": lambda: cold_start("ugi", "chess", "ugi", "isready", "readyok"),
    "cold-gtp": lambda: cold_start("gtp", str(EXAMPLES / "go.py"), "name", "clear_board", "="),
    "cold-gtp-othello": lambda: cold_start("gtp", "othello", "name", "clear_board", "="),
    "controller": controller,
    "learner": learner,
}


def main() -> int:
    parser = common.parser_for(__doc__, ROWS)
    rows = common.chosen(parser, parser.parse_args().rows, ROWS)
    return common.report(("Row", "Result", ""), rows, lambda name: ROWS[name]())


if __name__ == "__main__":
    sys.exit(main())
