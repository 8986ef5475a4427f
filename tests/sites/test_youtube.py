import json
import threading

import pytest

from markfetch import FetchError

ID = "abcdefghijk"
URL = f"https://www.youtube.com/watch?v={ID}"
DETAILS = {
    "title": "Knots",
    "author": "Ann",
    "lengthSeconds": "3725",
    "viewCount": "12",
    "shortDescription": "See https://example.com/_a_\n0:00 Intro\n1:00 Bowline\n1:01:00 End",
}
CAPTIONS = (
    '<transcript><text start="0">It&amp;#39;s a</text><text start="2">rope.</text><text start="31">Next.</text>'
    '<text start="61">[Music]</text><text start="3661">Bye</text></transcript>'
)


def track(code, **more):
    url = f"https://www.youtube.com/api/timedtext?lang={code}{'&asr' * bool(more)}"
    return {"baseUrl": url, "name": {"runs": [{"text": code}]}, "languageCode": code, **more}


def player(*tracks, **more):
    captions = {"captions": {"playerCaptionsTracklistRenderer": {"captionTracks": tracks}}} if tracks else {}
    return json.dumps({"playabilityStatus": {"status": "OK"}, "videoDetails": DETAILS, **captions, **more})


def watch_page(reply):
    return f'<script>var ytInitialPlayerResponse = {reply};cfg={{"INNERTUBE_API_KEY": "k"}}</script>'


@pytest.fixture
def youtube(web_with, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /api/\nDisallow: /youtubei/", type="text/plain")
    site.serve("/watch", watch_page(player()))
    site.serve("/youtubei/v1/player", player(track("en")))
    site.serve("/api/timedtext", CAPTIONS)
    return lambda youtube=None, **sections: web_with(
        "youtube", youtube={"site_url": site.url, **(youtube or {})}, **sections
    )


@pytest.fixture
def extra():
    pytest.importorskip("youtube_transcript_api")


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize("url", [URL, f"https://youtu.be/{ID}?t=3", f"https://m.youtube.com/shorts/{ID}"])
async def test_description_and_timed_transcript(youtube, site, url):
    document = await youtube().fetch(url)
    assert document.markdown == (
        "# Knots\n\n## Description\n\nSee <https://example.com/_a_>\n0:00 Intro\n1:00 Bowline\n1:01:00 End\n\n"
        "## Transcript\n\n### Intro\n\n[0:00] It's a rope.\n\n[0:31] Next.\n\n"
        "### Bowline\n\n[1:01] \\[Music\\]\n\n### End\n\n[1:01:01] Bye"
    )
    assert (document.author, document.extra["duration"], document.credentialed) == ("Ann", "1:02:05", False)
    assert len(site.hits("/watch")) == 1


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize(("languages", "expected"), [([], "lang=de-DE"), (["fr", "en"], "lang=en")])
async def test_the_spoken_language_is_preferred_and_people_to_machines(youtube, site, languages, expected):
    site.serve("/youtubei/v1/player", player(track("en"), track("de", kind="asr"), track("de-DE")))
    await youtube({"transcript_languages": languages}).fetch(URL)
    assert site.hits("/api/timedtext")[0].target.endswith(expected)


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize(
    ("path", "reply", "says"),
    [
        ("/youtubei/v1/player", {"body": player()}, "no captions"),
        ("/youtubei/v1/player", {"status": 429}, "network.proxy"),
        ("/youtubei/v1/player", {"body": "<html>"}, "could not be read"),
        ("/api/timedtext", {"body": ""}, "could not be read"),
        ("/api/timedtext", {"body": "<transcript/>"}, "empty"),
        ("/api/timedtext", {"status": 500}, "HTTP 500"),
    ],
)
async def test_a_missing_transcript_is_explained_and_the_description_kept(youtube, site, path, reply, says):
    site.serve(path, **reply)
    document = await youtube().fetch(URL)
    assert "Bowline" in document.markdown
    assert says in document.notes[0]


@pytest.mark.usefixtures("extra")
async def test_the_library_obeys_the_deadline(youtube, site, monkeypatch):
    monkeypatch.setattr("markfetch_sites.youtube.captions.MAX_SECONDS", 0.5)
    release = threading.Event()
    site.handle("/api/timedtext", lambda handler: release.wait(30))
    try:
        assert "took too long" in (await youtube().fetch(URL)).notes[0]
    finally:
        release.set()


@pytest.mark.usefixtures("extra")
async def test_the_library_obeys_the_proxy(youtube, site, make_site):
    proxy = make_site()
    proxy.routes = {site.url + path: route for path, route in site.routes.items()}
    assert "rope" in (await youtube(network={"proxy": proxy.url, "proxy_resolves": True}).fetch(URL)).markdown
    assert not site.seen


@pytest.mark.usefixtures("extra")
async def test_the_library_obeys_the_address_guard(youtube, site, make_site):
    forbidden = make_site("127.0.0.2")
    site.serve("/youtubei/v1/player", player(track("en") | {"baseUrl": forbidden.serve("/", CAPTIONS)}))
    assert "no transcript" in (await youtube().fetch(URL)).notes[0]
    assert not forbidden.seen


@pytest.mark.usefixtures("extra")
async def test_strict_mode_keeps_to_robots_txt(youtube, site):
    assert "robots.txt" in (await youtube(policy={"compliance_mode": "strict"}).fetch(URL)).notes[0]
    assert not site.hits("/youtubei/v1/player")


async def test_without_the_extra(youtube, monkeypatch):
    monkeypatch.setattr("markfetch_sites.youtube.find_spec", lambda _name: None)
    document = await youtube().fetch(URL)
    assert (document.title, "youtube]" in document.notes[0]) == ("Knots", True)


async def test_a_removed_video_is_an_error(youtube, site):
    site.serve("/watch", watch_page('{"playabilityStatus": {"status": "ERROR", "reason": "Video unavailable"}}'))
    with pytest.raises(FetchError, match="Video unavailable"):
        await youtube().fetch(URL)


async def test_an_unknown_page_falls_to_the_generic_one(youtube, site, generic):
    site.serve("/watch", "<p>Changed")
    assert "The youtube handler failed" in (await youtube().fetch(generic(URL))).notes[0]


@pytest.mark.usefixtures("extra")
@pytest.mark.parametrize(
    ("name", "says"), [("ok", "rope"), ("age_restricted", "age-restricted"), ("blocked", "refuses this address")]
)
async def test_recorded_replies(youtube, site, recorded, name, says):
    site.serve("/watch", recorded("youtube/watch.html"))
    site.serve("/youtubei/v1/player", recorded(f"youtube/player_{name}.json"))
    document = await youtube().fetch(URL)
    assert (document.author, document.published_date) == ("Dave2D", "2018-08-02")
    assert says in document.markdown + "".join(document.notes)
