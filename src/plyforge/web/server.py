"""The app under uvicorn, on loopback."""

from __future__ import annotations

import socket

import uvicorn
from fastapi import FastAPI

from plyforge.errors import PlyforgeError

HOST = "127.0.0.1"
USUAL_PORT = 8765


def _listen(port: int | None) -> socket.socket:
    try:
        listener = socket.create_server((HOST, USUAL_PORT if port is None else port))
    except (OSError, OverflowError) as error:
        if port is None:
            return _listen(0)
        cause = error.strerror.partition(" (")[0] if isinstance(error, OSError) and error.strerror else "there is none"
        raise PlyforgeError(f"Cannot serve on port {port}: {cause}. Choose another, or 0 for any free one.") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or every answer waits 40 ms for its second half
    return listener


class Server:
    """It accepts connections once made, and answers them once it runs. Without a port, it takes the usual or any."""

    def __init__(self, app: FastAPI, port: int | None = None) -> None:
        self._listener = _listen(port)
        self.port: int = self._listener.getsockname()[1]
        self.url = f"http://{HOST}:{self.port}/"
        # Its own log_config would close every handler that the program has.
        config = uvicorn.Config(
            app, log_config=None, log_level="warning", ws="none", proxy_headers=False, timeout_graceful_shutdown=5
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        """Until Ctrl-C, or `stop` from another thread."""
        with self._listener:
            self._server.run([self._listener])

    def stop(self) -> None:
        self._server.should_exit = True
