"""Any player as an engine for programs that speak the Go Text Protocol, version 2."""

from plyforge.adapters.gtp.session import serve

__all__ = ["serve"]
