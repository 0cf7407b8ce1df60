"""A game as PettingZoo's environment for agents that take turns."""

from __future__ import annotations

from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

from plyforge.adapters.environments.batch import FORFEITED, MOST_RESTARTS, RENDER_MODES, Batch, checked_mode
from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules


class PettingZooEnv(AECEnv):
    def __init__(self, rules: Rules, render_mode: str | None, actions: int) -> None:
        super().__init__()
        self.metadata = {"name": rules.name, "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.render_mode = checked_mode(render_mode)
        self.possible_agents = [f"player_{seat}" for seat in range(rules.players)]
        self.agents: list[str] = []
        self._batch = batch = Batch(rules, 1, actions, plays_others=False, keeps_moves=True)
        self._batch.seed(np.random.default_rng())
        self._observation = batch.observations[0]
        self._mask = batch.masks[0]
        self._has_running_score = batch.has_running_score
        self._score = 0.0
        self.action_spaces = {agent: spaces.Discrete(batch.actions.count) for agent in self.possible_agents}
        self.observation_spaces = {agent: self._new_observation_space() for agent in self.possible_agents}

    def _new_observation_space(self) -> spaces.Dict:
        observation = spaces.Box(self._batch.observer.lows, self._batch.observer.highs)
        return spaces.Dict(observation=observation, action_mask=spaces.Box(0, 1, self._mask.shape, np.int8))

    def observation_space(self, agent: str) -> Any:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> Any:
        return self.action_spaces[agent]

    @property
    def position(self) -> Position:
        return self._batch.position(0)

    def action_names(self) -> dict[int, str]:
        """The legal actions, each with its move's name."""
        return self._batch.action_names(0)

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._batch.seed(np.random.default_rng(seed))
        for _ in range(MOST_RESTARTS):  # the dice may end a game before its first decision
            if (status := self._batch.restart(0)) >= 0:
                break
        else:
            raise PlyforgeError(f"{self} ends before any player has moved. Mend its rules.")
        self._batch.check()
        self.agents = self.possible_agents[:]
        self.agent_selection = self.agents[status]
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = self.rewards.copy()
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = self.terminations.copy()
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._score = 0.0

    def observe(self, agent: str) -> dict[str, np.ndarray]:
        observation = self._observation.copy()
        if agent == self.agent_selection and self.terminations.get(agent) is False:
            return {"observation": observation, "action_mask": self._mask.copy()}
        observation[-len(self.possible_agents) :] = [each == agent for each in self.possible_agents]
        return {"observation": observation, "action_mask": np.zeros(len(self._mask), np.int8)}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise PlyforgeError("No game is in play. Call reset first.")
        agent = self.agent_selection
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        batch = self._batch
        status = batch.act(0, batch.checked(action))
        batch.check()
        if status >= 0:
            self.agent_selection = self.possible_agents[status]
        else:
            self.terminations = dict.fromkeys(self.agents, True)
            if status == FORFEITED:
                self.infos[agent] = {"illegal_action": True}
        if status < 0 or self._has_running_score:
            results = batch.results[0].tolist()
            self.rewards = {each: result - self._score for each, result in zip(self.agents, results, strict=True)}
            self._cumulative_rewards = self.rewards.copy()
            self._score = results[0]
        if self.render_mode == "human":
            self.render()

    def render(self) -> str | None:
        return self._batch.render(0, self.render_mode)

    def close(self) -> None:
        """It holds nothing but memory."""
