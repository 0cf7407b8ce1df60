"""`exact` never rests on what random games happened to show, and small games are still proven."""

import pytest
from search_support import think
from selective_support import SEVEN
from support import position

from plyforge import CHANCE, Game, number
from plyforge.evaluation import load_model
from plyforge.search.agent import Request
from plyforge.search.pvs import PrincipalVariation
from plyforge.solving.endgame import EndgameSolver

FAR = 24  # no random game takes the same one of two moves so many times
DEPTH_FIRST = ["minimax", "alphabeta", "pvs", "expectiminimax", "star1", "star2", "best"]
PLAYERS = [*DEPTH_FIRST, "best:eval=builtin", "best:level=7", *SEVEN, "rivest:probe=2"]
DICE = 2  # CHANCE, by a name that does not give it away


class Patience(Game):
    """Player 0 may stop at any time and win by 1, or walk all the way and win by 5."""

    steps = number(high=FAR)
    prize = number()

    def moves(self):
        if not self.prize:
            yield from range(2)

    def play(self, move):
        self.steps += move
        self.prize = 5 if self.steps == FAR else 1 - move

    def evaluate(self):
        return 0

    def result(self):
        return self.prize


class HiddenCoin(Game):
    """Whoever stops has lost. At the end of the way a coin decides, so the start is worth 0."""

    steps = number(high=FAR)
    winner = number(low=-1, high=1)

    def moves(self):
        if self.winner == 0:
            yield from range(2)

    def play(self, move):
        if self.steps == FAR:
            self.winner = 1 if move else -1
            self.turn = 0
        elif move == 0:
            self.winner = 1 if self.turn else -1
        else:
            self.steps += 1
            self.turn = DICE if self.steps == FAR else 1 - self.turn

    def evaluate(self):
        return 0

    def plies_to_end(self):
        return FAR + 1 - self.steps

    def result(self):
        return self.winner


def toss(game):
    game.turn = CHANCE


class NamedCoin(HiddenCoin):
    def play(self, move):
        super().play(move)
        if self.turn == DICE:
            toss(self)


class Jackpot(Game):
    """Move 0 wins 1. After move 1 a coin falls: player 0 loses 1, or else plays Patience for 1 or 100."""

    stage = number()
    steps = number()
    prize = number()

    def moves(self):
        if not self.prize:
            yield from range(2)

    def play(self, move):
        if self.stage < 2:
            self.prize = 0 if move else 1 - 2 * self.stage
            self.turn = CHANCE if move and self.stage == 0 else 0
            self.stage += 1
        else:
            self.steps += move
            self.prize = 100 if self.steps == FAR else 1 - move

    def evaluate(self):
        return 0

    def result(self):
        return self.prize


class Treadmill(Game):
    """Whoever stops has lost. The end of the way is a circle, so the start is a draw by repetition."""

    steps = number()
    stopped = number()

    def moves(self):
        if not self.stopped:
            yield from range(2)

    def play(self, move):
        self.stopped = 1 - move
        self.steps = min(self.steps + 1, FAR)
        self.turn = 1 - self.turn

    def plies_to_end(self):
        return 4

    def result(self):
        return -1 if self.turn else 1


class Nim(Game):
    """The source does not show that results are 1 or -1. Player 0 wins, by taking one of the nine."""

    taken = number()
    winner = number()

    def moves(self):
        yield from range(1, min(3, 9 - self.taken) + 1)

    def play(self, count):
        self.taken += count
        self.winner = 1 - 2 * self.turn
        self.turn = 1 - self.turn

    def evaluate(self):
        return 0

    def result(self):
        return self.winner


@pytest.mark.parametrize("player", PLAYERS)
@pytest.mark.parametrize(("game", "value"), [(Patience, 5), (HiddenCoin, 0)])
def test_what_random_games_miss_is_never_proven_away(player, game, value):
    start = position(game)
    assert (start.rules.facts.max_result, start.rules.facts.has_chance) == (1, False)
    for limits in ({"depth": 3}, {"nodes": 2}, {"nodes": 40}, {"nodes": 20_000}):
        for all_moves in (False, True):
            found = think(player, start, all_moves, **limits)
            assert found.value == value or not found.exact
            if game is HiddenCoin and found.nodes > 40:
                assert not found.lines[0].plies_to_result


@pytest.mark.parametrize("player", DEPTH_FIRST)
def test_searching_on_finds_the_rare_large_win(player):
    found = think(player, position(Patience), nodes=20_000)
    assert (found.move, found.value, found.exact) == ("1", 5, True)


@pytest.mark.parametrize("player", ["best:eval=zero", "star2"])
def test_chance_is_found_in_a_function_that_play_calls(player):
    found = think(player, position(NamedCoin), nodes=20_000)
    assert (found.value, found.exact) == (0, True)


def test_a_search_says_that_it_stopped_at_a_chance_node(caplog):
    class Unheard(HiddenCoin):
        pass

    assert not think("alphabeta", position(Unheard), depth=30).exact
    assert "Unheard has a chance node" in caplog.text


@pytest.mark.parametrize("player", ["expectiminimax", "star1", "star2", "best:eval=zero"])
def test_outcomes_are_not_cut_off_by_a_sampled_bound(player):
    start = position(Jackpot)
    assert start.rules.facts.max_result == 1
    found = think(player, start, nodes=20_000)
    assert (found.move, found.value, found.exact) == ("1", 49.5, True)


@pytest.mark.parametrize("game", [Treadmill, HiddenCoin])
def test_the_solver_gives_way_to_the_search_at_a_cycle_or_a_chance_node(game):
    start = position(game)
    assert EndgameSolver.suits(start.rules)
    solver = EndgameSolver(PrincipalVariation(start.rules, load_model(start.rules)), 1)
    found = solver.think(start, Request(depth=60))
    assert solver.prover.gave_up
    assert (found.move, found.value, found.exact) == ("1", 0, game is Treadmill)


@pytest.mark.parametrize("player", [*DEPTH_FIRST, "rivest", "conspiracy"])
def test_a_small_game_is_proven_without_a_bound(player):
    found = think(player, position(Nim), nodes=50_000)
    assert (found.move, found.value, found.exact) == ("1", 1, True)


@pytest.mark.parametrize("player", ["alphabeta", "pvs", "rivest"])
def test_one_lost_move_does_not_prove_the_position_lost(player):
    found = think(player, position(Treadmill), nodes=2 if player != "rivest" else 1)
    assert not found.exact
