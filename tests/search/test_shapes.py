"""Each value of each reply is replaced, in turn, by values of other types."""

import json

import pytest

from markfetch import MarkfetchError, SearchResult

SNIPPET = {"title": "T", "description": "D", "publishedAt": "2026", "channelTitle": "C", "liveBroadcastContent": "none"}
VIDEO = {"id": "v", "snippet": SNIPPET, "statistics": {"viewCount": "1"}, "contentDetails": {"duration": "PT1S"}}
REPLIES = {
    "/sx/search": {
        "results": [{"url": "https://a.example/", "title": "T", "content": "C", "engines": ["e"]}],
        "infoboxes": [{"id": "https://b.example/", "infobox": "B", "engine": "w"}],
        "unresponsive_engines": [["e", "timeout"]],
        "answers": [{"answer": "A"}],
        "corrections": ["c"],
    },
    "/sx/config": {"engines": [{"name": "e", "categories": ["general"], "enabled": True}]},
    "/channels": {"items": [{"id": "UC1"}]},
    "/search": {"items": [{"id": {"videoId": "v"}, "snippet": SNIPPET}]},
    "/videos": {"items": [VIDEO]},
}
REFUSAL = {"error": {"message": "No.", "errors": [{"reason": "r"}], "details": [{"reason": "r"}]}}


def damaged(value):
    yield from (None, 5, "9" * 5000, [5], {"a": 1})
    if isinstance(value, dict):
        yield from (value | {key: each} for key in value for each in damaged(value[key]))
    elif isinstance(value, list):
        yield from ([each, *value[1:]] for each in damaged(value[0]))


@pytest.fixture
def search(make_web, site):
    async def search(path, reply, status=200):
        for each, sound in REPLIES.items():
            site.serve(each, json.dumps(sound))
        site.serve(path, json.dumps(reply), status=status)
        settings = {"search": {"searxng_url": f"{site.url}/sx"}, "youtube": {"api_key": "secret", "api_url": site.url}}
        async with make_web(["searxng", "youtube_search"], **settings) as web:
            try:
                if path.startswith("/sx"):
                    return str(await web.search("a", count=1, engines="e,x", categories="x"))
                return str(await web.youtube_search("a", channel="@c"))
            except MarkfetchError as error:
                return str(error)

    return search


@pytest.mark.parametrize(("path", "status"), [*((path, 200) for path in REPLIES), ("/search", 403)])
async def test_no_reply_crashes_a_backend(search, path, status):
    for reply in damaged(REPLIES[path] if status == 200 else REFUSAL):
        text = await search(path, reply, status)
        assert "crashed" not in text
        if path in ("/sx/config", "/videos"):  # These only add to the results.
            assert "\n| 1 | " in text


async def test_unreadable_items_are_not_an_empty_search(search):
    assert "unexpected form" in await search("/search", {"items": [5]})


def test_a_result_refuses_a_null():
    with pytest.raises(TypeError, match="must be strings"):
        SearchResult(None, "https://a.example/")
