"""The games of a study. Players stand on a ladder: rung 0 plays at random, and each other searches more than the last.

A game depends only on the seed and its number, so the workers, a cluster or a restart change nothing.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
from collections.abc import Callable
from typing import Any, NamedTuple

from plyforge.arena.referee import Played, play_game
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE
from plyforge.jit.limits import Control
from plyforge.jit.random_numbers import derive_seed
from plyforge.parallel import Job
from plyforge.players.levels import Handicapped, Level
from plyforge.players.player import Player, player
from plyforge.players.seat import Seat
from plyforge.search.agent import Agent, Analysis, Request, Wrapper

RANDOM = 0
NOVICE = 1
TOP = 4
WITNESS = 5  # plain UCT, which stands beside the ladder. It has learned nothing, so it plays every seat alike
TOP_GAMES = 4  # of a round
OTHER_GAMES = 2  # of a round, for each other rung and pairing

# In the opening a move that is so many logits worse is chosen e times less often. Where dice are rolled all the time
# they give variety enough, and moves differ far less.
TEMPERATURE = 0.3
TEMPERATURE_WITH_DICE = 0.03
CANDIDATES = 6
OPENING_SHARE = 0.2  # of a game
SHORTEST_OPENING = 6  # plies


class Pairing(NamedTuple):
    """The stronger takes one seat, and copies of the weaker take the rest."""

    stronger: int
    weaker: int


def round_of(rules: Rules) -> list[Pairing]:
    """The games that are played over and over, until the time is up."""
    pairings = [Pairing(rung, rung) for rung in range(TOP)]
    pairings += [Pairing(rung + 1, rung) for rung in range(TOP)]
    if rules.players > 1:
        pairings += [Pairing(WITNESS, WITNESS)] * 2
    if rules.facts.has_chance:
        pairings.append(Pairing(TOP, NOVICE))
    return [Pairing(TOP, TOP)] * TOP_GAMES + [pairing for pairing in pairings for _ in range(OTHER_GAMES)]


@dataclasses.dataclass(frozen=True)
class StudyGame:
    """One game, as the journal keeps it."""

    number: int
    stronger: int
    weaker: int
    seat: int  # the stronger's
    results: list[float]  # by seat; with one player, the stronger's and then the weaker's, if they differ
    plies: int
    is_cut_short: bool  # by the limit on a game's length
    digest: str  # of its moves

    # Only of the games between the strongest.
    codes: list[int]
    hopes: list[tuple[int, int, float]]  # a ply, its mover, and the share of first place that the mover expected
    choices: list[int]  # the decisions, and their legal moves in all

    @property
    def pairing(self) -> Pairing:
        return Pairing(self.stronger, self.weaker)

    def end(self, rules: Rules) -> Position:
        position = Position(rules)
        for code in self.codes:
            position = position.play(code)
        return position


class Varied(Wrapper):
    """It opens with any of the moves that it finds nearly best. Random openings would hide a first move's advantage."""

    def __init__(self, search: Agent, rules: Rules, nodes: int, plies: float, has_dice: bool) -> None:
        super().__init__(search)
        self.opening_plies = max(OPENING_SHARE * plies, SHORTEST_OPENING)
        self.nodes = max(nodes, int(2 * rules.facts.typical_moves))  # so that every move gets a value
        temperature = TEMPERATURE_WITH_DICE if has_dice or rules.players == 1 else TEMPERATURE
        self.opener = Handicapped(search, Level(None, self.nodes, temperature, CANDIDATES))

    def new_game(self, seed: int) -> None:
        self.opener.new_game(seed)

    def think(self, position: Position, request: Request) -> Analysis:
        if position.ply < self.opening_plies:
            return self.opener.think(position, dataclasses.replace(request, nodes=self.nodes))
        return self.inner.think(position, request)


@dataclasses.dataclass
class StudyGames(Job[int, StudyGame]):
    rules: Rules
    strongest: Player
    nodes: list[int]  # by rung
    playouts: int  # of the witness
    plies: float  # of a typical game
    has_dice: bool  # whether chance comes often, and not just now and then
    seed: int

    def seat_for(self, rung: int) -> Seat:
        if rung == RANDOM:
            return player("random").start(self.rules)
        if rung == WITNESS:
            return player("mcts", nodes=self.playouts).start(self.rules)
        seat = player(self.strongest, nodes=self.nodes[rung]).start(self.rules)
        if seat.model and seat.model.advice.get("search") != "mcts":  # whose playouts give variety enough
            seat.mover = Varied(seat.mover, self.rules, self.nodes[rung], self.plies, self.has_dice)
        return seat

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[int], StudyGame]:
        seats = [resources.enter_context(self.seat_for(rung)) for rung in range(WITNESS + 1)]
        return lambda number: self.play(seats, number, control)

    def play(self, seats: list[Seat], number: int, control: Control) -> StudyGame:
        rules = self.rules
        pairings = round_of(rules)
        rounds, place = divmod(number, len(pairings))
        stronger, weaker = pairings[place]
        seat = (rounds * OTHER_GAMES + place % OTHER_GAMES) % rules.players
        seeds = derive_seed(self.seed, number), derive_seed(self.seed, "dice", number)

        def played_by(rungs: list[int]) -> Played:
            return play_game([seats[rung] for rung in rungs], Position(rules), *seeds, control)

        played = played_by([stronger if each == seat else weaker for each in range(rules.players)])
        results: Any = played.result
        if rules.players == 1:
            results = [results] if stronger == weaker else [results, played_by([weaker]).result]
        elif rules.players == 2:
            results = [results, -results + 0]
        line = played.end.line()
        codes = [position.last_code for position in line[1:]]
        details = _details(played, codes) if weaker == TOP else {"codes": [], "hopes": [], "choices": []}
        is_cut_short = played.end.ply >= rules.max_plies and bool(played.end.codes)
        digest = hashlib.blake2b(repr(codes).encode(), digest_size=6).hexdigest()
        return StudyGame(number, stronger, weaker, seat, list(results), len(codes), is_cut_short, digest, **details)


def _details(played: Played, codes: list[int]) -> dict[str, Any]:
    decisions = [position for position in played.end.line()[:-1] if position.turn != CHANCE]
    hopes = [
        (analysis.position.ply, seat, round(chance, 3))
        for seat, analyses in enumerate(played.analyses)
        for analysis in analyses
        if played.end.rules.players > 1 and len(analysis.position.codes) > 1
        if (chance := analysis.win_chance) is not None
    ]
    return {
        "codes": codes,
        "hopes": sorted(hopes),
        "choices": [len(decisions), sum(len(position.codes) for position in decisions)],
    }
