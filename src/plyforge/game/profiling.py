"""Which of a game's methods take a playout's time, measured on the functions that searches call."""

from __future__ import annotations

import random
import time
from dataclasses import dataclass

import numpy as np

from plyforge.game import hooks
from plyforge.game.facts import random_move
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit import Floats, Ints, Struct, Words, entry, program_of

MOVES, PLAY, RESULT, DRAWN, PROBABILITY = range(5)
PLIES = 3000  # enough that the processor cannot learn the branches by heart
ROUNDS = 5  # the quickest counts, since other programs can only add time


@dataclass(frozen=True)
class MethodTime:
    method: str
    share: float  # of the time that a playout spends in the game's methods


class _Replay(Struct):
    """Calls one method in recorded positions, as the playouts did."""

    rules: Rules
    states: Words
    played: Ints
    child: Words
    moves: Ints
    chances: Floats

    @entry
    def run(self, method: int, plies: Ints, count: int) -> None:
        rules = self.rules
        for index in range(count):
            ply = plies[index]
            state = rules.at(self.states, ply)
            if method == MOVES:
                rules.moves(state, self.moves)
            elif method == PLAY:
                rules.make(state, self.played[ply], rules.at(self.child, 0))
            elif method == RESULT and rules.players > 2:
                rules.results(state, self.chances)
            elif method == RESULT:
                rules.result(state)
            elif method == DRAWN:
                rules.drawn(state)
            else:
                rules.chances(state, self.moves, rules.moves(state, self.moves), self.chances)

    def seconds(self, method: int, plies: list[int], budget: float) -> float:
        chosen = np.array(plies, np.int64)
        times: list[float] = []
        while len(times) < ROUNDS and sum(times) < budget:
            began = time.perf_counter()
            self.run(method, chosen, len(chosen))
            times.append(time.perf_counter() - began)
        return min(times)


def playout_profile(rules: Rules, seconds: float) -> tuple[MethodTime, ...]:
    """The methods that a playout calls, the slowest first. `play` includes copying the state."""
    generator = random.Random(0)
    deadline = time.monotonic() + seconds
    states: list[bytes] = []
    played: list[int] = []
    plies: dict[int, list[int]] = {method: [] for method in (MOVES, PLAY, RESULT, DRAWN, PROBABILITY)}
    while not states or (len(states) < PLIES and time.monotonic() < deadline):
        state = rules.start
        for _ in range(rules.max_plies):
            moves = rules.legal(state)
            goes_on = bool(moves) and not rules.drawn(state)  # type: ignore[arg-type]
            called = {MOVES: True, PLAY: goes_on, RESULT: not moves, DRAWN: bool(moves)}
            called[PROBABILITY] = goes_on and rules.turn_of(state) == CHANCE
            for method in filter(called.__getitem__, called):
                plies[method].append(len(states))
            states.append(state)
            played.append(random_move(rules, state, moves, generator) if goes_on else 0)
            if not goes_on:
                break
            state = rules.child(state, played[-1])

    recorded = rules.new_states(len(states))
    recorded[:] = np.frombuffer(b"".join(states), np.uint64).reshape(recorded.shape)
    replay = _Replay(
        rules=rules,
        states=recorded,
        played=np.array(played, np.int64),
        child=rules.new_states(1),
        moves=np.zeros(rules.max_moves, np.int64),
        chances=np.zeros(rules.max_moves + rules.players),
    )
    program_of(_Replay)
    overhead = replay.seconds(MOVES, [], seconds)  # of the call from Python
    methods = {
        MOVES: hooks.MOVES.in_use(rules.game),
        PLAY: hooks.PLAY,
        RESULT: hooks.RESULT,
        DRAWN: hooks.DRAWN,
        PROBABILITY: hooks.PROBABILITY,
    }
    taken = {}
    for method, hook in methods.items():
        if rules.has(hook) and plies[method]:
            # Probabilities need the outcomes, whose time is counted already.
            besides = replay.seconds(MOVES, plies[method], seconds) if method == PROBABILITY else overhead
            taken[hook.name] = max(replay.seconds(method, plies[method], seconds) - besides, 1e-12)
    shares = (MethodTime(name, round(spent / sum(taken.values()), 3)) for name, spent in taken.items())
    return tuple(sorted(shares, key=lambda each: -each.share))
