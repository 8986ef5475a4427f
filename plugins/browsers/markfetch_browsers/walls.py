"""Recognises bot walls, at any status.

A vendor's script or cookie shows that the vendor is present, not that it blocked. So apart from headers that mean
nothing else, a sign counts only on a page with almost no text.
"""

import re
from itertools import islice

from markfetch import Block, Response, hookimpl

# Walls are bare. Counting this many closing tags clears an ordinary page without parsing it, or reading it all.
_ORDINARY_TAGS = 60
_CLOSING_TAG = re.compile(rb"</(?:a|p|li|td)>")
_MAX_BYTES = 1_000_000


@hookimpl
def detect_block(response: Response) -> Block | None:
    if block := _by_headers(response):
        return block
    if len(response.body) > _MAX_BYTES or not response.is_html:
        return None
    if response.status == 200 and next(islice(_CLOSING_TAG.finditer(response.body), _ORDINARY_TAGS, None), None):
        return None
    from markfetch_browsers.wall_signs import by_markup

    return by_markup(response)


def _by_headers(response: Response) -> Block | None:
    headers = response.headers
    if headers.get("cf-mitigated") == "challenge":
        return Block("cloudflare")
    if headers.get("x-amzn-waf-action") in ("challenge", "captcha"):
        return Block("aws-waf")
    if (action := headers.get("x-vercel-mitigated")) in ("challenge", "deny"):
        return Block("vercel", solvable=action == "challenge")
    if "x-dd-b" in headers and response.status >= 400:
        return Block("datadome")
    return Block("bot-check") if response.status == 999 else None
