"""`web_fetch_batch`."""

import asyncio
import threading
import time
from collections import Counter

import mcp
import pytest

from markfetch import Document
from markfetch.doors.mcp import build_server
from markfetch.doors.toolbox import Toolbox
from markfetch.operations.base import Call
from markfetch.operations.batch import fetch_each, load_each
from markfetch.operations.options import PageOptions

LONG = "\n\n".join(f"Paragraph {n} tells of the tide and the wind at the outer mark." for n in range(1500))


async def test_order_is_kept_and_a_failure_costs_one_entry(tool, site, markdown):
    slow = site.serve("/slow", "Slow page.", delay=0.2, type="text/plain")
    answer = await tool("web_fetch_batch", urls=[slow, f"{site.url}/gone", "ftp://x", markdown("Quick page.")])
    assert not answer.is_error
    assert answer.fields == {"pages": 4, "failed": 2}
    first, gone, bad, last = answer.entries
    assert (first.body, last.body, last.fields["position"]) == ("Slow page.", "Quick page.", 4)
    assert "404" in gone.fields["error"]
    assert "ftp" in bad.fields["error"]
    assert (await tool("web_fetch_batch", urls=[f"{site.url}/gone"])).is_error


async def test_short_pages_leave_room_for_long_ones(tool, markdown):
    urls = [markdown(LONG, "/a"), *(markdown("Short.", f"/s{n}") for n in range(8)), markdown(LONG, "/b")]
    answer = await tool("web_fetch_batch", urls=urls)
    assert 39_000 < len(answer.text) <= 40_000
    for entry in answer.entries[0], answer.entries[-1]:
        assert entry.body == LONG[: entry.fields["nextIndex"]]
        assert len(entry.body) > 18_000
    assert answer.fields["shortened"] == 2


@pytest.mark.parametrize("query", [None, "paragraph 77 tide", "volcano"])
@pytest.mark.parametrize("budget", [7150, 12_000])
async def test_twenty_pages_fit_a_small_budget(tool, site, markdown, query, budget):
    urls = [markdown(LONG[:9000], f"/{'p' * 10 * n}") for n in range(18)] + [f"{site.url}/{'x' * 900}"] * 2
    answer = await tool("web_fetch_batch", urls=urls, max_chars=budget, query=query)
    assert len(answer.text) <= budget
    assert [entry.fields["position"] for entry in answer.entries] == list(range(1, 21))


async def test_query(tool, markdown):
    urls = [markdown(f"{LONG}\n\nA puffin nests here.", "/a"), markdown(LONG, "/b")]
    found, other = (await tool("web_fetch_batch", urls=urls, query="puffin")).entries
    assert "A puffin nests here." in found.body
    assert len(found.body) < 1000
    assert other.fields["view"] == "no_match"


async def test_arguments(tool, markdown):
    url = markdown("Text.")
    assert "at most 20" in (await tool("web_fetch_batch", urls=[url] * 21)).text
    assert "max_chars=" in (await tool("web_fetch_batch", urls=[url] * 20, max_chars=500)).text
    for urls in (url, f'["{url}"]'):
        assert (await tool("web_fetch_batch", urls=urls, only_main_content=False)).entries[0].body == "Text."


async def test_limits_are_kept_and_used(tool):
    running, most = Counter(), Counter()

    async def get(url):
        for key in ("all", url[8]):
            running[key] += 1
            most[key] = max(most[key], running[key])
        await asyncio.sleep(0.01)
        running.subtract(["all", url[8]])
        return Document(url), "miss"

    urls = [f"https://{name}.example/{n}" for name, count in (("a", 12), ("b", 4), ("c", 1)) for n in range(count)]
    results = [each async for each in load_each(Call(tool.host), urls, get)]
    assert sorted(each.index for each in results) == list(range(17))
    assert (most["all"], most["a"]) == (5, 3)


async def test_a_page_that_misses_the_deadline_costs_only_itself(tool, site, markdown, skip_ahead):
    release = threading.Event()
    urls = [site.handle("/stuck", lambda _: release.wait(60)), markdown("Here.")]
    results = []
    async for each in fetch_each(Call(tool.host, time.monotonic() + 60), urls, PageOptions(timeout=120)):
        results.append(each)
        skip_ahead(60)
    release.set()
    assert [(each.index, bool(each.error)) for each in results] == [(1, False), (0, True)]
    assert "time ran out" in results[1].error.message


async def test_progress_reaches_an_mcp_client(tool, markdown):
    seen = []

    async def note(done, total, _message):
        seen.append((done, total))

    async with mcp.Client(build_server(Toolbox(tool.host))) as client:
        urls = [markdown("Text.", f"/{n}") for n in range(3)]
        await client.call_tool("web_fetch_batch", {"urls": urls}, progress_callback=note)
    assert seen == [(1, 3), (2, 3), (3, 3)]


async def test_python(web, site, markdown):
    good, bad = await web.fetch_batch([markdown("# A\n\nOne.\n\n# B\n\nTwo."), f"{site.url}/gone"], section="B")
    assert good.document.markdown == "# B\n\nTwo."
    assert "404" in bad.error.message


async def test_citations_and_favicons_come_only_when_set(make_tools, markdown, site):
    urls = [markdown("One.", "/a"), markdown("Two.", "/b")]
    assert {"citation", "favicon"}.isdisjoint((await make_tools()("web_fetch", urls[0])).fields)
    tool = make_tools(extract={"citation_style": "academic"}, tools={"include_favicon": True})
    second = (await tool("web_fetch_batch", urls=urls)).entries[1].fields
    assert (second["citation"], second["favicon"]) == (f"[[2]]({urls[1]})", f"{site.url}/favicon.ico")
    assert (await tool("web_fetch", urls[0])).fields["citation"] == f"[[1]]({urls[0]})"


async def test_a_page_that_barely_matches_gives_way_to_one_that_does(tool, markdown):
    barely, well = markdown(f"{LONG}\n\nA puffin.", "/a"), markdown(f"{LONG}\n\nA puffin saw the volcano erupt.", "/b")
    alone = await tool("web_fetch_batch", urls=[barely], query="puffin volcano erupt")
    beside = await tool("web_fetch_batch", urls=[barely, well], query="puffin volcano erupt")
    assert [each.fields["view"] for each in (*alone.entries, *beside.entries)] == ["passages", "no_match", "passages"]


async def test_a_query_s_default_budget_grows_with_the_pages(tool, markdown):
    urls = [markdown(LONG, f"/{n}") for n in range(2)]
    assert 6000 < len((await tool("web_fetch_batch", urls=urls, query="paragraph")).text) <= 8000
