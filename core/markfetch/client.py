"""The Python door."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Self

from markfetch.document import Document
from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.operations.base import Call
from markfetch.operations.fetch import PageOptions
from markfetch.settings import Settings


class Markfetch:
    """Use as `async with Markfetch() as web`. Methods take the options of the tool of the same name."""

    def __init__(self, settings: Settings | None = None, plugins: Sequence[object] | None = None) -> None:
        """`plugins` holds installed plugins' names and plugin objects. By default, all that are installed."""
        self._host = Host(settings, plugins)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_exception: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._host.aclose()

    async def fetch(self, url: str, *, fresh: bool = False, **options: Any) -> Document:
        """The whole page. `fresh` skips the cache."""
        document, _ = await self._host.document(PageOptions.parse(options).request(url, Call(self._host, fresh=fresh)))
        return document

    def extract(
        self,
        data: bytes | str,
        url: str = "",
        *,
        media_type: str = "",
        extract_main: bool | None = None,
        selector: str | None = None,
        engine: str | None = None,
    ) -> Document:
        """Convert a page or file that you already have. `url` resolves its links; nothing is downloaded."""
        if isinstance(data, str):
            response = Response.from_text(url, data, media_type.partition(";")[0])
        else:
            response = Response(url, bytes(data), headers={"content-type": media_type})
        return self._host.convert(response, Request(url, extract_main=extract_main, selector=selector, engine=engine))


@cache
def _default() -> Markfetch:
    return Markfetch()


def extract(data: bytes | str, url: str = "", **options: Any) -> Document:
    """`Markfetch.extract` under the default settings."""
    return _default().extract(data, url, **options)
