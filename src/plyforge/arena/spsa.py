"""Tunes a player's numeric settings by play: simultaneous perturbation (SPSA; Spall, 1992).

Each pair of games is between two copies of the player. Every setting is nudged up for one and down for the other, at
random, and the settings then move towards the copy that won. All steps are shares of a setting's range.
"""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import json
import math
import random
import tempfile
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from plyforge.arena.match import JOURNAL_FILE, bots_of, check_games, conditions_of, identity_of, match
from plyforge.arena.openings import Openings, openings_for, rereadable
from plyforge.arena.referee import play_game
from plyforge.arena.result import MatchResult
from plyforge.errors import PlyforgeError
from plyforge.game.game import game_score
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.jit.limits import Control, Progress
from plyforge.jit.random_numbers import derive_seed
from plyforge.parallel import Job, start_workers
from plyforge.players.description import as_toml
from plyforge.players.kinds import agent_class
from plyforge.players.player import Player, PlayerLike, declaration_of, player
from plyforge.settings import Range, is_whole
from plyforge.storage.files import FilePath, write_atomically
from plyforge.storage.folder import RESULT_FILE, Journal, claimed, write_json

PLAYER_FILE = "player.toml"
PAIRS_IN_A_ROUND = 16  # which share their settings, so that the number of workers changes nothing
NUDGE = 0.15
DRIFT = 0.12  # about how far a setting that makes no difference wanders in a whole run
LAST_STEP = 0.3  # of the mean step
CHECKING_SHARE = 0.1  # of the games, for the closing match, which comes on top of them

Values = dict[str, float]


class Trial(NamedTuple):
    number: int
    opening: Position
    raised: Values
    lowered: Values


@dataclasses.dataclass(frozen=True)
class Tuned:
    """What `tune` found."""

    player: Player
    settings: Values
    start: Values
    games: int
    gain: MatchResult  # of the tuned player against the first, on other openings
    file: Path

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        found = {"player": str(self.player), "settings": self.settings, "start": self.start, "games": self.games}
        return found | {"gain": self.gain.as_dict(), "file": str(self.file)}

    def __str__(self) -> str:
        width = max(map(len, self.settings))
        changes = [f"{key:{width}}  {self.start[key]:g} to {value:g}" for key, value in self.settings.items()]
        return "\n".join([*changes, "", str(self.gain), "", f"The tuned player is {self.file}"])


@dataclasses.dataclass
class _Trials(Job[Trial, float]):
    rules: Rules
    player: Player
    seed: int

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Trial], float]:
        return lambda trial: self.lead(trial, control)

    def lead(self, trial: Trial, control: Control) -> float:
        """The raised copy's wins less its losses, in a pair of games."""
        seeds = derive_seed(self.seed, trial.number), derive_seed(self.seed, "pair", trial.number)
        with contextlib.ExitStack() as stack:
            seats = [
                stack.enter_context(player(self.player, **values).start(self.rules))
                for values in (trial.raised, trial.lowered)
            ]
            for seat in seats:
                seat.warm_up()
            games = [play_game(each, trial.opening, *seeds, control, adjudicates=True) for each in (seats, seats[::-1])]
        if lost := next((game for game in games if game.forfeit is not None), None):
            raise PlyforgeError(
                f"The player forfeited a game: {lost.reason.rstrip('.')}. Mend it, or narrow the ranges."
            )
        return 2 * (game_score(games[0].result) - game_score(games[1].result))


class _Walk:
    """The settings as they move."""

    def __init__(self, ranges: Mapping[str, Range], seed: int) -> None:
        self.ranges = ranges
        self.seed = seed
        self.values = {key: float(span.start) for key, span in ranges.items()}

    def signs(self, number: int) -> dict[str, int]:
        generator = random.Random(derive_seed(self.seed, "signs", number))
        return {key: generator.choice((-1, 1)) for key in self.ranges}

    def nudged(self, signs: Mapping[str, int], direction: int) -> Values:
        found = {}
        for key, span in self.ranges.items():
            nudge = max(NUDGE * span.width, 0.51 * span.is_whole)  # whole numbers must still differ once rounded
            found[key] = span.fitted(self.values[key] + direction * signs[key] * nudge)
        return found

    def trial(self, number: int, opening: Position) -> Trial:
        signs = self.signs(number)
        return Trial(number, opening, self.nudged(signs, 1), self.nudged(signs, -1))

    def move(self, number: int, lead: float, pairs: int) -> None:
        step = DRIFT / math.sqrt(pairs) * (LAST_STEP + 2 * (1 - LAST_STEP) * (1 - number / pairs))
        for key, sign in self.signs(number).items():
            span = self.ranges[key]
            self.values[key] = min(max(self.values[key] + step * lead * sign * span.width, span.low), span.high)


