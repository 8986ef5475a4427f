"""The `render` cascade."""

from dataclasses import replace

from markfetch.cascade import Cascade
from markfetch.errors import UnavailableError
from markfetch.exchange import Access, Request, Response


async def render(cascade: Cascade, request: Request) -> Response:
    await cascade.host.policy.admit(request.url, request, Access.PAGE, charged=set())
    for plugin in cascade.host.plugins.implementing("render"):
        if response := await cascade.run_async(plugin, "render", Response, request=request):
            return replace(response, rendered=True)
    raise cascade.first_failure("render") or UnavailableError(
        "No browser is installed.", 'Run `pip install "markfetch[playwright]"`.'
    )


async def render_as_asked(cascade: Cascade, request: Request) -> Response | None:
    """None if there is no browser, so that plain HTTP gives what there is."""
    try:
        return await render(cascade, request)
    except UnavailableError:
        return None
