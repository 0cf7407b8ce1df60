"""Users' classes in a form that another process, perhaps on another machine, can rebuild. Files go as source."""

from __future__ import annotations

import copyreg
import functools
import hashlib
import inspect
import linecache
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.game import hooks
from plyforge.game.game import Game
from plyforge.game.loading import compile_game
from plyforge.game.options import Value, changed, options_of
from plyforge.game.rules import Rules, snapshot_of
from plyforge.game.user_files import FILE_MODULE, folder_of, options_in, run_file
from plyforge.source_lines import fault_of_class, keep_source
from plyforge.storage.files import write_atomically

Files: TypeAlias = tuple[tuple[str, bytes], ...]
Values: TypeAlias = tuple[tuple[str, Value], ...]  # of the options that are not at their defaults

_scripts: dict[bytes, Rules] = {}  # those that this process has sent or rebuilt
_classes: dict[tuple[Files, str, Values], type] = {}  # likewise


def _imported_beside(path: Path) -> dict[Path, bytes]:
    """The modules that Python has imported from a file's folder."""
    sources = {}
    for name, module in sys.modules.copy().items():
        file = Path(vars(module).get("__file__") or "") if inspect.ismodule(module) else Path()
        stem = path.parent.joinpath(*name.split("."))
        if file in (stem.parent / f"{stem.name}.py", stem / "__init__.py") and name.split(".")[0] != "plyforge":
            sources[file] = file.read_bytes()
    return sources


@functools.cache
def _source_files(cls: type) -> Files:
    """The class's file, then its neighbours."""
    module = sys.modules[cls.__module__]
    path = Path(str(module.__file__))
    folder = folder_of(cls)
    sources = folder.sources if folder else _imported_beside(path)
    own = vars(module).get("__source__") or sources.get(path) or path.read_bytes()
    beside = sorted(file for file in sources if file != path and file.is_relative_to(path.parent))
    return (path.name, own), *((file.relative_to(path.parent).as_posix(), sources[file]) for file in beside)


@functools.cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="plyforge-")


def _from_files(files: Files, class_name: str, values: Values) -> type:
    key = files, class_name, values
    if key not in _classes:
        folder = Path(_scratch_folder().name) / hashlib.sha256(repr(files).encode()).hexdigest()[:16]
        for name, source in files:
            write_atomically(folder / name, source)
        module = run_file(folder / files[0][0], dict(values))
        _classes[key] = getattr(module, class_name)
        if values:
            _classes[key].__options__ = options_in(module)  # type: ignore[attr-defined]
    return _classes[key]


def _is_loose(cls: type) -> bool:
    """Whether it comes from a file of the user's own, which no other machine can be expected to have."""
    module = cls.__module__
    file = Path(getattr(sys.modules.get(module), "__file__", None) or "")
    named = module.startswith(FILE_MODULE) or (file.name == f"{module}.py" and "site-packages" not in file.parts)
    return named and cls.__qualname__ == cls.__name__


class Portable:
    """Is pickled as the class that it holds, with that class's source if need be."""

    def __init__(self, cls: type) -> None:
        self.cls = cls

    def __reduce__(self) -> tuple[Any, ...]:
        if remake := vars(self.cls).get("__remake__"):  # a variant of a built-in game, which a function has made
            return tuple(remake)
        if not _is_loose(self.cls):
            return _same, (self.cls,)
        key = _source_files(self.cls), self.cls.__name__, tuple(changed(options_of(self.cls)).items())
        _classes[key] = self.cls
        return _from_files, key


def _same(cls: type) -> type:
    return cls


@functools.cache
def _packed_script(rules: Rules) -> bytes:
    """The class by value. The compiler also reads the source, and cloudpickle leaves out where that is."""
    functions = [function for function in snapshot_of(rules.game).functions if function.__module__ == "__main__"]
    files = [(function, function.__code__.co_filename) for function in functions]
    sources = {file: "".join(linecache.getlines(file)) for _, file in files}
    packed: bytes = sys.modules["cloudpickle"].dumps((rules.game, files, sources))
    _scripts[packed] = rules
    return packed


def _from_script(packed: bytes) -> Rules:
    if packed not in _scripts:
        game, files, sources = pickle.loads(packed)
        for function, file in files:
            function.__code__ = function.__code__.replace(co_filename=file)
        for file, text in sources.items():
            keep_source(file, text)
        _scripts[packed] = compile_game(game)
    return _scripts[packed]


def _behaviour(rules: Rules) -> tuple[Any, ...]:
    """Unlike a digest of the code, this is the same under every Python."""
    facts = rules.facts
    settings = (rules.max_plies, rules.repetitions, hooks.MAX_RESULT.of(rules.game))
    return rules.start, settings, facts.typical_plies, round(facts.typical_moves, 6), round(facts.max_result, 6)


def _from_class(game: type[Game], behaviour: tuple[Any, ...]) -> Rules:
    rules = compile_game(game)
    if _behaviour(rules) != behaviour:
        message = (
            f"{rules.name} plays differently here than where it was sent from. Another process gets a game from its "
            "file, without what a program has since set in its class or modules. Make the change in the file."
        )
        raise fault_of_class(game, message)
    return rules


def _reduced(rules: Rules) -> tuple[Any, ...]:
    if rules.game.__module__ == "__main__" and "cloudpickle" in sys.modules:
        return _from_script, (_packed_script(rules),)
    return _from_class, (Portable(rules.game), _behaviour(rules))


copyreg.pickle(Rules, _reduced)
