"""From a name to a class: a built-in game, a kind of player, a model, a method, or a class in a user's file."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, Generic, TypeVar

from plyforge.errors import PlyforgeError, unknown

Part = TypeVar("Part")


class Registry(Generic[Part]):
    """The parts of one kind, by name. Each is imported when it is first wanted, so that a command starts quickly."""

    def __init__(self, what: str, package: str, homes: Mapping[str, str], besides: Iterable[str] = ()) -> None:
        """A home is `module:Class` within `package`. An error offers the names, and whatever is in `besides`."""
        self.what = what
        self.package = package
        self.homes = homes
        self.besides = tuple(besides)

    def __iter__(self) -> Iterator[str]:
        return iter(self.homes)

    def unknown(self, name: str) -> PlyforgeError:
        return unknown(self.what, name, [*self.homes, *self.besides])

    def resolve(self, name: str) -> type[Part]:
        if name not in self.homes:
            raise self.unknown(name)
        module, _, class_name = self.homes[name].partition(":")
        found: type[Part] = getattr(import_module(f"{self.package}.{module}"), class_name)
        return found


def split_class_path(text: str) -> tuple[Path, str]:
    """`file.py:Class` as its two parts. The class may be left out, and the path may hold colons."""
    file, _, name = text.rpartition(":")
    return (Path(file), name) if file and name.isidentifier() else (Path(text), "")


def class_in_file(
    text: str,
    run_file: Callable[[Path], ModuleType],
    what: str,
    advice: str,
    fits: Callable[[Any], bool],
    is_complete: Callable[[Any], bool] = lambda _class: True,
) -> Any:
    """The class that `file.py:Class` names, among those that fit.

    Without a name it is the only one. Classes that the file imports, and bases that are not complete, give way.
    """
    path, name = split_class_path(text)
    module = run_file(path.expanduser())
    classes = {key: value for key, value in vars(module).items() if isinstance(value, type) and fits(value)}
    if not classes:
        raise PlyforgeError(f"{path} holds no {what}. {advice}")
    if name:
        if name not in classes:
            raise unknown(f"class in {path}:", name, classes)
        return classes[name]
    found = set(classes.values())
    found = {each for each in found if each.__module__ == module.__name__} or found
    found = {each for each in found if is_complete(each)} or found
    if len(found) > 1:
        names = sorted(each.__name__ for each in found)
        raise PlyforgeError(f"{path} holds several {what}s: {', '.join(names)}. Name one, as in {path}:{names[0]}.")
    return found.pop()
