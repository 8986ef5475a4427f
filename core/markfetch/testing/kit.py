"""Hosts whose internet is a set of canned sites."""

import asyncio
from collections.abc import Mapping, Sequence
from tempfile import TemporaryDirectory
from typing import Any, Self
from urllib.parse import urlsplit

from markfetch.client import Markfetch
from markfetch.errors import FetchError
from markfetch.net.addresses import literal
from markfetch.net.dialer import Dialer, Streams
from markfetch.net.urls import normalise, origin
from markfetch.settings import Settings
from markfetch.settings.sources import merge
from markfetch.testing.site import Site

EXTRACTORS = ("native", "text", "invisible", "links")
"""The bundled plugins that read HTML and text. `context.to_markdown` and the generic page need them."""

_Place = tuple[str, int]


class Kit:
    """Builds hosts and sites, and closes them. Redirects, robots.txt, credentials and limits work as in production."""

    def __init__(self) -> None:
        self.offline = True
        """Whether a connection to anything but the kit's sites and loopback addresses is refused."""
        self._sites: dict[_Place, Site] = {}
        self._webs: list[Markfetch] = []
        self._folder = TemporaryDirectory(prefix="markfetch-kit-", ignore_cleanup_errors=True)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.aclose()

    def web(self, plugins: Sequence[object] | None = EXTRACTORS, /, **sections: Any) -> Markfetch:
        """A Markfetch with these plugins alone (None for all that are installed) and these `Settings`.

        It has no rate limit, and sees neither the user's variables nor their settings file nor their snapshots.
        """
        environ = {"SNAPSHOT_DIR": self._folder.name, "RATE_LIMIT_PER_DOMAIN": "0"}
        settings = Settings(**merge({"environ": environ}, sections))
        self._webs.append(web := Markfetch(settings, plugins))
        web._host.dialer = _CannedDialer(settings, self, self._sites)
        return web

    def site(self, url: str) -> Site:
        """The server that stands in for this URL's origin, started on first use."""
        url = normalise(url)
        if (place := _place_of(url)) not in self._sites:
            self._sites[place] = Site(origin=origin(url))
        return self._sites[place]

    def serve(self, url: str, body: bytes | str = b"", **reply: Any) -> str:
        """`Site.serve` for a whole URL, which is returned."""
        parts = urlsplit(normalise(url))
        self.site(url).serve(f"{parts.path or '/'}?{parts.query}".removesuffix("?"), body, **reply)
        return url

    async def aclose(self) -> None:
        while self._webs:
            await self._webs.pop().aclose()
        while self._sites:
            self._sites.popitem()[1].close()
        self._folder.cleanup()


class _CannedDialer(Dialer):
    """A canned site counts as public, is reached with no DNS, proxy or TLS, and is really on loopback."""

    def __init__(self, settings: Settings, kit: Kit, sites: Mapping[_Place, Site]) -> None:
        super().__init__(settings)
        self._kit, self._sites = kit, sites

    async def check(self, url: str, *, trusted: bool = False) -> bool:
        if (place := _place_of(url)) in self._sites:
            return False
        self._refuse_if_offline(*place)
        return await super().check(url, trusted=trusted)

    async def connect(self, host: str, port: int, scheme: str, *, trusted: bool = False) -> Streams:
        if (site := self._sites.get((host, port))) is None:
            self._refuse_if_offline(host, port)
            return await super().connect(host, port, scheme, trusted=trusted)
        reader, writer = await asyncio.open_connection("127.0.0.1", site.port)
        writer.start_tls = _stay_plain  # type: ignore[method-assign]
        return reader, writer

    def _refuse_if_offline(self, host: str, port: int) -> None:
        address = literal(host)
        if self._kit.offline and not (address and address.is_loopback):
            raise FetchError(f"The test serves nothing at {host} port {port}.", "Add it with `kit.serve(url, ...)`.")


async def _stay_plain(*_arguments: object, **_options: object) -> None:
    pass


def _place_of(url: str) -> _Place:
    parts = urlsplit(url)
    return parts.hostname or "", parts.port or (443 if parts.scheme == "https" else 80)
