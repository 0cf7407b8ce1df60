"""Plays a game both as Python and compiled, and holds the two against each other and each hook's contract."""

from __future__ import annotations

import contextlib
import dataclasses
import math
import random
import sys
import time
from typing import Any

import numpy as np

from plyforge.errors import GameError
from plyforge.game import hooks, uncompiled
from plyforge.game.contract import Answer, Answers, Cycle, Hook, Trial
from plyforge.game.facts import random_move
from plyforge.game.game import Game, fields_of
from plyforge.game.pictures import picture_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.jit.primitives import signed
from plyforge.source_lines import fault_in

MOST_CHILDREN = 12  # tried in each position, besides the one played
SLOW_CHECKS_SHARE = 0.4  # of the time, for the positions in which the slow checks are made too
DIFFERENCE_ADVICE = (
    "Compiled integers have 64 bits, and compiled methods see module-level values as they were at the start. "
    "Look for overflow, randomness, or state kept outside the fields."
)


def _ask_compiled(rules: Rules, state: Any, hook: Hook, *arguments: Any) -> Answer:
    """What `uncompiled.ask` gives, but by the route that searches take."""
    if hook.is_for_all(rules.game):
        return Answer(rules.for_each_player(hook, state))
    routine = rules.routine(hook)
    if hook.returns is list:
        out = np.zeros(rules.max_moves, np.int64)
        return Answer(out[: routine(state, out)].tolist())
    if hook in (hooks.LEGAL_MOVE_COUNT, hooks.HAS_LEGAL_MOVE):
        return Answer(routine(state, np.zeros(rules.max_moves, np.int64)))
    if hook in (hooks.PROBABILITY, hooks.MOVE_PRIORITY):  # their entries take many moves at once
        out = np.zeros(1, hook.returns)
        routine(state, np.array(arguments, np.int64), 1, out)
        return Answer(out.item())
    given: list[Any] = [b"".join(each) + bytes(64) if isinstance(each, Cycle) else each for each in arguments]
    if hook.buffer:
        given.append(uncompiled.new_buffer(rules.game, hook))
    record = rules.record(state)
    writes_a_child = hook in (hooks.PLAY, hooks.NULL_MOVE)
    value = routine(state, *given, record) if writes_a_child else routine(record, *given)
    return Answer(
        value,
        given[-1].tolist() if hook.buffer else None,
        record.memory.tobytes() if hook.changes_state else None,
    )


def _same(python: Any, compiled: Any) -> bool:
    if isinstance(python, list):
        return python == compiled or (len(python) == len(compiled) and all(map(_same, python, compiled)))
    if isinstance(compiled, float):
        return python == compiled or math.isclose(python, compiled, rel_tol=1e-6, abs_tol=1e-9)
    return bool(python == compiled)


def _shown(value: Any) -> Any:
    return value.tolist() if isinstance(value, np.ndarray) else value


def _difference(rules: Rules, hook: Hook, python: Answer, compiled: Answer) -> str | None:
    # A key may fill all 64 bits, and whether it is read with a sign is of no account.
    value = signed(python.value) if hook is hooks.POSITION_KEY else python.value
    other_way = "compiled" if rules.is_compiled else "when it is asked again"
    if not _same(value, compiled.value):
        return f"{hook.name} gives {value} as Python and {compiled.value} {other_way}"
    for index, (ours, theirs) in enumerate(zip(python.out or (), compiled.out or (), strict=True)):
        if not _same(ours, theirs):
            return f"{hook.name} makes out[{index}] {ours} as Python and {theirs} {other_way}"
    if python.state and compiled.state and python.state != compiled.state:
        for name in fields_of(rules.game):
            ours, theirs = (getattr(rules.instance(state), name) for state in (python.state, compiled.state))
            if np.any(ours != theirs):
                return f"{hook.name} makes {name} {_shown(ours)} as Python and {_shown(theirs)} {other_way}"
    return None


