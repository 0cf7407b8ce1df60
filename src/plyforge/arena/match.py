"""A match: each opening is played once for each seat that A can take, with the same luck. Copies of B take the others.
With one player, A and B each play it.

A game depends only on the seed and its number, and games are counted in that order. So the workers, a cluster
or a restart change nothing, unless a player goes by the clock or learns.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import itertools
import json
import logging
import math
import re
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.arena.openings import Openings, openings_for, rereadable
from plyforge.arena.referee import Played, play_game
from plyforge.arena.result import OPTIONAL_KEYS, MatchGame, MatchResult, Tally
from plyforge.errors import PlyforgeError
from plyforge.evaluation import load_model
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.games.record_files import record_suffix, write_records
from plyforge.jit.limits import Control, Progress
from plyforge.jit.random_numbers import derive_seed
from plyforge.parallel import Job, start_workers
from plyforge.players.player import Player, PlayerLike, player
from plyforge.players.python_bot import digest_of_bot
from plyforge.players.seat import Seat
from plyforge.records.record import Record
from plyforge.storage.files import FilePath
from plyforge.storage.folder import RESULT_FILE, Journal, claimed, read_recipe, write_json
from plyforge.storage.labels import damaged

JOURNAL_FILE = "journal.jsonl"
LARGEST_ELO = 1000
FORFEITS_SHOWN = 5

Task: TypeAlias = tuple[int, Position]

log = logging.getLogger("plyforge")


@dataclasses.dataclass
class MatchGames(Job[Task, MatchGame]):
    rules: Rules
    players: tuple[Player, Player]
    seed: int

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Task], MatchGame]:
        a, b = self.players
        seats = [resources.enter_context(each.start(self.rules)) for each in [a] + [b] * max(self.rules.players - 1, 1)]
        for seat in seats:
            seat.warm_up()
        play = self.play_alone if self.rules.players == 1 else self.play_together
        return lambda task: play(seats, *task, control)

    def seeds(self, number: int) -> tuple[int, int]:
        """Of the players, and of the dice, which fall alike in all games of a round."""
        return derive_seed(self.seed, number), derive_seed(self.seed, "pair", number // self.rules.players)

    def play_together(self, seats: list[Seat], number: int, opening: Position, control: Control) -> MatchGame:
        own = number % len(seats)
        played = play_game([*seats[1 : own + 1], seats[0], *seats[own + 1 :]], opening, *self.seeds(number), control)
        forfeit = None if played.forfeit is None else int(played.forfeit != own)
        if len(seats) == 2:
            points = played.result * (1 - 2 * own) + 0  # adding 0 turns -0.0 into 0.0
            return self.journalled(number, opening, played, own, points=points, forfeit=forfeit)
        results = list(played.result)
        return self.journalled(number, opening, played, own, points=results[own], forfeit=forfeit, results=results)

    def play_alone(self, seats: list[Seat], number: int, opening: Position, control: Control) -> MatchGame:
        a, b = (play_game([seat], opening, *self.seeds(number), control) for seat in seats)
        both = Played(a.end, None, a.analyses + b.analyses, a.seconds + b.seconds, reason=a.reason or b.reason)
        forfeit = next((at for at, each in enumerate((a, b)) if each.forfeit is not None), None)
        rival = {"results": [a.result, b.result], "rival_codes": _codes(b.end)}
        return self.journalled(number, opening, both, 0, points=a.result, forfeit=forfeit, **rival)

    def journalled(self, number: int, opening: Position, played: Played, own: int, **outcome: Any) -> MatchGame:
        def own_and_others(totals: list[Any]) -> list[Any]:
            return [totals[own], sum(totals[:own] + totals[own + 1 :])]

        start = opening.line()[0]
        return MatchGame(
            number=number,
            start="" if start.state == self.rules.start else start.text,
            codes=_codes(played.end),
            opening_plies=opening.ply,
            moves=own_and_others([len(each) for each in played.analyses]),
            nodes=own_and_others([sum(analysis.nodes for analysis in each) for each in played.analyses]),
            seconds=[round(seconds, 6) for seconds in own_and_others(played.seconds)],
            reason=played.reason,
            **outcome,
        )


def _codes(end: Position) -> list[int]:
    return [position.last_code for position in end.line()[1:]]


def tasks_of(rules: Rules, openings: Iterable[Position]) -> Iterator[Task]:
    """A round for each opening, in which A takes every seat."""
    return enumerate(opening for opening in openings for _ in range(rules.players))


def recorded_games(folder: Path) -> Iterator[MatchGame]:
    keys = MatchGame.__dataclass_fields__.keys()
    for number, entry in enumerate(Journal(folder / JOURNAL_FILE)):
        if entry.keys() not in (keys, keys - OPTIONAL_KEYS) or entry["number"] != number:
            raise damaged(folder / JOURNAL_FILE, "journal", f"line {number + 1} is not game {number + 1}")
        yield MatchGame(**entry)


def _check_none_missing(folder: Path, recorded: int) -> None:
    try:
        reported = int(json.loads((folder / RESULT_FILE).read_bytes())["games"])
    except (OSError, ValueError, KeyError, TypeError):
        return  # it follows from the journal, and is made again
    if reported > recorded:
        raise damaged(folder / JOURNAL_FILE, "journal", f"it has {recorded} of the {reported} games played")


def _records(rules: Rules, names: tuple[str, str], games: Iterable[MatchGame]) -> Iterator[Record]:
    return (record for game in games for record in game.records(rules, names))


def identity_of(rules: Rules, who: Player) -> str:
    """Its text, and the model that the text stands for today."""
    source = who.settings.get("eval")
    return f"{who} ({load_model(rules, source).fingerprint[:12]})" if source else str(who)


def bots_of(players: Iterable[Player]) -> dict[str, Any]:
    """For a recipe: the code that each of the users' own bots stands for today."""
    bots = (each for each in players if each.kind == "python" and "path" in each.settings)
    return {f"code of {each}": digest_of_bot(each.settings["path"]) for each in bots}


