"""Compares Plyforge's xiangqi with pyffish on the positions of random games, and with published perft counts.

python benchmarks/oracles/xiangqi_rules.py [--positions 10000] [--seed 0] [--perft perft.tsv]
"""

from __future__ import annotations

import argparse
import itertools
import random
import re
from collections.abc import Iterator
from pathlib import Path

import pyffish

from plyforge import Position
from plyforge.game.perft import perft
from plyforge.games import load_rules

LONGEST_GAME = 300  # plies
SAMPLED_SHARE = 0.1  # of the positions not in check; checks are rare and tricky, so more of those are kept
SAMPLED_CHECKS = 0.5


def sampled_positions(seed: int) -> Iterator[Position]:
    """Without end, mates and stalemates included."""
    generator = random.Random(seed)
    rules = load_rules("xiangqi")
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


def compare_perft(table: Path) -> tuple[int, list[str]]:
    """How many rows of game, position, depth and leaves are about xiangqi, and those that we count otherwise."""
    rows = [line.split("\t")[1:4] for line in table.read_text().splitlines() if line.startswith("xiangqi\t")]
    found = []
    for text, depth, published in rows:
        leaves = perft(Position.parse(load_rules("xiangqi"), text), int(depth)).leaves
        if leaves != int(published):
            found.append(f"{text}: {leaves} leaves at depth {depth}, not {published}")
    return len(rows), found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--perft", type=Path, help="a table of published counts, with tabs between its columns")
    options = parser.parse_args()
    found = compare(options.positions, options.seed)
    print(*found, f"{options.positions} positions, {len(found)} differences", sep="\n")
    if options.perft:
        rows, wrong = compare_perft(options.perft)
        print(*wrong, f"{rows} perft counts, {len(wrong)} differences", sep="\n")
        found += wrong
    raise SystemExit(bool(found))


if __name__ == "__main__":
    main()
