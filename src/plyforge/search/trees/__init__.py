"""The tree that any search looked at, as JSON or SVG, and small trees that are typed as text to be searched."""

from plyforge.search.trees.finished import SearchTree
from plyforge.search.trees.tracing import traced
from plyforge.search.trees.typed_game import typed

__all__ = ["SearchTree", "traced", "typed"]
