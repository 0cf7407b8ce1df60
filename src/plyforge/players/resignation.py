"""How a player gives up a game."""

from plyforge.search.agent import ForfeitError


class ResignedError(ForfeitError):
    """The player has lost without failing. A caller that does not tell the two apart takes it for a forfeit."""
