import json
import threading
from urllib.parse import parse_qs, urlsplit

import pytest

from markfetch import BlockedError, Markfetch, MarkfetchError, Settings, SettingsError
from markfetch.testing import FakeSearch

CONFIG = {
    "engines": [
        {"name": "duckduckgo", "categories": ["general", "web"], "enabled": True},
        {"name": "google cse", "categories": ["general"], "enabled": True},
        {"name": "bing", "categories": ["general"], "enabled": False},
        {"name": "wikicommons.images", "categories": ["general"], "enabled": True},
        {"name": "lingva", "categories": ["general"], "enabled": True},
        {"name": "bing news", "categories": ["news"], "enabled": True},
    ]
}


def results(numbers, **more):
    found = [{"url": f"https://example.com/{n}", "title": f"Page {n}", "engines": ["brave"]} for n in numbers]
    return json.dumps({"results": found, **more})


def sent(site, index=0):
    query = urlsplit(site.hits("/search")[index].target).query
    return {name: values[0] for name, values in parse_qs(query, keep_blank_values=True).items()}


@pytest.fixture
def web_with(make_web, site, monkeypatch):
    monkeypatch.setattr("markfetch_search.searxng.DISCOVERY_TIMEOUT", 60)
    site.serve("/config", json.dumps(CONFIG))
    site.serve("/search", results(range(10)))
    # With no host allowed: the operator's own service works though it is private.
    return lambda *more, **search: make_web(
        ["searxng", *more], search={"searxng_url": site.url, **search}, network={"allow_hosts": []}
    )


async def test_a_recorded_reply(web_with, site, recorded):
    site.serve("/search", recorded("searxng/search_2026.json"))
    answer = await web_with().search("a")
    assert (answer.backend, answer[0].domain) == ("searxng", "reddit.com")
    assert answer[0].snippet.startswith("30 Jan 2025")
    assert "google cse" in answer.engines


async def test_parameters_and_token(web_with, site):
    web = web_with(searxng_token="sesame", default_engines="brave,qwant")
    await web.search("a")
    await web.search("a", language="EN_us", time_range="week", safesearch=0, categories="news")
    assert sent(site) == {"q": "a", "format": "json", "engines": "brave,qwant"}
    filters = {"language": "en-US", "time_range": "week", "safesearch": "0", "categories": "news"}
    assert sent(site, 1) == {"q": "a", "format": "json", **filters}
    assert {seen.headers["authorization"] for seen in site.seen} == {"Bearer sesame"}


async def test_short_names(site):
    site.serve("/searx/search", results(range(10)))
    environ = {"SEARXNG_URL": f"{site.url}/searx/search/", "SEARXNG_AUTH_TOKEN": "t", "FORAGE_SEARCH_ENGINES": "brave"}
    async with Markfetch(Settings(environ=environ), ["searxng"]) as web:
        await web.search("a")
    assert "engines=brave" in site.hits("/searx/search")[0].target


def test_an_address_without_a_scheme_is_refused(make_settings):
    with pytest.raises(SettingsError, match="searxng_url"):
        Markfetch(make_settings(search={"searxng_url": "localhost:8080"}), ["searxng"])


async def test_words_of_the_query_are_never_commands(web_with, site):
    await web_with().search("css !important :hover a != b !!g <3 std::vector")
    assert sent(site)["q"] == 'css "!important" ":hover" a "!=" b "!!g" "<3" std::vector'


async def test_aliases_and_validation_against_the_instance(web_with, site):
    web = web_with(default_engines="duckduckgo")
    answer = await web.search("a", engines="ddg,google_search,bing,altavista", categories="nonsense")
    assert sent(site) == {"q": "a", "format": "json", "engines": "duckduckgo,google cse,bing"}
    assert answer.available_engines == ("duckduckgo", "google cse")
    assert "unknown engines: altavista." in answer.notes[0]
    assert "unknown categories: nonsense." in answer.notes[1]
    assert "The defaults were used" in (await web.search("a", engines="altavista")).notes[0]
    assert sent(site, 1)["engines"] == "duckduckgo"
    assert len(site.hits("/config")) == 1


@pytest.mark.parametrize("config", ["<html>", '{"engines": []}', '{"engines": [3]}'])
async def test_failed_discovery_falls_back_to_the_usual_engines(web_with, site, config):
    site.serve("/config", config)
    assert "qwant" in (await web_with().search("a", engines="google")).available_engines
    assert sent(site)["engines"] == "google"