def _ranges(rules: Rules, first: Player, vary: Mapping[str, tuple[float, float] | None]) -> dict[str, Range]:
    usual = agent_class(first.kind).tunable(rules)
    if not vary and not usual:
        raise PlyforgeError(f"Name what to tune in {first.kind}, and its range, as in --vary exploration=0.2,2.")
    ranges = {}
    for key, ends in (vary or dict.fromkeys(usual)).items():
        declared = declaration_of(first.kind, key)
        if ends is None and key not in usual:
            raise PlyforgeError(f"{key} has no usual range. Give one, as in --vary {key}=LOW,HIGH.")
        low, high = ends or (usual[key].low, usual[key].high)
        if not -math.inf < low < high < math.inf:
            raise PlyforgeError(f"The range of {key} must be two numbers, the smaller first, not {low} and {high}.")
        start = first.settings.get(key, usual[key].start if key in usual else (low + high) / 2)
        try:
            span = Range(float(start), low, high, is_whole(declared, low, high))
        except ValueError:
            raise PlyforgeError(f"{key} is {start!r}, which is no number. Tune another setting.") from None
        ranges[key] = span._replace(start=span.fitted(span.start))
    for end in ("low", "high"):  # so that a range that the player refuses is found before any game
        player(first, **{key: span.fitted(getattr(span, end)) for key, span in ranges.items()}).start(rules).close()
    return ranges


def _rounds(walk: _Walk, openings: Iterator[Position], played: int, pairs: int) -> Iterator[list[Trial]]:
    numbered = itertools.islice(enumerate(openings), played, pairs)
    while trials := [walk.trial(*each) for each in itertools.islice(numbered, PAIRS_IN_A_ROUND)]:
        yield trials


def tune(
    game: GameLike,
    who: PlayerLike,
    vary: Mapping[str, tuple[float, float] | None] | None = None,
    *,
    games: int = 2000,
    out: FilePath | None = None,
    openings: Openings = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
) -> Tuned:
    """Tune the settings in `vary`, each within its least and greatest value, and then play the first player.

    By default it tunes those that the kind of player names, such as the margins of `pvs`.
    The folder `out` keeps every round: the same call resumes it, and may ask for more games.
    """
    check_games(games)
    rules = load_rules(game)
    rules.require_two("tune", "Compare settings with match.")
    first = player(who)
    ranges = _ranges(rules, first, vary or {})
    start = {key: span.start for key, span in ranges.items()}
    as_toml(first.kind, first.settings)  # what cannot be saved is refused now, and not after the games
    openings = rereadable(openings)
    folder = Path(tempfile.mkdtemp(prefix="plyforge-tune-") if out is None else out).expanduser()
    recipe = conditions_of(rules, openings, seed) | {"player": identity_of(rules, first)} | bots_of([first])
    recipe["ranges"] = json.loads(json.dumps(ranges))
    workers = workers or first.most_workers
    report = progress or (lambda *_: None)
    pairs = -(-games // 2)

    with claimed(folder, "tune", recipe, (JOURNAL_FILE, RESULT_FILE, PLAYER_FILE)):
        journal = Journal(folder / JOURNAL_FILE)
        walk = _Walk(ranges, seed)
        played = 0
        for entry in journal:
            played = entry["pairs"]
            walk.values = entry["values"]
        job = _Trials(rules, first if cluster is None else first.portable(rules), seed)
        with start_workers(job, workers, cluster) as pool:
            for trials in _rounds(walk, openings_for(rules, openings, seed), played, pairs):
                for trial, lead in zip(trials, pool.ordered(trials, PAIRS_IN_A_ROUND), strict=True):
                    walk.move(trial.number, lead, pairs)
                    report((trial.number + 1) / pairs, f"{2 * trial.number + 2:,} games")
                played += len(trials)
                journal.append({"pairs": played, "values": walk.values})

        settings = {key: ranges[key].fitted(value) for key, value in walk.values.items()}
        tuned = player(first, **settings)
        write_atomically(folder / PLAYER_FILE, as_toml(tuned.kind, tuned.settings).encode())
        report(1.0, "playing the first player")
        checking = 2 * math.ceil(CHECKING_SHARE * pairs)
        fresh = derive_seed(seed, "gain")
        gain = match(rules, tuned, player(first, **start), checking, seed=fresh, workers=workers, cluster=cluster)
        named = dataclasses.replace(gain, players=("tuned", "first"))
        found = Tuned(tuned, settings, start, 2 * played, named, folder / PLAYER_FILE)
        write_json(folder / RESULT_FILE, found.as_dict() | {"file": PLAYER_FILE})
    return found
