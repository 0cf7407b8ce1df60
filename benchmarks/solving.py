"""`solve`, `tables` and `study` beside what is known. A row that is not solved within --minutes says so.

The known values are Tromp's for Connect Four, those of Breuker, Uiterwijk and van den Herik for Domineering 8x8, of
Irving, Donkers and Uiterwijk and of Rawlings for Kalah, and of Neller and Presser for Pig. The counts in checkers are
those of Lake, Schaeffer and Lu. The rest were computed by a small program that shares nothing with Plyforge.
"""

import argparse
import functools
import json
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import common
import speed_ours as ours
import suites

import plyforge as pf

EXAMPLES = common.HERE.parent / "examples"
SMALL = common.HERE / "small"
PIG_CHANCE = 0.530593

DRAWN_FOURS = ("4x4", "4x5", "4x6", "4x7", "4x8", "5x4", "5x5", "5x6", "5x7", "5x8", "6x5", "7x4", "7x5")
FOURS = dict.fromkeys(DRAWN_FOURS, 0) | {"6x4": -1, "8x4": -1, "6x6": -1, "8x5": 1, "6x7": 1, "7x6": 1}
KALAHS = {"3-6": -8, "4-2": 6, "4-3": 6, "4-4": 2, "5-2": 2, "6-1": 2, "6-2": 6, "6-3": 2, "6-4": 8}
LONE_KALAHS = {"3-6": -10, "4-2": 6, "4-3": 8, "4-4": 2, "5-2": 0, "6-1": 2, "6-2": 10, "6-3": 2, "6-4": 10, "6-5": 12}
HEX_OPENINGS = {3: {"c1", "a2", "b2", "c2", "a3"}, 4: {"d1", "c2", "b3", "a4"}}
CHECKERS_COUNTS = [0, 120, 6_972, 261_224, 7_092_774, 148_688_232]
LONGEST_MATES = {"KQvK": 10, "KRvK": 16, "KBNvK": 33, "KQvKR": 35}  # in moves

FAIR_GAME = f"{SMALL / 'tossed.py'}:size=6,line=4"
FAIR_STUDIES = 20
FAIR_MINUTES = 0.1


def known_values() -> dict[str, tuple[str, float]]:
    rows = {"tic-tac-toe": (f"{SMALL / 'tic_tac_toe.py'}", 0), "pig": (f"{EXAMPLES / 'pig.py'}", 2 * PIG_CHANCE - 1)}
    for size, value in FOURS.items():
        columns, rows_ = size.split("x")
        rows[f"four-{size}"] = f"{common.CONNECT_FOUR}:columns={columns},rows={rows_}", value
    for size, value in {2: 1, 3: 1, 4: 1, 5: -1, 8: 1}.items():
        rows[f"domineering-{size}"] = f"{SMALL / 'domineering.py'}:size={size}", value
    rows["othello-4"] = f"{SMALL / 'reversi.py'}", -8
    rows["othello-4-empties"] = f"{SMALL / 'reversi.py'}:empties=true", -10
    for prefix, values in (("kalah", KALAHS), ("lone-kalah", LONE_KALAHS)):
        for size, value in values.items():
            pits, seeds = size.split("-")
            options = f"pits={pits},seeds={seeds},lone_capture={prefix != 'kalah'}"
            rows[f"{prefix}-{size}"] = f"{EXAMPLES / 'kalah.py'}:{options}", value
    return rows


def solved(game: str, known: float, arguments: argparse.Namespace) -> list[str]:
    found = pf.solve(game, minutes=arguments.minutes, megabytes=arguments.megabytes, eval=arguments.eval)
    value = f"{found.value:g}" if found.exact else "not solved"
    measured = f"{value}; {found.method}, {found.positions:,} positions, {found.seconds:.1f} s"
    return [measured, f"{known:g}", common.verdict(found.exact and abs(found.value - known) < 1e-6)]


def hex_openings(size: int, _arguments: argparse.Namespace) -> list[str]:
    found = pf.solve(f"{EXAMPLES / 'hex.py'}:size={size}", all_moves=True)
    winning = {move for move, value in found.values.items() if value > 0}
    measured = f"{' '.join(sorted(winning))}; {found.seconds:.1f} s"
    return [
        measured,
        " ".join(sorted(HEX_OPENINGS[size])),
        common.verdict(found.exact and winning == HEX_OPENINGS[size]),
    ]


