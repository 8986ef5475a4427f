"""The host's side of `web_search`: arguments, the table, the cache, fall-back and `read`."""

import asyncio
import json
import os
import subprocess
import sys
import threading

import pytest
import turbohtml
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from markfetch import (
    FetchError,
    InvalidRequestError,
    Plugin,
    SettingsError,
    UnavailableError,
    escape_markdown,
    hookimpl,
    markdown_link,
)
from markfetch.escaping import one_line
from markfetch.operations.base import Call
from markfetch.operations.schema import input_schema
from markfetch.operations.search import SEARCH, SearchParameters, search
from markfetch.operations.youtube import YOUTUBE_SEARCH
from markfetch.search.citations import site_name
from markfetch.search.merging import within_caps
from markfetch.testing import FakeSearch

PAGE = ("How to grep - Stack Overflow", "https://www.stackoverflow.com/q/1", "Use the -r flag.")
MARKDOWN = MarkdownIt().enable(["table", "strikethrough"])


def many(count, snippet="text"):
    return [(f"Page {n}", f"https://example.com/{n}", snippet) for n in range(count)]


def rendered(markdown):
    return turbohtml.parse(MARKDOWN.render(markdown))


async def test_the_reply_is_a_table_that_names_its_backend(make_web):
    assert str(await make_web([FakeSearch([PAGE])]).search("grep")) == (
        '---\nquery: "grep"\nbackend: "fake_search"\nresults: 1\n---\n\n'
        "| # | Title | Source | Snippet |\n| --- | --- | --- | --- |\n"
        "| 1 | How to grep - Stack Overflow | [Stack Overflow](https://www.stackoverflow.com/q/1) | Use the -r flag. |"
    )


@pytest.mark.parametrize(
    ("style", "label"),
    [
        ("site_name", "Stack Overflow"),
        ("site_name_brackets", "[Stack Overflow]"),
        ("site_name_bold", "**Stack Overflow**"),
        ("site_name_italic", "*Stack Overflow*"),
        ("academic", "[1]"),
        ("bracket_domain", "stackoverflow.com"),
        ("bracket_title", "Source: How to grep - Stack Overflow"),
    ],
)
async def test_citation_styles(make_web, style, label):
    answer = await make_web([FakeSearch([PAGE])], search={"citation_style": style}).search("grep")
    assert answer[0].citation == f"[{label}]({PAGE[1]})"
    assert rendered(answer.reply().body).select_one("td a").attr("href") == PAGE[1]


@pytest.mark.parametrize(
    ("url", "title", "name"),
    [
        ("https://www.bbc.co.uk/news", "Storm | BBC", "BBC"),
        ("https://en.wikipedia.org/wiki/A", "A - Wikipedia", "Wikipedia"),
        ("https://wikipedia.evil.example/A", "A - Wikipedia", "wikipedia.evil.example"),
        ("http://intranet/a", "", "intranet"),
    ],
)
def test_a_site_is_named_only_as_its_domain_bears_out(url, title, name):
    assert site_name(url, title) == name


@pytest.mark.parametrize(("tools", "search", "shown"), [(False, None, False), (True, None, True), (True, False, False)])
async def test_favicons(make_web, tools, search, shown):
    web = make_web([FakeSearch([PAGE])], tools={"include_favicon": tools}, search={"include_favicon": search})
    assert ("![](https://www.stackoverflow.com/favicon.ico)" in str(await web.search("grep"))) is shown


async def test_result_text_stays_text(make_web):
    title, snippet = "a | b \\| `c` [d](e) <b>", "line\n\n| 2 | x |\n# *big* &amp; __init__ \U000e0041~~s~~"
    answer = await make_web([FakeSearch([(title, "https://example.com/a|b) (c", snippet)])]).search("x")
    table = rendered(answer.reply().body)
    assert [cell.text for cell in table.select("td")] == [
        "1",
        title,
        "example.com",
        "line | 2 | x | # *big* &amp; __init__ ~~s~~",
    ]
    assert [link.attr("href") for link in table.select("a")] == ["https://example.com/a%7Cb%29%20%28c"]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.text("ab1_*`[]()<>|\\#-+=&;~!.: \n", min_size=1, max_size=14).filter(str.strip))
