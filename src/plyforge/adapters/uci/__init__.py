"""Any player as an engine: of chess or xiangqi by the Universal Chess Interface, or of any game by UGI."""

from plyforge.adapters.uci.session import serve

__all__ = ["serve"]
