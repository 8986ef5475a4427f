"""Keeps the snapshots that `web_diff` compares with."""

import asyncio
import logging
import time
from hashlib import sha256

from cachetools import TTLCache

from markfetch.document import Document
from markfetch.errors import MarkfetchError
from markfetch.exchange import Request
from markfetch.host import Host
from markfetch.net.urls import normalise, without_fragment
from markfetch.policy.overrides import complete
from markfetch.state import open_snapshots
from markfetch.state.snapshots import Snapshot

# When the disk cannot keep up, fetches go unrecorded instead of waiting or piling up in memory.
MAX_PENDING = 200
CLOSING_SECONDS = 6
RECENT_SECONDS = 300

log = logging.getLogger(__name__)


class History:
    def __init__(self, host: Host) -> None:
        self._host = host
        self.snapshots = open_snapshots(host.settings)
        self._pending: dict[asyncio.Task[None], tuple[str, str]] = {}
        self._recent: TTLCache[tuple[str, str], bool] = TTLCache(1000, RECENT_SECONDS)
        self._warned = False

    @classmethod
    def of(cls, host: Host) -> "History":
        return host.resource("history", lambda: cls(host))

    def key(self, request: Request) -> str:
        """Texts that differ by how they were asked for must never be compared."""
        url = without_fragment(normalise(request.url))
        main = complete(self._host.settings, Request(url, extract_main=request.extract_main)).extract_main
        headers = sorted((name.strip().lower(), value.strip()) for name, value in request.headers.items())
        parts = url, main, request.selector, headers
        return sha256(ascii(parts).encode()).hexdigest()

    def record(self, owner: str, request: Request, document: Document, *, cached: bool) -> None:
        """Takes the automatic snapshot, in the background. A cached page may be old, so it replaces nothing."""
        if not self._is_recordable(request, document) or len(self._pending) >= MAX_PENDING:
            return
        key = self.key(request)
        if cached and (owner, key) in self._recent:
            return
        self._recent[owner, key] = True
        snapshot = Snapshot(document.markdown, time.time(), document.extraction_method)
        task = asyncio.create_task(self._put(owner, key, snapshot, replace=not cached))
        self._pending[task] = owner, key
        task.add_done_callback(self._pending.pop)

    async def latest(self, owner: str, key: str) -> Snapshot | None:
        if writes := [task for task, target in self._pending.items() if target == (owner, key)]:
            await asyncio.wait(writes)
        return await self.snapshots.get(owner, key)

    async def aclose(self) -> None:
        if self._pending:
            _, late = await asyncio.wait(self._pending, timeout=CLOSING_SECONDS)
            for task in late:
                task.cancel()
        await self.snapshots.aclose()

    def _is_recordable(self, request: Request, document: Document) -> bool:
        # `web_diff` cannot ask for a page in these ways, so it would report differences that are not the page's.
        unusual = request.engine or request.force_render or request.wait_for or request.scroll
        if unusual or request.prefer_markdown not in (None, self._host.settings.extract.prefer_markdown):
            return False
        return bool(document.markdown) and not (request.headers or document.credentialed or document.provisional)

    async def _put(self, owner: str, key: str, snapshot: Snapshot, *, replace: bool) -> None:
        try:
            await self.snapshots.put(owner, key, snapshot, replace=replace, optional=True)
        except MarkfetchError as error:
            if not self._warned:
                self._warned = True
                log.warning("No snapshot was saved. %s", error)
