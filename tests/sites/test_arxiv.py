import pytest

URL = "https://arxiv.org/abs/2601.00001"
FEED = """<feed xmlns="http://www.w3.org/2005/Atom"><entry><id>http://arxiv.org/abs/2601.00001v2</id>
<title>On
  Kettles</title><published>2026-01-02T00:00:00Z</published><updated>2026-02-03T00:00:00Z</updated>
<summary>We show $x_i &lt; \\alpha$.</summary><category term="cs.CL"/>
<author><name>Ann Lee</name></author></entry></feed>"""
PAGE = """<meta name="citation_title" content="On Pots"><meta name="citation_abstract" content="We boil.">
<meta name="citation_date" content="2026/01/02"><div class="authors"><a href="/a">Bob Ray</a></div>"""


@pytest.fixture
def web(web_with, site):
    return web_with("arxiv", arxiv={"api_url": site.url})


async def test_an_abstract_leads_to_the_full_text(web, site):
    site.serve("/query?id_list=2601.00001", FEED)
    assert (await web.fetch(URL)).markdown == (
        "# On Kettles\n\n- Authors: Ann Lee\n- Submitted: 2026-01-02\n- Revised: 2026-02-03\n- Subjects: cs.CL\n\n"
        "## Abstract\n\nWe show $x_i < \\alpha$.\n\n## Full text\n\n"
        "- [HTML](https://arxiv.org/html/2601.00001v2), which keeps formulas and tables best; "
        "most papers since December 2023 have it\n- [PDF](https://arxiv.org/pdf/2601.00001v2)"
    )


async def test_within_the_apis_pause_the_page_is_read(web, kit, site, monkeypatch):
    monkeypatch.setattr("markfetch_sites.arxiv.API_PAUSE", 600)
    site.serve("/query", FEED)
    kit.serve("https://arxiv.org/abs/2601.00002", PAGE)
    await web.fetch(URL)
    document = await web.fetch("https://arxiv.org/abs/2601.00002")
    assert (document.author, document.published_date, document.notes) == ("Bob Ray", "2026-01-02", ())
    assert document.markdown.endswith("## Full text\n\n- [PDF](https://arxiv.org/pdf/2601.00002)")
    assert len(site.hits("/query")) == 1


@pytest.mark.parametrize("reply", [{"body": "<feed/>"}, {"body": "<feed"}, {"status": 429}])
async def test_failures_fall_to_the_page(web, kit, site, reply):
    site.serve("/query", **reply)
    kit.serve("https://arxiv.org/abs/2601.00001", PAGE)
    document = await web.fetch(URL)
    assert (document.title, "The arxiv handler failed" in document.notes[0]) == ("On Pots", True)


@pytest.mark.parametrize(("name", "id"), [("query_1706.03762", "1706.03762"), ("old_style_id", "astro-ph/0601001")])
async def test_recorded_papers(web, site, recorded, name, id):
    site.serve("/query", recorded(f"arxiv/{name}.xml"))
    assert (await web.fetch(f"https://arxiv.org/abs/{id}")).extra["pdf_url"].startswith(f"https://arxiv.org/pdf/{id}v")


@pytest.mark.parametrize(("name", "status"), [("empty", 200), ("error_400", 400)])
async def test_recorded_failures(web, site, recorded, generic, name, status):
    site.serve("/query", recorded(f"arxiv/{name}.xml"), status=status)
    assert "handler failed" in (await web.fetch(generic(URL))).notes[0]
