"""`web_crawl`."""

import asyncio
import gzip
import re
import threading

import pytest

from markfetch.crawling.scope import Scope

WORDS = "The harbour office keeps a record of every vessel that passes the outer mark at night. " * 3


def page(title, *links, text=WORDS):
    anchors = " ".join(f"<a href='{link}'>{link.strip('/').rpartition('/')[2].title()}</a>" for link in links)
    return f"<title>{title}</title><nav>{anchors}</nav><main><h1>{title}</h1><p>{text}</p></main>"


def sitemap(urls, root="urlset"):
    return f"<?xml version='1.0'?><{root}>{''.join(f'<url><loc>{url}</loc></url>' for url in urls)}</{root}>"


def paths(site, pages):
    return [each.url.removeprefix(site.url) for each in pages]


async def test_llms_txt_sitemaps_and_links_make_one_map(tool, site):
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /docs/secret\nSitemap: {site.url}/all.xml", type="text/plain")
    site.serve(
        "/llms.txt", "# Site\n\n## Docs\n- [Quick start](/docs/start.md): Begin\n- [Blog](/blog/x)", type="text/plain"
    )
    site.serve("/all.xml", sitemap([f"{site.url}/all.xml", f"{site.url}/one.xml.gz"], "sitemapindex"), type="text/xml")
    listed = ["/docs/start", "/docs/q?a=1&amp;b=2&copy=3", "/docs/secret", "/docs-old/a"]
    site.serve(
        "/one.xml.gz", gzip.compress(sitemap([site.url + each for each in listed]).encode()), type="application/gzip"
    )
    site.serve("/docs", status=301, headers={"location": "/docs/"})
    site.serve(
        "/docs/", page("Docs", "linked", "index.html", "/about", "logo.png", "linked#x", "https://other.example/docs/")
    )
    site.serve("/docs/linked", page("Linked page", "deep?utm_source=x"))
    site.serve("/docs/start.md", "# Quick start\n\nText.", type="text/markdown")
    for path in ("/docs/deep", "/docs/q"):
        site.serve(path, page(path[6:]))
    answer = await tool("web_crawl", f"{site.url}/docs")
    assert answer.body.replace(site.url, "").splitlines() == [
        "- [Docs](/docs/)",
        "- [Quick start](/docs/start.md)",
        "- [q](/docs/q?a=1&b=2&copy=3)",
        "- [Linked page](/docs/linked)",
        "- [deep](/docs/deep)",
    ]
    assert answer.fields["found_by"] == ["llms.txt", "sitemap", "links"]
    assert "At the end" in answer.fields["stopped"]
    assert "robots.txt forbids them: 1" in answer.fields["note"]
    assert not {"/docs/secret", "/about", "/docs-old/a", "/blog/x", "/docs/logo.png"} & {
        each.path for each in site.seen
    }


@pytest.fixture
def endless(site):
    for n in range(40):
        site.serve(f"/{n or ''}", page(f"Page {n}", f"/{n + 1}"))
    return site.url


async def test_page_and_depth_limits_are_reported(web, endless):
    by_pages = await web.crawl(endless, max_pages=3, max_depth=9)
    assert (by_pages.pages_read, len(by_pages.pages)) == (3, 4)
    assert by_pages.stopped == "At max_pages=3. Known pages not read: 1."
    by_depth = await web.crawl(endless, max_depth=1)
    assert (len(by_depth.pages), by_depth.stopped) == (2, "Links beyond max_depth=1: 1.")


async def test_the_rate_limit_ends_a_crawl_with_what_it_has(make_tools, endless, site):
    answer = await make_tools(policy={"rate_limit_per_domain": 3})("web_crawl", endless, max_depth=20)
    assert "rate limit" in answer.fields["stopped"]
    assert answer.fields["pages_read"] == 4
    assert len([each for each in site.seen if each.path != "/robots.txt"]) == 6


async def test_the_time_limit(make_web, site, skip_ahead):
    release = threading.Event()
    site.serve("/", page("Home", "/stuck"))
    site.handle("/stuck", lambda _: (skip_ahead(100), release.wait(60)))
    result = await make_web(network={"timeout": 600}).crawl(site.url, max_seconds=100)
    release.set()
    assert result.stopped.startswith("At the time limit.")
    assert paths(site, result.pages) == ["/", "/stuck"]


