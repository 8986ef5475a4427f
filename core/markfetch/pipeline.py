"""From a request to a finished document, with nothing cached."""

import asyncio
from dataclasses import replace

from markfetch.cascade import Cascade
from markfetch.document import Document
from markfetch.errors import BlockedError
from markfetch.exchange import Block, Request, Response
from markfetch.extraction import extract, postprocess
from markfetch.fetching import fetch, handler_notes


async def load_document(cascade: Cascade, request: Request, *, use_sites: bool) -> Document:
    response = await fetch(cascade, request, use_sites=use_sites)
    return await asyncio.to_thread(_finish, cascade, request, response)


async def load_response(cascade: Cascade, request: Request) -> Response:
    """The page's own markup. A wall or an error status raises."""
    response = await fetch(cascade, request, use_sites=False)
    await asyncio.to_thread(_check, cascade, response)
    return response


def _finish(cascade: Cascade, request: Request, response: Response) -> Document:
    if (document := response.document) is None:
        _check(cascade, response)
        document = extract(cascade, response, request)
        document = replace(document, notes=(*handler_notes(cascade), *document.notes))
    return postprocess(cascade, document)


def _check(cascade: Cascade, response: Response) -> None:
    for plugin in cascade.host.plugins.implementing("detect_block"):
        if block := cascade.run(plugin, "detect_block", Block, response=response):
            raise BlockedError(f"A bot wall ({block.reason}) answered.", "Look for another source.", block.reason)
    response.raise_for_status()
