"""robots.txt, by RFC 9309."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from markfetch.errors import PolicyError
from markfetch.net.http_errors import RedirectLoopError
from markfetch.net.urls import origin

if TYPE_CHECKING:
    from protego import Protego

    from markfetch.host import Host

TOKEN = "markfetch"
TTL = 3600
MAX_BYTES = 512 * 1024
_OVERRIDE = "If you are authorised to fetch it, pass respect_robots=false."


@dataclass(frozen=True)
class Robots:
    text: str

    @cached_property
    def rules(self) -> Protego:
        from protego import Protego

        return Protego.parse(self.text)

    def allows(self, url: str, token: str = TOKEN) -> bool:
        return not self.text or self.rules.can_fetch(url, token)


async def robots_for(host: Host, url: str) -> Robots:
    site = origin(url)

    async def download() -> Robots:
        try:
            response = await host.http.exchange(
                f"{site}/robots.txt", timeout=host.settings.network.timeout, keep_first=MAX_BYTES
            )
        except RedirectLoopError:
            return Robots("")
        if response.status >= 500:
            raise PolicyError(
                f"{site}/robots.txt answered HTTP {response.status}, which forbids fetching for now.",
                f"Try again later. {_hint(host)}",
            )
        return Robots(response.body.decode("utf-8-sig", "replace") if response.status < 300 else "")

    robots, _ = await host.memo.get(f"robots:{site}", Robots, download, TTL, lambda robots: 10 * len(robots.text))
    return robots


async def check_robots(host: Host, url: str) -> None:
    if not (await robots_for(host, url)).allows(url):
        raise PolicyError(f"{origin(url)}/robots.txt forbids fetching this page.", _hint(host))


def _hint(host: Host) -> str:
    return "Strict compliance mode allows no exception." if host.settings.policy.strict else _OVERRIDE
