"""How well a default run learns a stranger's game. It needs an idle machine, and over two hours for all rows.

`learn-*` trains for two minutes, and plays UCT at equal time, UCT with ten times as long, and two minutes of the flat
network. `evaluation-*` times the local network on the positions that a search asks it about, in their order.
`gnugo` trains on 9x9 Go for 30 minutes of one core.
`workers-*` sets two workers beside one, and `memory-go19` trains on 19x19.
"""

import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import common
import numpy as np
import speed_ours as ours

import plyforge as pf
from plyforge.evaluation import Evaluator, Model, load_model
from plyforge.jit import Struct, Words, entry
from plyforge.search.agent import Request
from plyforge.search.puct.agent import Puct

GAMES = {file.stem: str(file) for file in sorted((common.HERE / "games").glob("*.py"))}
GAMES["connect_four"] = common.CONNECT_FOUR
GO = common.HERE.parent / "examples" / "go.py"

SLOW_GAMES = ("go9", "quoridor")  # get 0.1 s a move
MOST_GAMES = 400  # of a match, which also ends on time
LARGE_BOARDS = ("amazons", "go9", "gomoku13", "hex9", "quoridor", "ultimate")  # of 64 cells or more
LEAST_AGAINST_UCT = {"cantstop": 0.55, "connect_four": 0.9}  # and 0.7 for the others
MATCH_SEED = 14  # training's own matches draw their openings from other seeds
SCALING_GAMES = {"hex9": 8000, "go9": 1500}
GNU_GO = "gtp:cmd=gnugo --mode gtp --level {} --chinese-rules"


def scored(match: pf.MatchResult) -> str:
    return f"{match.score:.0%} ({match.score_low:.0%} to {match.score_high:.0%}, {match.games} games)"


class Replay(Struct):
    evaluator: Evaluator

    @entry
    def evaluate_all(self, states: Words, count: int) -> float:
        total = 0.0
        for index in range(count):
            total += self.evaluator.value(self.evaluator.rules.at(states, index))
        return total


def microseconds(model: Model, states: np.ndarray) -> float:
    replay = Replay(evaluator=model.evaluator())
    times = []
    for _ in range(3):
        began = time.thread_time()
        replay.evaluate_all(states, len(states))
        times.append(time.thread_time() - began)
    return 1e6 * min(times) / len(states)


