import json

import pytest

URL = "https://news.ycombinator.com/item?id=1"


def item(id, text=None, *children, **more):
    return {"id": id, "author": text and "bob", "text": text, "created_at_i": 1767355200, "children": children, **more}


STORY = item(
    1,
    None,
    item(2, "Early &amp; low<p><i>Second</i> paragraph", item(4, None, item(5, "<pre><code>  x = 1\n</code></pre>"))),
    item(3, "Top"),
    item(6),
    title="Show HN: Kettle",
    url="https://example.com/",
    author="ann",
    points=12,
)


@pytest.fixture
def web(web_with, site):
    return web_with("hackernews", hackernews={"api_url": site.url, "ranking_url": site.url})


async def test_a_thread_in_the_sites_order(web, site):
    site.serve("/items/1", json.dumps(STORY))
    site.serve("/item/1.json", json.dumps({"kids": [3, 2], "descendants": 6}))
    document = await web.fetch(URL)
    assert document.markdown == (
        "# Show HN: Kettle\n\n**ann** · 12 points · 2026-01-02 · <https://example.com/>\n\n"
        "## Comments\n\n- **bob** · 2026-01-02\n  Top\n- **bob** · 2026-01-02\n  Early & low\n\n  *Second* paragraph\n"
        "  - **deleted** · 2026-01-02\n    - **bob** · 2026-01-02\n\n      ```\n        x = 1\n      ```"
    )
    assert "2 more comments" in document.notes[0]


@pytest.mark.parametrize("text", ["<i>open", "<pre><code>open", '<a href="/x">open', "<!-- open"])
async def test_an_open_tag_stays_in_its_comment(web, site, text):
    site.serve("/items/1", json.dumps(item(1, "Ask", item(2, text), item(3, "Plain"), title="T")))
    assert (await web.fetch(URL)).markdown.endswith("\n- **bob** · 2026-01-02\n  Plain")


async def test_without_the_ranking(web, site):
    site.serve("/items/1", json.dumps(STORY))
    site.serve("/item/1.json", "null")
    assert "ranked order" in (await web.fetch(URL)).notes[0]


async def test_a_lone_comment_leads_to_its_thread(web, site):
    site.serve("/items/1", json.dumps(item(1, "Alone", story_id=9)))
    document = await web.fetch(URL)
    assert (document.title, document.notes) == ("Comment by bob", ())
    assert document.markdown.endswith("[whole thread](https://news.ycombinator.com/item?id=9)\n\nAlone")


@pytest.mark.parametrize("reply", [{"status": 404}, {"status": 429}, {"body": "{"}, {"body": "{}"}])
async def test_failures_fall_to_the_generic_page(web, site, generic, reply):
    site.serve("/items/1", **reply)
    assert "The hackernews handler failed" in (await web.fetch(generic(URL))).notes[0]
