import json
import logging
from urllib.parse import parse_qs, urlsplit

import pytest

from markfetch import InvalidRequestError, MarkfetchError, UnavailableError
from markfetch.host import Host
from markfetch.operations.youtube import YOUTUBE_SEARCH

KEY = "synthetic-key-123"
CHANNEL = "UC" + "a" * 22
SNIPPET = {
    "title": "Tom &amp; Jerry&#39;s | best",
    "channelTitle": "Cats",
    "description": "A\n-------\nB",
    "publishedAt": "2026-02-03T00:00:00Z",
}


def found(ids, **more):
    return json.dumps({"items": [{"id": {"videoId": str(each)}, "snippet": SNIPPET} for each in ids], **more})


def sent(site, path, index=0):
    return {name: values[0] for name, values in parse_qs(urlsplit(site.hits(path)[index].target).query).items()}


@pytest.fixture
def web_with(make_web, site):
    site.serve("/search", found(["abc"]))
    site.serve("/channels", json.dumps({"items": [{"id": CHANNEL}]}))
    details = {"id": "abc", "statistics": {"viewCount": "1200"}, "contentDetails": {"duration": "PT1H2M3S"}}
    site.serve("/videos", json.dumps({"items": [details]}))
    return lambda **youtube: make_web(["youtube_search"], youtube={"api_key": KEY, "api_url": site.url, **youtube})


async def test_the_tool_exists_only_with_a_key(make_settings, make_web):
    assert YOUTUBE_SEARCH.available(Host(make_settings(youtube={"api_key": KEY}), ["youtube_search"]))
    assert not YOUTUBE_SEARCH.available(Host(make_settings(youtube={"api_key": ""}), ["youtube_search"]))
    with pytest.raises(UnavailableError, match="key is required; set YOUTUBE_API_KEY"):
        await make_web(["youtube_search"], youtube={"api_key": ""}).youtube_search("cats")


async def test_the_table(web_with, site):
    answer = await web_with().youtube_search("cats", sort_by="popular")
    assert answer.reply().body.splitlines()[::2] == [
        "| # | Title | Channel | Published | Duration | Views | Description |",
        "| 1 | [Tom & Jerry's \\| best](https://www.youtube.com/watch?v=abc) | Cats "
        "| 2026-02-03 | 1:02:03 | 1200 | A B |",
    ]
    assert sent(site, "/search") == {
        "part": "snippet",
        "type": "video",
        "q": "cats",
        "order": "viewCount",
        "maxResults": "20",
    }
    assert all(seen.headers["x-goog-api-key"] == KEY and KEY not in seen.target for seen in site.seen)


async def test_recorded_replies(web_with, site, recorded):
    site.serve("/search", recorded("youtube/search_2026.json"))
    site.serve("/videos", recorded("youtube/videos_2026.json"))
    answer = await web_with().youtube_search("a", limit=3)
    assert len(answer) == 3
    assert all(hit.extra["views"] > 0 and "&#" not in hit.title for hit in answer)


async def test_recorded_pages(web_with, site, recorded):
    pages = [recorded("youtube/search_p1.json"), recorded("youtube/search_p2.json")]
    site.handle("/search", lambda handler: handler.reply(pages["pageToken" in handler.path]))
    assert len(await web_with().youtube_search("a", limit=30)) == 30
    assert sent(site, "/search", 1)["pageToken"] == json.loads(pages[0])["nextPageToken"]


async def test_limits_and_paging(web_with, site):
    site.handle(
        "/search",
        lambda h: h.reply(found(range(3, 9)) if "pageToken" in h.path else found(range(4), nextPageToken="n")),
    )
    web = web_with(default_limit=2, max_limit=6)
    assert (len(await web.youtube_search("a")), len(await web.youtube_search("a", limit=50))) == (2, 6)


@pytest.mark.parametrize("channel", ["@cats", "cats", "https://www.youtube.com/@cats/videos", "youtube.com/@cats?si=1"])
async def test_a_handle_is_resolved_once(web_with, site, channel):
    web = web_with()
    await web.youtube_search("a", channel=channel)
    await web.youtube_search("b", channel=channel)
    assert (sent(site, "/channels")["forHandle"], len(site.hits("/channels"))) == ("@cats", 1)
    assert sent(site, "/search")["channelId"] == CHANNEL


async def test_a_channel_alone_spends_no_search(web_with, site):
    upload = {"id": "item", "snippet": {"title": "A &amp; B", "resourceId": {"videoId": "abc"}}}
    site.serve("/playlistItems", json.dumps({"items": [upload]}))
    answer = await web_with().youtube_search(channel=f"https://youtube.com/channel/{CHANNEL}")
    assert (answer[0].title, sent(site, "/playlistItems")["playlistId"]) == ("A &amp; B", "UU" + "a" * 22)
    assert not site.hits("/search") + site.hits("/channels")


@pytest.mark.parametrize(
    ("options", "says"), [({"channel": "@no"}, "no channel @no"), ({"channel": "Two Words"}, "handle"), ({}, "query")]
)
async def test_nothing_to_search(web_with, site, options, says):
    site.serve("/channels", '{"pageInfo": {"totalResults": 0}}')
    with pytest.raises(InvalidRequestError, match=says):
        await web_with().youtube_search(**options)


async def test_empty_results_and_failing_details(web_with, site):
    site.serve("/videos", "oops", status=500)
    web = web_with()
    assert "Views and durations are missing" in (await web.youtube_search("a")).notes[0]
    site.serve("/search", found([]))
    assert "No results" in str(await web.youtube_search("b"))


@pytest.mark.parametrize(
    ("status", "error", "says"),
    [
        (400, {"details": [{"reason": "API_KEY_INVALID"}]}, "rejects the API key"),
        (403, {"errors": [{"reason": "quotaExceeded"}]}, "quota is used up"),
        (429, {"message": "Quota exceeded: Search Queries per day"}, "midnight Pacific"),
        (429, {"message": "Slow down"}, "Wait a minute"),
        (403, {"message": f"Consumer 'api_key:{KEY}' has been suspended."}, "suspended"),
        (200, None, "without JSON"),
    ],
)
async def test_errors_are_explained_without_the_key(web_with, site, caplog, status, error, says):
    caplog.set_level(logging.DEBUG)
    site.serve("/search", json.dumps({"error": error}) if error else f"<html>{KEY}", status=status)
    with pytest.raises(MarkfetchError, match=says) as raised:
        await web_with().youtube_search("a")
    assert KEY not in f"{raised.value} {raised.value.attempts} {caplog.text}"


async def test_a_recorded_bad_key(web_with, site, recorded):
    site.serve("/search", recorded("youtube/error_key_invalid_old.json"), status=400)
    with pytest.raises(UnavailableError, match="rejects the API key"):
        await web_with().youtube_search("a")
