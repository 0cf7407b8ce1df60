"""Who wins with best play? `solve` tries one method after another, until one gives a proof or the time is up."""

from __future__ import annotations

import dataclasses
import functools
import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from plyforge.analysis.analyse import analyse
from plyforge.errors import PlyforgeError
from plyforge.evaluation import load_model, shipped_file
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE, for_players
from plyforge.games import GameLike
from plyforge.games.positions import position
from plyforge.jit.limits import Control, Progress, patient_interrupt
from plyforge.players.player import player
from plyforge.solving.forced_wins import ForcedWins
from plyforge.solving.method import Answer, Method, Problem
from plyforge.solving.proof_search import ProofSearch
from plyforge.solving.retrograde import Retrograde, RetrogradeWithoutCounters, has_idle_counters
from plyforge.solving.solution_file import read_solution, write_solution
from plyforge.solving.tables import tidy, win_chance_of
from plyforge.storage.files import FilePath
from plyforge.threads import ThreadPool

DEFAULT_MINUTES = 30.0
DEFAULT_MEGABYTES = 2000
LEAST_MEGABYTES = 400
OWN_MEGABYTES = 300  # for Python, the compiler and the guide
CHECKPOINT_SECONDS = 300.0
QUICK_POSITIONS = 1_000_000  # beyond these, a proof search is far quicker than a list of all
GUESS_SECONDS = 1.0
GUESS_SHARE = 0.05  # of the time, at most
MOST_OUTCOMES = 50  # that a guess at a chance node looks at

Plan = list[tuple[type[Method], Callable[[Problem], Method]]]


@dataclasses.dataclass(frozen=True)
class Solution:
    """Values are for the side to move, or at a chance node for player 0. Unless `exact`, they are estimates."""

    position: Position
    value: float
    exact: bool
    move: str | None
    plies: int | None  # to the end with best play
    positions: int
    seconds: float
    method: str
    values: dict[str, float] | None = None  # by move, the best first
    reason: str = ""  # why there is no proof

    @property
    def win_chance(self) -> float | None:
        """The expected score with best play, a draw counting half. It is None if the value does not tell it."""
        return win_chance_of(self.position, self.value) if self.exact else None

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = "value", "exact", "move", "plies", "positions", "seconds", "win_chance", "method", "reason"
        values = {} if self.values is None else {"values": self.values}
        return {"position": self.position.text} | {name: getattr(self, name) for name in names} | values

    def verdict(self) -> str:
        """The result in a sentence."""
        rules = self.position.rules
        side = 0 if self.position.turn == CHANCE else self.position.turn
        name = rules.player_names[side]
        if not self.exact:
            whose = "" if rules.players == 1 else f" for {name}"
            return f"It is not solved, because {self.reason}. A search estimates {self.value:+.4g}{whose}."
        length = "" if not self.plies else f" in {self.plies} {'ply' if self.plies == 1 else 'plies'}"
        if rules.players == 1:
            return f"Best play scores {self.value:,.7g}{' on average' if rules.facts.has_chance else length}."
        if rules.facts.has_chance:
            chance = "" if self.win_chance is None else f", which is an expected score of {self.win_chance:.6f}"
            return f"With best play the mean result for {name} is {self.value:+.6f}{chance}."
        if not self.value:
            return "With best play the game is a draw."
        margin = f" by {abs(self.value):g}" if rules.facts.graded else ""
        winner = rules.player_names[side if self.value > 0 else 1 - side]
        return f"With best play it is a win for {winner}{margin}{length}."

    def __str__(self) -> str:
        move = f" {'A best' if self.exact else 'Its'} move is {self.move}." if self.move else ""
        return (
            f"{self.verdict()}{move}\n{self.method.capitalize()}: {self.positions:,} positions in {self.seconds:.1f} s."
        )


def _plan(start: Position) -> Plan:
    rules = start.rules
    most = QUICK_POSITIONS if ProofSearch.suits(rules) else math.inf
    kinds = [RetrogradeWithoutCounters, Retrograde] if has_idle_counters(rules) else [Retrograde]
    plan: Plan = [(kind, functools.partial(kind, most_positions=most)) for kind in kinds]
    if ProofSearch.suits(rules):
        plan.append((ProofSearch, ProofSearch))
    if not rules.facts.linear and start.turn != CHANCE:
        plan.append((ForcedWins, ForcedWins))
    return plan


