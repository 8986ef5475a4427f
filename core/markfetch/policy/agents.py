"""agents.txt, in the form of draft-car-agents-txt-wellknown-00: the only proposal in use that has path rules."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self
from urllib.parse import urlsplit

from markfetch.errors import FetchError, PolicyError
from markfetch.net.urls import origin
from markfetch.policy.robots import MAX_BYTES, TTL, Robots

if TYPE_CHECKING:
    from markfetch.host import Host

PATHS = ("/.well-known/agents.txt", "/agents.txt")
_FIELD = re.compile(r"^([ \t]*)([\w-]+)[ \t]*:[ \t]*(\S*)", re.MULTILINE)


@dataclass(frozen=True)
class AgentsTxt:
    """With no arguments, a site that states no policy."""

    path: str = ""
    rules: str = ""
    """The `Allow` and `Disallow` lines, which mean what they do in robots.txt."""
    endpoints: tuple[str, ...] = ()

    @classmethod
    def parse(cls, path: str, text: str) -> Self | None:
        """None for another proposal's syntax, or for the page that a site serves at every address."""
        fields = [(indent not in ("", " "), key.lower(), value) for indent, key, value in _FIELD.findall(text)]
        if text.lstrip().startswith("<") or not any(key == "spec-version" for _, key, _ in fields):
            return None
        rules = [f"{key}: {value}" for nested, key, value in fields if not nested and key in ("allow", "disallow")]
        return cls(
            path, "\n".join(rules), tuple(value for nested, key, value in fields if nested and key == "endpoint")
        )

    @cached_property
    def _as_robots(self) -> Robots:
        return Robots(f"User-agent: *\n{self.rules}")

    def allows(self, url: str) -> bool:
        path = urlsplit(url).path
        return not self.rules or bool({path, origin(url) + path} & set(self.endpoints)) or self._as_robots.allows(url)


async def agents_txt_for(host: Host, url: str) -> AgentsTxt:
    site = origin(url)

    async def download() -> AgentsTxt:
        for path in PATHS:
            response = await host.http.exchange(
                site + path, timeout=host.settings.network.timeout, keep_first=MAX_BYTES
            )
            if response.status == 200 and (found := AgentsTxt.parse(path, "\n".join(response.text.splitlines()))):
                return found
        return AgentsTxt()

    try:
        found, _ = await host.memo.get(f"agents:{site}", AgentsTxt, download, TTL, lambda found: 10 * len(found.rules))
    except (FetchError, PolicyError):
        return AgentsTxt()
    return found
