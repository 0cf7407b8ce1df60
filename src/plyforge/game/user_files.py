"""Runs a user's file, and the modules that it imports from its folder, which are called its neighbours.

Python keeps one module to a name for good. Here each folder has its own, and an edit to any of them counts at once.
"""

from __future__ import annotations

import builtins
import contextlib
import hashlib
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import decode_source
from pathlib import Path
from types import ModuleType
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.game.options import Choice, Option, OptionError
from plyforge.source_lines import fault_from, keep_source
from plyforge.storage.text import WESTERN, decode, wide_encoding

FILE_MODULE = "_plyforge_file_"  # how the names of users' modules begin

lock = threading.RLock()  # `sys.modules` is one for all threads
_folders: dict[tuple[Path, str], Folder] = {}  # by the values of options too


def _decoded(path: Path, source: bytes) -> str:
    try:
        text = decode_source(source)
    except (SyntaxError, UnicodeError):  # Python would refuse it, but this is how some editors save a file
        text = decode(source, [wide] if (wide := wide_encoding(source)) else WESTERN)
    if "\0" in text:
        raise PlyforgeError(f"{path} is not text. Give the path of a Python file.")
    return text


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except OSError:
        return None


def _is_installed(name: str) -> bool:
    places = [place for place in sys.path if Path(place).name in ("site-packages", "dist-packages")]
    return name in sys.stdlib_module_names or name == "plyforge" or PathFinder.find_spec(name, places) is not None


class _NeighbourLoader(SourceFileLoader):
    """Never reads a .pyc, which goes by size and whole seconds, and so could hide an edit."""

    folder: Folder

    def exec_module(self, module: ModuleType) -> None:
        path = Path(self.path)
        self.folder.sources[path] = path.read_bytes()
        self.folder.execute(module, path, self.folder.sources[path])


class Folder:
    """One edition of a folder's modules, for one choice of options. When a neighbour is edited, a new one follows."""

    def __init__(self, path: Path, given: Mapping[str, Any]) -> None:
        self.path = path
        self.given = given
        self.files: dict[tuple[Path, bytes], ModuleType] = {}  # those that were run by their path
        self.neighbours: dict[str, ModuleType] = {}
        self.sources: dict[Path, bytes] = {}  # of the neighbours, as they were run
        self._holds: dict[str, bool] = {}
        self._builtins = vars(builtins) | {"__import__": self._import, "__folder__": self}

    def holds(self, name: str) -> bool:
        """Whether a module is a neighbour. What is installed comes first, so a game may be called chess.py."""
        top = name.partition(".")[0]
        if top not in self._holds:
            is_here = (self.path / f"{top}.py").is_file() or any((self.path / top).glob("*.py"))
            self._holds[top] = bool(top) and is_here and top != "__main__" and not _is_installed(top)
        return self._holds[top]

    def is_current(self) -> bool:
        return all(_content(path) == source for path, source in self.sources.items())

    def execute(self, module: ModuleType, path: Path, source: bytes) -> None:
        text = _decoded(path, source)
        keep_source(str(path), text)
        vars(module)["__builtins__"] = self._builtins  # so that an import inside a function comes here too
        choice = Choice(self.given)
        vars(module)["__declared__"] = choice.declared
        with choice.in_force():
            exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))

    def find_spec(self, name: str, path: Sequence[str] | None, _target: Any = None) -> ModuleSpec | None:
        """For `sys.meta_path`."""
        if not self.holds(name):
            return None
        PathFinder.invalidate_caches()  # its listing of a folder goes by the folder's time, which is coarse
        spec = PathFinder.find_spec(name, path or [str(self.path)])
        if spec and type(spec.loader) is SourceFileLoader:
            spec.loader = loader = _NeighbourLoader(name, spec.loader.path)
            loader.folder = self
        elif spec and spec.submodule_search_locations:  # a folder without __init__.py would follow `sys.path`
            spec.submodule_search_locations = list(spec.submodule_search_locations)
        return spec

    def _import(self, name: str, scope: Any = None, local: Any = None, members: Any = (), level: int = 0) -> Any:
        if not level and not self.holds(name):
            return builtins.__import__(name, scope, local, members, level)
        if scope is not None:
            scope.setdefault("__imports__", {})[name] = None
        known = None if level else self.neighbours.get(name)
        if known and all(hasattr(known, member) for member in members or ()):
            return known if members else self.neighbours[name.partition(".")[0]]
        with self.importing():
            return builtins.__import__(name, scope, local, members, level)

    def _lies_here(self, name: str, module: Any) -> bool:
        places = [getattr(module, "__file__", None), *getattr(module, "__path__", ())]
        stem = self.path.joinpath(*name.split("."))
        return any(place and Path(place).resolve() in (stem, stem.with_name(f"{stem.name}.py")) for place in places)

    def _namesakes(self) -> dict[str, ModuleType]:
        """Whatever is imported under a name that this folder holds."""
        tops = {entry.stem for entry in self.path.glob("[!.]*") if entry.stem in sys.modules and self.holds(entry.stem)}
        return {name: module for name, module in sys.modules.copy().items() if name.partition(".")[0] in tops}

    @contextlib.contextmanager
    def importing(self) -> Iterator[None]:
        """In the block, `import` finds this folder's modules. Others of the same names step aside until it ends."""
        with lock:
            before = self._namesakes()
            # A variant shares no module, since any of them may read an option.
            strangers = {name: each for name, each in before.items() if self.given or not self._lies_here(name, each)}
            for name in strangers:
                del sys.modules[name]
            sys.modules.update(self.neighbours)
            sys.meta_path.insert(0, self)
            try:
                yield
            finally:
                sys.meta_path.remove(self)
                self._adopt(self._namesakes())
                for name in self.neighbours:
                    if self.given or name.partition(".")[0] in strangers:
                        sys.modules.pop(name, None)
                sys.modules.update(strangers)

    def _adopt(self, modules: dict[str, ModuleType]) -> None:
        """One that the user has imported is shared, so that what they set in it counts."""
        self.neighbours |= modules
        for module in modules.values():
            path = Path(getattr(module, "__file__", None) or "")
            if path.suffix == ".py" and path not in self.sources and (source := _content(path)) is not None:
                self.sources[path] = source

    def retire(self) -> None:
        for name, module in self.neighbours.items():
            if sys.modules.get(name) is module:
                del sys.modules[name]

    def run(self, path: Path, source: bytes) -> ModuleType:
        if (path, source) not in self.files:
            serial = f"{id(self)}".encode()
            module = ModuleType(f"{FILE_MODULE}{hashlib.sha256(bytes(path) + source + serial).hexdigest()[:12]}")
            vars(module).update(__file__=str(path), __source__=source)
            sys.modules[module.__name__] = module
            self._holds.clear()
            if str(self.path) not in sys.path:
                sys.path.append(str(self.path))  # for what imports by other means, as pickle does
            _decoded(path, source)
            try:
                with self.importing(), contextlib.redirect_stdout(sys.stderr):
                    self.execute(module, path, source)
            except OptionError:
                raise
            except (Exception, SystemExit) as error:
                raise fault_from(error) from None
            self.files[path, source] = module
        return self.files[path, source]


