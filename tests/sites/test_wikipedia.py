import pytest

URL = "https://de.wikipedia.org/wiki/Krake"
PAGE = """<html lang="de"><title>Krake – Wikipedia</title><nav>FURNITURE</nav><h1 id="firstHeading">Krake</h1>
<div id="mw-content-text"><div class="mw-parser-output">
<table class="ambox"><tr><td>FURNITURE</td></tr></table><div class="hatnote noprint">Siehe auch Kalmar.</div>
<table class="infobox"><tr><th>Arme</th><td>acht</td></tr><tr><th>Herzen</th><td>drei</td></tr></table>
<p>Ein <a href="/wiki/Tier">Tier</a> im <a class="new" href="/w/index.php?redlink=1">Riff</a>.
<sup class="noprint">FURNITURE</sup></p>
<div id="toc">FURNITURE</div>
<div class="mw-heading"><h2 id="Leben">Leben</h2><span class="mw-editsection">FURNITURE</span></div><p>Kurz.</p>
<div class="navbox">FURNITURE</div></div><div class="printfooter">FURNITURE</div></div>"""


@pytest.mark.parametrize("extract", [{}, {"engine": "native"}])
async def test_an_article_without_its_furniture(web_with, kit, extract):
    kit.serve(URL, PAGE)
    document = await web_with("wikipedia", extract=extract).fetch(URL)
    assert "FURNITURE" not in document.markdown
    for kept in ("# Krake", "Siehe auch", "drei", "Ein [Tier](https://de.wikipedia.org/wiki/Tier) im Riff."):
        assert kept in document.markdown
    assert (document.title, document.language, document.extraction_method) == ("Krake", "de", "wikipedia")
    assert document.markdown[document.anchors["Leben"] :] == "## Leben\n\nKurz."


@pytest.mark.parametrize(
    ("html", "url", "options"),
    [
        (PAGE, URL, {"extract_main": False}),
        (PAGE, URL, {"selector": "p"}),
        (PAGE, URL, {"engine": "native"}),
        (PAGE, "https://notwikipedia.org/wiki/Krake", {}),
        ("<p>Suchergebnisse</p>", URL, {}),
    ],
)
async def test_when_it_stands_aside(web_with, html, url, options):
    assert web_with("wikipedia").extract(html, url, **options).extraction_method == "native"


@pytest.mark.parametrize("name", ["not_botwalls/wikipedia_mentions_hcaptcha", "wikipedia/parsoid_disambiguation"])
async def test_recorded_pages(web_with, recorded, name):
    document = web_with("wikipedia").extract(recorded(f"{name}.html"), "https://en.wikipedia.org/wiki/Octopus")
    assert document.markdown.startswith("# Octopus (disambiguation)")
    assert "## Film and television" in document.markdown
    assert "(https://en.wikipedia.org/wiki/La_piovra)" in document.markdown
    for furniture in ("action=edit", "Wiktionary", "Jump to", "internal link"):
        assert furniture not in document.markdown