class Benchmark:
    def __init__(self, runs: Path, scale: float) -> None:
        self.runs = runs
        self.scale = scale
        self.scores: dict[str, tuple[float, float]] = {}  # against ten times UCT, and against the flat network

    def trained(self, name: str, game: str, options: str = "") -> tuple[Path, float]:
        """The run, and its peak megabytes. One that an earlier call has finished is used again."""
        folder = self.runs / name
        memory_file = self.runs / f"{name}.megabytes"
        if not memory_file.exists():
            _, megabytes = ours.run(f"train {game} --out {folder} {options}")
            memory_file.write_text(str(megabytes))
        return folder, float(memory_file.read_text())

    def match(self, game: str, a: str, b: str, seconds: float) -> pf.MatchResult:
        return pf.match(game, a, b, games=MOST_GAMES, seconds=seconds * self.scale, seed=MATCH_SEED)

    def learning(self, name: str) -> list[str]:
        game = GAMES[name]
        seconds, match_seconds = (0.1, 70) if name in SLOW_GAMES else (0.01, 25)
        run, megabytes = self.trained(name, game)
        flat, _ = self.trained(f"{name}-network", game, "--model network")
        learned = f"best:eval={run},time={seconds}"
        equal = self.match(game, learned, f"mcts:time={seconds}", match_seconds)
        longer = self.match(game, learned, f"mcts:time={10 * seconds}", 2 * match_seconds)
        recipe = self.match(game, learned, f"best:eval={flat},time={seconds},search=minimax", match_seconds)
        self.scores[name] = longer.score, recipe.score

        model = load_model(pf.position(game).rules, run)
        chosen = f"{model.kind}, {model.advice['search']}"
        measured = f"{chosen}; UCT {scored(equal)}; x10 {scored(longer)}; flat {scored(recipe)}; {megabytes:.0f} MB"
        least = LEAST_AGAINST_UCT.get(name, 0.7)
        is_met = equal.score >= least and recipe.score >= 0.45 and megabytes < 1000
        return [measured, f"UCT >= {least:.0%}, flat >= 45%, < 1000 MB", common.verdict(is_met)]

    def means(self) -> list[str]:
        if self.scores.keys() != GAMES.keys():
            raise pf.PlyforgeError("it needs every learn-* row")
        longer = statistics.mean(score for score, _ in self.scores.values())
        recipe = statistics.mean(self.scores[name][1] for name in LARGE_BOARDS)
        measured = f"x10 {longer:.0%}; flat on large boards {recipe:.0%}"
        return [measured, ">= 80%; >= 75%", common.verdict(longer >= 0.8 and recipe >= 0.75)]

    def evaluation(self, name: str) -> list[str]:
        """The means over a game that the model plays against itself. The cost grows with the cells that change."""
        position = pf.position(GAMES[name])
        rules = position.rules
        model = load_model(rules, self.trained(name, GAMES[name])[0])
        search = Puct(rules, model)
        best_first = []
        depth_first = []
        while not position.over and position.ply < 60:
            search.new_game(0)
            analysis = search.think(position, Request(nodes=2000, always_search=True))
            is_judged = search.tree.nodes.array["count"][: search.tree.nodes_used] > 0
            best_first.append(search.tree.states[: len(is_judged)][is_judged])
            children = [position.play(code) for code in position.codes[:10]]
            leaves = [child.play(code).state for child in children for code in child.codes[:20]]
            depth_first.append(np.frombuffer(b"".join(leaves), np.uint64).reshape(-1, rules.words))
            position = position.play(analysis.code)
        in_puct, in_order = (microseconds(model, np.concatenate(states)) for states in (best_first, depth_first))
        measured = f"{in_order:.2f} µs depth first, {in_puct:.2f} µs in puct"
        return [measured, "about 1.5 µs", common.verdict(in_puct < 1.75)]

    def against_gnu_go(self) -> list[str]:
        run, megabytes = self.trained("go-30-minutes", str(GO), "--minutes 30 --workers 1")
        learned = f"best:eval={run},time=0.1"
        weak, strong = (self.match(str(GO), learned, GNU_GO.format(level), 150) for level in (1, 10))
        measured = f"level 1 {scored(weak)}; level 10 {scored(strong)}; {megabytes:.0f} MB"
        return [measured, "level 1 >= 60%", common.verdict(weak.score >= 0.6)]

    def workers(self, name: str) -> list[str]:
        """The two runs learn to play games of different lengths, so positions are counted too."""
        games = []
        positions = []
        for workers in (1, 2):
            options = f"--model local --games {SCALING_GAMES[name]} --workers {workers}"
            run, _ = self.trained(f"{name}-{workers}-workers", GAMES[name], options)
            last = json.loads((run / "metrics.jsonl").read_text().splitlines()[-1])
            games.append(last["games"] / last["seconds"])
            positions.append(last["positions"] / last["seconds"])
        measured = f"{games[1] / games[0]:.2f} times the games, {positions[1] / positions[0]:.2f} times the positions"
        return [measured, ">= 1.8 times the games", common.verdict(games[1] >= 1.8 * games[0])]

    def large_board(self) -> list[str]:
        _, megabytes = self.trained("go19", f"{GO}:size=19")
        return [f"{megabytes:.0f} MB", "< 2000 MB", common.verdict(megabytes < 2000)]


def main() -> int:
    rows = {f"learn-{name}": (Benchmark.learning, name) for name in GAMES}
    rows["means"] = (Benchmark.means,)
    rows |= {f"evaluation-{name}": (Benchmark.evaluation, name) for name in ("ultimate", "hex9", "go9")}
    rows |= {f"workers-{name}": (Benchmark.workers, name) for name in SCALING_GAMES}
    rows["memory-go19"] = (Benchmark.large_board,)
    rows["gnugo"] = (Benchmark.against_gnu_go,)
    parser = common.parser_for(__doc__, rows)
    parser.add_argument("--runs", type=Path, metavar="DIR", help="keep the runs here, and use those that are here")
    parser.add_argument("--scale", type=float, default=1, help="give each match so many times its usual time")
    arguments = parser.parse_args()
    chosen = common.chosen(parser, arguments.rows, rows)
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(arguments.runs or Path(scratch), arguments.scale)
        benchmark.runs.mkdir(parents=True, exist_ok=True)

        def measure(name: str) -> list[str]:
            method, *details = rows[name]
            return method(benchmark, *details)

        return common.report(("Row", "Measured", "Target", ""), chosen, measure)


if __name__ == "__main__":
    sys.exit(main())
