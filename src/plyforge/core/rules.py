"""A compiled game: the table of functions that searches receive, and the facts that go with it."""

from __future__ import annotations

import ctypes
import functools
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from plyforge.core import audit, bridge
from plyforge.core.declaration import check_class
from plyforge.core.errors import unknown
from plyforge.core.game import Game, hook, identity_size, unpack
from plyforge.core.result_bounds import result_bound
from plyforge.jit import Float32s, Floats, Ints, Struct, Words, aligned_zeros, i16, inline
from plyforge.jit.digest import digest_of
from plyforge.jit.kinds import layout_of, signature_of
from plyforge.jit.primitives import view
from plyforge.jit.program import Entries, Program, load_program

if TYPE_CHECKING:
    from plyforge.core.facts import Facts

TACTICAL = 1000
"""A `move_priority` of this or more marks a move that changes the material, or the like."""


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

    def __init__(self, game: type[Game]) -> None:
        check_class(game)
        self.game = game
        self.name: str = vars(game).get("game_name", game.__name__)
        self.checked: bool = vars(game).get("runtime_checks", True)
        self.size, self.identity_size = layout_of(game).size, identity_size(game)
        self.words, self.max_moves, self.max_plies = self.size // 8, game.max_moves, game.max_plies
        self.has_drawn, self.has_priorities = self.has("drawn"), self.has("move_priority")
        self.has_quiescence = any(map(self.has, ("noisy_moves", "write_noisy_moves", "must_respond")))
        self.start = audit.start_of(game)
        self.program = self._load(self.name, bridge.rule_entries(game, self.checked))
        for name in self.program.entries:
            setattr(self, name, self.program[name])
        self._buffers, self._methods = threading.local(), dict[str, Any]()
        self._child = ctypes.c_char * self.size
        self.facts: Facts

    def _load(self, name: str, entries: Entries) -> Program:
        program = load_program(name, entries, checked=self.checked, evidence_size=self.size)
        program.explain = lambda key, state, move: audit.explain(self.instance(state), move if key == "make" else None)
        return program

    @functools.cached_property
    def terms(self) -> Callable[[State, Float32s], None]:
        """Writes the values of the game's `term_names`, for the viewer."""
        return self._load(f"{self.name}terms", bridge.term_entries(self.game, self.checked))["terms"]

    @functools.cached_property
    def material_terms(self) -> Callable[[State, Float32s], None]:
        """The same for its `material_names`."""
        entries = bridge.term_entries(self.game, self.checked, "write_material", "material_names")
        return self._load(f"{self.name}material", entries)["terms"]

    def compiled(self, method: str, result: Any, *arguments: Any) -> Any:
        """An optional method that only one kind of model wants, as a program of its own."""
        if method not in self._methods:
            entries = {method: (hook(self.game, method), signature_of([self.game, *arguments], result))}
            self._methods[method] = self._load(f"{self.name}{method}", entries)[method]
        return self._methods[method]

    def has(self, method: str) -> bool:
        return hook(self.game, method) is not None

    def method_digest(self, method: str) -> str:
        """Changes when the method does, or anything that it calls or reads."""
        return digest_of(self.game, hook(self.game, method))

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
        return getattr(self.game, "player_names", ("Player 0", "Player 1"))

    def __reduce__(self) -> tuple[Any, ...]:
        from plyforge.core.travel import reduced

        return reduced(self)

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
