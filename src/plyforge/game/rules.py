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

from plyforge.errors import NeedsPythonError, PlyforgeError, unknown
from plyforge.game import bridge, hooks, move_codes, uncompiled
from plyforge.game.contract import Hook
from plyforge.game.game import Game, fields_of, identity_size, unpack
from plyforge.game.options import variant_name
from plyforge.game.result_bounds import result_bound
from plyforge.game.turns import for_players, players_of, turn_of
from plyforge.game.user_files import folder_of
from plyforge.jit import Floats, Int8s, Int16s, Int32s, Ints, Struct, Words, aligned_zeros, i16, inline
from plyforge.jit.digest import Snapshot, digest_of
from plyforge.jit.interpreted import InterpretedProgram
from plyforge.jit.kinds import layout_of
from plyforge.jit.primitives import view
from plyforge.jit.program import Entries, Program, load_program

ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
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


@inline
def number_at(state: State, width: int, index: int) -> int:
    """One of a state's signed numbers, counted among those of so many bytes."""
    if width <= 2:
        return view(Int16s, state)[index] if width == 2 else view(Int8s, state)[index]
    return view(Int32s, state)[index] if width == 4 else view(Ints, state)[index]


class Oracle(Struct):
    """Results that are known without a search."""

    look_up: Callable[[Oracle, State, int], float]  # player 0's, given the plies that are allowed; infinite if unknown


class Rules(Struct):
    """One game, compiled. Where a game lacks an optional method, its function here returns zero."""

    moves: Callable[[State, Ints], int]  # writes them, and returns how many
    count: Callable[[State, Ints], int]  # may use the buffer, like can_move
    can_move: Callable[[State, Ints], bool]
    make: Callable[[State, int, State], None]  # parent, move, child: the child is overwritten
    key: Callable[[State], int]  # a hash of the position's identity
    result: Callable[[State], float]  # for player 0, when there is no move
    results: Callable[[State, Floats], None]  # instead, with three or more players: a number for each
    drawn: Callable[[State], bool]  # ask only if there is a move: mate outranks fifty moves
    repeated: Callable[[State, State, int], float]  # for player 0, given a cycle's first state and length
    chances: Callable[[State, Ints, int, Floats], None]  # the probabilities of so many outcomes
    viewer: Callable[[State], int]  # the player to move; at a chance node, the one the game names, else 0

    evaluate: Callable[[State], float]  # for the viewer, like material
    estimates: Callable[[State, Floats], None]  # instead, with three or more players
    material: Callable[[State], float]
    noisy: Callable[[State, Ints], int]  # the moves that quiescence search follows
    must_respond: Callable[[State], bool]  # in check, or bound to capture: the static value means nothing
    priorities: Callable[[State, Ints, int, Ints], None]  # ordering hints for so many moves; high goes first
    exchange: Callable[[State, int], float]  # the material that a move wins once the captures are over
    skip: Callable[[State, State], bool]  # parent, child: a null move, if it is safe to try one
    plies_left: Callable[[State], int]  # about how long the game can still last; 0 if unknown
    inputs: Callable[[State, Words], int]  # writes the network's input bits, and returns the head
    reflect: Callable[[State, int], None]  # applies a symmetry in place

    has_tuples: Callable[[State], bool]  # whether compiled code was seen to give a tuple as a move

    players: int
    worth_count: int  # of the numbers that tell how a game stands: one for each player, or else just player 0's
    words: int  # a state's size, in 8-byte words
    max_moves: int
    max_plies: int
    repetitions: int  # 0 if a repetition ends nothing
    has_drawn: bool
    has_quiescence: bool
    has_priorities: bool
    has_oracle: bool
    oracle: Oracle

    def __init__(self, game: type[Game], start: bytes | None = None) -> None:
        self.game = game
        self.name: str = variant_name(hooks.GAME_NAME.of(game) or game.__name__, game)
        self.players = players_of(game)
        self.worth_count = self.players if self.players > 2 else 1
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
        if self.has_tuples(self.start):  # type: ignore[arg-type]
            move_codes.with_tuples.add(game)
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
                    program = load_program(
                        name, entries(mode), checked=self.checked, evidence_size=self.size, renumbered=self.players > 2
                    )
            except NeedsPythonError as reason:
                logging.getLogger("plyforge").warning(RUNS_AS_PYTHON, reason, self.name)
                self.is_compiled = False
        program = program or InterpretedProgram(name, entries(bridge.interpreted_mode(self.game)))
        program.explain = functools.partial(uncompiled.explain, self)
        return program

    def with_oracle(self, oracle: Oracle) -> Rules:
        """A copy for one player's searches, which then stop at a position whose result is known."""
        copy = Rules.over(self.memory.copy())
        vars(copy).update(vars(self) | vars(copy))
        copy.oracle = oracle
        copy.has_oracle = self.players == 2  # alone, an early end would count as the score so far
        return copy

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
        return result_bound(self.game) if self.players <= 2 else 1.0  # as a worth

    def side_named(self, text: str) -> int:
        spellings = (map(str, range(self.players)), ORDINALS[: self.players], map(str.lower, self.player_names))
        sides = {name: side for names in spellings for side, name in enumerate(names)}
        if (name := text.strip().lower()) not in sides:
            raise unknown("side", text, sides)
        return sides[name]

    @property
    def player_names(self) -> tuple[str, ...]:
        return hooks.player_names(self.game)

    def require_two(self, what: str, instead: str) -> None:
        if self.players != 2:
            raise PlyforgeError(f"{what} needs two players, and {self.name} is {for_players(self.players)}. {instead}")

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

    @inline
    def is_chance(self, state: State) -> bool:
        return state.turn >= self.players

    @inline
    def worth_index(self, turn: int) -> int:
        """Which of the worths is the mover's. For chance it is the first."""
        return turn if turn < self.worth_count else 0

    @inline
    def worth_sign(self, turn: int) -> int:
        """The second of two players wants that worth to be small."""
        return -1 if turn == 1 and self.players == 2 else 1

    def write_worths(self, state: State, result: float, can_move: bool, out: Floats) -> None:
        """The worths of a game that has ended. `result` is what `Path.ending` has said of it.

        With three or more players, each has their share of first place, from -1 for none to 1 for all of it.
        """
        players = self.players
        if players <= 2:
            out[0] = self.result(state) if can_move and players == 1 else result  # alone there is no draw
        else:
            for seat in range(players):
                out[seat] = 0.0
            if not can_move:
                self.results(state, out)
            greatest = out[0]
            for seat in range(players):
                greatest = max(greatest, out[seat])
            firsts = 0
            for seat in range(players):
                firsts += out[seat] == greatest
            for seat in range(players):
                out[seat] = 2 * (out[seat] == greatest) / firsts - 1

    # For Python, where a state is bytes.

    def turn_of(self, state: bytes) -> int:
        return turn_of(state, self.players)

    def for_each_player(self, hook: Hook, state: Any) -> list[float]:
        """What `result` or `evaluate` gives, in a game of three or more."""
        out = np.zeros(self.players)
        getattr(self, str(hook.entry_for_all))(state, out)
        numbers: list[float] = out.tolist()
        return numbers

    def final_numbers(self, state: Any) -> list[float]:
        """All that `result` gives."""
        return self.for_each_player(hooks.RESULT, state) if self.players > 2 else [self.result(state)]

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
