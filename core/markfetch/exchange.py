"""Requests and responses as plugins see them."""

from __future__ import annotations

import codecs
import json
import re
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from markfetch.document import Document
from markfetch.errors import StatusError
from markfetch.sniffing import UTF16_MARKS, is_binary, is_html

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_PATH = re.compile(r"^(?:[^/?#]*//[^/?#]*)?([^?#]*)")
_STATUS_HINTS = {
    401: "The page needs a sign-in. Pass credentials in `headers` if you have them.",
    403: "The site refuses this client. Look for another source.",
    404: "Check the address, or search for the page.",
    407: "The proxy needs a sign-in. Check the user name and password in its address.",
    410: "The page was removed. Look for another source.",
    429: "The site is limiting requests. Wait before you ask it again.",
}


class Access(Enum):
    """Which rules apply to a request."""

    PAGE = "page"
    """An ordinary page: the address guard, robots.txt and the rate limit."""
    API = "api"
    """A documented API: exempt from robots.txt."""
    SERVICE = "service"
    """An address from the operator's settings: it may be private, and has no rate limit. Never use for a caller's."""


@dataclass(frozen=True)
class Request:
    """What the caller asked for. Plugins receive it with settings and domain overrides filled in."""

    url: str
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """The caller's own; they are sent to the origin of `url` alone."""
    extract_main: bool | None = None
    selector: str | None = None
    engine: str | None = None
    prefer_markdown: bool | None = None
    respect_robots: bool | None = None
    force_render: bool | None = None
    wait_for: str | None = None
    scroll: bool | None = None
    timeout: float | None = None
    """Seconds for one HTTP exchange, or one render."""
    network_idle_timeout: float | None = None
    challenge_timeout: float | None = None
    as_served: bool = False
    """Start no browser merely because the page is an empty shell."""
    fresh: bool = False
    """Download again, and replace what is cached."""
    deadline: float | None = None
    """When the caller stops waiting, on the clock of `time.monotonic`. None queues for as long as it takes."""


@dataclass(frozen=True)
class Response:
    """A downloaded or rendered page, or a local file."""

    url: str
    """After redirects."""
    body: bytes = field(default=b"", repr=False)
    status: int = 200
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Names are in lower case."""
    rendered: bool = False
    credentialed: bool = False
    """Caller headers or configured credentials were sent on the way."""
    provisional: bool = False
    """A second try may get more, so it is not cached. `notes` says why."""
    notes: tuple[str, ...] = ()
    """What the reader must know about how this was got."""
    document: Document | None = field(default=None, repr=False)
    """Set when a site plugin has made the document itself."""

    @classmethod
    def from_text(cls, url: str, text: str, media_type: str = "text/html", **fields: Any) -> Self:
        headers = {**fields.pop("headers", {}), "content-type": f"{media_type}; charset=utf-8"}
        return cls(url, text.encode(errors="replace"), headers=headers, **fields)

    @cached_property
    def media_type(self) -> str:
        return self.headers.get("content-type", "").partition(";")[0].strip().lower()

    @cached_property
    def charset(self) -> str | None:
        """The declared charset, if browsers know it."""
        from turbohtml import detect  # noqa: F401  (registers the whatwg-* codecs)

        declared = _CHARSET.search(self.headers.get("content-type", ""))
        try:
            return declared[1] if declared and codecs.lookup(f"whatwg-{declared[1]}") else None
        except LookupError:
            return None

    @cached_property
    def text(self) -> str:
        from turbohtml.detect import detect

        declared = self.charset and not self.body.startswith((codecs.BOM_UTF8, *UTF16_MARKS))
        codec = f"whatwg-{self.charset}" if declared else detect(self.body).codec
        return self.body.decode(codec or "utf-8", "replace").removeprefix("\ufeff")

    @cached_property
    def suffix(self) -> str:
        """The file name's ending in lower case, such as `.pdf`."""
        named = re.search(r"""filename\*?=["']?([^"';]+)""", self.headers.get("content-disposition", ""))
        name = unquote(named[1] if named else _PATH.findall(self.url)[0]).rpartition("/")[2].rstrip()
        return name[name.rindex(".") :].lower() if "." in name else ""

    @cached_property
    def is_text(self) -> bool:
        """Judged by the bytes, whatever the media type says."""
        return (self.charset or "").lower().startswith("utf-16") or not is_binary(self.body)

    @cached_property
    def is_html(self) -> bool:
        return self.is_text and is_html(self.body, self.media_type, self.suffix)

    @property
    def retry_after(self) -> float | None:
        """The seconds that a 429 or 503 asks the client to wait."""
        if self.status not in (429, 503) or not (value := self.headers.get("retry-after", "").strip()):
            return None
        from email.utils import parsedate_to_datetime

        try:
            return float(value) if value.isdecimal() else max(0, parsedate_to_datetime(value).timestamp() - time.time())
        except (ValueError, OverflowError):
            return None

    def json(self) -> Any:
        return json.loads(self.text)

    def raise_for_status(self) -> Self:
        if 200 <= self.status < 300:
            return self
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == self.status), "")
        general = "The fault is the site's. Try again later." if self.status >= 500 else "Check the address."
        hint = _STATUS_HINTS.get(self.status, general)
        if (wait := self.retry_after) is not None:
            hint = f"The site asks for a wait of {wait:.0f} seconds before the next request."
        raise StatusError(f"{urlsplit(self.url).hostname} answered HTTP {self.status}{phrase}.", hint, self)


@dataclass(frozen=True)
class Block:
    """A bot wall that stands in place of the page."""

    reason: str
    """Whose wall it is, such as `cloudflare` or `captcha`."""
    solvable: bool = True
    """Whether a browser has a chance of getting through."""
