"""Requests and responses as plugins see them."""

from __future__ import annotations

import codecs
import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from http import HTTPStatus
from typing import Any, Self
from urllib.parse import unquote, urlsplit

from markfetch.document import Document
from markfetch.errors import StatusError

_CHARSET = re.compile(r"""charset\s*=\s*["']?([\w.:-]+)""", re.IGNORECASE)
_UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_NOT_TEXT = re.compile(rb"\s*(?:%PDF-|\{\\rtf)|PK\x03\x04|\x89PNG|\xff\xd8\xff|GIF8|\x1f\x8b|\xd0\xcf\x11\xe0")
_CONTROL_BYTES = bytes([*range(9), *range(14, 26), *range(28, 32)])
_HTML_START = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)*+<(?:!doctype\s+html|html|head|body|meta|title|script|style|link|main"
    r"|article|section|header|nav|div|span|table|form|pre|[uod]l|h[1-6]|blockquote|img|br|[pabi])[\s/>]",
    re.IGNORECASE | re.DOTALL,
)
_STATUS_HINTS = {
    401: "The page needs a sign-in. Pass credentials in `headers` if you have them.",
    403: "The site refuses this client. Look for another source.",
    404: "Check the address, or search for the page.",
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
    fresh: bool = False
    """Skip the cache."""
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

        found = detect(self.body)
        codec = f"whatwg-{self.charset}" if self.charset and not found.bom else found.codec
        return self.body.decode(codec or "utf-8", "replace").removeprefix("\ufeff")

    @cached_property
    def suffix(self) -> str:
        """The file name's ending in lower case, such as `.pdf`."""
        named = re.search(r"""filename\*?=["']?([^"';]+)""", self.headers.get("content-disposition", ""))
        name = unquote(named[1] if named else urlsplit(self.url).path).rpartition("/")[2]
        return name[name.rindex(".") :].lower() if "." in name else ""

    @cached_property
    def is_text(self) -> bool:
        """Judged by the bytes, whatever the media type says."""
        start = self.body[:2048]
        if start.startswith(_UTF16_MARKS) or (self.charset or "").lower().startswith("utf-16"):
            return True
        controls = len(start) - len(start.translate(None, _CONTROL_BYTES))
        return not _NOT_TEXT.match(start) and controls <= max(1, len(start) // 100)

    @cached_property
    def is_html(self) -> bool:
        if not self.is_text or self.media_type in ("text/plain", "text/markdown", "text/x-markdown"):
            return False
        if self.media_type in ("text/html", "application/xhtml+xml"):
            return True
        if not self.media_type and self.suffix in (".html", ".htm", ".xhtml", ".md", ".markdown", ".txt"):
            return "htm" in self.suffix
        wide = self.body.startswith(_UTF16_MARKS)
        return bool(_HTML_START.match(self.body[:4096].decode("utf-16" if wide else "utf-8-sig", "ignore")))

    def json(self) -> Any:
        return json.loads(self.text)

    def raise_for_status(self) -> Self:
        if 200 <= self.status < 300:
            return self
        phrase = next((f" {known.phrase}" for known in HTTPStatus if known == self.status), "")
        general = "The fault is the site's. Try again later." if self.status >= 500 else "Check the address."
        hint = _STATUS_HINTS.get(self.status, general)
        if (wait := self.headers.get("retry-after", "")).isdecimal():
            hint = f"The site asks for a wait of {wait} seconds before the next request."
        raise StatusError(f"{urlsplit(self.url).hostname} answered HTTP {self.status}{phrase}.", hint, self)


@dataclass(frozen=True)
class Block:
    """A bot wall that stands in place of the page."""

    reason: str
    """Whose wall it is, such as `cloudflare` or `captcha`."""
    solvable: bool = True
    """Whether a browser has a chance of getting through."""
