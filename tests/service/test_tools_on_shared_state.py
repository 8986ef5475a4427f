"""Whatever the tools keep must survive being JSON: a second worker answers from it alone."""

from contextlib import aclosing

from markfetch.doors.toolbox import Toolbox
from markfetch.state import open_state
from markfetch.state.sqlite import create_file
from serving import article


async def test_a_second_worker_gives_the_same_replies_with_no_download(make_host, site, tmp_path, caplog):
    create_file(tmp_path / "state")
    pages = [site.serve(f"/docs/{n}", article(f"Page {n}")) for n in range(30)]
    start = site.serve("/docs/", article().replace("</article>", "<a href='0'>First</a></article>"))
    site.serve("/robots.txt", f"User-agent: *\nDisallow: /private\nSitemap: {site.url}/map.xml", type="text/plain")
    site.serve("/.well-known/agents.txt", "Spec-Version: 1.0\nDisallow: /private/*", type="text/plain")
    locations = "".join(f"<url><loc>{url}</loc></url>" for url in pages)
    site.serve("/map.xml", f"<urlset>{locations}</urlset>", type="application/xml")
    site.serve("/search", '{"results": [{"url": "https://sea.test/", "title": "Sea"}]}', type="application/json")
    calls = [
        ("web_fetch", {"url": start, "section": "Part 2"}),
        ("web_fetch_batch", {"urls": pages[:2]}),
        ("web_fetch_links", {"url": start}),
        ("web_fetch_raw", {"url": start}),
        ("web_search", {"query": "sea"}),
        ("web_crawl", {"url": start, "max_chars": 800}),
        ("web_crawl", {"url": start, "max_chars": 800, "start_index": 400}),
    ]

    async def replies():
        host = make_host(policy={"compliance_mode": "strict"}, search={"searxng_url": site.url})
        host.resource("state", lambda: open_state(host.settings, tmp_path / "state"))
        async with aclosing(host):
            toolbox = Toolbox(host)
            return [await toolbox.reply(name, arguments, toolbox.new_call()) for name, arguments in calls]

    first = await replies()
    assert not [str(reply) for reply in first if reply.is_error]
    site.seen.clear()
    assert list(map(str, await replies())) == list(map(str, first))
    assert not site.seen
    assert "markfetch.state" not in caplog.text
