"""Play backgammon against GNU Backgammon: cubeless, for money and in matches. Compare cube decisions and tables.

The dice hide small differences, so each result is also given less its luck. The luck of a roll is how much better it
is than the mean of all rolls, as our network judges. That averages zero whoever judges, so it biases nothing.
"""

import argparse
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

import common
import numpy as np

import plyforge as pf
from plyforge.arena.match import recorded_games
from plyforge.arena.statistics import result_interval, share_interval
from plyforge.cli.output import progress_bar
from plyforge.games import load_rules
from plyforge.games.backgammon.match_equity import LONGEST_MATCH, SIDE, WORTHS
from plyforge.players.seat import Seat
from plyforge.search.agent import Request

OURS = "best:time=0.01"
GAMES = {"cubeless": "backgammon", "money": "backgammon:cube=true", "match": "backgammon:match=5"}
MATCHES = {"cubeless-0": 2000, "money-0": 2000, "match-0": 400, "cubeless-2": 300, "money-2": 300, "match-2": 60}
ONE_PLY = Request(depth=1, always_search=True)
SAMPLED_GAMES = 150


def folder_of(name: str, arguments: argparse.Namespace) -> Path:
    with pf.player(OURS).start(load_rules("backgammon")) as seat:  # a new model must not add to an old one's games
        return arguments.out / f"{name}-{seat.model.fingerprint[:8]}"


def value_for_first(judge: Seat, position: pf.Position) -> float:
    return judge.think(position, ONE_PLY).value * (1 - 2 * position.turn)


def luck_of(judge: Seat, end: pf.Position) -> float:
    """Player 0's, over a whole game or match."""
    luck = 0.0
    for after in end.line()[1:]:
        if (before := after.parent).turn == pf.CHANCE:
            values = {code: value_for_first(judge, before.play(code)) for code in before.codes}
            luck += values[after.last_code] - np.dot(before.probabilities, list(values.values()))
    return luck


def play(name: str, arguments: argparse.Namespace) -> list[str]:
    form, plies = name.split("-")
    rules = load_rules(GAMES[form])
    folder = folder_of(name, arguments)
    games = 2 * round(MATCHES[name] * arguments.scale / 2)
    with progress_bar(name) as show:
        result = pf.match(rules, OURS, f"gnubg:plies={plies}", games, out=folder, workers=1, progress=show)
    with pf.player("best").start(rules) as judge:
        played = zip(recorded_games(folder), range(games), strict=False)
        skill = [game.points - luck_of(judge, game.end(rules)) * (1 - 2 * game.seat) for game, _ in played]
    adjusted = result_interval([skill[first : first + 2] for first in range(0, games, 2)], True)

    def shown(figures: tuple[float, ...]) -> str:
        if form == "match":
            return "{:.1%} ({:.1%} to {:.1%})".format(*((1 + figure) / 2 for figure in figures))
        return "{:+.3f} ({:+.3f} to {:+.3f})".format(*figures)

    raw = result.points_per_game, result.points_low, result.points_high
    remark = "{:,} played, {} forfeits; {:.2g} s against {:.2g} s".format(
        games, sum(result.forfeits), *result.seconds_per_move
    )
    is_met = adjusted[1] > 0 if form == "cubeless" else adjusted[2] > 0 and adjusted[0] >= 0
    return [shown(raw), f"{shown(adjusted)} less luck; {remark}", common.verdict(is_met if plies == "0" else None)]


def cube_decisions(form: str, arguments: argparse.Namespace) -> Iterator[pf.Position]:
    """From the games against 0-ply."""
    rules = load_rules(GAMES[form])
    folder = folder_of(f"{form}-0", arguments)
    if not folder.exists():
        raise pf.PlyforgeError(f"it needs the games of the row {form}-0")
    count = SAMPLED_GAMES // (4 if form == "match" else 1)
    for game, _ in zip(recorded_games(folder), range(count), strict=False):
        yield from (at for at in game.end(rules).line() if at.is_decision and at.game.is_about_cube())


def agreement(form: str, arguments: argparse.Namespace) -> list[str]:
    rules = load_rules(GAMES[form])
    with pf.player(OURS).start(rules) as ours, pf.player("gnubg:plies=2").start(rules) as theirs:
        answers = [(ours.think(at).move, theirs.think(at).move) for at in cube_decisions(form, arguments)]

    def share(pairs: list[tuple[str, str]]) -> str:
        agreed = sum(own == other for own, other in pairs) / len(pairs)
        return "{:.1%} ({:.1%} to {:.1%}) of {:,}".format(agreed, *share_interval(agreed, len(pairs)), len(pairs))

    doubles = [pair for pair in answers if "double" in pair]
    replies = [pair for pair in answers if pair[0] in ("take", "drop")]
    return [share(answers), f"where either doubles {share(doubles)}; takes and drops {share(replies)}", ""]


def table_gap(arguments: argparse.Namespace) -> list[str]:
    if not arguments.data:
        raise pf.PlyforgeError("it needs the folder of public game data: give --data, or set PLYFORGE_DATA")
    rows = ElementTree.parse(Path(arguments.data, "backgammon", "met-kazaross-xg2.xml")).find("pre-crawford-table")
    published = np.array([[float(cell.text) for cell in row] for row in rows.iter("row")])
    ours = (1 + np.asarray(WORTHS).reshape(2, SIDE, SIDE)[0, 1:, 1:]) / 2
    gaps = 100 * abs(ours - published[:LONGEST_MATCH, :LONGEST_MATCH])
    return [f"{gaps.mean():.2f} points apart on average", f"at most {gaps.max():.2f}", ""]


def measure(name: str, arguments: argparse.Namespace) -> list[str]:
    if name in MATCHES:
        return play(name, arguments)
    return table_gap(arguments) if name == "table" else agreement(name.removeprefix("cube-"), arguments)


def main() -> int:
    names = [*MATCHES, "cube-money", "cube-match", "table"]
    parser = common.parser_for(__doc__, names)
    parser.add_argument("--scale", type=float, default=1.0, help="of the numbers of games")
    parser.add_argument("--out", type=Path, default=Path("runs/backgammon"), help="default: runs/backgammon")
    parser.add_argument("--data", default=os.environ.get("PLYFORGE_DATA"), help="default: PLYFORGE_DATA")
    arguments = parser.parse_args()
    rows = common.chosen(parser, arguments.rows, names)
    return common.report(("Row", "Result (95% interval)", "", ""), rows, lambda name: measure(name, arguments))


if __name__ == "__main__":
    sys.exit(main())
