"""Where a match's games begin: generated positions that are distinct and about level, or a file's."""

from __future__ import annotations

import itertools
import logging
import math
import os
import random
from collections.abc import Iterable, Iterator
from typing import TypeAlias

from plyforge.errors import PlyforgeError
from plyforge.evaluation import load_model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.record_files import read_records
from plyforge.jit.random_numbers import derive_seed
from plyforge.records.record import Skipped
from plyforge.search.agent import Request
from plyforge.search.alphabeta import AlphaBeta
from plyforge.storage.files import FilePath

VARIETY = 20_000  # lines of the first length tried
JUDGE = Request(nodes=3000, always_search=True)
LEVEL = 0.15  # how far from even the chance of winning may be
TRIES = 30
LONGEST_OPENING = 40  # plies; a longer record, or a finished one, is a whole game
WHOLE_GAME_PLIES = 8
MOST_OPENINGS = 100_000

Openings: TypeAlias = FilePath | Iterable[Position] | None

log = logging.getLogger("plyforge")


def _random_line(start: Position, plies: int, generator: random.Random) -> Position:
    position = start
    while position.ply < plies and not position.over:
        position = position.play(generator.choice(position.codes))
    return position


def generated(rules: Rules, seed: int) -> Iterator[Position]:
    """The same endless series for the same seed. Lines grow as short ones run out; a tiny game repeats them."""
    facts = rules.facts
    start = Position(rules)
    generator = random.Random(derive_seed("openings", seed))
    wanted = math.ceil(math.log(VARIETY) / math.log(max(facts.typical_moves, 1.5)))
    plies = max(min(wanted, int(facts.typical_plies / 5)), 1)
    longest = max(int(facts.typical_plies / 2), 1)
    judge = AlphaBeta(rules, load_model(rules), hash=1) if rules.players == 2 else None
    used: dict[Position, None] = {}

    def imbalance(position: Position) -> float:
        if judge is None:  # A takes every seat in turn, which has to do
            return 0.0
        judge.new_game(0)
        return abs((judge.think(position, JUDGE).win_chance or 0) - 0.5)

    while plies <= longest:
        lines = (_random_line(start, plies, generator) for _ in range(TRIES))
        best = None
        least = math.inf
        for line in lines:
            if not line.over and line not in used and (found := imbalance(line)) < least:
                best = line
                least = found
                if found <= LEVEL:
                    break
        if best is None:
            plies += 1
        else:
            used[best] = None
            yield best
    yield from itertools.cycle(used or [start])


def _from_file(rules: Rules, file: FilePath) -> list[Position]:
    found: dict[Position, None] = {}
    fault = "it holds no unfinished game or position"
    for record in read_records(rules, file):
        if isinstance(record, Skipped):
            log.warning("%s", record)
            fault = record.reason
            continue
        end = record.end
        if end.ply > LONGEST_OPENING or end.over:
            end = end.line()[min(WHOLE_GAME_PLIES, end.ply // 2)]
        if not end.over:
            found[end] = None
        if len(found) == MOST_OPENINGS:
            break
    if not found:
        raise PlyforgeError(
            f"No opening in {file}: {fault.rstrip('.')}. Give a file of {rules.name} games or positions."
        )
    return list(found)


def rereadable(source: Openings) -> Openings:
    """The same openings, in a form that can be read twice."""
    return list(source) if isinstance(source, Iterator) else source


def openings_for(rules: Rules, source: Openings, seed: int) -> Iterator[Position]:
    """An endless series, one for each round of games. With chance, the dice are variety enough."""
    is_from_start = rules.facts.has_chance or rules.players == 1  # a random move may spoil a puzzle
    if (isinstance(source, str) and source.lower() == "none") or (source is None and is_from_start):
        return itertools.repeat(Position(rules))
    if source is None:
        return generated(rules, seed)
    if isinstance(source, str | os.PathLike):
        positions = _from_file(rules, source)
        random.Random(derive_seed("openings", seed)).shuffle(positions)
    else:
        positions = list(source) if isinstance(source, Iterable) else []
        if not positions or any(getattr(each, "rules", None) is not rules or each.over for each in positions):
            raise PlyforgeError(f"openings must be a file, 'none', or unfinished positions of {rules.name}.")
    return itertools.cycle(positions)
