"""Players that do not search: a random one, and a user's Python class."""

from __future__ import annotations

import random
import time
from collections.abc import Mapping
from typing import Any, ClassVar

from plyforge.core.errors import MoveError, PlyforgeError, unknown
from plyforge.core.loading import run_file, split_class_path
from plyforge.core.position import Position
from plyforge.core.rules import Rules
from plyforge.core.source import fault_from
from plyforge.search.agent import Agent, Analysis, ForfeitError, Line, Request


class RandomMover(Agent):
    evaluates: ClassVar[bool] = False

    def __init__(self, rules: Rules) -> None:
        self.random = random.Random(0)

    def new_game(self, seed: int) -> None:
        self.random.seed(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        return Analysis(position, (Line((self.random.choice(request.among or position.codes),)),), reason="at random")


def class_in_file(text: str) -> Any:
    path, name = split_class_path(text)
    module = run_file(path.expanduser())
    bots = {n: v for n, v in vars(module).items() if isinstance(v, type) and hasattr(v, "choose")}
    if not bots:
        raise PlyforgeError(f"{path} holds no player. Write a class with a method choose(self, position).")
    if not name and len(bots) > 1:
        raise PlyforgeError(f"{path} holds several players: {', '.join(bots)}. Name one, as in {path}:{min(bots)}.")
    if name and name not in bots:
        raise unknown(f"class with a method `choose` in {path}:", name, bots)
    return bots[name or min(bots)]


class PythonBot(Agent):
    """Any class with `choose(position)`, which returns a move's name. Each worker makes one of its own."""

    options: ClassVar[Mapping[str, type]] = {"path": object}
    evaluates: ClassVar[bool] = False

    def __init__(self, rules: Rules, path: Any = None) -> None:
        if not path:
            raise PlyforgeError("A python player needs its class. Write python:path=bot.py:Class.")
        bot = class_in_file(path) if isinstance(path, str) else path
        try:
            self.bot = bot() if isinstance(bot, type) else bot
        except (Exception, SystemExit) as error:
            raise fault_from(error) from None

    def think(self, position: Position, request: Request) -> Analysis:
        began, name = time.perf_counter(), type(self.bot).__name__
        try:
            move = self.bot.choose(position)
        except (Exception, SystemExit) as error:
            raise ForfeitError(f"{name}.choose raised an error. {fault_from(error)}") from error
        try:
            code = position.code_of(move)
        except MoveError as error:
            raise ForfeitError(f"{name}.choose must return one of position.moves, but {error}") from None
        return Analysis(position, (Line((code,)),), seconds=time.perf_counter() - began)