def test_any_text_survives_escaping(text):
    for markdown, selector in (
        (escape_markdown(text), "p"),
        (f"## {escape_markdown(text)}", "h2"),
        (markdown_link(text, "https://example.com/"), "a"),
        (f"| a |\n| - |\n| {escape_markdown(text)} |", "td"),
    ):
        assert rendered(markdown).select_one(selector).text == one_line(text)


async def test_duplicates_are_merged_and_other_schemes_dropped(make_web):
    results = [
        ("First", "http://example.com/a/?utm_source=x", "short"),
        ("Script", "javascript:alert(1)", ""),
        ("Broken", "https://[nope", ""),
        ("Other", "https://example.com/a?id=2", ""),
        ("Again", "https://www.example.com/a#top", "much longer"),
    ]
    answer = await make_web([FakeSearch(results)]).search("x")
    assert [(hit.title, hit.snippet) for hit in answer] == [("First", "much longer"), ("Other", "")]
    assert answer[0].url.startswith("https:")


async def test_snippet_caps_leave_every_result_a_share(make_web):
    answer = await make_web([FakeSearch(many(30, "word " * 200))]).search("x", count=30)
    assert sum(len(hit.snippet) for hit in answer) <= 3000
    assert min(len(hit.snippet) for hit in answer) > 80
    assert within_caps(["word " * 200, "short"], 350, 3000)[1] == "short"
    assert 340 < len(within_caps(["字" * 900], 350, 3000)[0]) <= 350
    assert within_caps(["abc"], 350, 0) == [""]


async def test_arguments_reach_the_backend_in_one_form(make_web):
    backend = FakeSearch(many(60))
    web = make_web([backend], search={"default_lang": "pt_br", "default_limit": 4})
    assert len(await web.search(" a\n b ")) == 4
    assert len(await web.search("a", limit=500, language="zh-Hant", categories="News, it", engines=["DDG"])) == 50
    await web.search("a", language="all", safesearch=0)
    default, full, unset = backend.queries
    assert (default.text, default.language) == ("a b", "pt-BR")
    assert (full.language, full.categories, full.engines) == ("zh-TW", ("news", "it"), ("ddg",))
    assert (unset.language, unset.safesearch) == (None, 0)


@pytest.mark.parametrize(
    ("query", "options"),
    [(" ", {}), ("x" * 501, {}), ("x", {"read": 6}), ("x", {"language": "German"}), ("x", {"time_range": "hour"})],
)
async def test_bad_arguments(make_web, query, options):
    with pytest.raises(InvalidRequestError):
        await make_web([FakeSearch([])]).search(query, **options)


async def test_searches_are_cached_and_shared(make_web):
    backend = FakeSearch([PAGE])
    web = make_web([backend])
    await asyncio.gather(web.search("a"), web.search("a"))
    assert ((await web.search("a")).cache, len(backend.queries)) == ("hit", 1)
    await web.search("a", time_range="day")
    await web.search("a", fresh=True)
    assert len(backend.queries) == 3
    assert (await make_web([backend], cache={"search": {"enabled": False}}).search("a")).cache == "disabled"


async def test_a_fresh_search_fills_the_cache(make_web):
    web = make_web([FakeSearch([PAGE])])
    assert [(await web.search("a", fresh=fresh)).cache for fresh in (True, False)] == ["bypass", "hit"]


async def test_no_results_is_no_error(make_web):
    reply = (await make_web([FakeSearch([])]).search("a", read=3)).reply()
    assert not reply.is_error
    assert "repeating it will not help" in reply.body


async def test_auto_falls_back_and_says_so_but_a_forced_backend_does_not(make_web):
    first, second = FakeSearch(FetchError("It is down."), "first", 1), FakeSearch([PAGE], "second", 2)
    answer = await make_web([first, second]).search("a")
    assert (answer.backend, answer.notes) == ("second", ("first failed, so second answered: It is down.",))
    with pytest.raises(FetchError, match="first failed: It is down"):
        await make_web([first, second], search={"backend": "first"}).search("a")
    assert len(second.queries) == 1


async def test_a_backend_that_hangs_is_left_behind(make_web, monkeypatch):
    class Hangs:
        PLUGIN = Plugin(priority=-1)

        @hookimpl
        async def search(self):
            await asyncio.Event().wait()

    monkeypatch.setattr("markfetch.search.backends.GRACE", 0)
    answer = await make_web([Hangs(), FakeSearch([PAGE])], search={"timeout": 0.3}).search("a")
    assert answer.notes[0].startswith("hangs failed, so fake_search answered: It gave no answer within 0.3 seconds.")


