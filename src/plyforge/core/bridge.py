"""The compiled functions through which every search reaches a game.

Each is written once, for any game, and compiled together with the game's class, whose methods it inlines.
"""

from __future__ import annotations

import hashlib
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from plyforge.core.game import Game, hook, identity_size
from plyforge.jit import Float32s, Floats, Ints, Vector, Words, inline
from plyforge.jit.kinds import signature_of
from plyforge.jit.primitives import bounded, copy_record, multiply_high, signed, view
from plyforge.jit.program import Entries

LARGEST_MOVE = (1 << 63) - 1


def _salts(count: int) -> np.ndarray:
    return np.frombuffer(hashlib.shake_128(b"plyforge position key").digest(8 * count), "<u8")


def _unbounded(pointer: Any, _length: int) -> Any:
    return pointer


def _nothing(_state: Any) -> int:
    return 0


def _no_moves(_state: Any, _out: Any) -> int:
    return 0


def _zero_for_move(_state: Any, _move: int) -> int:
    return 0


def _first_player(state: Any) -> Any:
    return state.turn & 1


def _move_writer(game: type[Game], yielder: str, writer: str, checked: bool) -> Callable[[Any, Any], int]:
    most, window = game.max_moves, bounded if checked else _unbounded
    produce, write = hook(game, yielder), hook(game, writer)

    @inline
    def written(state: Any, out: Any) -> Any:
        return write(state, window(out, most))

    @inline
    def collected(state: Any, out: Any) -> int:
        count = 0
        for move in produce(state):
            if count == most or not 0 <= operator.index(move) <= LARGEST_MOVE:
                raise OverflowError
            out[count] = move
            count += 1
        return count

    return written if write else collected if produce else _no_moves


def rule_entries(game: type[Game], checked: bool) -> Entries:
    """The game's program. `Rules` says what each entry does."""
    state: Any = game
    write_moves = _move_writer(game, "moves", "write_moves", checked)
    produce = hook(game, "moves")
    words = identity_size(game) // 8
    salts = _salts(words + 2)
    probability, repeated = hook(game, "probability"), hook(game, "repeated")
    priority = hook(game, "move_priority") or _zero_for_move
    own_count, own_test = hook(game, "legal_move_count"), hook(game, "has_legal_move")
    write_inputs = hook(game, "write_inputs")
    input_words, window = getattr(game, "input_words", 0), bounded if checked else _unbounded
    next_mover = hook(game, "next_mover") or _first_player
    pass_turn = hook(game, "null_move") or _nothing
    turn_board = hook(game, "apply_symmetry") or _zero_for_move

    def make(parent: Any, move: int, child: Any) -> None:
        copy_record(child, parent)
        child.play(move)

    def counted(state: Any, _out: Any) -> Any:
        return own_count(state)

    def tested(state: Any, _out: Any) -> Any:
        return own_test(state)

    count = counted if own_count else write_moves

    def any_counted(state: Any, out: Any) -> bool:
        return count(state, out) > 0

    def any_yielded(state: Any, _out: Any) -> bool:
        for _ in produce(state):
            return True
        return False

    def key(state: Any) -> int:
        bits, mixed = view(Words, state), 0
        for index in range(0, words, 2):
            a = bits[index] ^ salts[index]
            b = bits[index + 1] ^ salts[index + 1] if index + 1 < words else salts[index + 1]
            mixed += signed(a * b ^ multiply_high(a, b))
        return signed(mixed * salts[words + 1] ^ multiply_high(mixed, salts[words + 1]))

    def even_chances(_state: Any, _outcomes: Any, count: int, out: Any) -> None:
        for index in range(count):
            out[index] = 1 / count

    def own_chances(state: Any, outcomes: Any, count: int, out: Any) -> None:
        for index in range(count):
            out[index] = probability(state, outcomes[index])

    def priorities(state: Any, moves: Any, count: int, out: Any) -> None:
        for index in range(count):
            out[index] = priority(state, moves[index])

    def cycle_drawn(_state: Any, _cycle: Any, _length: int) -> int:
        return 0

    def viewer(state: Any) -> Any:
        return state.turn if state.turn < 2 else next_mover(state) & 1

    def inputs(state: Any, out: Any) -> Any:
        return write_inputs(state, window(out, input_words))

    def skip(parent: Any, child: Any) -> Any:
        copy_record(child, parent)
        return pass_turn(child)

    def reflect(state: Any, symmetry: int) -> None:
        turn_board(state, symmetry)

    def entry(function: Any, result: Any, *more: Any) -> Any:
        return function, signature_of([state, *more], result)

    in_bulk = own_count or hook(game, "write_moves")
    return {
        "moves": entry(write_moves, int, Ints),
        "count": entry(count, int, Ints),
        "can_move": entry(tested if own_test else any_counted if in_bulk else any_yielded, bool, Ints),
        "make": entry(make, None, int, state),
        "key": entry(hook(game, "position_key") or key, int),
        "result": entry(game.result, float),
        "drawn": entry(hook(game, "drawn") or _nothing, bool),
        "repeated": entry(repeated or cycle_drawn, float, Vector[state], int),
        "chances": entry(own_chances if probability else even_chances, None, Ints, int, Floats),
        "viewer": entry(viewer, int),
        "evaluate": entry(hook(game, "evaluate") or _nothing, float),
        "material": entry(hook(game, "material_balance") or _nothing, float),
        "noisy": entry(_move_writer(game, "noisy_moves", "write_noisy_moves", checked), int, Ints),
        "must_respond": entry(hook(game, "must_respond") or _nothing, bool),
        "priorities": entry(priorities, None, Ints, int, Ints),
        "exchange": entry(hook(game, "exchange_value") or _zero_for_move, float, int),
        "skip": entry(skip, bool, state),
        "plies_left": entry(hook(game, "plies_to_end") or _nothing, int),
        "inputs": entry(inputs if write_inputs else _no_moves, int, Words),
        "reflect": entry(reflect, None, int),
    }


def term_entries(game: type[Game], checked: bool, writer: str = "write_terms", names: str = "term_names") -> Entries:
    """Named terms make a program of their own: they can be large, and few commands want them."""
    write_terms, count = hook(game, writer), len(getattr(game, names, ()))
    window = bounded if checked else _unbounded

    def terms(state: Any, out: Any) -> None:
        for index in range(count):
            out[index] = 0
        write_terms(state, window(out, count))

    return {"terms": (terms, signature_of([game, Float32s], None))}
