"""Starts the HTTP service: the socket, the workers, and a graceful stop."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import uvicorn
from starlette.types import ASGIApp
from uvicorn.config import STARTUP_FAILURE

from markfetch.doors.http.exposure import check_exposure
from markfetch.doors.http.sockets import allow_more_sockets, listen
from markfetch.doors.http.supervisor import Supervisor, stop_with_supervisor
from markfetch.doors.process import tune_process
from markfetch.doors.toolbox import Toolbox
from markfetch.errors import MarkfetchError
from markfetch.host import Host
from markfetch.logs import host_with_logging
from markfetch.settings import Settings
from markfetch.settings.service import ServerSettings
from markfetch.state import open_state
from markfetch.state.sqlite import create_file
from markfetch.version import __version__

log = logging.getLogger("markfetch.http")


def serve_http(config: str | None, flags: Mapping[str, Any]) -> None:
    """`flags` are keys of the `server` section."""
    host = _build_host(config, flags)
    settings = host.settings.server
    check_exposure(host.settings)
    Toolbox(host)  # Faults in its settings are reported once, before any worker starts.
    allow_more_sockets()
    # uvicorn finishes the calls in flight, then passes the signal on to these.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: sys.exit(0))
    with listen(settings.host, settings.port) as listener:
        address, port = listener.getsockname()[:2]
        url = f"http://{f'[{address}]' if ':' in address else address}:{port}"

        def announce() -> None:
            log.info("markfetch %s is listening on %s (workers: %d)", __version__, url, settings.workers)

        if settings.workers == 1:
            announce()
            uvicorn.Server(uvicorn_config(settings, partial(_app, host))).run([listener])
            return
        with TemporaryDirectory(prefix="markfetch-", ignore_cleanup_errors=True) as folder:
            create_file(workers_file := Path(folder, "state.sqlite"))
            os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
            factory = partial(_worker_app, config, flags, workers_file)
            Supervisor(uvicorn_config(settings, factory), listener, announce).run()


def _build_host(config: str | None, flags: Mapping[str, Any], workers_file: Path | None = None) -> Host:
    settings = Settings(config, server=flags) if flags else Settings(config)
    host = host_with_logging(settings)
    host.resource("state", lambda: open_state(settings, workers_file))
    return host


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
    gc.enable()
    return app


def _worker_app(config: str | None, flags: Mapping[str, Any], workers_file: Path) -> ASGIApp:
    tune_process()
    stop_with_supervisor()
    try:
        return _app(_build_host(config, flags, workers_file))
    except MarkfetchError as error:  # The settings file was changed since the service started.
        log.error("%s", error)
        sys.exit(STARTUP_FAILURE)
