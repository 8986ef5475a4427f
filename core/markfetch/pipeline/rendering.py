"""The `render` cascade."""

from __future__ import annotations

from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING

from markfetch.errors import UnavailableError
from markfetch.exchange import Access, Request, Response
from markfetch.installing import install_command
from markfetch.net.urls import normalise, site_of
from markfetch.pipeline.cascade import Cascade

if TYPE_CHECKING:
    from markfetch.host import Host


async def render(cascade: Cascade, request: Request) -> Response:
    """Raises UnavailableError if no browser can be had."""
    host, request = cascade.host, replace(request, url=normalise(request.url))
    if not (plugins := host.plugins.implementing("render")):
        raise no_browser(host)
    await host.dialer.check(request.url)
    # A second look at the same page takes no second turn, or a batch of script-built pages would cost double.
    again = not host.settings.policy.strict and any(each.plugin == "http" for each in cascade.attempts)
    charged = {site_of(cascade.request.url)} if again and cascade.request else set()
    await host.policy.admit(request.url, request, Access.PAGE, charged)
    # The pages that the browser is led to get the same exception from robots.txt as the first, and no other.
    view = copy(cascade)
    view.request = replace(cascade.request or request, respect_robots=request.respect_robots)
    for plugin in plugins:
        response = await view.run_async(plugin, "render", Response, request=request)
        cascade.credentialed |= view.credentialed
        if response:
            return await host.policy.review(replace(response, rendered=response.is_html))
    raise cascade.first_failure("render") or UnavailableError("No browser plugin would load this page.")


def no_browser(host: Host) -> UnavailableError:
    plugins = [plugin for plugin in host.plugins.plugins if "render" in plugin.hooks]
    chosen = [plugin for plugin in plugins if not (plugin.declared.lacks and plugin.declared.lacks(plugin.settings))]
    if plugins and not chosen:
        return UnavailableError("The browser is turned off.", "`markfetch plugins` shows the setting that does it.")
    # Of several that would do, the last is the plainest.
    wanted = [plugin.declared.install for plugin in chosen if plugin.status == "missing" and plugin.declared.install]
    command = install_command(wanted[-1] if wanted else "markfetch[playwright]")
    return UnavailableError("No browser is installed.", f"To add one, run `{command}`.")
