"""robots.txt, by RFC 9309."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from markfetch.errors import FetchError, PolicyError
from markfetch.net.http_errors import AnswerError, RedirectLoopError
from markfetch.net.urls import origin

if TYPE_CHECKING:
    from protego import Protego

    from markfetch.host import Host

TOKEN = "markfetch"
TTL = 3600
MAX_BYTES = 512 * 1024
_AGENT_LINE = re.compile(r"^[ \t]*user[- ]?agent[ \t:]+(\*(?![\w-])|\*?[a-z_-]*).*", re.IGNORECASE | re.MULTILINE)
_OVERRIDE = "If you are authorised to fetch it, pass respect_robots=false."


@dataclass(frozen=True)
class Robots:
    text: str

    @cached_property
    def rules(self) -> Protego:
        """As they apply to markfetch."""
        return _parse(self.text, TOKEN)

    def allows(self, url: str, token: str = TOKEN) -> bool:
        return not self.text or (self.rules if token == TOKEN else _parse(self.text, token)).can_fetch(url, token)


def _parse(text: str, token: str) -> Protego:
    from protego import Protego

    # Protego would take a group for `mark` as ours, and miss one for `markfetch/1.0`. The RFC compares whole tokens.
    def exact(line: re.Match[str]) -> str:
        return f"user-agent: {line[1] if line[1].lower() in ('*', token.lower()) else '-'}"

    # A byte-order mark is often damaged.
    return Protego.parse(_AGENT_LINE.sub(exact, text.lstrip("\ufffd").replace("\r", "\n")))


async def robots_for(host: Host, url: str, timeout: float | None = None) -> Robots:
    """A file that is missing allows everything. One that cannot be reached forbids everything, so it raises."""
    site, seconds = origin(url), timeout or host.settings.network.timeout

    async def download() -> Robots:
        await host.dialer.check(site)
        try:
            response = await host.http.exchange(f"{site}/robots.txt", timeout=seconds, keep_first=MAX_BYTES)
        except (RedirectLoopError, PolicyError):  # It leads nowhere that may be followed.
            return Robots("")
        except AnswerError as error:
            raise FetchError(
                f"{error.message.removesuffix('.')} (for its robots.txt).", f"Try again later. {_hint(host)}"
            ) from None
        if response.status >= 500:
            raise PolicyError(
                f"{site}/robots.txt answered HTTP {response.status}, which forbids fetching for now.",
                f"Try again later. {_hint(host)}",
            )
        text = response.body.decode("utf-8-sig", "replace") if response.status < 300 else ""
        # Half a rule would forbid or allow more than the whole one.
        return Robots(text.rpartition("\n")[0] if len(response.body) == MAX_BYTES else text)

    robots, _ = await host.memo.get(
        f"robots:{site}", Robots, download, TTL, lambda robots: 10 * len(robots.text), timeout=seconds
    )
    return robots


async def check_robots(host: Host, url: str, timeout: float | None = None) -> None:
    if not (await robots_for(host, url, timeout)).allows(url):
        raise PolicyError(f"{origin(url)}/robots.txt forbids fetching this page.", _hint(host))


def _hint(host: Host) -> str:
    return "Strict compliance mode allows no exception." if host.settings.policy.strict else _OVERRIDE
