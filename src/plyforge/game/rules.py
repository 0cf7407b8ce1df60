"""A compiled game: the table of functions that searches receive, and the facts that go with it."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import logging
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

from plyforge.errors import NeedsPythonError, unknown
from plyforge.game import bridge, hooks, uncompiled
from plyforge.game.contract import Hook
from plyforge.game.game import Game, fields_of, identity_size, unpack
from plyforge.game.result_bounds import result_bound
from plyforge.game.user_files import folder_of
from plyforge.jit import Floats, Ints, Struct, Words, aligned_zeros, i16, inline
from plyforge.jit.digest import Snapshot, digest_of
from plyforge.jit.interpreted import InterpretedProgram
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import view
from plyforge.jit.program import Entries, Program, load_program

RUNS_AS_PYTHON = (
    "%s\n%s therefore runs as Python, which is tens to hundreds of times slower. Set `compiled = False` to accept this."
)


def snapshot_of(game: type[Game]) -> Snapshot:
    """All that a game's rules rest on. Notation and pictures are left out: they always run as they now stand."""
    methods = (name for name, hook in hooks.HOOKS.items() if hook.compiled or hook is hooks.SETUP)
    return Snapshot(game, _described_fields(game), members=(*methods, *hooks.SETTINGS))


def _described_fields(game: type[Game]) -> list[dict[str, Any]]:
    return [dict(vars(field)) for field in fields_of(game).values()]


class State(Struct):
    """Any game's state, as a search sees it: whose turn it is, then bytes that only the game reads."""

    turn: i16


