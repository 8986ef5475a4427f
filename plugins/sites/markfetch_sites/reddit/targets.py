"""What a Reddit URL names."""

import re
from dataclasses import dataclass
from typing import Literal
from urllib.parse import parse_qsl, urlencode, urlsplit

SITE = "https://www.reddit.com"
_HOST = re.compile(r"(?:(?:www|old|new|np|m|i|sh|amp|[a-z]{2})\.)?reddit\.com")
_PLACE = r"/(?:r|user)/[\w+-]+"
_THREAD = re.compile(rf"({_PLACE})?/(?:comments|gallery)/([a-z0-9]+)(?:/[^/]*(?:/([a-z0-9]+))?)?")
_SHARE = re.compile(rf"{_PLACE}/s/\w+")
_LISTING = re.compile(
    r"(?:/r/[\w+]+)?(?:/(?:best|hot|new|top|rising|controversial|search))?"
    r"|/user/[\w-]+(?:/(?:overview|submitted|comments))?"
)
_KEPT = ("sort", "t", "q", "restrict_sr", "after", "before", "limit", "context")


@dataclass(frozen=True)
class Target:
    """Its path holds only what the patterns allow, so a caller cannot steer a mirror or the cookies elsewhere."""

    kind: Literal["thread", "listing", "share"]
    path: str
    parameters: dict[str, str]
    one_comment: bool = False

    def url(self, base: str = SITE, **more: str) -> str:
        query = urlencode(self.parameters | more)
        return f"{base}{self.path}{'' if self.kind == 'share' else '/'}{'?' * bool(query)}{query}"

    @property
    def title(self) -> str:
        name = self.path.strip("/").replace("user/", "u/", 1) or "Reddit"
        return f"{name}: {self.parameters['q']}" if "q" in self.parameters else name


def target_of(url: str) -> Target | None:
    parts = urlsplit(url)
    path = re.sub(r"^/u/", "/user/", parts.path.rstrip("/"))
    parameters = {name: value for name, value in parse_qsl(parts.query) if name in _KEPT}
    if parts.hostname == "redd.it":
        path = f"/comments{path}"
    elif not _HOST.fullmatch(parts.hostname or "") or path.endswith((".json", ".rss")):
        return None
    if found := _THREAD.fullmatch(path):
        place, post, comment = found.groups("")
        if comment:
            return Target("thread", f"{place}/comments/{post}/comment/{comment}", {"context": "3"} | parameters, True)
        return Target("thread", f"{place}/comments/{post}", parameters)
    if _SHARE.fullmatch(path):
        return Target("share", path, {})
    return Target("listing", path, parameters) if _LISTING.fullmatch(path) else None
