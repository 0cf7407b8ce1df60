"""Plays a game both as Python and compiled, and holds the two against each other and the contract."""

from __future__ import annotations

import contextlib
import ctypes
import math
import random
import sys
import time
from collections import Counter
from typing import Any

import numpy as np

from plyforge.core import audit
from plyforge.core.errors import GameError
from plyforge.core.facts import random_move
from plyforge.core.game import CHANCE, Game, fields_of, hook, pack
from plyforge.core.rules import Rules
from plyforge.core.source import fault_in

MOST_CHILDREN = 12  # tried in each position, besides the one played
DIFFERENCE_ADVICE = (
    "Compiled integers have 64 bits, and compiled methods see module-level values as they were at the start. "
    "Look for overflow, randomness, or state kept outside the fields."
)


def _compiled_view(rules: Rules, state: Any, name: str, moves: list[int]) -> Any:
    """What the compiled game says where the Python method `name` spoke."""
    out: Any = (ctypes.c_int64 * rules.max_moves)()
    match name:
        case "moves":
            return rules.legal(state)
        case "probability":
            return rules.probabilities(state, moves)
        case "move_priority":
            rules.priorities(state, np.array(moves, np.int64), len(moves), out)
            return out[: len(moves)]
        case "noisy_moves":
            return out[: rules.noisy(state, out)]
        case "write_inputs":
            bits = np.zeros(getattr(rules.game, "input_words", 0), np.uint64)
            return [rules.inputs(state, bits), *bits.tolist()]
        case "legal_move_count":
            return rules.count(state, out)
        case "has_legal_move":
            return rules.can_move(state, out)
    return getattr(rules, "material" if name == "material_balance" else name)(state)


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, list):
        return len(a) == len(b) and all(map(_same, a, b))
    return bool(a == b) or (isinstance(b, float) and math.isclose(a, b, rel_tol=1e-6, abs_tol=1e-9))


def _check_contract(game: Game, seen: dict[str, Any]) -> None:
    cls, moves = type(game), seen["moves"]

    def fail(name: str, message: str) -> GameError:
        return fault_in(hook(cls, name) or hook(cls, f"write_{name}"), f"{message} This happened in {game!r}.")

    if game.turn != CHANCE and len(set(moves)) < len(moves):
        raise fail("moves", f"The move {Counter(moves).most_common(1)[0][0]} is listed twice. List each once.")
    chances = seen.get("probability", [1])
    if min(chances) < 0 or not math.isclose(sum(chances), 1, abs_tol=1e-4):
        raise fail(
            "probability",
            f"Probabilities must be at least 0 and add up to 1; these add up to {sum(chances):g}.",
        )
    if seen.get("legal_move_count", len(moves)) != len(moves):
        raise fail("legal_move_count", f"There are {len(moves)} moves, not {seen['legal_move_count']:g}.")
    if not seen.get("has_legal_move", True):
        raise fail("has_legal_move", "There is a legal move, but this says that there is none.")
    if not set(seen.get("noisy_moves", ())) <= set(moves):
        raise fail("noisy_moves", "Every noisy move must be a legal move.")
    if "write_inputs" in seen and not 0 <= seen["write_inputs"][0] < getattr(cls, "input_heads", 1):
        raise fail("write_inputs", "write_inputs must return a head's number, below `input_heads`.")


def _compare_position(rules: Rules, state: bytes, generator: random.Random, thorough: bool) -> bytes | None:
    """Check one position. Gives the next, or None at the end of the game."""
    game = rules.instance(state)
    with audit.happening_in(game):
        seen = audit.observe(game)
    moves = seen["moves"]
    _check_contract(game, seen)
    for name, value in seen.items():
        if not _same(value, compiled := _compiled_view(rules, state, name, moves)):
            method = hook(rules.game, name) or hook(rules.game, f"write_{name}")
            raise fault_in(
                method,
                f"{name} gives {value} as Python and {compiled} compiled, in {game!r}. {DIFFERENCE_ADVICE}",
            )
    if not moves or seen.get("drawn"):
        return None
    others = generator.sample(moves, min(len(moves), MOST_CHILDREN)) if thorough else []
    for move in (*others, random_move(rules, state, moves, generator)):
        with audit.happening_in(game, move):
            expected = audit.after(game, move)
        if pack(expected) != (child := rules.child(state, move)):
            actual = rules.instance(child)
            field = next(n for n in fields_of(rules.game) if np.any(getattr(expected, n) != getattr(actual, n)))
            raise fault_in(
                rules.game.play,
                f"Playing {move} in {game!r} makes {field} {getattr(expected, field)} as Python and "
                f"{getattr(actual, field)} compiled. {DIFFERENCE_ADVICE}",
            )
    return child


def compare(rules: Rules, games: int, seconds: float, seed: int = 0, thorough: bool = False) -> tuple[int, int]:
    """Check random games until either limit is reached. Gives the numbers of games and positions."""
    generator, deadline = random.Random(seed), time.monotonic() + seconds
    played = 0
    with audit.watchdog() as positions, contextlib.redirect_stdout(sys.stderr):
        while played < games and time.monotonic() < deadline:
            state: bytes | None = rules.start
            for _ in range(rules.max_plies):
                if state is None or time.monotonic() > deadline + seconds:
                    break
                positions[0] += 1
                state = _compare_position(rules, state, generator, thorough)
            played += 1
    return played, positions[0]


def rehearse(game: type[Game], plies: int = 60) -> None:
    """Play a little as Python alone, since its account of a fault is plainer than the compiler's."""
    generator = random.Random(0)
    with audit.watchdog() as progress, contextlib.redirect_stdout(sys.stderr):
        position = game()
        while progress[0] < plies and (moves := audit.observe(position)["moves"]):
            position = audit.after(position, generator.choice(moves))
            progress[0] += 1


def endless(rules: Rules) -> GameError:
    return fault_in(
        hook(rules.game, "moves") or hook(rules.game, "write_moves"),
        f"The game never ends: every random game reached {rules.max_plies} plies with moves left. "
        "`moves` must yield nothing once the game is over. If it really is that long, set `max_plies`.",
    )
