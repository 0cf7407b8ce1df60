"""Players that do not search: a random one, and a user's Python class."""

from __future__ import annotations

import random
import time
from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.user_files import run_file
from plyforge.resolver import class_in_file
from plyforge.search.agent import ANY_NUMBER, Agent, Analysis, ForfeitError, Line, Request
from plyforge.settings import Declaration
from plyforge.source_lines import fault_from


class RandomMover(Agent):
    players: ClassVar[range] = ANY_NUMBER
    evaluates: ClassVar[bool] = False

    def __init__(self, rules: Rules) -> None:
        self.random = random.Random(0)

    def new_game(self, seed: int) -> None:
        self.random.seed(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        return Analysis(position, (Line((self.random.choice(request.among or position.codes),)),), reason="at random")


def bot_in_file(text: str) -> Any:
    advice = "Write a class with a method choose(self, position)."
    return class_in_file(text, run_file, "player", advice, fits=lambda each: hasattr(each, "choose"))


class PythonBot(Agent):
    """Any class with `choose(position)`, which returns a move's name. Each worker makes one of its own."""

    options: ClassVar[Mapping[str, Declaration]] = {"path": object}
    players: ClassVar[range] = ANY_NUMBER
    evaluates: ClassVar[bool] = False

    def __init__(self, rules: Rules, path: Any = None) -> None:
        if not path:
            raise PlyforgeError("A python player needs its class. Write python:path=bot.py:Class.")
        bot = bot_in_file(path) if isinstance(path, str) else path
        try:
            self.bot = bot() if isinstance(bot, type) else bot
        except (Exception, SystemExit) as error:
            raise fault_from(error) from None

    def think(self, position: Position, request: Request) -> Analysis:
        began = time.perf_counter()
        name = type(self.bot).__name__
        try:
            move = self.bot.choose(position)
        except (Exception, SystemExit) as error:
            raise ForfeitError(f"{name}.choose raised an error. {fault_from(error)}") from error
        try:
            code = position.code_of(move)
        except MoveError as error:
            raise ForfeitError(f"{name}.choose must return one of position.moves, but {error}") from None
        return Analysis(position, (Line((code,)),), seconds=time.perf_counter() - began)
