"""Play our strongest player against other programs, and try it on test suites.

Matches are kept under --out, so the same command goes on where it stopped. Use a new folder after changing a search.
"""

import argparse
import functools
import os
import re
import sys
from dataclasses import dataclass
from pathlib import Path

import common
import suites

import plyforge as pf
from plyforge.cli.output import progress_bar
from plyforge.evaluation import load_model
from plyforge.games import load_rules
from plyforge.players.player import Player

PLAYERS = common.HERE / "players"
TRAINING_MINUTES = 2


@dataclass(frozen=True)
class Match:
    game: str
    seconds: float
    opponent: str
    target: float | None = None  # a score
    games: int = 200


MATCHES = {
    "chess-stockfish-2500": Match("chess", 0.1, "uci:cmd=stockfish,option.UCI_Elo=2500,time=0.1", 0.5),
    "chess-gnuchess": Match("chess", 0.1, "uci:cmd=gnuchess --uci,option.OwnBook=false,time=0.1"),
    "xiangqi-fairy-2300": Match("xiangqi", 0.1, "uci:cmd=fairy-stockfish,option.UCI_Elo=2300,time=0.1", 0.5),
    "xiangqi-fairy-full": Match("xiangqi", 0.1, "uci:cmd=fairy-stockfish,time=0.1"),
    "othello-grhino-4": Match("othello", 0.1, "gtp:cmd=gtp-rhino -l 4 -b 0,timeout=600", 0.75),
    "othello-grhino-5": Match("othello", 0.1, "gtp:cmd=gtp-rhino -l 5 -b 0,timeout=3600"),
    "checkers-guicheckers": Match("checkers", 0.02, f"python:path={PLAYERS / 'guicheckers.py'}:GuiCheckers", 0.6),
    "connect-four-openspiel": Match(
        common.CONNECT_FOUR, 0.01, f"python:path={PLAYERS / 'openspiel_mcts.py'}:OpenSpielMcts", 0.75
    ),
}
SUITES = {
    "suite-wac": (suites.win_at_chess, f"{suites.WAC_TARGET}"),
    "suite-ffo": (suites.ffo, "44; 1,500 million"),
    **{f"suite-checkers-{name}": (functools.partial(suites.checkers_book, name), "") for name in suites.CHECKERS_BOOKS},
}


def contestant(row: Match, arguments: argparse.Namespace) -> Player:
    ours = pf.player(arguments.player, time=row.seconds)
    if row.game == common.CONNECT_FOUR and "eval" not in ours.settings:
        folder = arguments.out / f"connect-four-{arguments.minutes:g}-minutes"
        pf.train(row.game, out=folder, model="network", minutes=arguments.minutes, seed=arguments.seed)
        return pf.player(ours, eval=folder)
    return ours


def play(name: str, arguments: argparse.Namespace) -> list[str]:
    row = MATCHES[name]
    ours = contestant(row, arguments)
    rules = load_rules(row.game)
    with ours.start(rules) as seat:  # a new model must not add to an old one's games
        model = (seat.model or load_model(rules, "zero")).fingerprint[:8]
    folder = arguments.out / "-".join([name, re.sub(r"\W+", "_", arguments.player)[-60:], model])
    # A Python opponent holds the interpreter's lock while it thinks, which would cost another worker its time.
    workers = 1 if row.opponent.startswith("python:") else arguments.workers
    with progress_bar(name) as show:
        result = pf.match(
            row.game,
            ours,
            row.opponent,
            arguments.games or row.games,
            out=folder,
            seed=arguments.seed,
            workers=workers,
            progress=show,
        )
    measured = (result.score, result.score_low, result.score_high)
    form = "{:.1%}"
    remark = f"+{result.wins} ={result.draws} -{result.losses}; " + "{:.2g} s against {:.2g} s".format(
        *result.seconds_per_move
    )
    if any(result.forfeits):
        remark += "; forfeits {} against {}".format(*result.forfeits)
    judged = row.target is not None and result.games >= row.games
    return [
        "{} ({} to {})".format(*map(form.format, measured)),
        remark,
        "" if row.target is None else form.format(row.target),
        common.verdict(measured[0] >= row.target if judged else None),
    ]


def measure(name: str, arguments: argparse.Namespace) -> list[str]:
    if name in MATCHES:
        return play(name, arguments)
    if not arguments.data:
        raise pf.PlyforgeError("it needs the folder of public game data: give --data, or set PLYFORGE_DATA")
    suite, target = SUITES[name]
    figure, remark, met = suite(Path(arguments.data), pf.player(arguments.player), arguments.positions)
    return [figure, remark, target, common.verdict(met)]


def main() -> int:
    names = [*MATCHES, *SUITES]
    parser = common.parser_for(__doc__, names)
    parser.add_argument("--player", default="best", help="ours, without limits (default: best)")
    parser.add_argument("--games", type=int, help="in each match (default: 200)")
    parser.add_argument("--positions", type=int, help="only so many of each suite")
    parser.add_argument("--minutes", type=float, default=TRAINING_MINUTES, help="of training, for Connect Four")
    parser.add_argument("--workers", type=int, default=1, help="games at once; each needs a core (default: 1)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=Path("runs/strength"), help="default: runs/strength")
    parser.add_argument("--data", default=os.environ.get("PLYFORGE_DATA"), help="default: PLYFORGE_DATA")
    arguments = parser.parse_args()
    header = ("Row", "Result (95% interval)", "", "Target", "")
    return common.report(header, common.chosen(parser, arguments.rows, names), lambda name: measure(name, arguments))


if __name__ == "__main__":
    sys.exit(main())
