"""Take eight games, written as a designer would write them, through Plyforge with every default.

`playouts-*` sets UCT beside OpenSpiel's C++, by CPU time. `first-*` times a first move with an empty cache, and
needs an idle machine. `any_board.py` measures how well they are learned.
"""

import statistics
import sys

import common
import speed_ours as ours
import speed_peers as peers

import plyforge as pf

GAMES = common.HERE / "games"
ROUNDS = 3
MOST_SECONDS = 10

# OpenSpiel's name for the game, playouts in one search, and the ratio to reach.
IN_OPENSPIEL = {
    "ultimate": ("ultimate_tic_tac_toe", 20_000, 1),
    "amazons": ("amazons(board_size=10)", 5000, 1),
    "gomoku13": ("gomoku(size=13)", 5000, 1),
    "hex9": ("hex(board_size=9)", 10_000, 1),
    "morris": ("nine_mens_morris", 5000, 0.5),
    "go9": ("go(board_size=9,komi=7.5)", 1000, None),
    "quoridor": ("quoridor", 150, None),
}


def playouts(game: str) -> list[str]:
    """The median of rounds that alternate between the two."""
    name, count, target = IN_OPENSPIEL[game]
    file = str(GAMES / f"{game}.py")
    rounds = [
        (ours.search(file, f"mcts:nodes={count}", [pf.position(file)]), peers.spiel_playouts(name, count))
        for _ in range(ROUNDS)
    ]
    own, theirs = map(statistics.median, zip(*rounds, strict=True))
    measured = f"{own:,.0f} playouts/s, OpenSpiel {theirs:,.0f}: {own / theirs:.2f} times"
    return [measured, f">= {target} times" if target else "", common.verdict(target and own >= target * theirs)]


def first_use(game: str) -> list[str]:
    file = f"{GAMES / game}.py"
    roll = "--moves 0" if pf.position(file).turn == pf.CHANCE else ""
    seconds = ours.cold_start(f"analyse {file} {roll} --player best:nodes=100")
    return [f"{seconds:.1f} s", f"<= {MOST_SECONDS} s", common.verdict(seconds <= MOST_SECONDS)]


def main() -> int:
    names = sorted(file.stem for file in GAMES.glob("*.py"))
    rows = {f"playouts-{game}": (playouts, game) for game in IN_OPENSPIEL}
    rows |= {f"first-{game}": (first_use, game) for game in names}
    parser = common.parser_for(__doc__, rows)
    chosen = common.chosen(parser, parser.parse_args().rows, rows)
    return common.report(("Row", "Measured", "Target", ""), chosen, lambda name: rows[name][0](rows[name][1]))


if __name__ == "__main__":
    sys.exit(main())
