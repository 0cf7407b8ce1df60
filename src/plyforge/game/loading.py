"""From a game's class or file to its rules: made anew when anything that they rest on has changed, and checked."""

from __future__ import annotations

import contextlib
import dataclasses
import json
import logging
import sys
from collections.abc import Callable
from typing import NamedTuple

from plyforge.errors import GameError
from plyforge.game import bridge, comparison, hooks, uncompiled
from plyforge.game.declaration import check_class, warnings_about
from plyforge.game.facts import Facts, play_a_little, sample_facts
from plyforge.game.game import Game
from plyforge.game.rules import Rules, snapshot_of
from plyforge.game.user_files import lock
from plyforge.jit.digest import digest_of, is_ours
from plyforge.source_lines import fault_of_class
from plyforge.storage.cache import read_cache, write_cache

QUICK_GAMES = 30
QUICK_SECONDS = 1.0

logger = logging.getLogger("plyforge")


class _Loaded(NamedTuple):
    rules: Rules
    is_current: Callable[[], bool]


_latest: dict[type[Game], _Loaded] = {}
_editions: dict[tuple[type[Game], str], Rules] = {}  # so that undoing a change brings back the same rules


def _facts(rules: Rules) -> Facts:
    name = f"{digest_of(rules.play_digest, [field.name for field in dataclasses.fields(Facts)])}.facts"
    if stored := read_cache(name):
        return Facts(**json.loads(stored))
    if rules.checked:
        comparison.compare(rules, QUICK_GAMES, QUICK_SECONDS)
    with contextlib.redirect_stdout(sys.stderr):
        facts = sample_facts(rules)
    if not facts.ends and rules.max_plies == Game.max_plies:
        logger.warning("%s", comparison.endless(rules))
    write_cache(name, json.dumps(dataclasses.asdict(facts)).encode())
    return facts


def _new_rules(game: type[Game]) -> Rules:
    with contextlib.redirect_stdout(sys.stderr):
        for warning in warnings_about(game):
            logger.warning("%s", warning)
        start = uncompiled.start_of(game)
        try:
            rules = Rules(game, start)
        except GameError as error:
            comparison.rehearse(game, start)
            if str(error).startswith(bridge.__file__):
                advice = "See that `moves` gives integers on every path, and that optional methods return numbers."
                raise fault_of_class(game, f"A method gives what Plyforge cannot use. {advice}") from error
            raise
    rules.facts = _facts(rules)
    if rules.players == 1 and rules.facts.ends and rules.max_plies == Game.max_plies:
        rules.max_plies = hooks.LONGEST_GAME  # alone, to play well is often to last long
    stated = hooks.REPETITIONS.of(game)
    rules.repetitions = (0 if rules.facts.has_chance else 3) if stated is None else stated
    return rules


def _load_built_in(game: type[Game]) -> _Loaded:
    """Our own modules are not edited while they run, so it is enough to watch the class's members."""
    check_class(game)
    members = dict(vars(game))

    def is_current() -> bool:
        return len(members) == len(vars(game)) and all(vars(game).get(name) is members[name] for name in members)

    return _Loaded(_new_rules(game), is_current)


def _load(game: type[Game]) -> _Loaded:
    check_class(game)
    snapshot = snapshot_of(game)
    if (game, snapshot.digest) not in _editions:
        rules = _new_rules(game)
        rules.digest = digest_of(rules.play_digest, snapshot.digest)  # now, while the class is as it was compiled
        if not rules.is_compiled:
            # Python may keep memos and counters, which are no change of the rules. A game shows which they are.
            with contextlib.redirect_stdout(sys.stderr):
                play_a_little(rules)
            snapshot.ignore_what_changed()
            return _Loaded(rules, snapshot.is_current)
        if not snapshot.is_current():  # `setup` has filled a table, say
            snapshot = snapshot_of(game)
        _editions[game, snapshot.digest] = rules
    return _Loaded(_editions[game, snapshot.digest], snapshot.is_current)


def compile_game(game: type[Game]) -> Rules:
    """The class's rules as they now stand. A game that this machine has not seen gets a quick check."""
    with lock:
        if game not in _latest or not _latest[game].is_current():
            _latest[game] = _load_built_in(game) if is_ours(game.__module__) else _load(game)
        return _latest[game].rules
