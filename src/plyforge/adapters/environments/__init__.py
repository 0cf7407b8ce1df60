"""Any game as an environment of PettingZoo, Gymnasium or OpenSpiel. Each of those is an extra, imported when wanted."""

from __future__ import annotations

import importlib
from types import ModuleType
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.games import GameLike, load_rules
from plyforge.players.player import DEFAULT_PLAYER, PlayerLike, player

# By extra: the module that shows it to be installed, and the package that has that module.
EXTRAS = {
    "pettingzoo": ("pettingzoo", "pettingzoo"),
    "gymnasium": ("gymnasium", "gymnasium"),
    "openspiel": ("pyspiel", "open-spiel"),
}


def _adapter(extra: str) -> ModuleType:
    module, package = EXTRAS[extra]
    try:
        importlib.import_module(module)
    except ImportError:
        raise PlyforgeError(
            f'This needs the extra {extra}. Run pip install "plyforge[{extra}]", or pip install {package}.'
        ) from None
    return importlib.import_module(f"{__name__}.for_{extra}")


def pettingzoo_env(game: GameLike, *, render_mode: str | None = None, actions: int = 0) -> Any:
    """An `AECEnv` with an agent for each player. It rolls the dice itself. `actions` is the least number of them."""
    return _adapter("pettingzoo").PettingZooEnv(load_rules(game), render_mode, actions)


def gymnasium_env(
    game: GameLike,
    opponent: PlayerLike = None,
    *,
    side: int | None = 0,
    render_mode: str | None = None,
    actions: int = 0,
) -> Any:
    """An `Env` in which the learner takes one side, or with None a random one, and the opponent takes all others.

    The default opponent moves at random.
    """
    return _adapter("gymnasium").GymnasiumEnv(load_rules(game), opponent, side, render_mode, actions)


def gymnasium_vector_env(
    game: GameLike,
    count: int,
    opponent: PlayerLike = None,
    *,
    side: int | None = 0,
    render_mode: str | None = None,
    actions: int = 0,
) -> Any:
    """A `VectorEnv` of so many games, which one call of compiled code steps."""
    return _adapter("gymnasium").GymnasiumVectorEnv(load_rules(game), count, opponent, side, render_mode, actions)


def openspiel_game(game: GameLike, *, actions: int = 0) -> Any:
    """A `pyspiel.Game`. It is registered too, so `pyspiel.load_game(str(game))` gives it again."""
    return _adapter("openspiel").registered(load_rules(game), actions)()


def openspiel_bot(who: PlayerLike = DEFAULT_PLAYER) -> Any:
    """A `pyspiel.Bot` for any game from `openspiel_game`, and for any of its sides."""
    return _adapter("openspiel").PlayerBot(player(who))
