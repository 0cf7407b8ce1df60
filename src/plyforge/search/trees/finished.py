"""A finished tree, as users have it: to read, to draw, and to keep in a file."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.search.trees.drawing import draw
from plyforge.search.trees.tree import FORMAT, Fields
from plyforge.storage.files import FilePath, write_atomically
from plyforge.storage.labels import check_format, damaged
from plyforge.storage.outputs import check_output, head_of

SUFFIXES = (".json", ".svg")


def check_suffix(file: FilePath) -> Path:
    if Path(file).suffix.lower() not in SUFFIXES:
        raise PlyforgeError(f"Cannot tell which format to write to {file}. End its name in {' or '.join(SUFFIXES)}.")
    return Path(file).expanduser()


class SearchTree:
    """`nodes` holds the end state, and `steps` how it came about. docs/search-trees.md describes both."""

    def __init__(self, content: Fields) -> None:
        self._content = content
        self.move: str = content["move"]
        self.value: float | None = content["value"]
        self.nodes: list[Fields] = content["nodes"]
        self.steps: list[Fields] = content["steps"]

    def as_dict(self) -> dict[str, Any]:
        """What a .json file holds."""
        return dict(self._content)

    def svg(self) -> str:
        return draw(self._content)

    def _repr_svg_(self) -> str:
        return self.svg()

    def save(self, file: FilePath) -> None:
        """Write the tree as JSON or SVG, by the name's ending."""
        path = check_suffix(file)
        text = self.svg() if path.suffix.lower() == ".svg" else json.dumps(self._content, allow_nan=False)
        check_output(path, "a search tree", _holds_a_tree)
        write_atomically(path, text.encode() + b"\n")

    def __repr__(self) -> str:
        return f"<tree of {self._content['search']}: {len(self.nodes)} nodes, {len(self.steps)} steps>"


def _holds_a_tree(path: Path) -> bool:
    head = head_of(path)
    return (
        head.lstrip().startswith(b"<svg")
        if path.suffix.lower() == ".svg"
        else b'"search"' in head and b'"position"' in head
    )


def read_tree(file: FilePath) -> SearchTree:
    """A tree that was saved as JSON."""
    path = Path(file).expanduser()
    try:
        content = json.loads(path.read_bytes())
        check_format(content["format"], path, FORMAT)
        tree = SearchTree(content)
        tree.svg()  # what can be drawn is whole
    except OSError as error:
        raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Give a tree's .json file.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
        raise damaged(path, "search tree", repr(error)) from None
    return tree
