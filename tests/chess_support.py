"""What the tests of chess share."""

import functools
import itertools
import re
import runpy

import numpy as np
from support import ROOT, data

oracle = runpy.run_path(str(ROOT / "benchmarks" / "oracles" / "chess_rules.py"))


@functools.cache
def sample():
    """Positions of a few random games, each with python-chess's board."""
    pairs = itertools.islice(oracle["paired_positions"](1), 0, 3000, 5)
    return [(at, board.copy(stack=False)) for at, board in pairs]


def perft_suites(chess960=False):
    """(FEN, depth, leaves) from the public suites: the standard ones, or those that castle as in Chess960."""
    for line in [] if chess960 else data("chess/perft-standard.epd").read_text().splitlines():
        for depth, leaves in re.findall(r";D(\d+) (\d+)", line):
            yield line.partition(";")[0], int(depth), int(leaves)
    for entry in data("chess/perft-tricky.txt").read_text().split("\nid ")[1:]:
        if entry.startswith(("xfen", "asymmetrical")) == chess960:
            for depth, leaves in re.findall(r"^perft (\d+) (\d+)", entry, re.MULTILINE):
                yield re.search(r"^epd (.*)", entry, re.MULTILINE)[1], int(depth), int(leaves)


def move_buffer(at):
    return np.zeros(at.rules.max_moves, np.int64)
