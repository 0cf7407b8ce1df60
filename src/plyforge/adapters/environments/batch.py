"""Many games side by side, which compiled code steps. It rolls the dice, and may play the other sides at random."""

from __future__ import annotations

from typing import Any

import numpy as np

from plyforge.adapters.environments.actions import Actions
from plyforge.adapters.environments.observations import Observer
from plyforge.errors import PlyforgeError, unknown
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, Int8s, Ints, Struct, Words, entry, inline
from plyforge.jit.random_numbers import Random
from plyforge.search.path import GOES_ON

# A game's status is the player who must decide, or one of these.
OVER = -1
FORFEITED = -2  # by an illegal action
ALL_SIDES = -1
MOST_RESTARTS = 1000  # of a game that ends before anyone outside has had a move
RENDER_MODES = ["ansi", "human", "svg"]


class Batch(Struct):
    rules: Rules
    actions: Actions
    observer: Observer
    random: Random
    start: Words
    count: int
    plays_others: bool  # at random, for all but the learner's side
    keeps_moves: bool
    has_running_score: bool
    worst_result: float
    overflowed: bool  # a position had more moves than there are actions
    moves: Ints
    probabilities: Floats

    # By game
    span: int  # of the states and keys that are kept; all of them if a repetition can end the game
    states: Words
    keys: Ints
    played: Ints
    plies: Ints
    sides: Ints  # the learner's, or ALL_SIDES
    statuses: Ints
    results: Floats  # for each player; until the end they are 0, or alone the score so far
    observations: Float32s
    masks: Int8s

    def __init__(self, rules: Rules, count: int, actions: int, plays_others: bool, keeps_moves: bool) -> None:
        super().__init__(rules=rules, count=count, plays_others=plays_others, keeps_moves=keeps_moves)
        self.actions = Actions(rules, actions)
        self.observer = Observer(rules)
        self.random = Random(0)
        self.start = np.frombuffer(rules.record(rules.start).memory, np.uint64)
        self.has_running_score = rules.facts.has_running_score
        self.worst_result = -rules.facts.max_result
        self.moves = np.zeros(rules.max_moves, np.int64)
        self.probabilities = np.zeros(rules.max_moves)
        self.span = rules.max_plies + 2 if rules.repetitions else 2
        self.states = rules.new_states(count * self.span + 1)
        self.keys = np.zeros(count * self.span, np.int64)
        self.played = np.zeros((count, rules.max_plies if keeps_moves else 1), np.int64)
        self.plies = np.zeros(count, np.int64)
        self.sides = np.full(count, ALL_SIDES, np.int64)
        self.statuses = np.full(count, OVER, np.int64)
        self.results = np.zeros((count, rules.players))
        self.observations = np.zeros((count, self.observer.size), np.float32)
        self.masks = np.zeros((count, self.actions.count), np.int8)
        self._positions: dict[int, Position] = {}

    # For compiled code

    @inline
    def slot(self, game: int, ply: int) -> int:
        return game * self.span + (ply if self.rules.repetitions else ply & 1)

    @inline
    def state(self, game: int) -> State:
        return self.rules.at(self.states, self.slot(game, self.plies[game]))

    @inline
    def advance(self, game: int, move: int) -> None:
        rules = self.rules
        ply = self.plies[game]
        rules.make(self.state(game), move, rules.at(self.states, self.slot(game, ply + 1)))
        if self.keeps_moves:
            self.played[game * rules.max_plies + ply] = move
        self.plies[game] = ply + 1

    def ending_by_history(self, game: int) -> float:
        """Player 0's result if a draw rule or a repetition ends a position that has moves, else GOES_ON."""
        rules = self.rules
        ply = self.plies[game]
        state = self.state(game)
        if ply >= rules.max_plies or (rules.has_drawn and rules.drawn(state)):
            return 0.0
        if rules.repetitions:
            keys = self.keys[self.slot(game, 0) :]
            keys[ply] = key = rules.key(state)
            occurrences = 1
            for before in range(ply - 1, -1, -1):
                occurrences += keys[before] == key
                if occurrences >= rules.repetitions:
                    return rules.repeated(state, rules.at(self.states, self.slot(game, before)), ply - before)
        return GOES_ON

    def write_results(self, game: int, result: float, can_move: bool) -> None:
        rules = self.rules
        results = self.results[game * rules.players :]
        if rules.players > 2 and not can_move:
            rules.results(self.state(game), results)
        elif rules.players <= 2:
            results[0] = result if can_move and rules.players == 2 else rules.result(self.state(game))
            if rules.players == 2:
                results[1] = 0.0 - results[0]

    def settle(self, game: int) -> int:
        """Play on until a decision is wanted from outside, or the game is over. Show that, and return its status."""
        rules = self.rules
        side = self.sides[game]
        while True:
            state = self.state(game)
            count = rules.moves(state, self.moves)
            result = self.ending_by_history(game) if count else 0.0
            if result != GOES_ON:
                self.write_results(game, result, count > 0)
                return self.show(game, OVER, 0)
            if rules.is_chance(state):
                rules.chances(state, self.moves, count, self.probabilities)
                self.advance(game, self.moves[self.random.pick(self.probabilities, count)])
            elif self.plays_others and state.turn != side:
                self.advance(game, self.moves[self.random.below(count)])
            else:
                if self.has_running_score:
                    self.results[game] = rules.result(state)
                return self.show(game, state.turn, count)

    def show(self, game: int, status: int, count: int) -> int:
        """The legal moves are the first `count` of `moves`."""
        seat = max(status, 0) if self.sides[game] == ALL_SIDES else self.sides[game]
        self.observer.write(self.state(game), seat, self.observations[game * self.observer.size :])
        self.overflowed |= not self.actions.number(self.moves, count, self.masks[game * self.actions.count :])
        self.statuses[game] = status
        return status

    @entry
    def restart(self, game: int) -> int:
        self.plies[game] = 0
        self.rules.copy(self.rules.at(self.start, 0), self.state(game))
        for seat in range(self.rules.players):
            self.results[game * self.rules.players + seat] = 0.0
        return self.settle(game)

    @entry
    def play(self, game: int, move: int) -> int:
        self.advance(game, move)
        return self.settle(game)

    @entry
    def act(self, game: int, action: int) -> int:
        """An illegal action ends the game, with the worst result for its player."""
        rules = self.rules
        state = self.state(game)
        count = rules.moves(state, self.moves)
        if self.actions.number(self.moves, count, self.masks[game * self.actions.count :]):
            for index in range(count):
                if self.actions.numbers[index] == action:
                    return self.play(game, self.moves[index])
        results = self.results[game * rules.players :]
        results[state.turn] += self.worst_result
        if rules.players == 2:
            results[1 - state.turn] = -self.worst_result
        return self.show(game, FORFEITED, 0)

    @entry
    def act_in_all(self, actions: Ints) -> None:
        """A game that was over begins again instead."""
        for game in range(self.count):
            if self.statuses[game] < 0:
                self.restart(game)
            else:
                self.act(game, actions[game])

    # For Python

    def seed(self, generator: np.random.Generator) -> None:
        self.random.state = int(generator.integers(1 << 63))

    def check(self) -> None:
        if self.overflowed:
            raise self.actions.too_few()

    def position(self, game: int) -> Position:
        """With its history, if the moves are kept."""
        ply = int(self.plies[game])
        if not self.keeps_moves:
            return Position(self.rules, self.states[self.slot(game, ply)].tobytes())
        codes = self.played[game, :ply].tolist()
        known = self._positions.get(game)
        if known is None or [at.last_code for at in known.line()[1:]] != codes[: known.ply]:
            known = Position(self.rules)
        for code in codes[known.ply :]:
            known = known.play(code)
        self._positions[game] = known
        return known

    def action_names(self, game: int) -> dict[int, str]:
        at = self.position(game)
        codes = self.actions.codes_by_action(at.codes if self.statuses[game] >= 0 else ())
        return {action: at.name_of(codes[action]) for action in sorted(codes)}

    def checked(self, action: Any) -> int:
        try:
            if 0 <= (number := int(action)) < self.actions.count and number == action:
                return number
        except (TypeError, ValueError):
            pass
        raise PlyforgeError(f"An action is a whole number from 0 to {self.actions.count - 1}, not {action!r}.")

    def render(self, game: int, mode: str | None) -> str | None:
        if mode == "human":
            print(self.position(game), end="\n\n")
        elif mode:
            return str(self.position(game)) if mode == "ansi" else self.position(game)._repr_svg_()
        return None


def checked_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise unknown("render mode", str(render_mode), RENDER_MODES)
    return render_mode