@pytest.mark.parametrize(("backend", "says"), [("searxng", "set SEARXNG_URL"), ("bing", "auto, searxng, ddgs")])
async def test_a_forced_backend_that_cannot_work_is_named(make_web, backend, says):
    with pytest.raises(SettingsError, match=says):
        await make_web(["ddgs", "searxng"], search={"backend": backend}).search("a")


async def test_without_a_backend(make_web):
    with pytest.raises(UnavailableError, match="SEARXNG_URL"):
        await make_web(["searxng"]).search("a")


def article(fact):
    filler = "".join(f"<h2>Part {n}</h2><p>{f'Unrelated filler about gardens number {n}. ' * 20}" for n in range(12))
    return f"<title>T</title><article><h1>Animals</h1>{filler}<h2>Facts</h2><p>{fact}</article>"


async def test_read_quotes_each_source_and_a_bad_page_costs_only_its_entry(make_web, site, make_site, skip_ahead):
    release, forbidden = threading.Event(), make_site("127.0.0.2")
    urls = [
        site.serve("/a", article("An octopus has three hearts.")),
        site.serve("/gone", "No", status=404),
        site.handle("/slow", lambda handler: release.wait(60)),
        forbidden.serve("/private", article("The octopus hearts secret.")),
        site.serve("/b", article("Two hearts of the octopus feed its gills.")),
        site.serve("/unread", article("Never fetched.")),
    ]
    backend = FakeSearch([(f"Page {n}", url, "") for n, url in enumerate(urls, 1)])
    web = make_web([backend, "native"], search={"read_timeout": 100}, network={"timeout": 600})

    async def progress(done, total, _url):
        skip_ahead(100 if done == total - 1 else 0)

    parameters = SearchParameters(query="octopus hearts site:example.com", read=5, max_chars=1000)
    try:
        answer = await search(Call(web._host, progress=progress), parameters)
    finally:
        release.set()
    assert "An octopus has three hearts." in answer[0].passages
    assert "feed its gills" in answer[4].passages
    assert len(answer[0].passages) + len(answer[4].passages) <= 1000
    assert "404" in answer[1].read_error
    assert "100 seconds" in answer[2].read_error
    assert answer[3].read_error
    assert not forbidden.seen
    assert not site.hits("/unread")
    assert (
        str(answer).index("# Result 1: [Page 1]") < str(answer).index("three hearts") < str(answer).index("# Result 2")
    )


async def test_read_fetches_side_by_side(make_web, site):
    together = threading.Barrier(5, timeout=60)

    def route(handler):
        together.wait()
        handler.reply(article("An octopus has three hearts."))

    backend = FakeSearch([("Page", site.handle(f"/{n}", route), "") for n in range(5)])
    answer = await make_web([backend, "native"], search={"read_timeout": 60}).search("octopus hearts", read=5)
    assert all("three hearts" in hit.passages for hit in answer)


async def test_read_says_when_a_page_has_no_answer(make_web, site):
    backend = FakeSearch([("Page", site.serve("/a", article("Roses need sun.")), "")])
    assert "No passage" in str(await make_web([backend, "native"]).search("zxqvw kjhgf", read=1))


def test_the_two_tools_are_small():
    tools = [
        {"name": each.name, "description": each.description, "inputSchema": input_schema(each.parameters)}
        for each in (SEARCH, YOUTUBE_SEARCH)
    ]
    assert len(json.dumps(tools)) <= 2000


def test_the_command_line(site):
    site.serve("/search", json.dumps({"results": [{"url": "https://example.com/", "title": "Größe"}]}))

    def run(*arguments):
        command = [sys.executable, "-m", "markfetch", "search", *arguments]
        environ = os.environ | {"SEARXNG_URL": site.url, "SEARCH_BACKEND": "searxng", "YOUTUBE_API_KEY": ""}
        return subprocess.run(command, capture_output=True, encoding="utf-8", env=environ, check=False)

    assert "| 1 | Größe | [example.com](https://example.com/) |" in run("two", "words", "--time-range", "day").stdout
    assert "q=two+words&format=json&time_range=day" in site.hits("/search")[0].target
    assert json.loads(run("x", "--json").stdout)["hits"][0]["domain"] == "example.com"
    keyless = run("--youtube", "x")
    assert (keyless.returncode, "YOUTUBE_API_KEY" in keyless.stderr) == (1, True)
