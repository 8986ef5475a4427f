"""The six hooks. A plugin implements any of them, naming only the parameters that it needs.

Returning None means "not mine". A plugin that raises or times out is recorded and the next one runs, unless the
error's `ends_cascade` is true.
"""

# mypy: disable-error-code=empty-body

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import pluggy

if TYPE_CHECKING:
    from markfetch.context import Context
    from markfetch.document import Document
    from markfetch.exchange import Block, Request, Response
    from markfetch.searching import SearchQuery, SearchResults

hookspec = pluggy.HookspecMarker("markfetch")
hookimpl = pluggy.HookimplMarker("markfetch")


@hookspec(firstresult=True)
async def fetch(request: Request, context: Context[Any]) -> Response | Document | None:
    """Get a page in place of plain HTTP. A Document skips wall detection and extraction."""


@hookspec(firstresult=True)
def detect_block(response: Response, context: Context[Any]) -> Block | None:
    """Say whether a response is a bot wall. Runs off the event loop."""


@hookspec(firstresult=True)
def extract(response: Response, request: Request, context: Context[Any]) -> Document | None:
    """Turn a response into Markdown. The first result that is not too thin wins. Runs off the event loop."""


@hookspec(firstresult=True)
async def render(request: Request, context: Context[Any]) -> Response | None:
    """Get a page through a browser."""


@hookspec(firstresult=True)
async def search(query: SearchQuery, context: Context[Any]) -> SearchResults | None:
    """Answer a query of the plugin's `search_kind`."""


@hookspec
def postprocess(document: Document, context: Context[Any]) -> Document | None:
    """Change a finished document. Every plugin runs, in order; the host keeps `anchors` right."""
