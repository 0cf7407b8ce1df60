"""A game as Gymnasium's environment for one learner, alone or many at a time."""

from __future__ import annotations

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from plyforge.adapters.environments.batch import FORFEITED, MOST_RESTARTS, OVER, RENDER_MODES, Batch, checked_mode
from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.player import PlayerLike, player

METADATA = {"render_modes": RENDER_MODES, "render_fps": 2}
MOST_GAMES = 1 << 20


class Contests:
    """The learner's games against the opponent. One seat plays the opponent's moves in all of them."""

    def __init__(self, rules: Rules, count: int, opponent: PlayerLike, side: int | None, actions: int) -> None:
        if not isinstance(count, int) or not 1 <= count <= MOST_GAMES:
            raise PlyforgeError(f"The number of games must be from 1 to {MOST_GAMES:,}, not {count!r}.")
        if side not in (None, *range(rules.players)):
            raise PlyforgeError(f"side must be from 0 to {rules.players - 1}, or None for any, not {side!r}.")
        rival = player("random" if opponent is None else opponent)
        self.seat = None if str(rival) == "random" or rules.players == 1 else rival.start(rules)
        self.batch = Batch(rules, count, actions, not self.seat, keeps_moves=count == 1 or bool(self.seat))
        self.side = side
        self.generator: np.random.Generator | None = None
        self.rows = np.arange(count)
        self.earned = np.zeros(count)
        self.observation_space = spaces.Box(self.batch.observer.lows, self.batch.observer.highs)
        self.action_space = spaces.Discrete(self.batch.actions.count)

    def reset(self, generator: np.random.Generator) -> None:
        self.generator = generator
        self.batch.seed(generator)
        if self.seat:
            self.seat.new_game(int(generator.integers(1 << 62)))
        self.batch.statuses[:] = OVER
        self.step(np.zeros_like(self.rows))
        self.earned[:] = 0

    def step(self, actions: np.ndarray) -> np.ndarray:
        """The learner's rewards. A game that was over begins again instead."""
        batch = self.batch
        if self.generator is None:
            raise PlyforgeError("No game is in play. Call reset first.")
        begins = batch.statuses < 0
        sides = self.generator.integers(batch.rules.players, size=begins.sum()) if self.side is None else self.side
        batch.sides[begins] = sides
        batch.act_in_all(actions)
        if self.seat:
            for game in np.flatnonzero((batch.statuses >= 0) & (batch.statuses != batch.sides)).tolist():
                self._reply(game)
        for game in np.flatnonzero(begins & (batch.statuses < 0)).tolist():
            self._begin_again(game)
        batch.check()
        results = np.where(begins, 0, batch.results[self.rows, batch.sides])
        rewards = np.where(begins, 0, results - self.earned)
        self.earned = results
        return rewards

    def _reply(self, game: int) -> None:
        batch = self.batch
        while self.seat and 0 <= batch.statuses[game] != batch.sides[game]:
            batch.play(game, self.seat.think(batch.position(game)).code)

    def _begin_again(self, game: int) -> None:
        """The dice or the opponent have ended a game before the learner's first decision."""
        for _ in range(MOST_RESTARTS):
            self.batch.restart(game)
            self._reply(game)
            if self.batch.statuses[game] >= 0:
                return
        raise PlyforgeError(f"{self.batch.rules.name} ends before the learner has moved. Give it another side.")

    def close(self) -> None:
        if self.seat:
            self.seat.close()


class GymnasiumEnv(gymnasium.Env):
    metadata = METADATA

    def __init__(
        self, rules: Rules, opponent: PlayerLike, side: int | None, render_mode: str | None, actions: int
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._contests = Contests(rules, 1, opponent, side, actions)
        self._batch = self._contests.batch
        self.observation_space = self._contests.observation_space
        self.action_space = self._contests.action_space

    @property
    def position(self) -> Position:
        return self._batch.position(0)

    def action_names(self) -> dict[int, str]:
        """The legal actions, each with its move's name."""
        return self._batch.action_names(0)

    def action_masks(self) -> np.ndarray:
        """As Stable-Baselines3's maskable learners ask for it."""
        return self._batch.masks[0].astype(bool)

    def _shown(self) -> tuple[np.ndarray, dict[str, Any]]:
        if self.render_mode == "human":
            self.render()
        info = {
            "action_mask": self._batch.masks[0].copy(),
            "illegal_action": bool(self._batch.statuses[0] == FORFEITED),
        }
        return self._batch.observations[0].copy(), info

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._contests.reset(self.np_random)
        return self._shown()

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        """After the end, it stays there without reward."""
        is_over = self._contests.generator and self._batch.statuses[0] < 0
        reward = 0.0 if is_over else float(self._contests.step(np.array([self._batch.checked(action)], np.int64))[0])
        observation, info = self._shown()
        return observation, reward, bool(self._batch.statuses[0] < 0), False, info

    def render(self) -> Any:
        return self._batch.render(0, self.render_mode)

    def close(self) -> None:
        self._contests.close()


class GymnasiumVectorEnv(VectorEnv):
    metadata = METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self, rules: Rules, count: int, opponent: PlayerLike, side: int | None, render_mode: str | None, actions: int
    ) -> None:
        self.render_mode = checked_mode(render_mode)
        self._contests = Contests(rules, count, opponent, side, actions)
        self._batch = self._contests.batch
        self.num_envs = count
        self.single_observation_space = self._contests.observation_space
        self.single_action_space = self._contests.action_space
        self.observation_space = batch_space(self.single_observation_space, count)
        self.action_space = batch_space(self.single_action_space, count)

    def _shown(self) -> tuple[np.ndarray, dict[str, Any]]:
        info = {"action_mask": self._batch.masks.copy(), "illegal_action": self._batch.statuses == FORFEITED}
        return self._batch.observations.copy(), info | {f"_{key}": np.ones(self.num_envs, bool) for key in info}

    def reset(self, *, seed: int | None = None, options: Any = None) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        self._contests.reset(self.np_random)
        return self._shown()

    def step(self, actions: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, dict[str, Any]]:
        given = np.asarray(actions)
        most = self._batch.actions.count - 1
        if given.shape != (self.num_envs,) or given.dtype.kind not in "iu" or given.min() < 0 or given.max() > most:
            raise PlyforgeError(f"Give {self.num_envs:,} actions, each a whole number from 0 to {most}.")
        rewards = self._contests.step(np.ascontiguousarray(given, np.int64))
        observations, info = self._shown()
        return observations, rewards, self._batch.statuses < 0, np.zeros(self.num_envs, bool), info

    def render(self) -> Any:
        return tuple(self._batch.render(game, self.render_mode) for game in range(self.num_envs))

    def close_extras(self, **_options: Any) -> None:
        self._contests.close()
