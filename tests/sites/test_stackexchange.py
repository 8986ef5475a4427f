import json

import pytest

URL = "https://unix.stackexchange.com/questions/1/how"


def post(body, score, **more):
    return {"body": body, "score": score, "creation_date": 1767355200, "owner": {"display_name": "Ren&#233;"}, **more}


QUESTION = post("<p>How?</p>", 3, question_id=1, title="Why &quot;ls&quot;?", tags=["ls", "sh"])
ANSWERS = [
    post("<h1>Easy</h1><pre><code>ls -l\n</code></pre>", 9, answer_id=2),
    post("<p>Use find.</p>", 1, answer_id=3, is_accepted=True, owner={}),
]


@pytest.fixture
def api(site):
    return lambda path, *items, **more: site.serve(path, json.dumps({"items": items, **more}))


@pytest.fixture
def web(web_with, site, api):
    api("/questions/1", QUESTION)
    api("/questions/1/answers", *ANSWERS)
    api("/posts/1;2;3/comments", post("Outdated: see <code>stat</code>", 4, comment_id=7, post_id=2))
    return web_with("stackexchange", stackexchange={"api_url": site.url})


@pytest.mark.parametrize("url", [URL, "https://unix.stackexchange.com/a/2/99"])
async def test_a_question_with_answers_and_comments(web, site, api, url):
    api("/answers/2", {"question_id": 1})
    document = await web.fetch(url)
    assert document.markdown == (
        '# Why "ls"?\n\n**René** · 3 votes · 2026-01-02\n\nHow?\n\n'
        "## Accepted answer by deleted · 1 vote · 2026-01-02\n\nUse find.\n\n"
        "## Answer by René · 9 votes · 2026-01-02\n\n### Easy\n\n```\nls -l\n```\n\n"
        "Comments:\n\n- **René** · 4 votes · 2026-01-02\n  Outdated: see `stat`"
    )
    assert document.extra["tags"] == "ls, sh"
    assert all("site=unix.stackexchange.com&filter=withbody" in seen.target for seen in site.seen)


async def test_answers_are_paged(web, site):
    def page(handler):
        first = "page=1&" in handler.path
        handler.reply(json.dumps({"items": [ANSWERS[not first]], "has_more": first}))

    site.handle("/questions/1/answers", page)
    assert (await web.fetch(URL)).extra["answers"] == 2


async def test_no_answers_and_failing_comments(web, api):
    api("/questions/1/answers")
    document = await web.fetch(URL)
    assert document.markdown.endswith("No answers yet.")
    assert "Comments are missing" in document.notes[0]


async def test_a_backoff_is_obeyed(web, site, api, generic):
    api("/questions/1", QUESTION, backoff=30)
    await web.fetch(URL)
    assert "pause" in (await web.fetch(generic("https://superuser.com/q/5"))).notes[0]
    assert not site.hits("/questions/5")


async def test_the_rate_limit_is_remembered(web, site, generic):
    error = {"error_name": "throttle_violation", "error_message": "more requests available in 900 seconds"}
    site.serve("/questions/1", json.dumps(error), status=400)
    for url in (URL, "https://stackoverflow.com/questions/5"):
        assert "rate limit" in (await web.fetch(generic(url))).notes[0]
    assert not site.hits("/questions/5")


@pytest.mark.parametrize(("body", "says"), [('{"items": []}', "no such post"), ("<html>", "unexpected form")])
async def test_failures_fall_to_the_generic_page(web, site, generic, body, says):
    site.serve("/questions/1", body)
    assert says in (await web.fetch(generic(URL))).notes[0]


async def test_a_recorded_reply_without_a_body_is_no_question(web, site, generic, recorded):
    site.serve("/questions/1", recorded("stackexchange/question_no_body.json"))
    assert "handler failed" in (await web.fetch(generic(URL))).notes[0]