async def test_crawl_delay_is_obeyed(web, site, endless, skip_ahead, monkeypatch):
    async def sleep(seconds, sleep=asyncio.sleep):
        skip_ahead(min(100, max(0, seconds)))
        await sleep(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    site.serve("/robots.txt", "User-agent: *\nCrawl-delay: 300", type="text/plain")
    assert "300 seconds between pages" in (await web.crawl(endless, max_seconds=100)).stopped
    assert not site.hits("/1")


async def test_a_query_reads_the_promising_pages_first(tool, site):
    names = [f"topic-{n}" for n in range(60)]
    names[50] = "retry-settings"
    site.serve("/", page("Home"))
    site.serve("/sitemap.xml", sitemap(f"{site.url}/{name}" for name in names), type="application/xml")
    for name in names:
        site.serve(f"/{name}", page(name))
    site.serve("/retry-settings", page("Retries", text=f"Set max_retries to 5 to retry a request. {WORDS}"))
    answer = await tool("web_crawl", site.url, query="how to retry a request", max_pages=3, max_chars=1500)
    assert len(answer.text) <= 1500
    assert answer.body.startswith(f"## [Retries]({site.url}/retry-settings)\n\n### Retries [s1]\n\nSet max")
    nothing = await tool("web_crawl", site.url, query="volcano", max_pages=3, max_chars=900)
    assert nothing.body.startswith("Nothing in the pages")
    assert len(nothing.text) <= 900


async def test_a_long_map_is_paged_without_crawling_again(tool, site):
    site.serve("/sitemap.xml", sitemap(f"{site.url}/p{n}" for n in range(900)), type="application/xml")
    for path in ("/p0", "/p1", "/p2"):
        site.serve(path, page("Page"))
    answer = await tool("web_crawl", site.url)
    requests, seen = len(site.seen), answer.body
    while "nextIndex" in answer.fields:
        answer = await tool("web_crawl", site.url, start_index=answer.fields["nextIndex"])
        assert len(answer.text) <= 12_000
        seen += answer.body
    assert re.findall(r"/p(\d+)", seen) == [str(n) for n in range(900)]
    assert len(site.seen) == requests <= 7


async def test_redirects_failures_and_bad_lists(make_web, site):
    site.serve("/d/", page("Home", "a", "alias", "away", "gone"))
    site.serve("/d/a", page("A"))
    site.serve("/d/alias", status=302, headers={"location": "/d/a"})
    site.serve("/d/away", status=302, headers={"location": "/login"})
    site.serve("/login", page("Sign in", "/d/trap"))
    site.serve("/llms.txt", page("Not a list", "/d/false"))
    site.serve("/sitemap.xml", gzip.compress(b" " * 500_000), type="application/gzip")
    result = await make_web(extract={"max_response_bytes": 100_000}).crawl(f"{site.url}/d/")
    assert paths(site, result.pages) == ["/d/", "/d/a"]
    assert "unpacks to more than" in result.notes[0]
    assert "Pages that failed: 1" in result.notes[1]


async def test_a_sitemap_cannot_lead_past_the_address_guard(web, site, make_site):
    try:
        forbidden = make_site("127.0.0.2")
    except OSError:
        pytest.skip("127.0.0.2 is not a loopback address here")
    site.serve("/robots.txt", f"Sitemap: {forbidden.url}/sitemap.xml", type="text/plain")
    await web.crawl(site.serve("/", page("Home", f"{forbidden.url}/")))
    assert forbidden.seen == []


async def test_nothing_to_start_from(tool, site):
    answer = await tool("web_crawl", f"{site.url}/docs/")
    assert answer.is_error
    assert "404" in answer.fields["error"]


async def test_python_reads_every_page_and_says_when_it_stops(web, endless):
    *pages, last = [each async for each in web.crawl_each(endless, max_pages=3)]
    assert [each.document.title for each in pages] == ["Page 0", "Page 1", "Page 2"]
    assert "max_pages=3" in str(last.error)


@pytest.mark.parametrize(
    ("asked", "reached", "folder"),
    [
        ("/docs", "/docs", "/docs/"),
        ("/docs/", "/docs/en/intro", "/docs/"),
        ("/docs/index.html", "/docs/index.html", "/docs/"),
        ("/v3.12", "/v3.12/", "/v3.12/"),
        ("/old/", "/new/", "/new/"),
    ],
)
def test_scope(asked, reached, folder):
    assert Scope.around(f"https://a.example{asked}", f"https://a.example{reached}").folder == folder


def test_spellings_of_the_same_site():
    scope = Scope("https://a.example", "/d/")
    assert scope.admit("http://www.a.example/d/x") == "https://a.example/d/x"
    outside = ["https://a.example.evil.example/d/", "https://a.example:8443/d/", "https://a.example/d/%2e%2e/x"]
    assert [scope.admit(url) for url in outside] == [None] * 3


async def test_headers_do_not_follow_a_crawl_to_another_origin(web, site, make_site):
    other = make_site()
    other.serve("/", page("Home", "/a"))
    other.serve("/a", page("A"))
    url = site.serve("/", status=302, headers={"location": other.url})
    assert (await web.crawl(url, headers={"X-Key": "secret"})).pages_read == 2
    assert site.hits("/")[0].headers["x-key"] == "secret"
    assert not any("x-key" in each.headers for each in other.seen)


async def test_titles_leave_out_the_sites_name_and_signposts(web, site):
    site.serve("/", page("Home | Harbour - Docs", "/a", "/b", "/next"))
    for name in "ab":
        site.serve(f"/{name}", page(f"{name} | Harbour - Docs"))
    assert [each.title for each in (await web.crawl(site.url, max_pages=3)).pages] == ["Home", "a", "b", ""]
