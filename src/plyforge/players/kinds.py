"""The kinds of player. Each names an `Agent` class, which is imported when it is first wanted."""

from __future__ import annotations

from plyforge.resolver import Registry
from plyforge.search.agent import Agent

_HOMES = {
    "best": "players.best:Best",
    "random": "players.baselines:RandomMover",
    "mcts": "search.mcts:MonteCarlo",
    "puct": "search.puct.agent:Puct",
    "minimax": "search.minimax:Minimax",
    "alphabeta": "search.alphabeta:AlphaBeta",
    "pvs": "players.pvs:PvsPlayer",
    "expectiminimax": "search.minimax:Expectiminimax",
    "star1": "search.star:Star1",
    "star2": "search.star:Star2",
    "maxn": "search.maxn:MaxN",
    "paranoid": "search.paranoid:Paranoid",
    "expectimax": "search.maxn:Expectimax",
    "mgss": "search.selective.mgss:Mgss",
    "mgss2": "search.selective.mgss2:Mgss2",
    "mgss-sets": "search.selective.sets:MgssSets",
    "bstar": "search.selective.bstar:BStar",
    "pbstar": "search.selective.pbstar:PBStar",
    "rivest": "search.selective.rivest:Rivest",
    "conspiracy": "search.selective.conspiracy:Conspiracy",
    "uci": "players.engines.uci:UciEngine",
    "ugi": "players.engines.uci:UgiEngine",
    "gtp": "players.engines.gtp:GtpEngine",
    "gnubg": "players.engines.gnubg:Gnubg",
    "python": "players.python_bot:PythonBot",
}
KINDS = Registry[Agent]("kind of player", "plyforge", _HOMES, besides=["the path of a .toml file"])
agent_class = KINDS.resolve
