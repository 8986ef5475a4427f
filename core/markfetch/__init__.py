"""Any URL as clean, faithful, token-efficient Markdown.

This module is the whole public API, for users and for plugin authors.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from markfetch.document import Attempt, Document
from markfetch.errors import (
    BlockedError,
    FetchError,
    InvalidRequestError,
    MarkfetchError,
    PolicyError,
    RateLimitError,
    SettingsError,
    StatusError,
    TooLargeError,
    UnavailableError,
    UnreadableError,
)
from markfetch.escaping import code_block, escape_markdown, link_target, markdown_link
from markfetch.exchange import Access, Block, Request, Response
from markfetch.fences import in_prose, prose_spans, with_fence_closed
from markfetch.hooks import hookimpl
from markfetch.plugin import Plugin
from markfetch.searching import SearchQuery, SearchResult, SearchResults
from markfetch.version import __version__

if TYPE_CHECKING:
    from markfetch.client import Change, Fetched, Link, Markfetch, SiteMap, SitePage, View, extract
    from markfetch.context import Context
    from markfetch.installing import install_command
    from markfetch.settings import CommaList, Section, Settings

# These pull in pydantic and asyncio, which a worker process never needs.
_LAZY = {
    "CommaList": "settings",
    "Context": "context",
    "Markfetch": "client",
    "Section": "settings",
    "Settings": "settings",
    "extract": "client",
    "Change": "client",
    "Fetched": "client",
    "Link": "client",
    "SiteMap": "client",
    "SitePage": "client",
    "View": "client",
    "install_command": "installing",
}

__all__ = [
    "Access",
    "Attempt",
    "Block",
    "BlockedError",
    "Change",
    "CommaList",
    "Context",
    "Document",
    "FetchError",
    "Fetched",
    "InvalidRequestError",
    "Link",
    "Markfetch",
    "MarkfetchError",
    "Plugin",
    "PolicyError",
    "RateLimitError",
    "Request",
    "Response",
    "SearchQuery",
    "SearchResult",
    "SearchResults",
    "Section",
    "Settings",
    "SettingsError",
    "SiteMap",
    "SitePage",
    "StatusError",
    "TooLargeError",
    "UnavailableError",
    "UnreadableError",
    "View",
    "__version__",
    "code_block",
    "escape_markdown",
    "extract",
    "hookimpl",
    "in_prose",
    "install_command",
    "link_target",
    "markdown_link",
    "prose_spans",
    "with_fence_closed",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module 'markfetch' has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"markfetch.{_LAZY[name]}"), name)
        return value
