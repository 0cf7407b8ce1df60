"""How often a player would make the moves on record (Samuel, 1967). Forced moves are left out, and ties are split."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.games import GameLike, load_rules
from plyforge.games.record_files import readable
from plyforge.jit import Floats, Ints, Struct, entry
from plyforge.jit.limits import Control, Progress
from plyforge.jit.random_numbers import derive_seed
from plyforge.parallel import Job, start_workers
from plyforge.players.player import Player, PlayerLike
from plyforge.players.player import player as player_of
from plyforge.players.seat import Seat
from plyforge.search.agent import ALL_MOVES
from plyforge.search.driver import Driver
from plyforge.storage.files import FilePath

EXACT_KINDS = ("minimax", "alphabeta", "expectiminimax", "star1", "star2")
SAME = 1e-9  # values that differ by less are tied
GAMES_A_TASK = 50  # when no Python runs between moves
POSITIONS, TOP1, TOP2, LOWER_LESS_HIGHER, ALTERNATIVES, SUMS = range(6)


class GameLine(NamedTuple):
    """A game on record, in little room."""

    start: bytes
    codes: Ints

    @classmethod
    def to(cls, end: Position) -> GameLine:
        line = end.line()
        return cls(line[0].state, np.array([position.last_code for position in line[1:]], np.int64))


@dataclasses.dataclass(frozen=True)
class Agreement:
    """`top1` and `top2` are the shares of positions where the recorded move ranks first, or in the first two.

    `coefficient` is (L - H) / N: of all N other moves, L rank lower than the recorded one and H higher.
    """

    games: int
    positions: int
    top1: float
    top2: float
    coefficient: float

    def as_dict(self) -> dict[str, Any]:
        return dataclasses.asdict(self)

    def __str__(self) -> str:
        return (
            f"In {self.positions:,} positions of {self.games:,} games, the recorded move ranks first in "
            f"{self.top1:.1%} and in the first two in {self.top2:.1%}. The coefficient is {self.coefficient:.3f}."
        )


def add_rank(sums: Floats, higher: int, level: int, count: int) -> None:
    """Of `count` moves, so many rank above the recorded one, and so many, itself included, beside it."""
    sums[POSITIONS] += 1
    sums[TOP1] += min(max(1 - higher, 0), level) / level
    sums[TOP2] += min(max(2 - higher, 0), level) / level
    sums[LOWER_LESS_HIGHER] += count - level - 2 * higher
    sums[ALTERNATIVES] += count - 1


class _Ranker(Struct):
    driver: Driver

    @entry
    def rank(self, start: State, codes: Ints, length: int, sums: Floats) -> None:
        driver = self.driver
        search = self.driver.search
        search.path.start_from(start)
        for ply in range(length):
            count = driver.legal()
            if count > 1 and driver.root().turn != CHANCE:
                if not driver.think(count, count):
                    return
                own = 0.0
                higher = 0
                level = 0
                for index in range(count):
                    own = search.root.moves[index].score if search.root.moves[index].move == codes[ply] else own
                for index in range(count):
                    higher += search.root.moves[index].score - own > SAME
                    level += abs(search.root.moves[index].score - own) <= SAME
                add_rank(sums, higher, level, count)
            search.path.play_at_root(codes[ply])


def rank_by_asking(seat: Seat, game: GameLine, sums: Floats, control: Control | None = None) -> None:
    """For any player. The moves that it gives no opinion of are tied last."""
    position = Position(seat.rules, game.start)
    request = dataclasses.replace(seat.request, lines=ALL_MOVES)
    for code in game.codes.tolist():
        if control and control.stopped:
            return
        if position.turn != CHANCE and (count := len(position.codes)) > 1 and not position.over:
            lines = seat.think(position, dataclasses.replace(request, control=control)).lines
            places = {line.codes[0]: place for place, line in enumerate(lines)}
            if code not in places:
                add_rank(sums, len(lines), count - len(lines), count)
            else:
                own = lines[places[code]]
                tied = [
                    place
                    for place, line in enumerate(lines)
                    if line is own
                    or (line.value is not None and own.value is not None and line.plies_to_result == own.plies_to_result
                        and abs(line.value - own.value) <= SAME)
                ]  # fmt: skip
                add_rank(sums, tied[0], len(tied), count)
        position = position.play(code)


def _is_compiled(who: Player) -> bool:
    return who.kind in EXACT_KINDS and {"depth"} == {"depth", "nodes", "time", "book", "memory"} & set(who.settings)


@dataclasses.dataclass
class _Ranking(Job[list[tuple[int, GameLine]], Floats]):
    rules: Rules
    player: Player
    seed: int

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Any], Floats]:
        seat: Any = resources.enter_context(self.player.start(self.rules))
        ranker = _Ranker(driver=Driver(seat.agent, seat.request.depth)) if _is_compiled(self.player) else None

        def rank(games: list[tuple[int, GameLine]]) -> Floats:
            sums = np.zeros(SUMS)
            for number, game in games:
                seat.new_game(derive_seed(self.seed, number))
                if ranker is None:
                    rank_by_asking(seat, game, sums, control)
                    continue
                with seat.agent.limits.running(control=control):
                    ranker.rank(self.rules.record(game.start), game.codes, len(game.codes), sums)
            return sums

        return rank


def agreement(
    rules: Rules,
    games: Iterable[GameLine],
    who: Player,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Agreement:
    who.start(rules).close()  # a faulty player is refused before the games are read
    numbered = list(enumerate(games))
    size = GAMES_A_TASK if _is_compiled(who) else 1
    sums = np.zeros(SUMS)
    tasks: Iterator[Any] = (numbered[first : first + size] for first in range(0, len(numbered), size))
    with start_workers(_Ranking(rules, who, seed), who.most_workers if workers is None else workers) as pool:
        for done, part in zip(itertools.count(size, size), pool.ordered(tasks)):
            sums += part
            if progress:
                progress(min(done / len(numbered), 1.0), f"{sums[POSITIONS]:,.0f} positions")
    positions, top1, top2, balance, alternatives = sums.tolist()
    if not positions:
        raise PlyforgeError("The records hold no move that was chosen from several. Give games, not bare positions.")
    return Agreement(len(numbered), int(positions), top1 / positions, top2 / positions, balance / alternatives)


def agree(
    game: GameLike,
    *files: FilePath,
    player: PlayerLike,
    every: int = 1,
    seed: int = 0,
    workers: int | None = None,
    progress: Progress | None = None,
) -> Agreement:
    """How often the player would choose the moves of the files' games; or of every so many-th game.

    `alphabeta:depth=1,eval=RUN` measures an evaluator with captures resolved. `every=5` takes the games that
    the method `book` leaves out with `holdout=5`.
    """
    if not isinstance(every, int) or every < 1:
        raise PlyforgeError(f"every must be a whole number, at least 1, not {every}.")
    rules = load_rules(game)
    rules.require_two("agree", "Compare players by a match.")
    who = player_of(player)
    games = (GameLine.to(record.end) for record in itertools.islice(readable(rules, files), every - 1, None, every))
    return agreement(rules, games, who, seed, workers, progress)