def _try_hook(trial: Trial, hook: Hook, known: Answers) -> None:
    """Call it both ways with each of its arguments, then check the answers. `known` spares asking Python twice."""
    rules = trial.rules
    game = rules.instance(trial.state)
    method = hook.of(rules.game)
    answers: Answers = {}
    for arguments in hook.calls(trial):
        if not hook.compiled:
            answers[arguments] = Answer()
            continue
        with uncompiled.happening_in(game, hook, arguments):
            answers[arguments] = known.get(arguments) or uncompiled.ask(rules.game, trial.state, hook, *arguments)
            if hook.in_use(rules.game) is not hook:
                continue
            compiled = _ask_compiled(rules, trial.state, hook, *arguments)
            if fault := _difference(rules, hook, answers[arguments], compiled):
                raise fault_in(method, f"{fault}. {DIFFERENCE_ADVICE}")
    if answers:
        with uncompiled.happening_in(game), uncompiled.users_code():
            if fault := hook.check(trial, answers):
                raise fault_in(method, fault)


@dataclasses.dataclass
class _Comparison:
    rules: Rules
    hooks: list[Hook]
    thorough: bool
    generator: random.Random
    memory: dict[Any, Any] = dataclasses.field(default_factory=dict)
    began: float = dataclasses.field(default_factory=time.monotonic)
    slow_seconds: float = 0.0

    def visit(self, position: Position) -> Position | None:
        """Try every hook in one position. Gives the next, or None at the end of the game."""
        rules = self.rules
        state: Any = position.state
        arrived = time.monotonic()
        at_leisure = self.thorough and self.slow_seconds <= SLOW_CHECKS_SHARE * (arrived - self.began)
        with uncompiled.happening_in(position.game):
            moves = uncompiled.moves_of(rules.game, state)
        sample = self.generator.sample(moves, min(len(moves), MOST_CHILDREN)) if self.thorough else []
        trial = Trial(rules.game, rules, state, moves, sample, self.generator, at_leisure, self.memory, position)
        trial.picture = lambda flipped, taken=(): picture_of(position.game, flipped, taken)
        move = None
        for hook in self.hooks:
            if hook is hooks.PLAY and moves:  # by now the probabilities are known to be sound
                if rules.drawn(state):
                    return None  # no search looks further into a drawn position
                move = random_move(rules, state, moves, self.generator)
                trial.sample = [*sample, move]
            _try_hook(trial, hook, {(): Answer(moves)} if hook is hooks.MOVES.in_use(rules.game) else {})
        if at_leisure:
            self.slow_seconds += time.monotonic() - arrived
        return None if move is None else position.play(move)


def compare(rules: Rules, games: int, seconds: float, seed: int = 0, thorough: bool = False) -> tuple[int, int]:
    """Check random games until either limit is reached. Gives the numbers of games and positions.

    Unless it is thorough, it tries only the hooks that most searches need, and compiles nothing more.
    """
    game = rules.game
    tried = [hook for hook in hooks.HOOKS.values() if hook.is_called(game)]
    if not thorough:
        tried = [hook for hook in tried if hook.on_first_use and hook.in_use(game) is hook]
    for hook in tried:
        if hook.compiled:
            rules.routine(hook)  # now, or the watchdog would take the compiler for an endless loop
    comparison = _Comparison(rules, tried, thorough, random.Random(seed))
    deadline = time.monotonic() + seconds
    played = 0
    positions = 0
    with uncompiled.watchdog(), contextlib.redirect_stdout(sys.stderr):
        while played < games and time.monotonic() < deadline:
            position: Position | None = Position(rules)
            while position and position.ply < rules.max_plies and time.monotonic() <= deadline + seconds:
                positions += 1
                position = comparison.visit(position)
            played += 1
    return played, positions


def rehearse(game: type[Game], start: bytes, plies: int = 60) -> None:
    """Play a little as Python alone, since its account of a fault is plainer than the compiler's."""
    generator = random.Random(0)
    tried = [hook for hook in hooks.HOOKS.values() if hook.on_first_use and hook.is_called(game)]
    state = start
    with uncompiled.watchdog(), contextlib.redirect_stdout(sys.stderr):
        for _ in range(plies):
            moves = uncompiled.moves_of(game, state)
            trial = Trial(game, None, state, moves, [])
            for hook in tried:
                for arguments in hook.calls(trial):
                    uncompiled.ask(game, state, hook, *arguments)
            if not moves:
                return
            state = uncompiled.after(game, state, generator.choice(moves))


def endless(rules: Rules) -> GameError:
    return fault_in(
        hooks.MOVES.of(rules.game) or hooks.WRITE_MOVES.of(rules.game),
        f"The game never ends: every random game reached {rules.max_plies} plies with moves left. "
        "`moves` must yield nothing once the game is over. If it really is that long, set `max_plies`.",
    )
