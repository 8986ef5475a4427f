"""The site's name, and the page's canonical address and language."""

import re
from urllib.parse import urljoin, urlsplit

from markfetch_extractors.metadata.declared import Declared, name_of, text_of
from markfetch_extractors.metadata.json_ld import types
from markfetch_extractors.metadata.text import line

_MAX_URL = 2000
_LANGUAGE = re.compile(r"([a-z]{2,3})(?:[-_]([a-z]{4}))?(?:[-_]([a-z]{2}|\d{3}))?(?![a-z0-9])", re.I | re.A)
_NO_LANGUAGE = frozenset(["und", "zxx", "mul", "mis"])


def site_name(declared: Declared) -> str:
    return line(next((name for name in _site_names(declared) if name and "://" not in name), ""), 100)


def _site_names(declared: Declared) -> list[str]:
    if (name := declared.first("og:site_name")) and "://" not in name:
        return [name]
    return [
        *(name_of(item) for item in declared.objects if "WebSite" in types(item)),
        *(name for value in declared.subject_values("publisher") for name in declared.names(value)),
        *declared.meta("citation_journal_title", "application-name", "apple-mobile-web-app-title"),
    ]


def canonical_url(declared: Declared) -> str:
    page = declared.page
    links = (link for link in page.tree.find_all("link") if "canonical" in (link.attr("rel") or "").lower().split())
    link = next(links, None)
    for written in (link.attr("href") if link else None, declared.first("og:url")):
        written = (written or "").strip()
        if not written or len(written) >= _MAX_URL or not written.isprintable():
            continue
        try:
            address = written if written.startswith(("https://", "http://")) else urljoin(page.base_url, written)
            parts = urlsplit(address)
        except ValueError:
            continue
        if parts.scheme in ("http", "https") and parts.hostname and "@" not in parts.netloc:
            return address.replace(" ", "%20")
    return ""


def language(declared: Declared) -> str:
    """A BCP 47 tag in its usual case, such as `pt-BR`."""
    root = declared.page.tree.root
    tags = [(root.attr("lang") or root.attr("xml:lang") or "").strip()] if root else []
    tags += declared.meta("content-language", "og:locale", "dc.language", "citation_language", "language")
    tags += (text_of(value) for value in declared.subject_values("inLanguage"))
    for tag in tags:
        if (parts := _LANGUAGE.match(tag)) and parts[1].lower() not in _NO_LANGUAGE:
            return "-".join(filter(None, (parts[1].lower(), (parts[2] or "").title(), (parts[3] or "").upper())))
    return ""
