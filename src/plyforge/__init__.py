"""Write a game's rules as a Python class. Plyforge compiles it, teaches itself to play, and plays you.

`__all__` is the whole public API. Its names load on first use, so that the command starts quickly.
"""

import sys
from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from plyforge.adapters.environments import gymnasium_env as gymnasium_env
    from plyforge.adapters.environments import gymnasium_vector_env as gymnasium_vector_env
    from plyforge.adapters.environments import openspiel_bot as openspiel_bot
    from plyforge.adapters.environments import openspiel_game as openspiel_game
    from plyforge.adapters.environments import pettingzoo_env as pettingzoo_env
    from plyforge.adapters.export import export as export
    from plyforge.analysis.agreement import Agreement as Agreement
    from plyforge.analysis.agreement import agree as agree
    from plyforge.analysis.analyse import analyse as analyse
    from plyforge.analysis.bench import Bench as Bench
    from plyforge.analysis.bench import bench as bench
    from plyforge.analysis.checking import Check as Check
    from plyforge.analysis.checking import check as check
    from plyforge.analysis.review import Finding as Finding
    from plyforge.analysis.review import Review as Review
    from plyforge.analysis.review import analyse_file as analyse_file
    from plyforge.analysis.solve import Solution as Solution
    from plyforge.analysis.solve import solve as solve
    from plyforge.analysis.trees import plot_errors as plot_errors
    from plyforge.analysis.trees import search_tree as search_tree
    from plyforge.analysis.trees import typed_tree as typed_tree
    from plyforge.arena.match import match as match
    from plyforge.arena.result import MatchResult as MatchResult
    from plyforge.arena.spsa import Tuned as Tuned
    from plyforge.arena.spsa import tune as tune
    from plyforge.arena.standings import Standing as Standing
    from plyforge.arena.standings import TournamentResult as TournamentResult
    from plyforge.arena.tournament import tournament as tournament
    from plyforge.endgames.folder import EndgameTables as EndgameTables
    from plyforge.endgames.folder import tables as tables
    from plyforge.errors import GameError as GameError
    from plyforge.errors import MoveError as MoveError
    from plyforge.errors import PlyforgeError as PlyforgeError
    from plyforge.errors import PositionError as PositionError
    from plyforge.experiments.report import Claim as Claim
    from plyforge.experiments.report import Report as Report
    from plyforge.experiments.report import Reproduction as Reproduction
    from plyforge.experiments.reproduce import reproduce as reproduce
    from plyforge.game.fields import bitboard as bitboard
    from plyforge.game.fields import bitboards as bitboards
    from plyforge.game.fields import cells as cells
    from plyforge.game.fields import number as number
    from plyforge.game.fields import numbers as numbers
    from plyforge.game.game import Game as Game
    from plyforge.game.options import option as option
    from plyforge.game.perft import Perft as Perft
    from plyforge.game.position import Position as Position
    from plyforge.game.turns import CHANCE as CHANCE
    from plyforge.games import game as game
    from plyforge.games.positions import perft as perft
    from plyforge.games.positions import position as position
    from plyforge.games.positions import show as show
    from plyforge.games.record_files import RecordCount as RecordCount
    from plyforge.games.record_files import read_records as read_records
    from plyforge.games.record_files import records as records
    from plyforge.games.record_files import write_records as write_records
    from plyforge.jit.limits import Control as Control
    from plyforge.jit.primitives import duplicate as duplicate
    from plyforge.jit.primitives import highest_bit as highest_bit
    from plyforge.jit.primitives import lowest_bit as lowest_bit
    from plyforge.jit.primitives import popcount as popcount
    from plyforge.jit.primitives import scratch as scratch
    from plyforge.jit.primitives import table as table
    from plyforge.jit.primitives import unsigned as unsigned
    from plyforge.learning.books import BookReport as BookReport
    from plyforge.learning.books import book_build as book_build
    from plyforge.learning.books import book_export as book_export
    from plyforge.learning.books import book_grow as book_grow
    from plyforge.learning.books import book_learn as book_learn
    from plyforge.learning.books import book_reset as book_reset
    from plyforge.learning.books import book_show as book_show
    from plyforge.learning.run import Run as Run
    from plyforge.learning.train import StoppedError as StoppedError
    from plyforge.learning.train import train as train
    from plyforge.memory.book.entries import BookMove as BookMove
    from plyforge.players.player import Player as Player
    from plyforge.players.player import player as player
    from plyforge.records.record import Record as Record
    from plyforge.records.record import Skipped as Skipped
    from plyforge.search.agent import Analysis as Analysis
    from plyforge.search.agent import Line as Line
    from plyforge.search.trees.finished import SearchTree as SearchTree
    from plyforge.search.trees.finished import read_tree as read_tree
    from plyforge.study.study import Study as Study
    from plyforge.study.study import study as study

__version__ = "0.2.0"

_HOMES = {
    "adapters.environments": "gymnasium_env gymnasium_vector_env openspiel_bot openspiel_game pettingzoo_env",
    "adapters.export": "export",
    "analysis.agreement": "Agreement agree",
    "analysis.analyse": "analyse",
    "analysis.bench": "Bench bench",
    "analysis.checking": "Check check",
    "analysis.review": "Finding Review analyse_file",
    "analysis.solve": "Solution solve",
    "analysis.trees": "plot_errors search_tree typed_tree",
    "arena.match": "match",
    "arena.result": "MatchResult",
    "arena.spsa": "Tuned tune",
    "arena.standings": "Standing TournamentResult",
    "arena.tournament": "tournament",
    "endgames.folder": "EndgameTables tables",
    "errors": "GameError MoveError PlyforgeError PositionError",
    "experiments.report": "Claim Report Reproduction",
    "experiments.reproduce": "reproduce",
    "game.fields": "bitboard bitboards cells number numbers",
    "game.game": "Game",
    "game.options": "option",
    "game.turns": "CHANCE",
    "games": "game",
    "game.perft": "Perft",
    "game.position": "Position",
    "games.positions": "perft position show",
    "games.record_files": "RecordCount read_records records write_records",
    "jit.limits": "Control",
    "jit.primitives": "duplicate highest_bit lowest_bit popcount scratch table unsigned",
    "learning.books": "BookReport book_build book_export book_grow book_learn book_reset book_show",
    "learning.run": "Run",
    "learning.train": "StoppedError train",
    "memory.book.entries": "BookMove",
    "players.player": "Player player",
    "records.record": "Record Skipped",
    "search.agent": "Analysis Line",
    "search.trees.finished": "SearchTree read_tree",
    "study.study": "Study study",
}
_MODULE_OF = {name: module for module, names in _HOMES.items() for name in names.split()}


class _Package(ModuleType):
    """Importing the package `plyforge.records` or `plyforge.game` must not hide the function of that name."""

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in _MODULE_OF or not isinstance(value, ModuleType):
            super().__setattr__(name, value)

    def __reduce__(self) -> tuple[Any, ...]:
        """A notebook's game goes to a cluster with the modules that it uses, and cloudpickle knows only plain ones."""
        return import_module, (self.__name__,)


sys.modules[__name__].__class__ = _Package

if not TYPE_CHECKING:
    __all__ = sorted(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'plyforge' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"plyforge.{_MODULE_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
