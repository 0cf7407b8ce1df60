"""All that a page may ask for. docs/web.md states the same figures."""

from plyforge.errors import PlyforgeError

OPEN_GAMES = 32
SEARCHES = 32  # at once, reviews and uploads included

# Of one search.
SECONDS = 60.0
DEPTH = 64
NODES = 100_000_000
MEGABYTES = 64  # its table or tree

REVIEW_SECONDS = 2.0  # a move
SOLVING_SECONDS = 60.0
SOLVING_MEGABYTES = 800
TREE_SECONDS = 10.0
TREE_NODES = 1500
TRAINING_MINUTES = 600.0
UPLOAD_BYTES = 1_000_000
UPLOAD_GAMES = 200  # listed at a time
BODY_BYTES = 1_500_000  # an upload, in base 64
PLIES = 4000  # of a game
TEXT = 20_000  # characters of a position

ABANDONED_SECONDS = 10.0  # a search that nobody has asked after for so long is stopped
IDLE_SECONDS = 300.0  # a game so long untouched gives way to a new one; its page can open it again


class BusyError(PlyforgeError):
    """The request is sound, but a limit on what runs at once is reached."""


class StaleError(PlyforgeError):
    """The page has acted on a game that has changed since."""


class GoneError(PlyforgeError):
    """A game or search that is closed, or never was."""


def status_of(error: Exception) -> int:
    statuses: dict[type, int] = {BusyError: 429, StaleError: 409, GoneError: 404}
    return statuses.get(type(error), 400)