async def test_a_plain_search_does_not_wait_for_discovery_or_repeat_it(web_with, site):
    release = threading.Event()
    site.handle("/config", lambda handler: release.wait(30) and handler.reply(json.dumps(CONFIG)))
    web = web_with()
    try:
        assert [(await web.search(word)).available_engines for word in "ab"] == [(), ()]
    finally:
        release.set()
    assert (await web.search("c", engines="ddg")).available_engines == ("duckduckgo", "google cse")
    assert len(site.hits("/config")) == 1


async def test_a_pinned_catalogue_needs_no_discovery(web_with, site):
    await web_with(available_engines="mojeek").search("a", engines="mojeek,google")
    assert (sent(site)["engines"], site.hits("/config")) == ("mojeek", [])


async def test_unresponsive_engines_take_one_line(web_with, site):
    failed = [["brave", "Suspended: too many requests"], ["qwant", "timeout"]]
    site.serve("/search", results(range(10), unresponsive_engines=failed))
    line = 'unresponsive_engines: "brave (Suspended: too many requests), qwant (timeout)"\n'
    assert line in str(await web_with().search("a"))
    site.serve("/search", results([], unresponsive_engines=failed))
    with pytest.raises(BlockedError, match="do not retry"):
        await web_with().search("a")


async def test_empty_is_no_error_and_no_cause_to_fall_back(web_with, site):
    site.serve("/search", results([], corrections=["octopus"]))
    answer = await web_with(FakeSearch([("T", "https://example.com/", "")], priority=50)).search("octopsu")
    assert (answer.backend, answer.hits, answer.suggestions) == ("searxng", (), ("octopus",))


async def test_infoboxes_answers_and_odd_results(web_with, site):
    odd = [{"url": None}, "text", {"url": "https://example.com/", "title": None, "publishedDate": "2026-01-02T03:04"}]
    box = {"infobox": "Octopus", "id": "https://en.wikipedia.org/wiki/Octopus", "content": "A mollusc."}
    site.serve("/search", json.dumps({"results": odd, "infoboxes": [box], "answers": [{"answer": "8 *arms*"}]}))
    answer = await web_with().search("a", count=2)
    assert [(hit.title, hit.extra) for hit in answer] == [("example.com", {"published": "2026-01-02"}), ("Octopus", {})]
    assert "Answer: 8 \\*arms\\*" in str(answer)


async def test_paging(web_with, site):
    def page(handler):
        number = int(parse_qs(urlsplit(handler.path).query).get("pageno", [1])[0])
        handler.reply(results(range(8 * number, 8 * number + 10)), status=500 if number == 4 else 200)

    site.handle("/search", page)
    web = web_with()
    assert (len(await web.search("a", count=20)), len(site.hits("/search"))) == (20, 3)
    partial = await web.search("a", count=50)
    assert len(partial) == 26
    assert "page 4 failed" in partial.notes[0]


@pytest.mark.parametrize(
    ("reply", "says"),
    [
        ({"status": 403}, "Add `json` to `search.formats`"),
        ({"status": 401}, "SEARXNG_AUTH_TOKEN"),
        ({"status": 429}, "server.limiter"),
        ({"status": 302, "headers": {"location": "/elsewhere"}}, "redirects"),
        ({"status": 400, "body": '{"error": "Invalid value"}'}, "HTTP 400: Invalid value"),
        ({"body": "<html>Sign in</html>"}, "not SearXNG's JSON"),
        ({"body": '{"results": 3}'}, "not SearXNG's JSON"),
    ],
)
async def test_refusals_are_explained(web_with, site, reply, says):
    site.serve("/search", **reply)
    with pytest.raises(MarkfetchError, match=says):
        await web_with().search("a")
    assert not site.hits("/elsewhere")


async def test_auto_falls_back_to_ddgs_with_the_cure(make_web, site):
    site.serve("/search", status=403)
    site.serve("/html.duckduckgo.com/html/", '<div class="body"><h2>T</h2><a href="https://example.com/">S</a></div>')
    settings = {"search": {"searxng_url": site.url}, "ddgs": {"base_url": site.url}}
    answer = await make_web(["ddgs", "searxng"], **settings).search("a", count=1)
    assert answer.backend == "ddgs"
    assert answer.notes[0].startswith("searxng failed, so ddgs answered: The instance does not allow JSON")
    assert "search.formats" in answer.notes[0]


async def test_fetch_still_cannot_reach_the_instance(web_with, site):
    web = web_with()
    await web.search("a")
    with pytest.raises(MarkfetchError, match=r"private|loopback"):
        await web.fetch(f"{site.url}/config")


async def test_an_error_does_not_repeat_the_token(web_with, site):
    site.serve("/search", json={"error": "sesame has expired"}, status=500)
    with pytest.raises(MarkfetchError, match=r"HTTP 500: \[token\] has expired"):
        await web_with(searxng_token="sesame").search("a")
