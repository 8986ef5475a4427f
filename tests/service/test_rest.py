import json
import threading

import jsonschema
import pytest

from markfetch import FetchError, SearchResult, SearchResults
from markfetch.testing import FakeBrowser, FakeSearch
from serving import PATIENCE, article

CACHE = "x-forage-cache"
EXTRA = {"published": "2026-01-02", "channel": "Sea", "views": 7}
HITS = SearchResults(
    tuple(SearchResult(f"Hit {n}", f"https://www.sea.test/{n}", f"About {n}", EXTRA) for n in range(30)),
    engines=("one",),
    unresponsive={"two": "timeout"},
)


async def post(client, path, headers=None, /, **body):
    """Every reply in these tests is also held to the OpenAPI document."""
    response = await client.post(path, json=body, headers=headers)
    document = (await client.get("/openapi.json")).json()
    declared = document["paths"][path]["post"]["responses"][str(response.status_code)]
    schema = declared["content"]["application/json"]["schema"] | {"components": document["components"]}
    jsonschema.Draft202012Validator(schema).validate(response.json())
    return response


async def item(client, url, **fields):
    return (await post(client, "/extract", urls=[url], **fields)).json()["data"][0]


async def test_extract_as_hermes_calls_it(serve, site):
    client = await serve(tools={"include_favicon": True}, extract={"citation_style": "academic"})
    page = site.serve("/page", article(), delay=0.05)
    moved = site.serve("/moved", status=302, headers={"location": page})
    urls = [page, site.url + "/absent", "ftp://a.test/", "http://127.0.0.2:9/", moved]
    reply = (await post(client, "/extract", urls=urls, formats=["markdown"], only_main_content=True)).json()
    assert reply["success"] is True
    assert [(each["position"], each["url"]) for each in reply["data"]] == list(enumerate(urls, 1))
    good, absent, scheme, private, redirected = reply["data"]
    assert (good["title"], good["method"], good["citation"]) == ("Tides", "static", f"[[1]]({page})")
    assert good["favicon"] == site.url + "/favicon.ico"
    assert good["raw_content"] == good["content"]
    assert "## Part 3" in good["content"]
    assert "rewritten_url" not in good
    assert redirected["rewritten_url"] == page
    assert "404" in absent["error"]
    assert "http" in scheme["error"]
    assert "MARKFETCH_ALLOW_HOSTS" in private["error"]


async def test_page_options_reach_the_pipeline(serve, site):
    client = await serve(["native", "readability", "text", FakeBrowser(article("Rendered"))])
    url = site.serve("/page", article().replace("<body>", "<body><nav><a href='/shop'>Our shop</a></nav>"))
    assert "Our shop" in (await item(client, url, only_main_content=False))["content"]
    assert (await item(client, url, engine="readability"))["metadata"]["extraction_method"] == "readability"
    assert (await item(client, url, force_render=True))["method"] == "browser"
    assert (await item(client, url, force_render=True, engine="readability"))["method"] == "browser+readability"
    assert (await item(client, site.serve("/md", "# A\n\nText.", type="text/markdown")))["method"] == "markdown"
    assert "readability" in (await item(client, url, engine="nonsense"))["error"]
    assert "Name: value" in (await item(client, url, headers=["no colon"]))["error"]


async def test_a_long_page_is_whole_unless_a_part_is_asked_for(serve, site):
    client = await serve()
    url = site.serve("/long", article(paragraphs=100).replace("Tides 77.", "Neap tides follow the quarter moon."))
    whole = (await item(client, url))["content"]
    assert len(whole) > 20_000
    assert (await item(client, url, max_chars=len(whole)))["content"] == whole
    assert (await item(client, url, max_chars=500_000))["content"] == whole

    parts, start = [], 0
    while start is not None:
        part = await item(client, url, max_chars=5000, start_index=start)
        start = part.get("next_index")
        text, _, note = part["content"].partition("\n\n[TRUNCATED")
        assert len(part["content"]) <= 5000
        assert f"start_index={start}" in note if start else not note
        parts.append(text)
    assert " ".join(parts).split() == whole.split()
    assert 200 < len((await item(client, url, max_chars=500))["content"]) <= 500

    section = (await item(client, url, section="Part 40"))["content"]
    assert ("Tides 40." in section, "Tides 41." in section, "part of a page" in section) == (True, False, True)
    assert "Neap tides" in (await item(client, url, query="neap quarter moon", max_chars=1000))["content"]
    outline = await item(client, url, outline=True)
    assert ("Part 99" in outline["content"], "moon" in outline["content"]) == (True, False)
    assert outline["metadata"]["view"] == "outline"
    assert "past the end" in (await item(client, url, start_index=10**6))["error"]
    assert len(site.hits("/long")) == 1


