"""A web server on loopback that answers as a test tells it to."""

from __future__ import annotations

import contextlib
import json as jsonlib
import ssl
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any


@dataclass
class Seen:
    """A request as the server received it."""

    method: str
    target: str
    """The path and the query."""
    headers: dict[str, str]
    """Names are in lower case."""
    body: bytes
    client_port: int

    @property
    def path(self) -> str:
        return self.target.partition("?")[0]


class Handler(BaseHTTPRequestHandler):
    """What a route is given: the request in `seen`, and `reply` to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server
    seen: Seen

    def reply(
        self,
        body: bytes | str = b"",
        status: int = 200,
        type: str | None = "text/html; charset=utf-8",
        headers: Mapping[str, object] | None = None,
        json: object = None,
    ) -> None:
        """`json` stands in for `body` and `type`. A header whose value is None is left out."""
        if json is not None:
            body, type = jsonlib.dumps(json), "application/json"
        data = body.encode() if isinstance(body, str) else body
        self.send_response(status)
        for name, value in {"content-type": type, "content-length": len(data), **(headers or {})}.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def do_GET(self) -> None:
        site, body = self.server.site, self.rfile.read(int(self.headers.get("content-length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        self.seen = Seen(self.command, self.path, headers, body, self.client_address[1])
        site.seen.append(self.seen)
        if route := site.routes.get(self.path) or site.routes.get(self.seen.path):
            route(self)
        else:
            self.reply("Not found", status=404)

    do_POST = do_GET

    def handle(self) -> None:
        with contextlib.suppress(OSError):
            super().handle()

    def log_message(self, format: str, *arguments: Any) -> None:
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256
    site: Site

    def server_bind(self) -> None:  # The default looks up the address's name.
        self.socket.bind(self.server_address)


class Site:
    """A path with no route gets 404, so robots.txt allows everything until one is served."""

    def __init__(self, address: str = "127.0.0.1", tls: ssl.SSLContext | None = None, *, origin: str = "") -> None:
        """`origin` is the public address that it stands in for."""
        self.routes: dict[str, Callable[[Handler], object]] = {}
        self.seen: list[Seen] = []
        self._server = server = _Server((address, 0), Handler)
        server.site = self
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
        self.port: int = server.socket.getsockname()[1]
        self.url = origin or f"{'https' if tls else 'http'}://{address}:{self.port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path: str, body: bytes | str = b"", delay: float = 0, **reply: Any) -> str:
        """Answers `path` with a fixed `Handler.reply`, and returns its URL. A path with no query matches any."""

        def route(handler: Handler) -> None:
            time.sleep(delay)
            handler.reply(body, **reply)

        return self.handle(path, route)

    def handle(self, path: str, route: Callable[[Handler], object]) -> str:
        """Answers `path` by calling `route`, in the server's thread. Returns its URL."""
        self.routes[path] = route
        return self.url + path

    def hits(self, path: str) -> list[Seen]:
        return [seen for seen in self.seen if seen.path == path]

    def close(self) -> None:
        self._server.shutdown()
        self._server.server_close()
