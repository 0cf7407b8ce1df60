"""The legal plays of a roll, one for each resulting position, with no search for duplicates."""

from __future__ import annotations

from plyforge.games.backgammon.board import (
    BAR,
    HOME,
    IN_PLAY,
    PASS,
    POINTS,
    SOURCE_MASK,
    STEP_BITS,
    BackgammonState,
    facing,
    step,
    survey,
)
from plyforge.jit import Ints, inline
from plyforge.jit.primitives import highest_bit, lowest_bit, signed

# Fifteen checkers have at most C(14 + n, n) plays of n steps, and `_write_doubles` holds all four lengths at once.
MOST_PLAYS = 1 + 15 + 120 + 680 + 3060
PLAY_BITS = 4 * STEP_BITS


@inline
def _sources(occupied: int, landings: int, die: int) -> int:
    """The places from which the die can be played."""
    if occupied >> BAR:
        return landings << die & 1 << BAR
    sources = occupied & landings << die
    if 0 < occupied <= HOME:
        sources |= occupied & 1 << min(die, highest_bit(occupied))
    return sources


@inline
def _after(occupied: int, source: int, die: int, emptied: int) -> int:
    """The occupied places after a step. `emptied` is a mask that holds the source if no checker stays there."""
    return (occupied & ~(emptied & 1 << source) | (1 << source) >> die) & IN_PLAY


@inline
def _append(out: Ints, count: int, before: int, shift: int, sources: int, die: int) -> int:
    while sources:
        out[count] = before | step(lowest_bit(sources), die) << shift
        count += 1
        sources &= sources - 1
    return count


@inline
def _write_two_dice(out: Ints, occupied: int, alone: int, landings: int, blots: int, high: int, low: int) -> int:
    """A play is fixed by the source of each die, whichever goes first.

    Two such pairs give one position in only two ways: a checker takes both dice by either route and hits on
    neither, or both dice are large enough to bear off any checker.
    """
    high_sources = _sources(occupied, landings, high)
    low_sources = _sources(occupied, landings, low)
    quiet_routes = ~(blots << high | blots << low)
    count = 0
    run = occupied & 0  # the places from which a checker has taken both dice, where the route makes no difference

    rest = high_sources
    while rest:
        source = highest_bit(rest)
        rest ^= 1 << source
        seconds = _sources(_after(occupied, source, high, alone), landings, low)
        run |= seconds << high & 1 << source & quiet_routes
        count = _append(out, count, step(source, high), STEP_BITS, seconds & ~(run & 1 << source + low), low)

    # The low die goes first only where it opens the way for the high one.
    rest = low_sources if highest_bit(occupied) > low else occupied & 0
    while rest:
        source = highest_bit(rest)
        rest ^= 1 << source
        seconds = _sources(_after(occupied, source, low, alone), landings, high) & ~high_sources
        count = _append(out, count, step(source, low), STEP_BITS, seconds & ~((run & 1 << source) >> low), high)

    if count:
        return count
    if high_sources:
        return _append(out, 0, PASS, 0, high_sources, high)
    return _append(out, 0, PASS, 0, low_sources, low)


@inline
def _write_doubles(game: BackgammonState, out: Ints, occupied: int, landings: int, die: int) -> int:
    """Steps go from the rear forwards, so each set of sources comes once.

    The plays grow a step at a time, each length after the last in `out`, and carry their occupied places in
    their high bits. The longest are the legal ones.
    """
    out[0] = signed(occupied << PLAY_BITS)
    first = 0
    end = 1
    for shift in range(0, PLAY_BITS, STEP_BITS):
        count = end
        for index in range(first, end):
            play = out[index] & signed((1 << PLAY_BITS) - 1)
            occupied = IN_PLAY & out[index] >> PLAY_BITS
            previous = play >> shift - STEP_BITS & SOURCE_MASK if shift else BAR
            sources = _sources(occupied, landings, die) & (2 << previous) - 1
            if shift == PLAY_BITS - STEP_BITS:
                count = _append(out, count, play, shift, sources, die)
                continue
            while sources:
                source = lowest_bit(sources)
                sources &= sources - 1
                staying = game.checkers[game.on_roll, source] - 1
                for earlier in range(0, shift, STEP_BITS):
                    origin = play >> earlier & SOURCE_MASK
                    staying += int(origin == source + die) - int(origin == source)
                after = _after(occupied, source, die, 0 if staying else IN_PLAY)
                out[count] = signed(after << PLAY_BITS) | play | step(source, die) << shift
                count += 1
        if count == end:
            break
        first = end
        end = count
    for index in range(first, end):
        out[index - first] = out[index] & (1 << PLAY_BITS) - 1
    return end - first


def write_plays(game: BackgammonState, out: Ints) -> int:
    occupied, made, enemy, enemy_made = survey(game, game.on_roll)
    landings = POINTS & ~facing(enemy_made)
    high = game.roll // 10
    low = game.roll % 10
    if high == low:
        return _write_doubles(game, out, occupied, landings, high)
    alone = occupied & ~made & (POINTS if game.checkers[game.on_roll, BAR] > 1 else IN_PLAY)
    out[0] = PASS
    return max(_write_two_dice(out, occupied, alone, landings, facing(enemy & ~enemy_made), high, low), 1)
