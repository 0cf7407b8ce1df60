"""Any player as a chess or xiangqi engine, for programs that speak the Universal Chess Interface."""

from plyforge.adapters.uci.session import serve

__all__ = ["serve"]
