"""What the backgammon tests share."""

import runpy
from types import SimpleNamespace

from support import ROOT

from plyforge import Position
from plyforge.game.game import blank, pack
from plyforge.games import load_rules
from plyforge.games.backgammon.position_id import set_position

oracle = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "oracles" / "backgammon_rules.py")))


def placed(mover, opponent, roll=0, on_roll=0):
    """Both sides are checkers by place as the mover counts, except that 25 is each side's own bar."""
    rules = load_rules("backgammon")
    sides = [mover, {25 - point or 25: count for point, count in opponent.items()}]
    game = blank(rules.game)
    set_position(game, sides[::-1] if on_roll else sides, on_roll, roll)
    return Position(rules, pack(game))


def sides_of(at):
    """The checkers by place of the player on roll, and of the other."""
    game = at.game
    rows = [tuple(row[:26]) for row in game.checkers.tolist()]
    return rows[game.on_roll], rows[1 - game.on_roll]
