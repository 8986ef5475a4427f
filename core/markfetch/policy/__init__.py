"""Whether, and when, a request may be sent."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from markfetch.errors import FetchError, PolicyError
from markfetch.exchange import Access, Request, Response
from markfetch.net.urls import origin, site_of
from markfetch.policy import cooldown, signals
from markfetch.policy.agents import agents_txt_for
from markfetch.policy.overrides import respects_robots
from markfetch.policy.rate_limit import wait_for_turn
from markfetch.policy.robots import check_robots, robots_for

if TYPE_CHECKING:
    from markfetch.host import Host

_NO_EXCEPTION = "Strict compliance mode allows no exception. Look for another source."


class Policy:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._settings = host.settings.policy

    async def admit(self, url: str, request: Request, access: Access, charged: set[str]) -> None:
        """Called before each hop. `charged` holds the sites that this exchange has already taken a turn from."""
        if access is Access.SERVICE:
            return
        await self.permit(url, request, access)
        if (site := site_of(url)) not in charged:
            charged.add(site)
            await wait_for_turn(self._host.state, self._settings, site, request.deadline)

    async def permit(self, url: str, request: Request, access: Access = Access.PAGE) -> None:
        """Every rule but the rate limit."""
        if self._settings.strict:
            await cooldown.check_cooldown(self._host.state, site_of(url))
        if access is not Access.PAGE:
            return
        if respects_robots(self._host.settings, url, request):
            await check_robots(self._host, url, request.timeout)
        if self._settings.strict and (objections := await self._published_objections(url)):
            raise PolicyError(objections[0], _NO_EXCEPTION)

    async def review(self, response: Response) -> Response:
        """What a site asks of AI agents: ignored when permissive, a note when balanced, a refusal when strict."""
        if self._settings.compliance_mode == "permissive" or response.status >= 300:
            return response
        objections = await self._published_objections(response.url, response.headers.get("content-signal", ""))
        if objections and self._settings.strict:
            raise PolicyError(objections[0], _NO_EXCEPTION)
        return replace(response, notes=(*response.notes, *objections)) if objections else response

    async def count_outcome(self, url: str, *, blocked: bool) -> None:
        if self._settings.strict:
            await (cooldown.count_block if blocked else cooldown.count_success)(self._host.state, site_of(url))

    async def _published_objections(self, url: str, signal_header: str = "") -> list[str]:
        objections = []
        if not (agents := await agents_txt_for(self._host, url)).allows(url):
            objections.append(f"{origin(url)}{agents.path} asks agents not to fetch this page.")
        refuses = signals.header_refuses(signal_header)
        # A robots.txt that cannot be read states no signal. Whether it stops the fetch is decided elsewhere.
        with suppress(FetchError, PolicyError):
            refuses = refuses or signals.robots_refuses((await robots_for(self._host, url)).text, urlsplit(url).path)
        if refuses:
            objections.append("The site asks that this page not be used as input to AI (Content-Signal: ai-input=no).")
        return objections
