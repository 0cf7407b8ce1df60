"""A player at work: its agent, its evaluator and its limits."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Self

from plyforge.errors import PlyforgeError
from plyforge.evaluation import Model, load_model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE, for_players
from plyforge.jit.random_numbers import derive_seed
from plyforge.memory.rote_player import RoteMemory, RotePlayer
from plyforge.players.kinds import agent_class
from plyforge.players.table_files import load_tables
from plyforge.search.agent import Agent, Analysis, Request
from plyforge.solving.player import TablePlayer

DEFAULT_SECONDS = 1.0


class Seat:
    """It plays one game at a time, in one thread."""

    def __init__(self, rules: Rules, kind: str, settings: Mapping[str, Any], name: str) -> None:
        self.rules = rules
        self.name = name
        options = dict(settings)
        limits = {key: options.pop(key) for key in ("depth", "nodes", "time") if key in options}
        self.request = Request(**limits) if limits else Request(time=DEFAULT_SECONDS)
        self.seed: int = options.pop("seed", 0)
        source = options.pop("eval", None)
        book = options.pop("book", None)
        learn = options.pop("learn", None)
        memory = options.pop("memory", None)
        tables = load_tables(rules, options.pop("tables")) if "tables" in options else None
        if learn and not book:
            raise PlyforgeError(f"learn={learn} needs a book to learn into. Add book=FILE to the player.")

        make: Any = agent_class(kind)
        if rules.players not in make.players:
            fitting = {1: "expectimax", 2: "alphabeta"}.get(rules.players, "maxn, paranoid")
            needed = "two players" if 2 in make.players else "one player"
            raise PlyforgeError(
                f"{kind} needs {needed}, and {rules.name} is {for_players(rules.players)}. "
                f"Use {fitting}, mcts, puct or best."
            )
        if memory:
            rules.require_two("A rote memory", "Leave out memory, and train a model with selfplay.")
        if rules.facts.has_chance and not make.handles_chance:
            raise PlyforgeError(
                f"{kind} cannot search {rules.name}, which has chance. "
                "Use star2, star1, expectiminimax, mcts, puct or best."
            )
        self.model: Model | None = None
        if make.evaluates:
            self.model = load_model(rules, source or make.default_eval(rules))
        elif source or memory:
            raise PlyforgeError(f"{kind} uses no evaluator. Leave out {'eval' if source else 'memory'}.")
        rote = RoteMemory(memory, self.model) if memory and self.model else None
        self.model = rote.model if rote else self.model
        searched = rules.with_oracle(tables) if tables else rules
        self.agent: Agent = make(searched, self.model, **options) if self.model else make(searched, **options)
        self.mover = RotePlayer(self.agent, rote) if rote else self.agent  # the agent behind its memory and its book
        if tables:
            self.mover = TablePlayer(self.mover, tables)
        if book:
            self._add_book(book, learn)
        if not limits and getattr(self.agent, "paces_itself", False):  # an outside engine, by its own command
            self.request = Request()
        self.new_game(0)

    def _add_book(self, file: str, rule: str | None) -> None:
        from plyforge.memory.book.player import BookPlayer, open_for_player

        try:
            book = open_for_player(self.rules, file, rule)
        except BaseException:
            self.mover.close()
            raise
        self.mover = BookPlayer(self.mover, book, rule, self.model, self.request, self.name)

    def think(self, position: Position, request: Request | None = None) -> Analysis:
        """To change one thing about the search, pass `dataclasses.replace(seat.request, ...)`."""
        self.check(position)
        return self.mover.think(position, request or self.request)

    def check(self, position: Position) -> None:
        if position.over:
            raise PlyforgeError(
                f"The game is over in {position.text}, with result {position.result}. Give an earlier position."
            )
        if position.turn == CHANCE:
            raise PlyforgeError(
                f"Chance decides in {position.text}, so there is no move to choose. "
                f"Play an outcome first: {', '.join(position.moves[:40])}."
            )

    def warm_up(self) -> None:
        self.mover.warm_up()

    def new_game(self, seed: int) -> None:
        self.mover.new_game(derive_seed(self.seed, seed))

    def game_over(self, end: Position, side: int, result: Any, analyses: list[Analysis]) -> None:
        self.mover.game_over(end, side, result, analyses)

    def close(self) -> None:
        self.mover.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
