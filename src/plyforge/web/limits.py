"""All that a page may ask for. docs/web.md states the same figures."""

from plyforge.core.errors import PlyforgeError

OPEN_GAMES = 32
SEARCHES = 32  # at once, reviews and uploads included
SECONDS, DEPTH, NODES = 60.0, 64, 100_000_000  # of one search
MEGABYTES = 64  # of one search's table or tree
REVIEW_SECONDS = 2.0  # a move
TREE_SECONDS, TREE_NODES = 10.0, 1500
TRAINING_MINUTES = 600.0
UPLOAD_BYTES, UPLOAD_GAMES = 1_000_000, 200
BODY_BYTES = 1_500_000  # an upload, in base 64
PLIES, TEXT = 4000, 20_000  # of a game, and the characters of a position

ABANDONED_SECONDS = 10.0  # a search that nobody has asked after for so long is stopped
IDLE_SECONDS = 300.0  # a game so long untouched gives way to a new one; its page can open it again


class BusyError(PlyforgeError):
    """The request is sound, but a limit on what runs at once is reached."""


class GoneError(PlyforgeError):
    """A game or search that is closed, or never was."""
