"""Keys of positions for tables that are stored. Unlike `Rules.key`, these must be the same in every release."""

from __future__ import annotations

import hashlib

from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Words, inline
from plyforge.jit.primitives import multiply_high, signed, unsigned, view
from plyforge.jit.random_numbers import derive_seed

SALT = 0x9E3779B97F4A7C15
FIRST_MIXER = 0xBF58476D1CE4E5B9
SECOND_MIXER = 0x94D049BB133111EB
CHECK_MIXER = 0xD6E8FEB86659FD93
CHECK_SHIFT = 48

FINGERPRINT_PLIES = 2000


@inline
def keys_of(state: State, words: int) -> tuple[int, int]:
    """A key of the state's first words, and 16 bits more, for a search so long that 64 might be alike by accident."""
    key = 0
    check = 0
    for index in range(words):
        mixed = unsigned((view(Words, state)[index] + unsigned((index + 1) * SALT)) * FIRST_MIXER)
        mixed ^= mixed >> 32
        key += signed(mixed * SECOND_MIXER ^ multiply_high(mixed, SECOND_MIXER))
        check += signed(mixed * CHECK_MIXER)
    return key, check >> CHECK_SHIFT


def fingerprint_of(rules: Rules) -> str:
    """A digest of some random games. It tells most changes of the rules, even if their `version` was not changed."""
    digest = hashlib.blake2b(repr((rules.max_plies, rules.repetitions)).encode(), digest_size=12)
    state = rules.start
    for ply in range(FINGERPRINT_PLIES):
        moves = sorted(rules.legal(state))
        luck = rules.probabilities(state, moves) if moves and rules.turn_of(state) == CHANCE else []
        numbers = luck if moves else rules.final_numbers(state)
        is_drawn = bool(moves) and rules.drawn(state)  # type: ignore[arg-type]
        digest.update(state + repr((moves, [round(number, 9) for number in numbers], is_drawn)).encode())
        state = rules.child(state, moves[derive_seed(ply) % len(moves)]) if moves and not is_drawn else rules.start
    return digest.hexdigest()
