"""A web server on loopback that answers as a test tells it to."""

import contextlib
import threading
import time
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Seen:
    method: str
    target: str
    headers: dict
    body: bytes
    client_port: int

    @property
    def path(self):
        return self.target.partition("?")[0]


class Site:
    def __init__(self, address="127.0.0.1", tls=None):
        self.routes = {}
        self.seen = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                body = self.rfile.read(int(self.headers.get("content-length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                self.seen = Seen(self.command, self.path, headers, body, self.client_address[1])
                site.seen.append(self.seen)
                route = site.routes.get(self.path) or site.routes.get(self.seen.path)
                route(self) if route else self.reply("Not found", status=404)

            do_POST = do_GET

            def reply(self, body=b"", status=200, type="text/html; charset=utf-8", headers=None):
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in {"content-type": type, "content-length": len(body), **(headers or {})}.items():
                    if value is not None:
                        self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

            def handle(self):
                with contextlib.suppress(OSError):
                    super().handle()

            def log_message(self, *arguments):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 256

            def server_bind(self):  # The default looks up the address's name.
                self.socket.bind(self.server_address)

        self._server = Server((address, 0), Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True, do_handshake_on_connect=False)
        self.port = self._server.socket.getsockname()[1]
        self.url = f"{'https' if tls else 'http'}://{address}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def serve(self, path, body=b"", delay=0, **reply):
        """Answers `path` with a fixed reply, and returns its URL."""

        def route(handler):
            time.sleep(delay)
            handler.reply(body, **reply)

        return self.handle(path, route)

    def handle(self, path, route):
        """Answers `path` by calling `route(handler)`, which has `.seen` and `.reply(...)`. Returns its URL."""
        self.routes[path] = route
        return self.url + path

    def hits(self, path):
        return [seen for seen in self.seen if seen.path == path]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
