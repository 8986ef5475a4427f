"""Whether, and when, a request may be sent."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from markfetch.exchange import Access, Request
from markfetch.policy.rate_limit import wait_for_turn
from markfetch.policy.robots import check_robots

if TYPE_CHECKING:
    from markfetch.host import Host


class Policy:
    def __init__(self, host: Host) -> None:
        self._host = host

    async def admit(self, url: str, request: Request, access: Access, charged: set[str]) -> None:
        """Called before each hop. `charged` holds the sites that this exchange has already taken a turn from."""
        if access is Access.SERVICE:
            return
        if access is Access.PAGE and (request.respect_robots is not False or self._host.settings.policy.strict):
            await check_robots(self._host, url)
        site = (urlsplit(url).hostname or "").rstrip(".").removeprefix("www.")
        if site not in charged:
            charged.add(site)
            await wait_for_turn(self._host.state, self._host.settings.policy, site, request.deadline)
