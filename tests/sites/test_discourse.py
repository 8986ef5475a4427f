import json
from urllib.parse import parse_qs, urlsplit

import pytest

PAGE = '<meta name="generator" content="Discourse 3.5"><title>T</title><p>' + "The first twenty posts. " * 20


def post(number, **more):
    cooked = f"<p>Text {number}</p>"
    return {"id": 1000 + number, "post_number": number, "username": "ann", "cooked": cooked, **more}


def topic(posts, total):
    return json.dumps({"title": "Kettles", "post_stream": {"posts": posts, "stream": list(range(1001, 1001 + total))}})


@pytest.fixture
def web(make_web, site):
    def posts(handler):  # A forum may send fewer than were asked for.
        asked = parse_qs(urlsplit(handler.path).query)["post_ids[]"][:20]
        handler.reply(json.dumps({"post_stream": {"posts": [post(int(each) - 1000) for each in asked]}}))

    site.serve("/forum/t/kettles/7", PAGE)
    site.handle("/forum/t/7/posts.json", posts)
    return make_web(["discourse", "native"])


@pytest.mark.parametrize("path", ["/forum/t/kettles/7", "/forum/t/kettles/7/12?u=ann", "/forum/t/7/12"])
async def test_every_post_is_read(web, site, path):
    site.serve("/forum/t/7.json", topic([post(1), post(2)], 75))
    document = await web.fetch(site.serve(path, PAGE))
    assert [line for line in document.markdown.split("\n") if "Text" in line] == [f"Text {n}" for n in range(1, 76)]
    assert (document.extraction_method, document.notes) == ("discourse", ())


async def test_a_post_without_its_furniture(web, site):
    cooked = (
        '<aside class="quote"><div class="title"><img class="avatar" src="/a.png"> bob:</div>'
        "<blockquote>Hot?</blockquote></aside>"
        '<p><a class="mention" href="/u/bob">@bob</a> Yes <img class="emoji" alt=":fire:" src="/e.png"></p>'
    )
    answer = post(
        1, cooked=cooked, reply_to_post_number=5, accepted_answer=True, actions_summary=[{"id": 2, "count": 3}]
    )
    site.serve("/forum/t/7.json", topic([answer, post(2, cooked="")], 2))
    assert (await web.fetch(f"{site.url}/forum/t/kettles/7")).markdown == (
        "# Kettles\n\n## Post 1 by ann · reply to post 5 · 3 likes · accepted answer\n\n"
        "bob:\n\n> Hot?\n\n@bob Yes :fire:"
    )


@pytest.mark.parametrize("reply", [{"status": 429}, {"body": '{"post_stream": {"posts": []}}'}])
async def test_missing_posts_are_counted(web, site, reply):
    site.serve("/forum/t/7.json", topic([post(1)], 30))
    site.serve("/forum/t/7/posts.json", **reply)
    assert "Only 1 of 30 posts" in (await web.fetch(f"{site.url}/forum/t/kettles/7")).notes[0]


async def test_a_malformed_topic_falls_to_the_page_already_fetched(web, site):
    site.serve("/forum/t/7.json", "{}")
    assert "The discourse handler failed" in (await web.fetch(f"{site.url}/forum/t/kettles/7")).notes[0]
    assert len(site.hits("/forum/t/kettles/7")) == 1


async def test_another_site_with_such_paths_is_left_alone(web, site):
    assert not (await web.fetch(site.serve("/t/shoes/7", PAGE.replace("Discourse", "Shop")))).notes
    assert not site.hits("/t/7.json")


async def test_a_recorded_topic(web, site, recorded):
    site.serve("/forum/t/7.json", recorded("discourse/topic.json"))
    document = await web.fetch(f"{site.url}/forum/t/kettles/7")
    assert (document.published_date, document.markdown.count("\n## Post ")) == ("2013-02-04", 4)
