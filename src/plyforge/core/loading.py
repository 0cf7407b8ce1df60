"""From a game's class or file to its compiled rules, checked if they are new."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import json
import logging
import sys
import threading
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType

from plyforge.core import audit, bridge, checker
from plyforge.core.errors import GameError, PlyforgeError
from plyforge.core.facts import Facts, sample_facts
from plyforge.core.game import Game
from plyforge.core.rules import Rules
from plyforge.core.scripts import edition_of
from plyforge.core.source import fault_from, keep_source
from plyforge.core.storage import read_cache, write_cache
from plyforge.jit.digest import digest_of
from plyforge.resolver import class_in_file
from plyforge.storage.text import WESTERN, decode, wide_encoding

FILE_MODULE = "_plyforge_file_"  # how the names of users' modules begin
QUICK_GAMES = 30
QUICK_SECONDS = 1.0

_lock = threading.RLock()
_compiled: dict[tuple[type[Game], object], Rules] = {}
_modules: dict[tuple[Path, bytes], ModuleType] = {}


def _facts(rules: Rules) -> Facts:
    settings = (
        rules.start,
        rules.max_plies,
        rules.game.max_result,
        [f.name for f in dataclasses.fields(Facts)],
    )
    name = f"{digest_of(rules.program.digest, settings)}.facts"
    if stored := read_cache(name):
        return Facts(**json.loads(stored))
    if rules.checked:
        checker.compare(rules, QUICK_GAMES, QUICK_SECONDS)
    facts = sample_facts(rules)
    if not facts.ends and rules.max_plies == Game.max_plies:
        logging.getLogger("plyforge").warning("%s", checker.endless(rules))
    write_cache(name, json.dumps(dataclasses.asdict(facts)).encode())
    return facts


def _rules(game: type[Game]) -> Rules:
    try:
        with contextlib.redirect_stdout(sys.stderr):
            return Rules(game)
    except GameError as error:
        if error.__cause__ is not None:  # the compiler's: a plain bug is better told by Python
            checker.rehearse(game)
        if str(error).startswith(bridge.__file__):
            advice = "See that `moves` gives integers on every path, and that each optional method returns a number."
            raise audit.class_fault(game, f"A method gives what Plyforge cannot use. {advice}") from error
        raise


def compile_game(game: type[Game]) -> Rules:
    """The class's compiled rules. A game that this machine has not seen gets a quick check."""
    with _lock:
        key = game, edition_of(game)
        if key not in _compiled:
            rules = _rules(game)
            rules.facts = _facts(rules)
            default = 0 if rules.facts.has_chance else 3
            rules.repetitions = default if game.repetitions is None else game.repetitions
            _compiled[key] = rules
        return _compiled[key]


def _decoded(path: Path, source: bytes) -> str:
    try:
        text = decode_source(source)
    except (SyntaxError, UnicodeError):  # Python would refuse it, but this is how some editors save a file
        text = decode(source, [wide] if (wide := wide_encoding(source)) else WESTERN)
    if "\0" in text:
        raise PlyforgeError(f"{path} is not text. Give the path of a Python file.")
    return text


def run_file(path: Path) -> ModuleType:
    """Import a user's file from its source, so that an edit counts however soon it follows the last."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Give the path of a Python file.") from None
    path = path.resolve()
    if (path, source) not in _modules:
        module = ModuleType(f"{FILE_MODULE}{hashlib.sha256(bytes(path) + source).hexdigest()[:12]}")
        vars(module).update(__file__=str(path), __source__=source)
        sys.modules[module.__name__] = module
        if str(path.parent) not in sys.path:
            sys.path.append(str(path.parent))  # it may import its neighbours
        text = _decoded(path, source)
        keep_source(str(path), text)
        # A neighbour's .pyc goes by size and whole seconds, so it could hide an edit.
        usual, sys.dont_write_bytecode = sys.dont_write_bytecode, True
        try:
            with contextlib.redirect_stdout(sys.stderr):
                exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
        except (Exception, SystemExit) as error:
            raise fault_from(error) from None
        finally:
            sys.dont_write_bytecode = usual
        _modules[path, source] = module
    return _modules[path, source]


def game_in_file(text: str) -> type[Game]:
    game: type[Game] = class_in_file(
        text,
        run_file,
        "game",
        "Write a class that extends plyforge.Game.",
        fits=lambda each: issubclass(each, Game) and each is not Game,
        is_complete=lambda each: all(audit.hook(each, method) for method in ("play", "result")),
    )
    return game
