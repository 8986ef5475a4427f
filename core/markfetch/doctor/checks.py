"""Tries each part of an installation. Only the operator's own services are contacted, and a page if one is named."""

import asyncio
import logging
import os
import time
from collections.abc import AsyncIterator, Awaitable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Literal

from markfetch.context import Context
from markfetch.errors import MarkfetchError, UnavailableError
from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.pipeline.cascade import Cascade
from markfetch.pipeline.rendering import no_browser
from markfetch.registry import Registered
from markfetch.search.backends import backends
from markfetch.state import open_snapshots
from markfetch.state.snapshots import Snapshot

_SAMPLE_TEXT = "The tide turns twice a day, and the harbour master writes down the height of each one."
_CHECK_SECONDS = 60

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Finding:
    level: Literal["ok", "note", "FAULT"]
    """A note is about something optional."""
    topic: str
    text: str
    fix: str = ""

    @classmethod
    def fault(cls, topic: str, error: MarkfetchError) -> "Finding":
        return cls("FAULT", topic, error.message, error.hint)


async def examine(host: Host, url: str | None = None) -> AsyncIterator[Finding]:
    """Each finding as soon as it is known."""
    for finding in (*_plugins(host), _search(host)):
        yield finding
    checks = {"extraction": _extraction, "workers": _workers, "proxy": _proxy, "storage": _storage}
    for topic, check in checks.items():
        if found := await _tried(topic, check(host)):
            yield found
    if not host.plugins.implementing("render"):
        absent = no_browser(host)
        yield Finding("note", "browser", f"{absent.message} Pages that need JavaScript may be incomplete.", absent.hint)
    for plugin in host.plugins.plugins:
        check_plugin = plugin.declared.check if plugin.status == "ready" else None
        if check_plugin and (found := await _tried(plugin.name, check_plugin(Context(Cascade(host), plugin)))):
            yield found
    if url and (found := await _tried("fetch", _fetch(host, url))):
        yield found


async def _tried(topic: str, check: Awaitable[str | None]) -> Finding | None:
    try:
        async with asyncio.timeout(_CHECK_SECONDS):
            text = await check
    except MarkfetchError as error:
        return Finding.fault(topic, error)
    except TimeoutError:
        return Finding("FAULT", topic, "The check got no answer in time.", "Check the address, and any firewall.")
    except Exception as error:
        # Its own text may quote a secret, and people paste this report in public.
        log.debug("The check of %s crashed", topic, exc_info=error)
        fix = "For the traceback, run again with MARKFETCH_LOG_LEVEL=debug."
        return Finding("FAULT", topic, f"The check crashed ({type(error).__name__}).", fix)
    return Finding("ok", topic, text) if text else None


def _plugins(host: Host) -> list[Finding]:
    plugins = host.plugins.plugins
    ready = sum(plugin.status == "ready" for plugin in plugins)
    findings = [Finding("ok", "plugins", f"{ready} of {len(plugins)} are ready. `markfetch plugins` lists them.")]
    for plugin in plugins:
        if plugin.status == "broken":
            findings.append(Finding("FAULT", plugin.name, f"It is broken: {plugin.problem}", _mend(plugin)))
        elif plugin.status == "missing" and "render" not in plugin.hooks:  # One browser is enough.
            findings.append(Finding("note", plugin.name, "Its library is not installed.", f"Run `{plugin.problem}`."))
    return findings


def _mend(plugin: Registered) -> str:
    return f"Upgrade or uninstall {plugin.package or 'its package'}, or add {plugin.name} to plugins.disabled."


def _search(host: Host) -> Finding:
    if names := [plugin.name for plugin in backends(host)]:
        return Finding("ok", "search", f"Set to use {', then '.join(names)}.")
    return Finding("note", "search", "No backend is ready.", "`markfetch plugins` shows what each lacks.")


async def _extraction(host: Host) -> str:
    page = Response.from_text("", f"<title>Tides</title><article><p>{_SAMPLE_TEXT}</p></article>")
    document = host.convert(page, Request(""))
    # A fall-back would hide a library that does not load on this machine.
    failures = [attempt.detail for attempt in document.attempts if attempt.outcome == "failed"]
    if failures or _SAMPLE_TEXT not in document.markdown:
        cause = failures[0] if failures else "A sample page lost its text."
        raise UnavailableError(cause, "Check plugins.disabled and other packages' plugins, or reinstall markfetch.")
    return f"{document.extraction_method} converted a sample page."


async def _workers(host: Host) -> str:
    await asyncio.to_thread(host.workers.call, os.getpid, timeout=host.settings.extract.timeout)
    return "A process for PDF and Office files starts."


async def _proxy(host: Host) -> str:
    found = []
    # Those that a site outside NO_PROXY would go through. The name is not looked up or sent.
    chosen = (host.dialer.proxies.choose("site.invalid", scheme) for scheme in ("https", "http"))
    for proxy in dict.fromkeys(filter(None, chosen)):
        async with asyncio.timeout(host.settings.network.timeout):
            _, writer = await host.dialer.connect_to_proxy(proxy)
        writer.transport.abort()
        found.append(f"{proxy.host} port {proxy.port} ({proxy.source}) accepts connections.")
    return " ".join(found) or "None is set, so connections are direct."


async def _storage(host: Host) -> str:
    settings = host.settings
    if not (settings.snapshots.enabled or settings.state.redis_url):
        return "Snapshots are off, so nothing is stored."
    # Dated so that it expires in a minute.
    probe = Snapshot("probe", time.time() - settings.snapshots.max_age_days * 86400 + 60)
    try:
        async with aclosing(open_snapshots(settings)) as store:
            await store.put("doctor", "probe", probe)
            await store.get("doctor", "probe")
    except UnavailableError as error:
        if settings.state.redis_url:  # Its own hint is meant for a caller.
            error.hint = "Check that it runs and accepts writes, and the address and password in MARKFETCH_REDIS_URL."
        raise
    return "Redis accepts writes." if settings.state.redis_url else f"{settings.snapshots.dir} accepts snapshots."


async def _fetch(host: Host, url: str) -> str:
    document, _ = await host.document(Request(url, fresh=True))
    return " ".join((f"{document.extraction_method} read {document.word_count:,} words.", *document.notes))
