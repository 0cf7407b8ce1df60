"""The compiled functions through which every search reaches a game.

Each is written once, for any game, and compiled together with the game's class, whose methods it inlines.
For a class that is not compiled, the same functions run as Python.
"""

from __future__ import annotations

import functools
import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from plyforge.game import hooks, move_codes
from plyforge.game.contract import Hook
from plyforge.game.game import Game, identity_size
from plyforge.game.turns import CHANCE, players_of
from plyforge.jit import Floats, Ints, Vector, Words, inline, interpreted, primitives
from plyforge.jit.kinds import signature_of
from plyforge.jit.primitives import multiply_high, signed, table, view
from plyforge.jit.program import Entries
from plyforge.jit.runtime.support import by_cases


def _salts(count: int) -> Any:
    return table(np.frombuffer(hashlib.shake_128(b"plyforge position key").digest(8 * count), "<u8"))


def _unbounded(pointer: Any, _length: int) -> Any:
    return pointer


class Mode(NamedTuple):
    """The few operations that depend on how the entries are run."""

    window: Any  # gives a pointer its length
    copy_record: Any
    view: Any
    code_of: Any = move_codes.compiled_code_of
    move_of: Any = move_codes.compiled_move_of
    has_tuples: Any = move_codes.compiled_has_tuples


UNCHECKED = Mode(_unbounded, primitives.copy_record, view)
CHECKED = Mode(primitives.bounded, primitives.copy_record, view)


def interpreted_mode(game: type[Game]) -> Mode:
    code_of = functools.partial(move_codes.code_of, game)
    move_of = functools.partial(move_codes.move_of, game)
    return Mode(interpreted.bounded, interpreted.copy_record, interpreted.view, code_of, move_of, _nothing)


def _nothing(_state: Any) -> int:
    return 0


def _no_moves(_state: Any, _out: Any) -> int:
    return 0


def _move_writer(game: type[Game], hook: Hook, mode: Mode) -> Callable[[Any, Any], int]:
    assert hook.replaced_by
    most = hooks.MAX_MOVES.of(game)
    window = mode.window
    code_of = mode.code_of
    produce = hook.of(game)
    write = hook.replaced_by.of(game)

    @inline
    def written(state: Any, out: Any) -> Any:
        return write(state, window(out, most))

    @inline
    def collected(state: Any, out: Any) -> int:
        count = 0
        for move in produce(state):
            if count == most:
                raise OverflowError
            out[count] = code_of(move)
            count += 1
        return count

    return written if write else collected if produce else _no_moves


def _writer_for_all(game: type[Game], hook: Hook, viewer: Any) -> Callable[[Any, Any], Any]:
    """The entry that takes a number for each of three or more players."""
    players = players_of(game)
    method = hook.or_default(game)
    may_be_single = hook is hooks.EVALUATE

    @by_cases
    def write(numbers: Any, state: Any, out: Any) -> None:
        if isinstance(numbers, (tuple, list, np.ndarray)):
            if len(numbers) != players:
                raise ValueError
            for seat, number in enumerate(numbers):
                if not math.isfinite(number):
                    raise ValueError
                out[seat] = number
        elif may_be_single:
            for seat in range(players):
                out[seat] = numbers if seat == viewer(state) else 0
        else:
            raise TypeError

    def for_all(state: Any, out: Any) -> None:
        write(method(state), state, out)

    return for_all if players > 2 else _no_moves


