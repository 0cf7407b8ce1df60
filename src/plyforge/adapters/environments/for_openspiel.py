"""A game as OpenSpiel's algorithms take one, and a player as one of its bots."""

from __future__ import annotations

import functools
import math
import re
import threading
from typing import Any, ClassVar

import numpy as np
import pyspiel
from open_spiel.python.observation import IIGObserverForPublicInfoGame

from plyforge.adapters.environments.actions import Actions
from plyforge.adapters.environments.observations import Observer
from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.players.player import Player


class Numbering:
    """The actions of one game. States share it, and refer to it when they are copied or pickled."""

    def __init__(self, rules: Rules, least: int) -> None:
        self.arguments = rules, least
        self.decisions = Actions(rules, least)
        self.outcomes = Actions(rules, of_chance=True)
        self.lock = threading.Lock()

    def codes_by_action(self, position: Position) -> dict[int, int]:
        with self.lock:
            return (self.outcomes if position.turn == CHANCE else self.decisions).codes_by_action(position.codes)

    def __deepcopy__(self, _memo: Any) -> Numbering:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return numbering_of, self.arguments


@functools.cache
def numbering_of(rules: Rules, least: int) -> Numbering:
    return Numbering(rules, least)


class Node:
    """A position with its actions. It never changes, so the copies of a state share it."""

    def __init__(self, numbering: Numbering, position: Position) -> None:
        self.numbering = numbering
        self.position = position

    @functools.cached_property
    def codes(self) -> dict[int, int]:
        return {} if self.position.over else self.numbering.codes_by_action(self.position)

    def __deepcopy__(self, _memo: Any) -> Node:
        return self


class State(pyspiel.State):
    def __init__(self, game: Game) -> None:
        super().__init__(game)
        self.node = Node(game.numbering, Position(game.rules))

    @property
    def position(self) -> Position:
        return self.node.position

    def current_player(self) -> int:
        if self.position.over:
            return int(pyspiel.PlayerId.TERMINAL)
        return int(pyspiel.PlayerId.CHANCE if self.position.turn == CHANCE else self.position.turn)

    def _legal_actions(self, _player: int) -> list[int]:
        return sorted(self.node.codes)

    def chance_outcomes(self) -> list[tuple[int, float]]:
        chances = zip(self.node.codes, self.position.probabilities, strict=True)
        return sorted((action, chance) for action, chance in chances if chance > 0)

    def _apply_action(self, action: int) -> None:
        if action not in self.node.codes:
            raise MoveError(f"The action {action} is not legal in {self.position.text}. Choose from legal_actions().")
        self.node = Node(self.node.numbering, self.position.play(self.node.codes[action]))

    def _action_to_string(self, _player: int, action: int) -> str:
        return self.position.name_of(self.node.codes[action]) if action in self.node.codes else f"action {action}"

    def is_terminal(self) -> bool:
        return self.position.over

    def returns(self) -> list[float]:
        players = self.position.rules.players
        if (result := self.position.result) is None:
            return [0.0] * players
        return list(map(float, result if players > 2 else (result, -result)[:players]))

    def __str__(self) -> str:
        return self.position.text


class PositionObserver:
    def __init__(self, rules: Rules) -> None:
        self.observer = Observer(rules)
        self.tensor = np.zeros(self.observer.size, np.float32)
        self.dict = {"observation": self.tensor}

    def set_from(self, state: State, player: int) -> None:
        self.observer.write(state.position.rules.record(state.position.state), player, self.tensor)

    def string_from(self, state: State, player: int) -> str:
        return state.position.text


class Game(pyspiel.Game):
    rules: ClassVar[Rules]
    numbering: ClassVar[Numbering]
    game_type: ClassVar[Any]

    def __init__(self, params: dict[str, Any] | None = None) -> None:
        rules = self.rules
        most = rules.result_bound if rules.players <= 2 else rules.game.max_result or math.inf
        info = pyspiel.GameInfo(
            num_distinct_actions=self.numbering.decisions.count,
            max_chance_outcomes=self.numbering.outcomes.count if rules.facts.has_chance else 0,
            num_players=rules.players,
            min_utility=-most,
            max_utility=most,
            utility_sum=0.0 if rules.players == 2 else None,
            max_game_length=rules.max_plies,
        )
        super().__init__(self.game_type, info, params or {})

    def new_initial_state(self) -> State:
        return State(self)

    def make_py_observer(self, iig_obs_type: Any = None, params: Any = None) -> Any:
        if iig_obs_type is None or (iig_obs_type.public_info and not iig_obs_type.perfect_recall):
            return PositionObserver(self.rules)
        return IIGObserverForPublicInfoGame(iig_obs_type, params)


@functools.cache
def registered(rules: Rules, least: int) -> type[Game]:
    """OpenSpiel finds a game by its name when it copies or loads one, so other rules get another name."""
    kind = pyspiel.GameType
    word = re.sub(r"\W+", "_", rules.name.lower(), flags=re.ASCII)
    game_type = kind(
        short_name=f"plyforge_{word}_{rules.play_digest[:8]}" + (f"_{least}" if least else ""),
        long_name=rules.name,
        dynamics=kind.Dynamics.SEQUENTIAL,
        chance_mode=kind.ChanceMode.EXPLICIT_STOCHASTIC if rules.facts.has_chance else kind.ChanceMode.DETERMINISTIC,
        information=kind.Information.PERFECT_INFORMATION,
        utility=kind.Utility.ZERO_SUM if rules.players == 2 else kind.Utility.GENERAL_SUM,
        reward_model=kind.RewardModel.TERMINAL,
        max_num_players=rules.players,
        min_num_players=rules.players,
        provides_information_state_string=True,
        provides_information_state_tensor=False,
        provides_observation_string=True,
        provides_observation_tensor=True,
        parameter_specification={},
    )
    members = {"rules": rules, "numbering": numbering_of(rules, least), "game_type": game_type}
    game: type[Game] = type(Game.__name__, (Game,), members)
    pyspiel.register_game(game_type, game)
    return game


class PlayerBot(pyspiel.Bot):
    def __init__(self, who: Player) -> None:
        super().__init__()
        self.player = who

    def step(self, state: Any) -> int:
        if not isinstance(state, State):
            raise PlyforgeError("This bot plays only the games that plyforge.openspiel_game makes.")
        code = state.position.code_of(self.player.choose(state.position))
        return next(action for action, each in state.node.codes.items() if each == code)

    def restart_at(self, state: Any) -> None:
        """Each state brings its own history, so there is nothing to forget."""

    def restart(self) -> None:
        """As `restart_at`."""
