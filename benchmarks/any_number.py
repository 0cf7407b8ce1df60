"""How well a default run learns a game for one, three or four. It needs an idle machine, and about 20 minutes.

`2048` trains for ten minutes of one core, and then plays at one ply. The others train for two minutes with every
default, and play among copies of UCT.
"""

import sys
import tempfile
from pathlib import Path

import common

import plyforge as pf

EXAMPLES = common.HERE.parent / "examples"
AMONG_UCT = {"rolit": (EXAMPLES / "rolit.py", 0.45), "cantstop4": (common.HERE / "family" / "cantstop4.py", 0.3)}
MATCH_SEED = 15  # training's own matches draw their openings and dice from other seeds
MATCH_SECONDS = 45


def tiles(runs: Path) -> list[str]:
    game = EXAMPLES / "twenty_forty_eight.py"
    run = pf.train(game, runs / "2048", minutes=10, workers=1)
    learned = pf.player("best", depth=1, eval=run)
    match = pf.match(game, learned, "random", 200, seconds=MATCH_SECONDS, seed=MATCH_SEED)
    interval = f"{match.points_low:,.0f} to {match.points_high:,.0f}, {match.games} games"
    measured = f"{match.results[0]:,.0f} ({interval}) after {run.games:,} games"
    return [measured, ">= 40,000", common.verdict(match.results[0] >= 40_000)]


def among_uct(runs: Path, name: str) -> list[str]:
    game, least = AMONG_UCT[name]
    learned = pf.player("best", time=0.01, eval=pf.train(game, runs / name))
    match = pf.match(game, learned, "mcts:time=0.01", 600, seconds=MATCH_SECONDS, seed=MATCH_SEED)
    measured = f"{match.score:.0%} ({match.score_low:.0%} to {match.score_high:.0%}, {match.games} games)"
    return [measured, f">= {least:.0%}", common.verdict(match.score >= least)]


def main() -> int:
    rows = ["2048", *AMONG_UCT]
    parser = common.parser_for(__doc__, rows)
    parser.add_argument(
        "--runs", type=Path, metavar="DIR", help="keep the runs here, and go on with those that are here"
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        runs = arguments.runs or Path(scratch)

        def measure(name: str) -> list[str]:
            return tiles(runs) if name == "2048" else among_uct(runs, name)

        return common.report(("Row", "Measured", "Target", ""), common.chosen(parser, arguments.rows, rows), measure)


if __name__ == "__main__":
    sys.exit(main())