def names_in(folder: Path) -> tuple[str, str]:
    """The players of the match in this folder."""
    a, b = (re.sub(r" \([0-9a-f]{12}\)$", "", identity) for identity in read_recipe(folder)["players"])
    return a, b


def conditions_of(rules: Rules, openings: Openings, seed: int) -> dict[str, Any]:
    """All that decides the games, but for the players."""
    source = "generated"
    if openings is not None:
        first = itertools.islice(openings_for(rules, openings, seed), 1000)
        source = hashlib.sha256("\n".join(opening.text for opening in first).encode()).hexdigest()[:12]
    return {**rules.label, "openings": source, "seed": seed}


def check_games(games: int, sprt: tuple[float, float] | None = None) -> None:
    if not isinstance(games, int) or games < 1:
        raise PlyforgeError(f"A match needs a whole number of games, at least 1, not {games!r}.")
    if sprt and not (
        len(sprt) == 2 and all(map(math.isfinite, sprt)) and -LARGEST_ELO <= sprt[0] < sprt[1] <= LARGEST_ELO
    ):
        raise PlyforgeError(f"sprt takes two Elo differences within {LARGEST_ELO}, the smaller first, such as 0,10.")


def match(
    game: GameLike,
    a: PlayerLike,
    b: PlayerLike,
    games: int = 100,
    *,
    openings: Openings = None,
    sprt: tuple[float, float] | None = None,
    seconds: float | None = None,
    out: FilePath | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> MatchResult:
    """Play `games` games, or with `sprt` until one of its two Elo differences is accepted.

    With `seconds`, the match also ends at the first round of games that is finished after that time.
    `openings` is a file, some positions or "none"; by default they are generated, unless a player has a book.
    The folder `out` keeps every game: the same call resumes it, and may ask for more games.
    """
    check_games(games, sprt)
    rules = load_rules(game)
    if sprt:
        rules.require_two("sprt", "Play a fixed number of games.")
    players = (player(a), player(b))
    openings = rereadable(openings)
    if openings is None and any("book" in each.settings for each in players):
        openings = "none"  # generated openings would lie outside the book
    if workers is None and any("learn" in each.settings for each in players):
        workers = 1  # so that each game knows what the last one taught
    if workers is None:
        workers = players[0].most_workers or players[1].most_workers
    tally = Tally((str(players[0]), str(players[1])), sprt, rules.players)
    series = openings_for(rules, openings, seed)
    sent = players if cluster is None else (players[0].portable(rules), players[1].portable(rules))
    job = MatchGames(rules, sent, seed)

    def play(keep: Callable[[MatchGame], None]) -> None:
        tasks = tasks_of(rules, series)
        began = 0.0
        with start_workers(job, workers, cluster) as pool:
            for played in pool.ordered(itertools.islice(tasks, len(tally.points), games)):
                keep(played)
                tally.add(played)
                if played.forfeit is not None and sum(tally.totals["forfeits"]) <= FORFEITS_SHOWN:
                    log.warning("%s forfeits game %d: %s", players[played.forfeit], played.number + 1, played.reason)
                if progress:
                    progress(len(tally.points) / games, tally.standing)
                began = began or time.monotonic()  # compiling is over
                ends_round = len(tally.points) % rules.players == 0
                if tally.is_decided or (seconds and ends_round and time.monotonic() - began > seconds):
                    break

    if out is None:
        play(lambda _: None)
        return tally.result()

    folder = Path(out).expanduser()
    records = f"games{record_suffix(rules)}"
    recipe = conditions_of(rules, openings, seed) | {"players": [identity_of(rules, each) for each in players]}
    with claimed(folder, "match", recipe | bots_of(players), (JOURNAL_FILE, RESULT_FILE, records)):
        journal = Journal(folder / JOURNAL_FILE)
        recorded = 0
        for recorded, earlier in enumerate(recorded_games(folder), 1):
            if recorded <= games and not tally.is_decided:
                tally.add(earlier)
        _check_none_missing(folder, recorded)
        try:
            if len(tally.points) < games and not tally.is_decided:
                play(lambda played: journal.append(played.as_entry()))
        finally:
            if tally.points:
                write_records(rules, _records(rules, tally.players, recorded_games(folder)), folder / records)
                write_json(folder / RESULT_FILE, tally.result().as_dict())
    return tally.result()
