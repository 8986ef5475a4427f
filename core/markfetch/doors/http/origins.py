"""Host and Origin checks, which keep web pages from using the service through a visitor's browser."""

import re

from starlette.datastructures import Headers
from starlette.middleware.cors import CORSMiddleware
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from markfetch.doors.http.exposure import is_address, is_loopback
from markfetch.settings.service import ServerSettings

_AUTHORITY = re.compile(r"(?:\[([\da-f:.]+)\]|([\w.-]+?)\.?)(?::\d*)?", re.ASCII)


def _name_in(authority: str) -> str:
    found = _AUTHORITY.fullmatch(authority)
    return (found[1] or found[2]) if found else ""


class OriginCheck:
    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._settings = settings
        self._names = {"localhost", settings.host.lower(), *settings.allowed_hosts}
        self._suffixes = tuple(name.lstrip("*") for name in settings.allowed_hosts if name.startswith(("*.", ".")))
        self._app = app
        if origins := ("*",) if settings.cors else settings.allowed_origins:
            self._app = CORSMiddleware(
                app,
                allow_origins=origins,
                allow_methods=("GET", "POST", "DELETE"),
                allow_headers=("*",),
                allow_private_network=True,
                expose_headers=("X-Forage-Cache", "Retry-After", "WWW-Authenticate"),
            )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = Headers(scope=scope)
        # Joined, so that a repeated header matches nothing.
        host, origin = (",".join(headers.getlist(name)).lower() for name in ("host", "origin"))
        app = self._app
        if not self._host_allowed(_name_in(host)):
            detail = "This Host is not allowed. The operator can add its name to server.allowed_hosts."
            app = JSONResponse({"detail": detail}, 421)
        elif origin and not self._origin_allowed(origin, host):
            detail = "This Origin is not allowed. The operator can add it to server.allowed_origins, or pass --cors."
            app = JSONResponse({"detail": detail}, 403)
        await app(scope, receive, send)

    def _host_allowed(self, name: str) -> bool:
        # DNS rebinding needs a name, so a bare address is safe. Probes and port mappings send those.
        return bool(name) and (
            name in self._names or "*" in self._names or name.endswith(self._suffixes) or is_address(name)
        )

    def _origin_allowed(self, origin: str, host: str) -> bool:
        if self._settings.cors or origin in self._settings.allowed_origins:
            return True
        scheme, _, authority = origin.partition("://")
        return scheme in ("http", "https") and (authority == host or is_loopback(_name_in(authority)))
