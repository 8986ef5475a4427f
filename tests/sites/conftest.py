"""Site plugins meet loopback servers only. Replies written here are synthetic; recordings are named so."""

import pytest

from markfetch import Plugin, Response, hookimpl


class Elsewhere:
    """Stands in for plain HTTP: https://HOST/PATH is answered by the loopback site's /HOST/PATH."""

    PLUGIN = Plugin(name="elsewhere", priority=99)

    def __init__(self, site):
        self.site = site

    @hookimpl
    async def fetch(self, request, context):
        got = await context.get(f"{self.site.url}/{request.url.partition('://')[2]}", respect_robots=False)
        return Response("https://" + got.url.removeprefix(f"{self.site.url}/"), got.body, got.status, got.headers)


class Browser:
    """Renders every page as `html`."""

    PLUGIN = Plugin(name="browser")

    def __init__(self, html, url=None):
        self.html, self.url, self.requests = html, url, []

    @hookimpl
    async def render(self, request):
        self.requests.append(request)
        return Response.from_text(self.url or request.url, self.html)


@pytest.fixture
def make_browser():
    return Browser


@pytest.fixture
def web_with(make_web, site):
    """A Markfetch with one site plugin, the usual extractors, and no way out of loopback."""

    def make(*plugins, **sections):
        return make_web([*plugins, "native", "text", "invisible", "links", "notebook", Elsewhere(site)], **sections)

    return make


@pytest.fixture
def generic(site):
    """Serves the page that the generic path finds at a URL."""

    def serve(url):
        html = "<title>Generic</title><article><p>" + "The generic page has plenty to say. " * 12
        site.serve("/" + url.partition("://")[2], html)
        return url

    return serve


@pytest.fixture
def recorded(shared):
    return lambda name: (shared / "recorded" / name).read_bytes()
