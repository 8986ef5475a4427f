"""`web_fetch_links`: where a page leads."""

import asyncio
from hashlib import sha256
from typing import Self

from cachetools import LRUCache
from pydantic import Field, model_validator

from markfetch.exchange import Request, Response
from markfetch.host import Host
from markfetch.operations.base import Call, Operation
from markfetch.operations.options import Options, Paging, Url
from markfetch.reading.budget import paged
from markfetch.reading.links import Link, in_html, in_markdown
from markfetch.reply import Reply

KEPT_LINKS = 20_000


class LinkOptions(Options):
    filter_external: bool = Field(False, description="Only links to other hosts.")
    filter_internal: bool = Field(False, description="Only links on this host.")

    @model_validator(mode="after")
    def _one_filter(self) -> Self:
        if self.filter_external and self.filter_internal:
            raise ValueError("filter_external and filter_internal exclude each other; set neither for all links")
        return self


class LinksParameters(Paging, LinkOptions, Url):
    pass


def links_in(host: Host, response: Response) -> tuple[str, list[Link]]:
    """The title and links of a page or document. It blocks."""
    if response.is_html:
        return in_html(response)
    document = host.convert(response, Request(response.url))
    return document.title or "", in_markdown(document.markdown, response.url)


def _recent_lists() -> LRUCache[tuple[str, bytes], tuple[str, list[Link]]]:
    return LRUCache(KEPT_LINKS, lambda found: min(KEPT_LINKS, len(found[1]) + 100))


async def find_links(call: Call, url: str, options: LinkOptions) -> tuple[dict[str, object], list[Link]]:
    """The frontmatter, and the links that pass the filter."""
    response, _ = await call.host.response(options.request(url, call))
    # A list is read in parts and under filters, and each would otherwise parse the page, or convert the PDF, again.
    recent, key = call.host.resource("links", _recent_lists), (response.url, sha256(response.body).digest())
    found = recent[key] = recent.get(key) or await asyncio.to_thread(links_in, call.host, response)
    title, links = found[0], list(found[1])
    internal = sum(link.internal for link in links)
    fields: dict[str, object] = {
        "title": title,
        "url": response.url,
        "internal": internal,
        "external": len(links) - internal,
    }
    fields |= {"rendered": response.rendered or None, "note": " ".join(response.notes)}
    if options.filter_external or options.filter_internal:
        links = [link for link in links if link.internal == options.filter_internal]
    return fields, links


def as_markdown(links: list[Link]) -> str:
    groups = {
        name: "".join(f"- {link}\n" for link in links if link.internal == internal)
        for name, internal in (("Internal", True), ("External", False))
    }
    return "\n".join(f"## {name}\n\n{lines}" for name, lines in groups.items() if lines) or "No links were found.\n"


async def _run(call: Call, parameters: LinksParameters) -> Reply:
    fields, links = await find_links(call, parameters.url, parameters)
    budget = parameters.budget(call.host)
    return await asyncio.to_thread(lambda: paged(fields, as_markdown(links), parameters.start_index, budget))


LINKS = Operation(
    "web_fetch_links",
    "List a page's links once each, as internal or external.",
    LinksParameters,
    _run,
)