def rule_entries(game: type[Game], mode: Mode) -> Entries:
    """The game's program. `Rules` says what each entry does."""
    state: Any = game
    window = mode.window
    copy_record = mode.copy_record
    view_of = mode.view
    move_of = mode.move_of
    players = players_of(game)
    exchange_value = hooks.EXCHANGE_VALUE.or_default(game)
    write_moves = _move_writer(game, hooks.MOVES, mode)
    produce = hooks.MOVES.of(game)
    words = identity_size(game) // 8
    salts = _salts(words + 2)
    probability = hooks.PROBABILITY.of(game)
    priority = hooks.MOVE_PRIORITY.or_default(game)
    own_count = hooks.LEGAL_MOVE_COUNT.of(game)
    own_test = hooks.HAS_LEGAL_MOVE.of(game)
    write_inputs = hooks.WRITE_INPUTS.of(game)
    input_words = hooks.INPUT_WORDS.of(game)
    next_mover = hooks.NEXT_MOVER.or_default(game)
    pass_turn = hooks.NULL_MOVE.or_default(game)
    turn_board = hooks.APPLY_SYMMETRY.or_default(game)

    def make(parent: Any, move: int, child: Any) -> None:
        copy_record(child, parent)
        child.play(move_of(move))
        if players != 2 and players <= child.turn != CHANCE:  # the field's own range has a gap below CHANCE
            raise OverflowError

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
        bits = view_of(Words, state)
        mixed = 0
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
            out[index] = probability(state, move_of(outcomes[index]))

    def priorities(state: Any, moves: Any, count: int, out: Any) -> None:
        for index in range(count):
            out[index] = priority(state, move_of(moves[index]))

    def exchange(state: Any, move: int) -> Any:
        return exchange_value(state, move_of(move))

    def viewer(state: Any) -> Any:
        return state.turn if state.turn < players else next_mover(state) % players

    def inputs(state: Any, out: Any) -> Any:
        return write_inputs(state, window(out, input_words))

    def skip(parent: Any, child: Any) -> Any:
        copy_record(child, parent)
        return pass_turn(child)

    def reflect(state: Any, symmetry: int) -> None:
        turn_board(state, symmetry)

    def entry(function: Any, result: Any, *more: Any) -> Any:
        return function, signature_of([state, *more], result)

    def direct(hook: Hook, *more: Any) -> Any:
        return entry(_nothing if hook.is_for_all(game) else hook.or_default(game), hook.returns, *more)

    in_bulk = own_count or hooks.WRITE_MOVES.of(game)
    return {
        "moves": entry(write_moves, int, Ints),
        "count": entry(count, int, Ints),
        "can_move": entry(tested if own_test else any_counted if in_bulk else any_yielded, bool, Ints),
        "make": entry(make, None, int, state),
        "key": entry(hooks.POSITION_KEY.of(game) or key, int),
        "result": direct(hooks.RESULT),
        "results": entry(_writer_for_all(game, hooks.RESULT, viewer), None, Floats),
        "drawn": direct(hooks.DRAWN),
        "repeated": direct(hooks.REPEATED, Vector[state], int),
        "chances": entry(own_chances if probability else even_chances, None, Ints, int, Floats),
        "viewer": entry(viewer, int),
        "evaluate": direct(hooks.EVALUATE),
        "estimates": entry(_writer_for_all(game, hooks.EVALUATE, viewer), None, Floats),
        "material": direct(hooks.MATERIAL_BALANCE),
        "noisy": entry(_move_writer(game, hooks.NOISY_MOVES, mode), int, Ints),
        "must_respond": direct(hooks.MUST_RESPOND),
        "priorities": entry(priorities, None, Ints, int, Ints),
        "exchange": entry(exchange, float, int),
        "skip": entry(skip, bool, state),
        "plies_left": direct(hooks.PLIES_TO_END),
        "inputs": entry(inputs if write_inputs else _no_moves, int, Words),
        "reflect": entry(reflect, None, int),
        "has_tuples": entry(mode.has_tuples, bool),
    }


def hook_entries(game: type[Game], hook: Hook, mode: Mode) -> Entries:
    """A program for one hook that few commands want. Named terms, for one, can take long to compile."""
    method = hook.of(game)
    if not hook.buffer:
        numbers = [int for _ in hook.parameters.split()]
        return {hook.name: (method, signature_of([game, *numbers], hook.returns))}
    window = mode.window
    length = hook.buffer.length(game)
    zeros = length if hook.buffer.zeroed else 0

    def fill(state: Any, out: Any) -> Any:
        for index in range(zeros):
            out[index] = 0
        return method(state, window(out, length))

    return {hook.name: (fill, signature_of([game, hook.buffer.kind], hook.returns))}