def folder_of(cls: type) -> Folder | None:
    """The one whose file defined the class, if `run_file` ran that."""
    scope = getattr(sys.modules.get(cls.__module__), "__builtins__", None)
    return scope.get("__folder__") if isinstance(scope, dict) else None


def _with_neighbours(module: ModuleType) -> list[ModuleType]:
    """A file's module, and those beside it that it imports."""
    neighbours = vars(module)["__builtins__"]["__folder__"].neighbours
    modules = [module]
    for each in modules:
        imported = (neighbours.get(name) for name in vars(each).get("__imports__", ()))
        modules += [neighbour for neighbour in imported if neighbour and neighbour not in modules]
    return modules


def options_in(module: ModuleType) -> dict[str, Option]:
    """Those that a file has declared, and the neighbours that it imports."""
    options: dict[str, Option] = {}
    for each in _with_neighbours(module):
        options = vars(each).get("__declared__", {}) | options
    return options


def sources_behind(path: Path) -> list[bytes]:
    """The content of a file, and of the neighbours that it imports."""
    files = (getattr(module, "__file__", None) for module in _with_neighbours(run_file(path)))
    return [_content(Path(file)) or b"" for file in files if file]


def run_file(path: Path, given: Mapping[str, Any] | None = None) -> ModuleType:
    """Import a user's file from its source, so that an edit counts however soon it follows the last."""
    try:
        source = path.read_bytes()
    except OSError as error:
        raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Give the path of a Python file.") from None
    path = path.resolve()
    with lock:
        key = path.parent, repr(sorted((name, type(value).__name__, value) for name, value in (given or {}).items()))
        folder = _folders.get(key)
        if folder is None or not folder.is_current():
            if folder:
                folder.retire()
            folder = _folders[key] = Folder(path.parent, given or {})
        return folder.run(path, source)
