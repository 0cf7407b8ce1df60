"""Train the flat network for two minutes in each game, and play it against UCT and the hand-written evaluation.

Runs and matches are kept under --out, so the same command goes on where it stopped. It needs an idle machine.
"""

import argparse
import sys
from pathlib import Path

import common

import plyforge as pf
from plyforge.game import hooks

EXAMPLES = common.HERE.parent / "examples"
GAMES = {
    "connect-four": str(EXAMPLES / "connect_four.py"),
    "kalah": str(EXAMPLES / "kalah.py"),
    "othello": "othello",
    "checkers": "checkers",
}
SECONDS = 0.01
TARGETS = {"mcts": 0.7, "builtin": 0.5}


def measure(name: str, arguments: argparse.Namespace) -> list[str]:
    game = GAMES[name]
    folder = arguments.out / name
    run = pf.train(game, folder / "run", model="network", minutes=arguments.minutes)
    opponents = {"mcts": pf.player("mcts", time=SECONDS)}
    if pf.position(game).rules.has(hooks.EVALUATE):
        opponents["builtin"] = pf.player("alphabeta", time=SECONDS, eval="builtin")
    ours = pf.player("alphabeta", time=SECONDS, eval=run)
    results = {key: pf.match(game, ours, other, arguments.games, out=folder / key) for key, other in opponents.items()}
    scores = {key: f"{each.score:.1%} ({each.score_low:.1%} to {each.score_high:.1%})" for key, each in results.items()}
    met = all(each.score >= TARGETS[key] for key, each in results.items())
    return [f"{run.games:,}", scores["mcts"], scores.get("builtin", ""), common.verdict(met)]


def main() -> int:
    parser = common.parser_for(__doc__, list(GAMES))
    parser.add_argument("--minutes", type=float, default=2, help="of training (default: 2)")
    parser.add_argument("--games", type=int, default=100, help="in each match (default: 100)")
    parser.add_argument("--out", type=Path, default=Path("runs/learning"), help="default: runs/learning")
    arguments = parser.parse_args()
    header = ("Game", "Games learned", "Against mcts (70% wanted)", "Against builtin (50%)", "")
    rows = common.chosen(parser, arguments.rows, list(GAMES))
    return common.report(header, rows, lambda name: measure(name, arguments))


if __name__ == "__main__":
    sys.exit(main())
