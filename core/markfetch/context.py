"""What the host lends a plugin for one call."""

from __future__ import annotations

import json as jsonlib
from collections.abc import Awaitable, Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Generic, TypeVar, cast
from urllib.parse import urlencode

from markfetch.document import Document, count_words
from markfetch.exchange import Access, Request, Response
from markfetch.state.memory import KEPT_PREFIX

if TYPE_CHECKING:
    import asyncio
    from pathlib import Path

    from markfetch.pipeline.cascade import Cascade
    from markfetch.pipeline.stopwatch import Stopwatch
    from markfetch.registry import Registered

SettingsT = TypeVar("SettingsT")
T = TypeVar("T")


@dataclass(frozen=True)
class _Remembered:
    text: str


class Context(Generic[SettingsT]):
    """A plugin's way to the network, the other plugins and its own settings."""

    def __init__(
        self,
        cascade: Cascade,
        plugin: Registered,
        rest: Callable[[], Awaitable[Response]] | None = None,
        stopwatch: Stopwatch | None = None,
    ) -> None:
        self._cascade = cascade
        self._host = cascade.host
        self._plugin = plugin
        self._rest = rest
        self._stopwatch = stopwatch
        self._charged: set[str] = set()

    @property
    def settings(self) -> SettingsT:
        """An instance of the `Section` that the plugin declared."""
        return cast("SettingsT", self._plugin.settings)

    def resource(self, factory: Callable[[], T], key: str | None = None) -> T:
        """An object made once and kept for the host's life, then closed if it has `aclose` or `close`.

        Plugins that give the same `key` share it; by default it is the plugin's own.
        """
        return self._host.resource(key or f"{self._plugin.name}:{factory.__qualname__}", factory)

    async def get(
        self,
        url: str,
        *,
        params: Mapping[str, Any] | None = None,
        headers: Mapping[str, str] | None = None,
        json: object = None,
        access: Access = Access.PAGE,
        follow_redirects: bool = True,
        timeout: float | None = None,
        respect_robots: bool | None = None,
    ) -> Response:
        """One guarded exchange; with `json`, a POST. An error status is returned: call `raise_for_status`.

        `headers` go to the origin of `url` alone. `respect_robots=False` has no effect in strict mode.
        All the requests of one hook call take one turn of a site's rate limit, except in strict mode.
        """
        if params:
            url = url.partition("#")[0]
            url += ("&" if "?" in url else "?") + urlencode(params, doseq=True)
        response = await self._host.download(
            url,
            self._cascade.request,
            headers={**({} if json is None else {"content-type": "application/json"}), **(headers or {})},
            content=None if json is None else jsonlib.dumps(json).encode(),
            access=access,
            follow_redirects=follow_redirects,
            timeout=timeout,
            respect_robots=respect_robots,
            queueing=self._off_the_clock,
            charged=None if self.strict else self._charged,
        )
        signed_in = any(name.lower() in ("authorization", "cookie") for name in headers or ())
        self._cascade.credentialed |= response.credentialed or signed_in
        return response

    async def admit(self, url: str) -> None:
        """For a browser that is led to another page: raises PolicyError if robots.txt or strict mode forbids it."""
        await self._host.policy.permit(url, self._cascade.request or Request(url))

    async def remember(self, key: str, text: str, ttl: float) -> None:
        """Keeps a short text for `ttl` seconds, such as which service is refusing. Replicas share it."""
        await self._host.state.set(self._state_key(key), _Remembered(text), ttl, len(text))

    async def recall(self, key: str) -> str | None:
        found = await self._host.state.get(self._state_key(key), _Remembered)
        return found.text if found else None

    async def next(self) -> Response:
        """In `fetch`: what the rest of the cascade gives. It runs once, however often it is asked for."""
        if self._rest is None:
            raise TypeError("context.next() is for the fetch hook")
        with self._off_the_clock():
            return await self._rest()

    async def render(self, request: Request) -> Response:
        """The page through a browser. Raises UnavailableError if there is none."""
        from markfetch.pipeline.rendering import render

        return await render(self._cascade, request)

    def extract(self, response: Response, *, extract_main: bool = True, selector: str | None = None) -> Document:
        """Run the extractors. It blocks: from an async hook, give a large page to `asyncio.to_thread`."""
        from markfetch.pipeline.cascade import Cascade
        from markfetch.pipeline.extraction import extract

        request = self._cascade.request or Request(response.url)
        return extract(
            Cascade(self._host), response, replace(request, extract_main=extract_main, selector=selector, engine=None)
        )

    def to_markdown(self, html: str, url: str = "") -> str:
        """All of a piece of HTML as Markdown, with links resolved against `url`."""
        return self.extract(Response.from_text(url, html), extract_main=False).markdown

    count_words = staticmethod(count_words)

    def isolated(self, function: Callable[..., T], *arguments: object) -> T:
        """Call a module-level function in a worker process, under a deadline and a memory cap. It blocks."""
        return self._host.workers.call(function, *arguments, timeout=self._host.settings.extract.timeout)

    async def connect(self, host: str, port: int, *, service: bool = False) -> Streams:
        """A TCP connection, through the address guard and the user's proxy. `service` is as `Access.SERVICE`."""
        return await self._host.dialer.connect(host, port, "http" if port == 80 else "https", trusted=service)

    def credentials(self, url: str) -> Mapping[str, str]:
        """The headers, `cookie` among them, that the caller and the operator have given for this URL."""
        found = self._host.credentials(url, self._cascade.request)
        self._cascade.credentialed |= bool(found)
        return found

    async def sendable_credentials(self, url: str) -> Mapping[str, str]:
        """As `credentials`, less the operator's if they would cross the internet over plain http."""
        found = self.credentials(url)
        if not found or url.startswith("https:") or await self._host.dialer.check(url):
            return found
        return self._host.credentials(url, self._cascade.request, in_clear=True)

    def proxy_for(self, url: str) -> str | None:
        """For a library that makes its own requests: the proxy that it must use."""
        return self._host.dialer.proxies.url_for(url)

    @property
    def ca_file(self) -> Path | None:
        return self._host.settings.network.ca_file

    @property
    def user_agent(self) -> str:
        return self._host.user_agent

    @property
    def browser_user_agent(self) -> str | None:
        """The name that a browser must send, or None if it may send its own."""
        settings = self._host.settings
        honest = settings.policy.honest_ua or settings.policy.strict
        return self.user_agent if honest else settings.extract.browser_user_agent

    @property
    def strict(self) -> bool:
        """Whether strict compliance is on: no stealth and no challenge solving."""
        return self._host.settings.policy.strict

    @property
    def max_response_bytes(self) -> int:
        return self._host.settings.extract.max_response_bytes

    def _state_key(self, key: str) -> str:
        return f"{KEPT_PREFIX}{self._plugin.name}:{key}"

    def _off_the_clock(self) -> AbstractContextManager[object]:
        return self._stopwatch.paused() if self._stopwatch else nullcontext()


if TYPE_CHECKING:
    Streams = tuple[asyncio.StreamReader, asyncio.StreamWriter]
