"""Games with chance, by one-ply greedy play. Positions learn lambda-returns, which are linear in the result."""

from __future__ import annotations

from plyforge.core.chance import Random
from plyforge.core.game import CHANCE
from plyforge.evaluation import Model
from plyforge.evaluation.greedy import Greedy
from plyforge.jit import entry
from plyforge.learning.selfplay.harvest import NOT_KEPT, Harvest


class Rolling(Greedy):
    harvest: Harvest
    sees_dice: bool  # whether a position looks different to the network once the dice have fallen

    def __init__(self, harvest: Harvest, model: Model, _options: object) -> None:
        super().__init__(model.evaluator())
        self.harvest = harvest

    def use(self, model: Model, seed: int) -> None:
        self.evaluator, self.random = model.evaluator(), Random(seed)
        self.sees_dice = "fields" in model.settings()["inputs"]

    def play_game(self) -> float:
        """Gives the last target, for player 0."""
        rules, harvest, state = self.rules, self.harvest, self.rules.at(self.states, 0)
        opening, after_dice = harvest.opening_plies(self.random), False
        rules.copy(harvest.start, state)
        for ply in range(rules.max_plies):
            count = rules.moves(state, self.moves)
            if count == 0:
                return harvest.target_of(rules.result(state))
            if rules.drawn(state) or harvest.watch.spend(1):
                break
            place = harvest.keep(state) if self.sees_dice or not after_dice else NOT_KEPT
            move, after_dice = self.choose(state, count), state.turn == CHANCE
            if after_dice:
                harvest.note(place, 0.0, 1.0)
            else:
                explores = ply < opening or self.random.uniform() < harvest.exploration
                other = self.moves[self.random.below(count)] if explores else move
                value = harvest.target_of(self.best_value * (1 - 2 * state.turn))
                harvest.note(place, value, harvest.trace if other == move else 0.0)
                move = other
            self.advance(move)
        return 0.0

    @entry
    def play_games(self, games: int) -> None:
        while self.harvest.games < games and not self.harvest.watch.stopped:
            self.harvest.end_game(self.play_game())
