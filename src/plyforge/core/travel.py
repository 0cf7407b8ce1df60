"""Users' classes in a form that another process, perhaps on another machine, can rebuild. Files go as source."""

from __future__ import annotations

import functools
import hashlib
import inspect
import linecache
import pickle
import sys
import tempfile
from pathlib import Path
from typing import Any, TypeAlias

from plyforge.core.loading import FILE_MODULE, compile_game, run_file
from plyforge.core.rules import Rules
from plyforge.core.scripts import is_in_script, parts_of
from plyforge.core.source import keep_source
from plyforge.core.storage import write_atomically

Files: TypeAlias = tuple[tuple[str, bytes], ...]

_scripts: dict[bytes, Rules] = {}  # those that this process has sent or rebuilt


@functools.cache
def _source_files(module_name: str) -> Files:
    """A module's file, then the modules that were imported from its folder."""
    module = sys.modules[module_name]
    path = Path(str(module.__file__))
    files = [(path.name, vars(module).get("__source__") or path.read_bytes())]
    for name, other in sorted(sys.modules.copy().items()):
        file = Path(vars(other).get("__file__") or "") if inspect.ismodule(other) else Path()
        stem = path.parent.joinpath(*name.split("."))
        beside = file != path and file in (stem.parent / f"{stem.name}.py", stem / "__init__.py")
        if beside and name.split(".")[0] != "plyforge":
            files.append((file.relative_to(path.parent).as_posix(), file.read_bytes()))
    return tuple(files)


@functools.cache
def _scratch_folder() -> tempfile.TemporaryDirectory[str]:
    return tempfile.TemporaryDirectory(prefix="plyforge-")


@functools.cache
def _from_files(files: Files, module_name: str, class_name: str) -> Any:
    if module_name in sys.modules and _source_files(module_name)[0] == files[0]:
        return getattr(sys.modules[module_name], class_name)
    folder = Path(_scratch_folder().name) / hashlib.sha256(repr(files).encode()).hexdigest()[:16]
    for name, source in files:
        write_atomically(folder / name, source)
        # A worker outlives a job, and may hold an earlier edition of the module.
        sys.modules.pop(name.removesuffix(".py").removesuffix("/__init__").replace("/", "."), None)
    sys.path.insert(0, str(folder))
    try:
        return getattr(run_file(folder / files[0][0]), class_name)
    finally:
        sys.path.remove(str(folder))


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
        if not _is_loose(self.cls):
            return _same, (self.cls,)
        return _from_files, (_source_files(self.cls.__module__), self.cls.__module__, self.cls.__name__)


def _same(cls: type) -> type:
    return cls


@functools.cache
def _packed_script(rules: Rules) -> bytes:
    """The class by value. The compiler also reads the source, and cloudpickle leaves out where that is."""
    functions = [part for part in parts_of(rules.game) if inspect.isfunction(part) and part.__module__ == "__main__"]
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


def reduced(rules: Rules) -> tuple[Any, ...]:
    """What `pickle` needs."""
    if is_in_script(rules.game) and "cloudpickle" in sys.modules:
        return _from_script, (_packed_script(rules),)
    return compile_game, (Portable(rules.game),)
