"""Only our own pages, on this machine, get an answer."""

from __future__ import annotations

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plyforge.web import limits

# Any port, since a tunnel may change it. A name that an outsider can point at this machine is none of these.
LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)
HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-cache",
}


def _refusal(scope: Scope) -> tuple[int, str] | None:
    headers = Headers(scope=scope)
    host = headers.get("host", "")
    length = headers.get("content-length", "0")
    if not LOCAL_HOST.fullmatch(host):
        return 403, "This server answers only as localhost or 127.0.0.1. Use the address that it printed."
    from_elsewhere = headers.get("sec-fetch-site", "none") not in ("same-origin", "none") and scope["path"] != "/"
    if from_elsewhere or headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "This server answers only its own pages. Open the address that it printed."
    if "transfer-encoding" in headers or not length.isdecimal():
        return 411, "A request must state its length. Send Content-Length."
    if int(length) > limits.BODY_BYTES:
        return 413, f"The request is too large. A file may have {limits.UPLOAD_BYTES:,} bytes."
    if scope["method"] == "POST" and headers.get("content-type", "").partition(";")[0] != "application/json":
        return 415, "A request must be JSON. Send Content-Type: application/json."
    return None


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        answer = JSONResponse({"error": refusal[1]}, refusal[0]) if refusal else self.app
        await answer(scope, receive, send_with_headers)
