"""Which addresses belong to a crawl, and which of them are the same page."""

import re
from dataclasses import dataclass
from typing import Self
from urllib.parse import unquote, urlsplit

from markfetch.net.urls import is_hash_route, origin, site_of, without_tracking

_ASSET = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|svg|ico|bmp|tiff?|css|map|woff2?|ttf|otf|eot|mp[34]|m4[av]|webm|mov|avi|ogg|wav|zip"
    r"|gz|tgz|bz2|xz|7z|rar|tar|whl|jar|exe|dmg|msi|deb|rpm|apk|iso|wasm|rss|atom|xml)$|/llms(?:-full)?\.txt$"
    r"|/_sources/.*\.txt$",
    re.IGNORECASE,
)
_DOCUMENT = re.compile(r"\.(?:pdf|docx?|xlsx?|pptx?|od[tsp]|rtf|epub|csv|json|ipynb)$", re.IGNORECASE)
_FILE_NAME = re.compile(r"\.(?:[sx]?html?|php|aspx?|jsp|md|txt|xml|gz|pdf)$", re.IGNORECASE)
# A page's Markdown twin, and a folder's index, are that page.
_SAME_PAGE = re.compile(r"(?:/index(?:\.html?)?)?(?:\.md)?$")


@dataclass(frozen=True)
class Scope:
    origin: str
    folder: str
    """Ends with a slash."""

    @classmethod
    def around(cls, asked: str, reached: str) -> Self:
        """The folder that was asked for, unless the site redirects out of it."""
        scope = cls(origin(reached), _folder_of(asked))
        return scope if scope._holds(urlsplit(reached).path) else cls(scope.origin, _folder_of(reached))

    @property
    def url(self) -> str:
        return self.origin + self.folder

    def admit(self, url: str) -> str | None:
        """The address to ask for, if the page is in scope. Sitemaps often name the site without https or www."""
        parts = urlsplit(url)
        if not url.startswith(f"{self.origin}/") and (
            parts.scheme not in ("http", "https")
            or (site_of(url), parts.port) != (site_of(self.origin), urlsplit(self.origin).port)
        ):
            return None
        if not self._holds(parts.path) or _ASSET.search(parts.path):
            return None
        query = without_tracking(parts.query)
        route = f"#{parts.fragment}" if is_hash_route(parts.fragment) else ""
        return f"{self.origin}{parts.path}{'?' if query else ''}{query}{route}"

    def _holds(self, path: str) -> bool:
        path = unquote(path)
        return f"{path}/".startswith(unquote(self.folder)) and "/../" not in f"{path}/"


def identity(url: str) -> str:
    parts = urlsplit(url)
    return f"{_SAME_PAGE.sub('', unquote(parts.path).rstrip('/'), count=1)}?{parts.query}#{parts.fragment.rstrip('/')}"


def is_document(url: str) -> bool:
    """A file that is worth reading, but not worth downloading for its links."""
    return bool(_DOCUMENT.search(urlsplit(url).path))


def _folder_of(url: str) -> str:
    path = urlsplit(url).path
    return path[: path.rfind("/") + 1] if _FILE_NAME.search(path) else path.rstrip("/") + "/"