def built(game: str, pieces: int, arguments: argparse.Namespace) -> tuple[dict, str, bool]:
    folder = arguments.runs / game
    workers = f" --workers {arguments.workers}" if arguments.workers else ""
    seconds, megabytes = ours.run(f"tables {game} --pieces {pieces} --out {folder}{workers}")
    result = json.loads((folder / "result.json").read_text())
    cost = f"{seconds:.0f} s, {megabytes:.0f} MB of memory, {result['bytes'] / 1e6:.0f} MB on disk"
    return result, cost, seconds <= 1800 and megabytes <= 2000


def checkers_tables(arguments: argparse.Namespace) -> list[str]:
    result, cost, is_cheap = built("checkers", 5, arguments)
    is_met = is_cheap and result["counts"] == CHECKERS_COUNTS
    return [f"{result['counts'][1:]}; {cost}", "the counts; 30 minutes, 2 GB", common.verdict(is_met)]


def chess_tables(arguments: argparse.Namespace) -> list[str]:
    result, cost, _ = built("chess", 4, arguments)
    mates = {name: (result["longest"][name] + 1) // 2 for name in LONGEST_MATES}
    return [f"{mates}; {cost}", f"{list(LONGEST_MATES.values())}", common.verdict(mates == LONGEST_MATES)]


def checkers_problems(arguments: argparse.Namespace) -> list[str]:
    if not arguments.data:
        raise pf.PlyforgeError("it needs the folder of public game data: give --data, or set PLYFORGE_DATA")
    who = pf.player("best", tables=pf.tables("checkers", 5, arguments.runs / "checkers").folder)
    with ThreadPoolExecutor(arguments.workers or 2) as pool:
        solve_book = functools.partial(suites.checkers_book, data=Path(arguments.data), who=who, most=None)
        outcomes = zip(suites.CHECKERS_BOOKS, pool.map(solve_book, suites.CHECKERS_BOOKS), strict=True)
    return [" | ".join(f"{name}: {figure}, {remark}" for name, (figure, remark, _) in outcomes), "", ""]


def fair_studies(arguments: argparse.Namespace) -> list[str]:
    claims = 0
    scores = []
    for seed in range(FAIR_STUDIES):
        out = arguments.runs / f"fair-{seed}"
        (found,) = pf.study(FAIR_GAME, out, minutes=FAIR_MINUTES, seed=seed, workers=arguments.workers).variants
        claims += any("advantage" in sentence for sentence in found["findings"])
        scores.append(found["seat_scores"][0])
    measured = f"{claims} of {FAIR_STUDIES} claim a bias; scores from {min(scores):.0%} to {max(scores):.0%}"
    return [measured, "at most 2", common.verdict(claims <= 2)]


def main() -> int:
    rows = {name: functools.partial(solved, *known) for name, known in known_values().items()}
    rows |= {f"hex-{size}": functools.partial(hex_openings, size) for size in HEX_OPENINGS}
    rows |= {"tables-checkers": checkers_tables, "tables-chess": chess_tables, "problems": checkers_problems}
    rows["fair-studies"] = fair_studies
    parser = common.parser_for(__doc__, rows)
    parser.add_argument("--minutes", type=float, default=1, help="for each game to solve (default: 1)")
    parser.add_argument("--megabytes", type=int, default=2000, help="for each game to solve (default: 2000)")
    parser.add_argument("--eval", metavar="RUN", help="a model of the game to solve")
    parser.add_argument("--workers", type=int, help="for tables, problems and studies")
    parser.add_argument("--runs", type=Path, metavar="DIR", help="keep the tables and studies here")
    parser.add_argument("--data", default=os.environ.get("PLYFORGE_DATA"), help="default: PLYFORGE_DATA")
    arguments = parser.parse_args()
    chosen = common.chosen(parser, arguments.rows, rows)
    with tempfile.TemporaryDirectory() as scratch:
        arguments.runs = arguments.runs or Path(scratch)
        return common.report(("Row", "Measured", "Known", ""), chosen, lambda name: rows[name](arguments))


if __name__ == "__main__":
    sys.exit(main())