async def test_html(serve, site):
    url = site.serve("/page", markup := article(paragraphs=8))
    client = await serve()
    page = await item(client, url, formats=["raw_html"])
    assert (page["content"], page["raw_content"], page["title"]) == (markup, markup, "Tides")
    part = await item(client, url, formats=["html"], max_chars=500, start_index=100)
    assert (part["content"][:500], part["next_index"]) == (markup[100:600], 600)
    assert len(site.hits("/page")) == 1
    assert "query" in (await post(client, "/extract", urls=[url], formats=["html"], query="moon")).json()["warning"]

    page = await item(await serve(extract={"raw_content_markdown": False}), url)
    assert (page["raw_content"], "## Part 1" in page["content"]) == (markup, True)


@pytest.mark.parametrize("asking", [{"json": {"stream": True}}, {"headers": {"accept": "text/event-stream"}}])
async def test_each_item_streams_as_it_finishes(serve, site, asking):
    client = await serve()
    release = threading.Event()
    slow = site.handle("/slow", lambda asked: release.wait(PATIENCE) and asked.reply(article()))
    quick = site.serve("/quick", '["a\u2028b"]', type="application/json")
    body = {"urls": [slow, quick], **asking.get("json", {})}
    events = []
    async with client.stream("POST", "/extract", json=body, headers=asking.get("headers")) as response:
        assert response.headers["content-type"].startswith("text/event-stream")
        async for line in response.aiter_lines():
            events += [line.removeprefix("data: ")] if line else []
            release.set()
    assert [json.loads(event)["position"] for event in events[:-1]] == [2, 1]
    assert events[-1] == "[DONE]"


async def test_cache_header_bypass_and_purge(serve, site):
    client = await serve(["native", FakeSearch(HITS)])
    one, two = site.serve("/one", article("Old")), site.serve("/two", article())
    for path, body in (("/extract", {"urls": [one]}), ("/search", {"query": "sea"})):
        asked = [None, None, {"cache-control": "max-age=0, No-Cache"}]
        assert [(await post(client, path, each, **body)).headers[CACHE] for each in asked] == ["miss", "hit", "bypass"]
    assert (await post(client, "/extract", urls=[one, two])).headers[CACHE] == "miss"
    site.serve("/one", article("New"))
    assert (await post(client, "/extract", {"cache-control": "no-cache"}, urls=[one])).json()["data"][0][
        "title"
    ] == "New"
    assert (await item(client, one))["title"] == "New", "later calls must not go back to the older copy"
    site.serve("/one", article("Newest"))
    assert (await post(client, "/admin/cache/purge")).json() == {"cleared": 4}, "two pages, a search and robots.txt"
    assert (await item(client, one))["title"] == "Newest"

    call = {
        "jsonrpc": "2.0",
        "id": 1,
        "method": "tools/call",
        "params": {"name": "web_fetch", "arguments": {"url": one}},
    }
    site.serve("/one", article("Unseen"))
    assert "Newest" in (await client.post("/mcp", json=call, headers={"cache-control": "no-cache"})).text

    metrics = (await client.get("/metrics")).text
    assert 'markfetch_cache_total{kind="search",use="hit"} 1.0' in metrics
    assert 'markfetch_tool_calls_total{outcome="ok",tool="web_search"} 3.0' in metrics
    assert (await post(await serve(cache={"enabled": False}), "/extract", urls=[one])).headers[CACHE] == "disabled"


