import json

import pytest

from markfetch import Response
from markfetch_extractors import metadata
from markfetch_extractors.html.page import load

PROSE = "<p>" + "The tide came in over the flats and the birds moved up the shore ahead of it. " * 4 + "</p>"


@pytest.fixture
def read():
    """The metadata of a small page. `data` is its JSON-LD, as a value or as written."""

    def read(body="", *, head="", data=None, lang="en", url="https://example.com/notes/1"):
        if data is not None:
            head += f'<script type="application/ld+json">{data if isinstance(data, str) else json.dumps(data)}</script>'
        html = f'<!doctype html><html lang="{lang}"><head>{head}</head><body>{body}{PROSE}</body></html>'
        return metadata.read(load(Response.from_text(url, html)))

    return read