class Rules(Struct):
    """One game, compiled. Where a game lacks an optional method, its function here returns zero."""

    moves: Callable[[State, Ints], int]  # writes them, and returns how many
    count: Callable[[State, Ints], int]  # may use the buffer, like can_move
    can_move: Callable[[State, Ints], bool]
    make: Callable[[State, int, State], None]  # parent, move, child: the child is overwritten
    key: Callable[[State], int]  # a hash of the position's identity
    result: Callable[[State], float]  # for player 0, when there is no move
    drawn: Callable[[State], bool]  # ask only if there is a move: mate outranks fifty moves
    repeated: Callable[[State, State, int], float]  # for player 0, given a cycle's first state and length
    chances: Callable[[State, Ints, int, Floats], None]  # the probabilities of so many outcomes
    viewer: Callable[[State], int]  # the player to move; at a chance node, the one the game names, else 0

    evaluate: Callable[[State], float]  # for the viewer, like material
    material: Callable[[State], float]
    noisy: Callable[[State, Ints], int]  # the moves that quiescence search follows
    must_respond: Callable[[State], bool]  # in check, or bound to capture: the static value means nothing
    priorities: Callable[[State, Ints, int, Ints], None]  # ordering hints for so many moves; high goes first
    exchange: Callable[[State, int], float]  # the material that a move wins once the captures are over
    skip: Callable[[State, State], bool]  # parent, child: a null move, if it is safe to try one
    plies_left: Callable[[State], int]  # about how long the game can still last; 0 if unknown
    inputs: Callable[[State, Words], int]  # writes the network's input bits, and returns the head
    reflect: Callable[[State, int], None]  # applies a symmetry in place

    words: int  # a state's size, in 8-byte words
    max_moves: int
    max_plies: int
    repetitions: int  # 0 if a repetition ends nothing
    has_drawn: bool
    has_quiescence: bool
    has_priorities: bool

    def __init__(self, game: type[Game], start: bytes | None = None) -> None:
        self.game = game
        self.name: str = hooks.GAME_NAME.of(game) or game.__name__
        self.checked: bool = hooks.RUNTIME_CHECKS.of(game)
        self.is_compiled = hooks.COMPILED.of(game) is not False
        self.size = layout_of(game).size
        self.identity_size = identity_size(game)
        self.words = self.size // 8
        self.max_moves = hooks.MAX_MOVES.of(game)
        self.max_plies = hooks.MAX_PLIES.of(game)
        self.has_drawn = self.has(hooks.DRAWN)
        self.has_priorities = self.has(hooks.MOVE_PRIORITY)
        self.has_quiescence = self.has(hooks.NOISY_MOVES.in_use(game)) or self.has(hooks.MUST_RESPOND)
        self.start = uncompiled.start_of(game) if start is None else start
        self.program = self._load(self.name, functools.partial(bridge.rule_entries, game))
        for name in self.program.entries:
            setattr(self, name, self.program[name])
        settings = [each.of(game) for each in (hooks.MAX_PLIES, hooks.MAX_RESULT, hooks.REPETITIONS)]
        self.play_digest = digest_of(self.program.digest, self.start, settings, _described_fields(game))
        self._buffers = threading.local()
        self._routines: dict[Hook, Any] = {}
        self._child = ctypes.c_char * self.size
        self.facts: Any  # Facts, which `loading` samples by playing these rules

    def _load(self, name: str, entries: Callable[[bridge.Mode], Entries]) -> Program:
        folder = folder_of(self.game)
        program: Program | None = None
        if self.is_compiled:
            mode = bridge.CHECKED if self.checked else bridge.UNCHECKED
            try:
                with folder.importing() if folder else contextlib.nullcontext():
                    program = load_program(name, entries(mode), checked=self.checked, evidence_size=self.size)
            except NeedsPythonError as reason:
                logging.getLogger("plyforge").warning(RUNS_AS_PYTHON, reason, self.name)
                self.is_compiled = False
        program = program or InterpretedProgram(name, entries(bridge.INTERPRETED))
        program.explain = functools.partial(uncompiled.explain, self)
        return program

    def has(self, hook: Hook) -> bool:
        """Whether the class has the method."""
        return hook.of(self.game) is not None

    def routine(self, hook: Hook) -> Any:
        """The function that reaches a hook. One that only some models want is a program of its own, made now."""
        if hook.entry:
            return getattr(self, hook.entry)
        if hook not in self._routines:
            program = self._load(f"{self.name}{hook.name}", functools.partial(bridge.hook_entries, self.game, hook))
            self._routines[hook] = program[hook.name]
        return self._routines[hook]

    @functools.cached_property
    def digest(self) -> str:
        """The key of what is measured about the game. `play_digest` will do for what needs no knowledge."""
        return digest_of(self.play_digest, snapshot_of(self.game).digest)

    @property
    def label(self) -> dict[str, str]:
        """What a stored file says of the game that it belongs to."""
        return {"game": self.name, "game_version": str(self.game.version)}

    @functools.cached_property
    def result_bound(self) -> float:
        """No result is larger in size; infinite if unknown. Proofs rest on this, since `facts` are only a sample."""
        return result_bound(self.game)

    def side_named(self, text: str) -> int:
        sides = {"0": 0, "1": 1, "first": 0, "second": 1} | {n.lower(): at for at, n in enumerate(self.player_names)}
        if (name := text.strip().lower()) not in sides:
            raise unknown("side", text, sides)
        return sides[name]

    @property
    def player_names(self) -> tuple[str, str]:
        names: tuple[str, str] = hooks.PLAYER_NAMES.of(self.game)
        return names

    def __repr__(self) -> str:
        return f"<rules of {self.name}>"

    # For compiled code.

    @inline
    def at(self, states: Words, index: int) -> State:
        """One of the states that lie side by side in a buffer from `new_states`."""
        state: State = view(State, states[index * self.words :])
        return state

    @inline
    def copy(self, source: State, target: State) -> None:
        for index in range(self.words):
            view(Words, target)[index] = view(Words, source)[index]

    # For Python, where a state is bytes.

    def new_states(self, count: int) -> Words:
        return aligned_zeros((count, self.words), np.uint64)

    def record(self, state: bytes) -> State:
        """A state that compiled code may change, or read past the end of."""
        memory = aligned_zeros(self.size, np.uint8)
        memory[:] = np.frombuffer(state, np.uint8)
        return State.over(memory)

    def instance(self, state: bytes) -> Any:
        """The state as an uncompiled instance of the game's class."""
        return unpack(self.game, state)

    def legal(self, state: Any) -> list[int]:
        try:
            out = self._buffers.moves
        except AttributeError:
            out = self._buffers.moves = (ctypes.c_int64 * self.max_moves)()
        moves: list[int] = out[: self.moves(state, out)]
        return moves

    def child(self, state: Any, move: int) -> bytes:
        child: Any = self._child()
        self.make(state, move, child)
        return bytes(child)

    def probabilities(self, state: Any, outcomes: list[int]) -> list[float]:
        out = np.zeros(len(outcomes))
        self.chances(state, np.array(outcomes, np.int64), len(outcomes), out)
        probabilities: list[float] = out.tolist()
        return probabilities
