"""Measure our speed beside the peers', in one run. Rates are for a second of CPU time on one core.

The threads, workers and start-up rows go by the wall clock, and need an idle machine.
"""

import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass

import common
import speed_ours as ours
import speed_peers as peers

import plyforge as pf

FIRST_MOVE = "analyse checkers --player best:depth=1"
PEER_PLAYOUTS = {"checkers": 2000, "othello": 2000, "chess": 300, "xiangqi": 200, "backgammon": 300}


@dataclass(frozen=True)
class Row:
    unit: str
    peer: str
    measure: Callable[[], tuple[float, float | None]]  # ours and theirs
    target: float  # for the ratio, or without a peer for our figure
    at_most: bool = False


def perft_row(game: str, depth: int, leaves: int, peer: str, theirs: Callable[[], float], target: float) -> Row:
    return Row("leaves/s", peer, lambda: (ours.perft(game, depth, leaves), theirs()), target)


def alpha_beta_row(game: str, peer: str, theirs: Callable[[], float], target: float) -> Row:
    def measure() -> tuple[float, float]:
        return ours.search(game, "alphabeta:nodes=1000000", ours.positions(game)), theirs()

    return Row("nodes/s", peer, measure, target)


def uct_row(game: str, target: float) -> Row:
    def measure() -> tuple[float, float]:
        playouts = PEER_PLAYOUTS[game]
        return ours.search(game, f"mcts:nodes={playouts}", ours.positions(game)[:1]), peers.spiel_playouts(
            game, playouts
        )

    return Row("playouts/s", "OpenSpiel", measure, target)


def pvs_row(game: str, source: str, program: str, target: float) -> Row:
    def measure() -> tuple[float, float]:
        starts = ours.positions(game)
        theirs = ours.search(game, f"uci:cmd={program},nodes=300000", starts, peers.children_seconds)
        return ours.search(game, f"pvs:nodes=300000,eval={source}", starts), theirs

    return Row("nodes/s", program, measure, target)


def threads(source: str) -> tuple[float, float]:
    starts = ours.positions("chess")
    two, one = (
        ours.search("chess", f"pvs:time=0.5,eval={source},threads={n}", starts, time.perf_counter) for n in "21"
    )
    return two, one


def workers_row(game: str, games: int) -> Row:
    def rate(workers: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            run = pf.train(game, folder, model="network", games=games, workers=workers)
            return run.metrics[-1]["positions"] / run.seconds

    def measure() -> tuple[float, float]:
        with tempfile.TemporaryDirectory() as folder:
            pf.train(game, folder, model="network", games=1)  # compiles
        return rate(2), rate(1)

    return Row("positions/s", "one worker", measure, 1.8)


def rows(source: str) -> dict[str, Row]:
    spiel = "OpenSpiel"
    fairy = "fairy-stockfish"
    return {
        "perft-checkers": perft_row("checkers", 12, 388_623_673, spiel, lambda: peers.spiel_perft("checkers", 7), 100),
        "perft-othello": perft_row("othello", 11, 212_258_800, spiel, lambda: peers.spiel_perft("othello", 7), 100),
        "perft-chess": perft_row(
            "chess", 6, 119_060_324, "stockfish", lambda: peers.engine_perft("stockfish", "chess", 6), 0.5
        ),
        "perft-xiangqi": perft_row("xiangqi", 4, 3_290_240, fairy, lambda: peers.engine_perft(fairy, "xiangqi", 4), 3),
        "alphabeta-connect-four": alpha_beta_row(common.CONNECT_FOUR, "easyAI", lambda: peers.easyai_negamax(5), 1000),
        "alphabeta-checkers": alpha_beta_row("checkers", spiel, lambda: peers.spiel_alpha_beta("checkers", 9), 25),
        "alphabeta-othello": alpha_beta_row("othello", spiel, lambda: peers.spiel_alpha_beta("othello", 9), 25),
        **{f"uct-{game}": uct_row(game, 25 if game in ("checkers", "othello") else 20) for game in PEER_PLAYOUTS},
        "star2": Row(
            "nodes", "expectiminimax", lambda: ours.nodes_at_depth_three("star2", "expectiminimax"), 0.5, True
        ),
        "pvs-chess": pvs_row("chess", source, "stockfish", 1),
        "pvs-xiangqi": pvs_row("xiangqi", source, fairy, 4),
        "evaluations-backgammon": Row(
            "positions/s", "gnubg", lambda: (ours.evaluations("backgammon", source), peers.gnubg_evaluations()), 10
        ),
        "threads": Row("nodes/s", "one thread", lambda: threads(source), 1.7),
        "workers-checkers": workers_row("checkers", 25_000),
        "workers-connect-four": workers_row(common.CONNECT_FOUR, 25_000),
        "start-help": Row("s", "", lambda: (ours.warm_start("--help"), None), 0.3, True),
        "start-warm": Row("s", "", lambda: (ours.warm_start(FIRST_MOVE), None), 2, True),
        "start-cold": Row("s", "", lambda: (ours.cold_start(FIRST_MOVE), None), 25, True),
        "memory": Row("MB", "", lambda: (ours.peak_memory("chess", 8), None), 300, True),
    }


def figure(value: float | None) -> str:
    return "" if value is None else f"{float(f'{value:.3g}'):,.0f}" if value >= 100 else f"{value:.3g}"


def cells(row: Row) -> list[str]:
    own, theirs = row.measure()
    ratio = own / theirs if theirs else None
    judged = own if ratio is None else ratio
    met = judged <= row.target if row.at_most else judged >= row.target
    target = f"{'<=' if row.at_most else '>='} {row.target:g}"
    return [row.unit, figure(own), figure(theirs), row.peer, figure(ratio), target, common.verdict(met)]


def main() -> int:
    parser = common.parser_for(__doc__, rows(""))
    parser.add_argument("--eval", default="shipped", help="the evaluator of the pvs, evaluations and threads rows")
    arguments = parser.parse_args()
    table = rows(arguments.eval)
    print(f"Plyforge {pf.__version__}, eval={arguments.eval}", file=sys.stderr)
    header = ("Row", "Unit", "Ours", "Theirs", "Peer", "Ratio", "Target", "")
    return common.report(header, common.chosen(parser, arguments.rows, table), lambda name: cells(table[name]))


if __name__ == "__main__":
    sys.exit(main())
