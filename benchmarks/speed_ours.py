"""Our side of the speed table. Rates are for a second of CPU time, compiling aside."""

import itertools
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Callable

import numpy as np
import psutil
from common import PLYFORGE

import plyforge as pf
from plyforge.evaluation import Evaluator, load_model
from plyforge.game.facts import random_game, random_move
from plyforge.game.rules import Rules
from plyforge.games import load_rules
from plyforge.jit import Struct, Words, entry

LEAST_SECONDS = 1.0
POSITIONS = 6


def rate(work: Callable[[], int], clock: Callable[[], float] = time.process_time) -> float:
    """`work` says how much it did, and is repeated for long enough to be timed."""
    began = clock()
    done = 0
    while not done or clock() - began < LEAST_SECONDS:
        done += work()
    return done / (clock() - began)


def positions(game: str) -> list[pf.Position]:
    """Early decisions of seeded random games."""
    generator = random.Random(0)
    found = []
    while len(found) < POSITIONS:
        at = pf.position(game)
        while not at.over and (at.ply < 2 * len(found) or at.turn == pf.CHANCE or len(at.codes) < 2):
            at = at.play(random_move(at.rules, at.state, list(at.codes), generator))
        found += [] if at.over else [at]
    return found


def perft(game: str, depth: int, leaves: int) -> float:
    def count() -> int:
        if (counted := pf.perft(game, depth).leaves) != leaves:
            raise pf.PlyforgeError(f"perft {depth} of {game} is {leaves}, but {counted} were counted")
        return leaves

    pf.perft(game, 2)
    return rate(count)


def search(game: str, player: str, starts: list[pf.Position], clock: Callable[[], float] = time.process_time) -> float:
    """Nodes a second, over whole rounds of the positions, each as a new game."""
    with pf.player(player).start(load_rules(game)) as seat:

        def one_round() -> int:
            nodes = 0
            for start in starts:
                seat.new_game(0)
                nodes += seat.think(start).nodes
            return nodes

        seat.warm_up()
        seat.think(starts[0])
        return rate(one_round, clock)


class Judge(Struct):
    rules: Rules
    evaluator: Evaluator
    states: Words
    total: float

    @entry
    def judge(self, count: int) -> int:
        for index in range(count):
            self.total += self.evaluator.value(self.rules.at(self.states, index))
        return count


def evaluations(game: str, source: str) -> float:
    """Of shuffled positions, so that an incremental evaluator gains nothing from the one before."""
    rules = load_rules(game)
    generator = random.Random(0)
    played = itertools.chain.from_iterable(random_game(rules, generator) for _ in range(40))
    found = [state for state, _ in played if rules.turn_of(state) == pf.CHANCE and rules.legal(state)]
    generator.shuffle(found)
    states = rules.new_states(len(found) + 1)
    states[:-1] = np.frombuffer(b"".join(found), np.uint64).reshape(len(found), -1)
    judge = Judge(rules=rules, evaluator=load_model(rules, source).evaluator(), states=states)
    judge.judge(1)
    return rate(lambda: judge.judge(len(found)))


def nodes_at_depth_three(*kinds: str) -> list[int]:
    """Of backgammon searches, which must agree on every value."""
    found = [[pf.analyse(start, f"{kind}:depth=3") for start in positions("backgammon")] for kind in kinds]
    if not np.allclose(*([each.value for each in analyses] for analyses in found)):
        raise pf.PlyforgeError(f"{' and '.join(kinds)} give different values")
    return [sum(each.nodes for each in analyses) for analyses in found]


def run(arguments: str, **environment: str) -> tuple[float, float]:
    """The seconds that a command takes by the wall clock, and its peak resident megabytes."""
    began = time.perf_counter()
    peak = 0
    child = psutil.Popen([*PLYFORGE, *arguments.split()], stdout=subprocess.DEVNULL, env=os.environ | environment)
    while child.poll() is None:
        try:
            peak = max(peak, child.memory_info().rss)
        except psutil.Error:
            break
        time.sleep(0.005)
    if child.wait():
        raise pf.PlyforgeError(f"`plyforge {arguments}` failed")
    return time.perf_counter() - began, peak / 1e6


def warm_start(arguments: str) -> float:
    return min(run(arguments)[0] for _ in range(4))


def cold_start(arguments: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        return run(arguments, PLYFORGE_CACHE=empty)[0]


def peak_memory(game: str, seconds: float) -> float:
    run(f"analyse {game} --player best:depth=1")
    return run(f"analyse {game} --player best:time={seconds}")[1]