async def test_search_suits_clients_of_both_shapes(serve):
    client = await serve([finder := FakeSearch(HITS)])
    reply = (await post(client, "/search", query="sea", limit="25", language="pt-BR", engines=["one"], page=2)).json()
    assert reply["data"]["web"][0] == {
        "title": "Hit 0",
        "url": "https://www.sea.test/0",
        "description": "About 0",
        "position": 1,
    }
    assert [len(reply["data"]["web"]), len(reply["results"]), reply["results"][1]["domain"]] == [25, 25, "sea.test"]
    assert reply["unresponsive_engines"] == [{"engine": "two", "reason": "timeout"}]
    assert (reply["successful_engines"], reply["used_engines"]) == (["one"], ["one", "two"])
    assert "page" in reply["warning"]
    assert (finder.queries[0].language, finder.queries[0].engines) == ("pt-BR", ("one",))

    finder.results = FetchError("The backend is down.")
    for body, complaint in (({"query": "fail"}, "is down"), ({"query": "sea", "language": "Dutch"}, "language")):
        failed = await post(client, "/search", **body)
        assert (failed.status_code, failed.json()["success"], failed.json()["data"]) == (200, False, {"web": []})
        assert complaint in failed.json()["error"]


async def test_youtube_is_listed_only_with_a_key(serve):
    client = await serve()
    assert "/v1/youtube/search" not in (await client.get("/openapi.json")).json()["paths"]
    assert "YOUTUBE_API_KEY" in (await client.post("/v1/youtube/search", json={"query": "sea"})).json()["error"]

    client = await serve([finder := FakeSearch(HITS, kind="youtube")])
    reply = (await post(client, "/v1/youtube/search", channel="@sea", sort_by="popular", limit=3)).json()
    assert (reply["results"][0]["channel"], reply["results"][0]["published_date"]) == ("Sea", "2026-01-02")
    assert finder.queries[0].options == {"channel": "@sea", "sort_by": "popular", "limit": "3"}


async def test_bad_bodies(serve):
    client = await serve()
    for body in (
        {},
        {"urls": []},
        {"urls": ["a"], "stream": 1},
        {"urls": ["a"], "timeout": True},
        {"urls": ["a"] * 21},
        {"urls": ["a"], "max_chars": 1},
        {"urls": ["a"], "timeout": 0},
    ):
        assert (await post(client, "/extract", **body)).status_code == 422
    for content in (b"", b"{", b"[]", b'{"urls": ["a"], "timeout": NaN}', b'{"urls": "\\ud83d"}', b"\xff", b"[" * 9999):
        response = await client.post("/extract", content=content, headers={"content-type": "application/json"})
        assert response.status_code in (400, 422), content
        assert response.json()["detail"]
    half = await client.post("/extract", content=b'{"urls": ["ftp://\\ud83d"]}')
    assert half.status_code in (200, 422)


async def test_tools_as_functions(serve, site):
    client = await serve()
    assert (await client.get("/v1/tools")).json()["tools"][0]["function"]["name"] == "web_fetch"
    arguments = {"url": site.serve("/page", article())}
    for body in (
        {"name": "web_fetch", "arguments": arguments},
        {"function": {"name": "web_fetch", "arguments": json.dumps(arguments)}},
    ):
        assert "## Part 1" in (await post(client, "/v1/tools/call", **body)).json()["result"]["formatted_text"]
    for body in ({"name": "nonsense"}, {"name": "web_fetch", "arguments": "{"}):
        assert (await post(client, "/v1/tools/call", **body)).json()["success"] is False


async def test_health_has_both_sets_of_fields_and_no_secret(serve, site, monkeypatch):
    monkeypatch.setattr("markfetch.doors.http.health.WAIT_FOR_PROBE", PATIENCE)
    site.serve("/healthz", "OK")
    client = await serve(search={"searxng_url": site.url, "searxng_token": "hunter22", "default_engines": "a,b"})
    response = await client.get("/health")
    health = response.json()
    assert (health["status"], health["transport"]) == ("ok", "streamable-http")
    assert health.keys() >= {"service", "version", "config_source", "browser_engine", "cache", "tools"}
    assert (health["searxng"], health["search"]["default_engines"]) == ({"status": "connected"}, ["a", "b"])
    assert "hunter22" not in response.text
    assert str(site.port) not in response.text
    assert (await client.head("/health")).status_code == 200
    assert len(site.hits("/healthz")) == 1, "callers with no key must not be able to flood it"


async def test_health_does_not_wait_for_a_stuck_backend(serve, site, monkeypatch):
    monkeypatch.setattr("markfetch.doors.http.health.PROBE_TIMEOUT", PATIENCE)
    release = threading.Event()
    site.handle("/healthz", lambda _asked: release.wait(PATIENCE))
    client = await serve(search={"searxng_url": site.url})
    assert (await client.get("/health")).json()["searxng"] == {"status": "unknown"}
    release.set()
