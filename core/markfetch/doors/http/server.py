"""Starts the HTTP service: the socket, the workers, and a graceful stop."""

import gc
import logging
import multiprocessing
import os
import signal
import socket
import sys
import threading
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE
from uvicorn.supervisors import Multiprocess

from markfetch.doors.http.origins import is_loopback
from markfetch.doors.toolbox import Toolbox
from markfetch.errors import MarkfetchError, SettingsError, UnavailableError
from markfetch.host import Host
from markfetch.logs import configure_logging
from markfetch.settings import Settings
from markfetch.settings.service import ServerSettings
from markfetch.state import open_state
from markfetch.state.sqlite import create_file
from markfetch.version import __version__

DESCRIPTORS = 10_240

log = logging.getLogger("markfetch.http")


def serve_http(config: str | None, flags: Mapping[str, Any]) -> None:
    """`flags` are keys of the `server` section."""
    host = _build_host(config, flags)
    settings = host.settings.server
    check_exposure(host.settings)
    Toolbox(host)  # Faults in its settings are reported once, before any worker starts.
    _allow_more_sockets()
    # uvicorn finishes the calls in flight, then passes the signal on to these.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    with _listen(settings) as listener:
        address, port = listener.getsockname()[:2]
        shown = f"[{address}]" if ":" in address else address
        log.info("markfetch %s is listening on http://%s:%d (workers: %d)", __version__, shown, port, settings.workers)
        if settings.workers == 1:
            uvicorn.Server(uvicorn_config(settings, partial(_app, host))).run([listener])
            return
        with TemporaryDirectory(prefix="markfetch-", ignore_cleanup_errors=True) as folder:
            create_file(workers_file := Path(folder, "state.sqlite"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            supervisor = _Supervisor(
                uvicorn_config(settings, partial(_worker_app, config, flags, workers_file)), [listener]
            )
            supervisor.run()
            if any(worker.exitcode == STARTUP_FAILURE for worker in supervisor.processes):
                raise UnavailableError("A worker failed to start.", "The log above says why.")


def check_exposure(settings: Settings) -> None:
    auth, server = settings.auth, settings.server
    if auth.enabled and not auth.keys:
        raise SettingsError("auth.enabled is true, but there are no keys.", "Set MARKFETCH_API_KEYS.")
    exposed = not is_loopback(server.host)
    if exposed and auth.enabled is None and not auth.keys:
        raise SettingsError(
            f"On {server.host} with no keys, anyone who can reach the port could fetch through this machine.",
            "Set MARKFETCH_API_KEYS or, on a network that you trust, MARKFETCH_AUTH_ENABLED=false.",
        )
    if auth.required:
        return
    if auth.keys:
        log.warning("auth.enabled is false, so the API keys are not checked.")
    if exposed:
        log.warning("Auth is off: anyone who can reach %s can use this service.", server.host)
    if server.cors or "*" in server.allowed_hosts:
        log.warning("Auth is off and the origin checks are open: any web page that you visit can use this service.")


def _build_host(config: str | None, flags: Mapping[str, Any], workers_file: Path | None = None) -> Host:
    settings = Settings(config, server=flags) if flags else Settings(config)
    configure_logging(settings)
    host = Host(settings)
    configure_logging(settings, host.plugins.plugins)
    host.resource("state", lambda: open_state(settings, workers_file))
    return host


def _allow_more_sockets() -> None:
    """macOS starts a process with 256 descriptors, which 100 clients and their downloads would use up."""
    if sys.platform != "win32":
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        wanted = DESCRIPTORS if hard == resource.RLIM_INFINITY else min(DESCRIPTORS, hard)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def _listen(settings: ServerSettings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    both = settings.host == "::" and socket.has_dualstack_ipv6()
    try:
        bound = socket.create_server((settings.host, settings.port), family=family, backlog=2048, dualstack_ipv6=both)
    except OSError as error:
        raise UnavailableError(
            f"Cannot listen on {settings.host}, port {settings.port}: {str(error.strerror).partition(' (')[0]}.",
            "Choose another with --host or --port.",
        ) from None
    # asyncio turns Nagle's delay off only on sockets that name TCP.
    return socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP, bound.detach())


def uvicorn_config(settings: ServerSettings, factory: partial[ASGIApp]) -> uvicorn.Config:
    return uvicorn.Config(
        factory,
        factory=True,
        workers=settings.workers,
        loop="asyncio",
        http="h11",  # The faster httptools would take headers of any size, before any key is checked.
        ws="none",
        lifespan="on",
        log_config=None,
        access_log=False,
        server_header=False,
        # Longer than load balancers keep theirs, so that they never send on a connection that is being closed.
        timeout_keep_alive=75,
        timeout_graceful_shutdown=settings.shutdown_timeout,
        # A worker that is busy in native code is slow to answer, but must not be killed for it.
        timeout_worker_healthcheck=60,
    )


def _app(host: Host) -> ASGIApp:
    # Start-up makes only objects that last, so collecting them is wasted time, now and later.
    gc.disable()
    from markfetch.doors.http.app import build_app
    from markfetch.doors.mcp import exit_soon

    app = build_app(host, on_stopped=exit_soon)
    gc.freeze()
    # Extraction makes thousands of objects that counting frees, so the collector need not look so often.
    gc.set_threshold(20_000)
    gc.enable()
    return app


def _worker_app(config: str | None, flags: Mapping[str, Any], workers_file: Path) -> ASGIApp:
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    try:
        return _app(_build_host(config, flags, workers_file))
    except MarkfetchError as error:  # The settings file was changed since the service started.
        log.error("%s", error)
        sys.exit(STARTUP_FAILURE)


def _stop_with_parent() -> None:
    """Left behind by a killed supervisor, a worker would hold the port."""
    if parent := multiprocessing.parent_process():
        parent.join()
        signal.raise_signal(signal.SIGTERM)


class _Supervisor(Multiprocess):
    def terminate_all(self) -> None:
        super().terminate_all()
        # Or else new connections would wait in its queue until the last worker had finished.
        for listener in self.sockets:
            listener.close()

    def keep_subprocess_alive(self) -> None:
        from prometheus_client.multiprocess import mark_process_dead

        before = {worker.pid for worker in self.processes}
        super().keep_subprocess_alive()
        for pid in before - {worker.pid for worker in self.processes}:
            mark_process_dead(pid)  # type: ignore[no-untyped-call]