class _Solving:
    def __init__(
        self, problem: Problem, seconds: float, out: Path | None, progress: Progress, control: Control
    ) -> None:
        self.problem = problem
        self.seconds = seconds
        self.out = out
        self.progress = progress
        self.control = control
        self.plan = _plan(problem.position)
        self.began = time.perf_counter()
        self.earlier_seconds = 0.0
        self.earlier_positions = 0  # of the methods that gave up
        self.is_borrowed = False  # whether the file is another position's solution, and must stay as it is

    @property
    def spent(self) -> float:
        return time.perf_counter() - self.began

    def next_method(self) -> Method:
        return self.plan.pop(0)[1](self.problem)

    def first_method(self) -> Method:
        if not self.out or not self.out.exists():
            return self.next_method()
        start = self.problem.position
        stored = read_solution(start.rules, self.out)
        while self.plan and self.plan[0][0].name != stored.method:
            self.plan.pop(0)
        self.is_borrowed = bool(self.plan) and stored.root != start.text and not self.plan[0][0].serves_any_root
        if not self.plan or (self.is_borrowed and not stored.solved.bounds(start).is_exact):
            raise PlyforgeError(f"{self.out} was begun from {stored.root}, and lacks this position. Name a new file.")
        method = self.next_method()
        method.restore(stored.solved, stored.work)
        self.earlier_seconds = stored.seconds
        self.earlier_positions = stored.earlier_positions
        return method

    def work(self, method: Method, seconds: float) -> None:
        """In another thread, so that this one can report."""
        pool = ThreadPool(1)
        try:
            done = pool.submit(method.work, seconds, self.control)
            while not done.done():
                pool.wait([done])
                if self.control.stopped:
                    self.control.stop()
                self.progress(min(self.spent / self.seconds, 1.0), f"{method.title}, {method.positions:,} positions")
            done.result()
        except BaseException:
            self.control.stop()
            raise
        finally:
            pool.close()

    def run(self) -> Method:
        method = self.first_method()
        while True:
            left = max(self.seconds - self.spent, GUESS_SHARE * self.seconds)
            self.work(method, min(left, CHECKPOINT_SECONDS) if self.out else left)
            if method.is_out_of_room:  # with counters there would be more positions still
                self.plan = [step for step in self.plan if not issubclass(step[0], Retrograde)]
            if method.has_given_up and self.plan:
                self.earlier_positions += method.positions
                del method  # its memory is needed
                method = self.next_method()
                continue
            if self.out and not self.is_borrowed and not method.has_given_up:
                write_solution(self.out, method, self.earlier_seconds + self.spent, self.earlier_positions)
            if method.answer or method.has_given_up or self.control.stopped or self.spent >= self.seconds:
                return method

    def guess(self, start: Position, seconds: float) -> Answer:
        """What a search makes of a position that is not solved."""
        sign = start.rules.worth_sign(start.turn)
        if start.over:
            return Answer(start.result * sign, exact=False)
        if start.turn == CHANCE:
            values = {}
            likeliest = sorted(zip(start.probabilities, start.codes, strict=True), reverse=True)
            likeliest = likeliest[: max(min(MOST_OUTCOMES, int(seconds * 1000)), 1)]
            for _, code in likeliest:
                child = start.play(code)
                values[code] = self.guess(child, seconds / len(likeliest)).value * start.rules.worth_sign(child.turn)
            mean = sum(chance * values[code] for chance, code in likeliest) / sum(chance for chance, _ in likeliest)
            return Answer(mean, values=values, exact=False)
        analyst = player("best", eval=self.problem.model, time=max(seconds, 0.001), hash=16, probcut=0)
        analysis = analyse(start, analyst, all_moves=self.problem.all_moves)
        values = {line.codes[0]: line.value or 0 for line in analysis.lines}
        return Answer(analysis.value or 0, analysis.code, None, values, exact=False)

    def solution(self, method: Method) -> Solution:
        start = self.problem.position
        answer = method.answer or method.guess() or self.guess(start, min(GUESS_SECONDS, GUESS_SHARE * self.seconds))
        reason = ""
        value = answer.value
        if not answer.exact:
            reason = "it was stopped" if self.control.stopped else "the time ran out"
            if method.has_given_up:
                reason = "its positions do not fit in memory" if method.is_out_of_room else "repetitions may decide it"
            low, high = method.bounds()
            value = min(max(value, low), high)
        values = {start.name_of(code): tidy(each) for code, each in answer.values.items()}
        return Solution(
            position=start,
            value=tidy(value),
            exact=answer.exact,
            move=None if answer.code is None else start.name_of(answer.code),
            plies=answer.plies,
            positions=self.earlier_positions + method.positions,
            seconds=round(self.earlier_seconds + self.spent, 3),
            method=method.title,
            values=values if self.problem.all_moves else None,
            reason=reason,
        )


def solve(
    start: GameLike | Position,
    *,
    all_moves: bool = False,
    minutes: float = DEFAULT_MINUTES,
    out: FilePath | None = None,
    megabytes: float = DEFAULT_MEGABYTES,
    eval: Any = None,
    progress: Progress | None = None,
    control: Control | None = None,
) -> Solution:
    """The result with best play, within so many minutes and megabytes. The same call goes on from the file `out`.

    That file also serves a player as `tables`. `eval` is a model that helps to find a proof, and cannot change it.
    """
    if not 0 < minutes < math.inf:
        raise PlyforgeError(f"minutes must be more than 0, not {minutes}.")
    if not LEAST_MEGABYTES <= megabytes < math.inf:
        raise PlyforgeError(f"megabytes must be at least {LEAST_MEGABYTES}, not {megabytes:g}.")
    root = position(start)
    rules = root.rules
    if rules.players > 2:
        raise PlyforgeError(
            f"solve needs one or two players, and {rules.name} is {for_players(rules.players)}, where best play "
            "depends on whom a loser favours. Use analyse with the player maxn or paranoid."
        )
    path = None if out is None else Path(out).expanduser()
    if path and path.is_dir():
        raise PlyforgeError(f"{path} is a folder, and solve writes one file. Name a file, such as {path / 'solved'}.")
    if root.over:
        value = tidy(root.result * rules.worth_sign(root.turn))
        return Solution(root, value, True, None, 0, 1, 0.0, "the rules", {} if all_moves else None)
    model = load_model(rules, eval or ("shipped" if shipped_file(rules) else None))
    problem = Problem(root, all_moves, (megabytes - OWN_MEGABYTES) * 1e6, model)
    solving = _Solving(problem, 60 * minutes, path, progress or (lambda *_: None), control or Control())
    with patient_interrupt(solving.control):
        method = solving.run()
    return solving.solution(method)
