from markfetch.testing import EXTRACTORS

API = "https://xkcd.com/7/info.0.json"
# Made up, in the shape of the API's replies.
COMIC = {
    "num": 7,
    "title": "Tides",
    "img": "https://imgs.xkcd.com/comics/tides.png",
    "alt": "It is *always* the moon.",
    "transcript": "A beach.\n\nThe sea leaves.",
    "year": "2020",
    "month": "3",
    "day": "9",
}


async def test_a_comic(kit):
    kit.serve(API, json=COMIC)
    document = await kit.web(["xkcd"]).fetch("https://xkcd.com/7/")
    assert (document.extraction_method, document.published_date) == ("xkcd", "2020-03-09")
    assert "Hover text: It is \\*always\\* the moon." in document.markdown
    assert document.markdown.endswith("## Transcript\n\nA beach.\n\nThe sea leaves.")


async def test_the_transcript_can_be_left_out(kit):
    kit.serve(API, json=COMIC)
    document = await kit.web(["xkcd"], xkcd={"transcript": False}).fetch("https://xkcd.com/7/")
    assert "beach" not in document.markdown


async def test_when_the_api_is_down_the_page_itself_is_read(kit):
    kit.serve(API, status=500)
    url = kit.serve("https://xkcd.com/7/", "<h1>Tides</h1><p>The page itself.</p>")
    document = await kit.web(["xkcd", *EXTRACTORS]).fetch(url)
    assert "The page itself." in document.markdown
    assert "The xkcd handler failed" in document.notes[0]


async def test_other_pages_are_left_alone(kit):
    url = kit.serve("https://what-if.xkcd.com/7/", "<p>An essay.</p>")
    assert (await kit.web(["xkcd", *EXTRACTORS]).fetch(url)).markdown == "An essay."
    assert not kit.site(API).seen
