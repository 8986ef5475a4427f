"""When a browser is started, and which result is kept. A stand-in plays the browser."""

import asyncio
import time

import pytest

from chromium import SHELL, TEXT
from markfetch import BlockedError, FetchError, Request, Response, StatusError, UnreadableError, hookimpl
from markfetch.testing import FakeBrowser

ARTICLE = f"<article><p id=tide>{TEXT}</p></article>"
WALL = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"
APP = "<script src=/app.js></script>"


@pytest.fixture
def using(make_web):
    return lambda browser, **sections: make_web(["native", "text", "walls", browser], **sections)


@pytest.mark.parametrize(
    "reply",
    [
        {"body": SHELL},
        {"body": f"<noscript>You need to enable JavaScript to run this app.</noscript><h1>Our fine shop</h1>{APP}"},
        {"body": f"<h1>Tide tables for today</h1><p>Loading…</p>{APP}"},
        {"body": f"<h1>Tide tables for today</h1><div id=list></div>{APP}"},
        {"body": f"<h1>Tide tables for today</h1><tide-table></tide-table>{APP}"},
        {"body": f"<div id=__next></div><footer><p>{'All rights are reserved. ' * 12}</p></footer>{APP}"},
        {"body": WALL},
        {"body": WALL, "status": 503},
        *({"body": "No", "status": status} for status in (401, 403, 429)),
    ],
)
async def test_these_get_a_browser(using, site, reply):
    document = await using(FakeBrowser(ARTICLE)).fetch(site.serve("/", **reply))
    assert (document.markdown, document.rendered, document.notes) == (TEXT.strip(), True, ())


@pytest.mark.parametrize(
    "reply",
    [
        {"body": "<p>Hello</p>"},
        {"body": ""},
        {"body": "<div id=root></div><script type=application/ld+json>{}</script>"},
        {"body": "<h1>Hours</h1><p>We are closed on Sundays.</p><script async src=/analytics.js></script>"},
        {"body": f"<div id=__next>{ARTICLE}</div><script id=__NEXT_DATA__>{{}}</script>{APP}"},
        {"body": f"{ARTICLE * 5}<div id=app></div>{APP}"},
        {"body": SHELL, "type": "text/plain"},
    ],
)
async def test_these_do_not(using, site, reply):
    browser = FakeBrowser(ARTICLE)
    document = await using(browser).fetch(site.serve("/", **reply))
    assert (browser.requests, document.rendered) == ([], False)
    assert "JavaScript" not in " ".join(document.notes)


@pytest.mark.parametrize(
    "reply",
    [
        {"status": 404},
        {"status": 500},
        {"status": 401, "headers": {"www-authenticate": "Basic"}},
        {"status": 429, "headers": {"retry-after": 120}},
    ],
)
async def test_errors_that_a_browser_cannot_mend(using, site, reply):
    browser = FakeBrowser(ARTICLE)
    with pytest.raises(StatusError, match=str(reply["status"])):
        await using(browser).fetch(site.serve("/", SHELL, **reply))
    assert not browser.requests


async def test_the_browser_waits_for_retry_after(using, site, monkeypatch):
    events = []

    def route(handler):
        events.append("asked")
        handler.reply(status=429, headers={"retry-after": 3})

    async def sleep(seconds, sleep=asyncio.sleep):
        events.extend([seconds] if seconds else [])
        await sleep(0)

    class Browser:
        @hookimpl
        async def render(self, request):
            events.append("rendered")
            return Response.from_text(request.url, ARTICLE)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    await using(Browser, network={"timeout": 600}).fetch(site.handle("/", route))
    assert events == ["asked", 3, "asked", 3, "rendered"]


@pytest.mark.parametrize("result", ["<p>Something went wrong.</p>", "<p>Loading…</p>", ""])
async def test_a_worse_render_is_dropped(using, site, result):
    browser = FakeBrowser(result)
    url = site.serve("/", f"<p>High tide is at six, and low tide is at noon.</p><div id=root></div>{APP}")
    document = await using(browser).fetch(url)
    assert browser.requests
    assert "High tide" in document.markdown
    assert not document.rendered


async def test_content_beats_a_longer_plea_for_javascript(using, site):
    url = site.serve("/", f"<div id=root>Please enable JavaScript in your browser to use this site.</div>{APP}")
    assert (await using(FakeBrowser("<p>Six metres</p>")).fetch(url)).markdown == "Six metres"


async def test_a_failed_render_keeps_what_there_is_but_not_nothing(using, site):
    web = using(FakeBrowser(FetchError("It timed out.")))
    document = await web.fetch(site.serve("/some", f"<h1>Tide tables for today</h1><div id=root></div>{APP}"))
    assert "Tide tables" in document.markdown
    assert "needs JavaScript, so it may be incomplete. It timed out." in document.notes[0]
    with pytest.raises(FetchError, match="timed out"):
        await web.fetch(site.serve("/none", SHELL))


