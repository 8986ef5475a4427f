"""Where a response sends the client next."""

import re
from urllib.parse import urljoin

from markfetch.errors import InvalidRequestError, PolicyError
from markfetch.exchange import Response
from markfetch.net.urls import normalise, without_fragment

REDIRECTS = (301, 302, 303, 307, 308)
# A longer delay means that the page is meant to be read first.
MAX_REFRESH_DELAY = 1
_HEAD_BYTES = 32768
_META_REFRESH = re.compile(rb"""http-equiv\s*=\s*["']?refresh""", re.IGNORECASE)


def redirect_target(response: Response) -> str | None:
    if response.status in REDIRECTS and "location" in response.headers:
        location = response.headers["location"]
        try:
            target = normalise(urljoin(response.url, location))
        except (InvalidRequestError, ValueError):
            raise PolicyError(
                "The page redirects to something that is not a plain http or https URL.", "Look for another source."
            ) from None
        route = response.url.partition("#")[2]
        return without_fragment(target if "#" in location else f"{target}#{route}")
    return _refresh_target(response) if response.status == 200 else None


def _refresh_target(response: Response) -> str | None:
    if not _META_REFRESH.search(response.body, 0, _HEAD_BYTES) or not response.is_html:
        return None
    import turbohtml

    # With scripting on, a refresh inside <noscript> does not count: it leads to a "please enable JavaScript" page.
    head = turbohtml.parse(response.body[:_HEAD_BYTES], encoding=response.charset, detect_encoding=True, scripting=True)
    try:
        refresh = head.meta_refresh(response.url)
        if refresh is None or refresh[0] > MAX_REFRESH_DELAY:
            return None
        target = without_fragment(normalise(refresh[1]))
    except (InvalidRequestError, ValueError):
        return None
    return None if target == response.url else target
