"""Compares Plyforge's xiangqi with pyffish on the positions of random games.

python benchmarks/oracles/xiangqi_rules.py --positions 10000 --seed 0
"""

from __future__ import annotations

import argparse
import itertools
import random
import re
from collections.abc import Iterator

import pyffish

from plyforge import Position
from plyforge.games import load_rules

LONGEST_GAME = 300  # plies
SAMPLED_SHARE = 0.1  # of the positions not in check; checks are rare and tricky, so more of those are kept
SAMPLED_CHECKS = 0.5


def sampled_positions(seed: int) -> Iterator[Position]:
    """Without end, mates and stalemates included."""
    generator, rules = random.Random(seed), load_rules("xiangqi")
    while True:
        position = Position(rules)
        while position.codes and position.ply < LONGEST_GAME:
            position = position.play(generator.choice(position.codes))
            if generator.random() < (SAMPLED_CHECKS if rules.must_respond(position.state) else SAMPLED_SHARE):
                yield position


def _renumbered(move: str, change: int) -> str:
    """pyffish numbers the ranks from 1."""
    return re.sub(r"\d+", lambda rank: str(int(rank[0]) + change), move)


def differences(position: Position) -> list[str]:
    ours = {position.name_of(code) for code in position.codes}
    theirs = {_renumbered(move, -1) for move in pyffish.legal_moves("xiangqi", position.text, [])}
    found = [f"{move} is legal only for {'Plyforge' if move in ours else 'pyffish'}" for move in sorted(ours ^ theirs)]
    if before := position.parent:
        move = _renumbered(before.name_of(position.last_code), 1)
        if (fen := pyffish.get_fen("xiangqi", before.text, [move])) != position.text:
            found.append(f"pyffish reaches {fen}")
    return [f"{position.text}: {difference}" for difference in found]


def compare(count: int, seed: int) -> list[str]:
    return [line for position in itertools.islice(sampled_positions(seed), count) for line in differences(position)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = compare(options.positions, options.seed)
    print(*found, f"{options.positions} positions, {len(found)} differences", sep="\n")
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
