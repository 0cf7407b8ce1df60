"""Play each level against the one below it.

Matches are kept under --out, so the same command goes on where it stopped. No player has a clock, so a busy machine
changes no result.
"""

import argparse
import sys
from pathlib import Path

import common

import plyforge as pf
from plyforge.games import BUILT_IN
from plyforge.players.levels import TOP_LEVEL

TOP_NODES = 750_000  # stands in for the top level's second, which on a laptop gives more
ALL_NODES = 10**8  # the other levels keep to their own limits
# Of a match, by its higher level: those that search little can afford many.
GAMES = {**dict.fromkeys(range(2, 8), 100), 8: 40, 9: 40, 10: 24}
CHANCE_GAMES = {**dict.fromkeys(range(2, 5), 1000), 5: 2000, 6: 2000, **dict.fromkeys(range(7, 10), 8000), 10: 24}
ROWS = {f"{game}-{level}": (game, level) for game in BUILT_IN for level in range(2, TOP_LEVEL + 1)}


def measure(name: str, arguments: argparse.Namespace) -> list[str]:
    game, level = ROWS[name]
    higher, lower = (
        pf.player("best", level=each, nodes=TOP_NODES if each == TOP_LEVEL else ALL_NODES)
        for each in (level, level - 1)
    )
    games = arguments.games or (CHANCE_GAMES if pf.position(game).rules.facts.has_chance else GAMES)[level]
    result = pf.match(game, higher, lower, games, out=arguments.out / name, workers=arguments.workers)
    verdict = (
        "in order" if result.score_low > 0.5 else "OUT OF ORDER" if result.score_high < 0.5 else "too close to tell"
    )
    return [f"{result.games:,}", f"{result.score:.1%} ({result.score_low:.1%} to {result.score_high:.1%})", verdict]


def main() -> int:
    parser = common.parser_for(__doc__, list(ROWS))
    parser.add_argument("--games", type=int, help="in each match (default: fewer for higher levels)")
    parser.add_argument("--workers", type=int, help="games at once (default: all cores)")
    parser.add_argument("--out", type=Path, default=Path("runs/levels"), help="default: runs/levels")
    arguments = parser.parse_args()
    header = ("Level", "Games", "Score against the one below (95% interval)", "")
    rows = common.chosen(parser, arguments.rows, list(ROWS))
    return common.report(header, rows, lambda name: measure(name, arguments))


if __name__ == "__main__":
    sys.exit(main())
