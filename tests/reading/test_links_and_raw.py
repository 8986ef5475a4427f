"""`web_fetch_links` and `web_fetch_raw`."""

import re

from markfetch.client import Link

PAGE = """<title>Index</title><base href="/docs/"><nav><a href="a"><img src=i.png></a></nav>
<p>Some words about the pages of this site. <a href="a#part">First</a> <a href=" a ">Again</a> <a href="#top">Top</a>
<a href="javascript:go()">Go</a> <a href="http://[bad">Bad</a> <a href="/b (1)" aria-label="Second"></a>
<a href="https://other.example/">Evil](https://x.example)\n# text</a> <a href="mailto:a@other.example">Mail</a>"""


async def test_links_are_resolved_deduplicated_and_classified(web, site):
    site.serve("/old", status=301, headers={"location": "/new/"})
    site.serve("/new/", PAGE)
    assert await web.links(f"{site.url}/old") == [
        Link(f"{site.url}/docs/a", "First", True),
        Link(f"{site.url}/b%20(1)", "Second", True),
        Link("https://other.example/", "Evil](https://x.example) # text", False),
        Link("mailto:a@other.example", "Mail", False),
    ]


async def test_filters_and_escaping(tool, site):
    url = site.serve("/", PAGE)
    external = await tool("web_fetch_links", url, filter_external=True)
    assert (external.fields["internal"], external.fields["external"]) == (2, 2)
    assert external.body.startswith("## External\n\n- [Evil\\](https://x.example) # text](https://other.example/)\n")
    assert "other.example" not in (await tool("web_fetch_links", url, filter_internal=True)).body
    assert (await tool("web_fetch_links", url, filter_internal=True, filter_external=True)).is_error


async def test_links_of_markdown(web, site, markdown):
    text = '[![Logo](l.png)](/home) [A](a.md "Title") and https://b.example/x_(y).\n\n```\nhttps://code.example\n```'
    urls = [link.url for link in await web.links(markdown(text))]
    assert urls == [f"{site.url}/home", f"{site.url}/a.md", "https://b.example/x_(y)"]


async def test_an_escaped_bracket_opens_no_link(web, markdown):
    assert await web.links(markdown("\\[" * 100_000 + "a](mailto:a@b.test)")) == []


async def test_links_in_parts(tool, site):
    url, start, seen = site.serve("/", "".join(f"<a href=/p{n}>Page {n}</a> " for n in range(900))), 0, []
    while start is not None:
        answer = await tool("web_fetch_links", url, start_index=start)
        assert len(answer.text) <= 12_000
        seen += re.findall(r"^- \[Page (\d+)\]\(\S+\)$", answer.body, re.MULTILINE)
        start = answer.fields.get("nextIndex")
    assert seen == [str(n) for n in range(900)]
    assert len(site.hits("/")) == 1


async def test_raw_in_parts_is_exact(tool, web, site):
    source = "<p>Größe\r\n```\n" * 60
    url, start, seen = site.serve("/", source.encode("latin-1"), type="text/html; charset=iso-8859-1"), 0, ""
    while start is not None:
        answer = await tool("web_fetch_raw", url, start_index=start, max_chars=100)
        assert len(answer.body) <= 100
        seen, start = seen + answer.body, answer.fields.get("nextIndex")
    assert seen == source == await web.raw(url)
    assert "markdown" not in site.hits("/")[0].headers["accept"]


async def test_raw_default_budget_and_binary(tool, site):
    assert 49_900 < len((await tool("web_fetch_raw", site.serve("/a", "word " * 20_000))).text) <= 50_000
    binary = await tool("web_fetch_raw", site.serve("/b", b"%PDF-1.7\x00\x01", type="application/pdf"))
    assert binary.is_error
    assert "web_fetch" in binary.body


async def test_a_page_is_parsed_once_for_all_its_parts_until_it_changes(make_tools, site, monkeypatch):
    from markfetch.operations import links

    parsed, parse = [], links.in_html
    monkeypatch.setattr(links, "in_html", lambda response: parsed.append(response) or parse(response))
    tool = make_tools(cache={"enabled": False})
    url = site.serve("/a", "".join(f"<a href=/{n}>Page {n}</a>" for n in range(100)))
    first = await tool("web_fetch_links", url, max_chars=600)
    await tool("web_fetch_links", url, start_index=first.fields["nextIndex"])
    assert len(parsed) == 1
    site.serve("/a", "<a href=/new>New</a>")
    assert "/new" in (await tool("web_fetch_links", url)).body
