"""Show why: the tree that any search looked at, as JSON or SVG; and small trees typed as text, to search."""

from plyforge.search.trees.finished import SearchTree
from plyforge.search.trees.tracing import traced
from plyforge.search.trees.typed_game import typed

__all__ = ["SearchTree", "traced", "typed"]