async def test_what_a_failed_render_leaves_is_neither_cached_nor_a_baseline(using, site):
    browser = FakeBrowser(ARTICLE)
    web, url = using(browser), site.serve("/", f"<h1>Tide tables for today</h1><div id=root></div>{APP}")
    await web.diff(url)
    browser.html = FetchError("It timed out.")
    with pytest.raises(UnreadableError, match="Only part of the page"):
        await web.diff(url)
    for options in ({"fresh": True}, {"extract_main": False}):
        assert (await web.fetch(url, **options)).provisional
    assert await web.links(url) == []
    assert (await web.fetch(url)).rendered

    browser.html = ARTICLE
    assert (await web.fetch(url, extract_main=False)).rendered
    assert (await web.diff(url)).status == "unchanged"
    browser.html = f"{ARTICLE}<a href=/next>Next</a>"
    assert len(await web.links(url)) == 1


async def test_a_longer_wait_for_an_element_is_not_answered_from_the_cache(using, site):
    web = using(browser := FakeBrowser(ARTICLE))
    for timeout in (1, 1, 30):
        await web.fetch(site.url, wait_for="#late", timeout=timeout)
    assert [request.timeout for request in browser.requests] == [1, 30]


async def test_a_wall_is_never_content_nor_cached(using, site):
    web, url = using(FakeBrowser(WALL)), site.serve("/", WALL)
    with pytest.raises(BlockedError):
        await web.fetch(url)
    site.serve("/", ARTICLE)
    assert "The moon" in (await web.fetch(url)).markdown


async def test_with_no_browser_the_reply_says_how_to_get_one(make_web, site):
    web = make_web(["native", "walls"])
    for options in ({}, {"force_render": True}):
        note = " ".join((await web.fetch(site.serve("/", SHELL), **options)).notes)
        assert "JavaScript" in note
        assert note.count("[playwright]") == 1
    with pytest.raises(BlockedError, match=r"\[playwright\]"):
        await web.fetch(site.serve("/wall", WALL))


async def test_a_browser_that_is_turned_off_is_not_said_to_be_missing(make_web, site):
    (note,) = (await make_web(browser={"disabled": True}).fetch(site.serve("/", SHELL))).notes
    assert "turned off" in note


@pytest.mark.parametrize("options", [{"force_render": True}, {"wait_for": "#tide"}, {"scroll": True}])
async def test_the_caller_can_go_straight_to_the_browser(using, site, options):
    assert (await using(FakeBrowser(ARTICLE)).fetch(site.serve("/", "<p>Plain</p>"), **options)).rendered
    assert not site.hits("/")


async def test_a_configured_wait_for_starts_no_browser(using, site):
    browser = FakeBrowser(ARTICLE)
    web = using(browser, extract={"wait_for": "#tide", "domain_overrides": {"127.0.0.1": {"scroll": True}}})
    assert not (await web.fetch(site.serve("/a", ARTICLE))).rendered
    await web.fetch(site.serve("/b", SHELL))
    assert [(each.wait_for, each.scroll) for each in browser.requests] == [("#tide", True)]


async def test_documents_skip_the_browser(using, site):
    browser = FakeBrowser(ARTICLE)
    await using(browser)._host.response(Request(site.serve("/a.pdf", "%PDF-", type=None), force_render=True))
    assert not browser.requests


async def test_a_selector_is_tried_again_on_the_rendered_page(using, site):
    assert (await using(FakeBrowser(ARTICLE)).fetch(site.serve("/", SHELL), selector="#tide")).markdown == TEXT.strip()


async def test_raw_markup_is_as_served(using, site):
    response, _ = await using(FakeBrowser(ARTICLE))._host.response(Request(site.serve("/", SHELL), as_served=True))
    assert response.text == SHELL


async def test_a_site_handlers_advice_survives(using, site):
    class Handler:
        @hookimpl
        async def fetch(self):
            raise FetchError("The API refused.", "Set a token.")

    web = using(Handler)
    assert (await web.fetch(site.serve("/", ARTICLE))).notes[0].endswith("The API refused. Set a token.")
    with pytest.raises(StatusError, match=r"handler failed first: The API refused\. Set a token"):
        await web.fetch(f"{site.url}/absent")


async def test_a_second_look_takes_no_second_turn(using, site):
    web = using(FakeBrowser(ARTICLE), policy={"rate_limit_per_domain": 1})
    for path in ("/a", "/b"):
        document, _ = await web._host.document(Request(site.serve(path, SHELL), deadline=time.monotonic() + 50))
        assert document.rendered


async def test_min_content_chars_moves_the_line(using, site):
    url = site.serve("/", f"{ARTICLE}<div id=comments></div>{APP}")
    assert not (await using(FakeBrowser(ARTICLE)).fetch(url)).rendered
    assert (await using(FakeBrowser(ARTICLE), extract={"min_content_chars": 1000}).fetch(url)).rendered
    assert not (
        await using(FakeBrowser(ARTICLE), extract={"min_content_chars": 0}).fetch(site.serve("/", SHELL))
    ).rendered
