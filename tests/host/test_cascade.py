"""Plugins taking turns, and what the host lends them."""

import asyncio
import sys
import time

import pytest

from markfetch import (
    Access,
    Document,
    InvalidRequestError,
    Plugin,
    PolicyError,
    RateLimitError,
    Request,
    UnavailableError,
    UnreadableError,
    hookimpl,
)
from markfetch.host import Host
from markfetch.pipeline.anchors import realign

LONG = "The moon pulls the sea up the shore twice in every single day."


def plugin(name, priority=50, declared=None, **hooks):
    functions = {hook: staticmethod(hookimpl(function)) for hook, function in hooks.items()}
    return type(name, (), {"PLUGIN": Plugin(name=name, priority=priority, **declared or {}), **functions})


def giving(name, outcome, priority=50):
    def extract():
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome

    return plugin(name, priority, extract=extract)


def outcomes(result):
    return [(attempt.plugin, attempt.outcome) for attempt in result.attempts]


async def test_every_turn_is_recorded(make_web):
    turns = [
        None,
        ValueError("key=hunter2"),
        SystemExit(1),
        "a string",
        Document("Menu", page_word_count=90),
        Document(LONG),
    ]
    document = make_web([giving(f"p{index}", turn) for index, turn in enumerate(turns)]).extract("x")
    assert [outcome for _, outcome in outcomes(document)] == ["declined", "failed", "failed", "failed", "thin", "used"]
    assert (document.extraction_method, document.notes) == ("p5", ("The p1 extractor failed, so p5 was used.",))
    assert "returned str, not Document" in document.attempts[3].detail
    assert "hunter2" not in repr(document.attempts)


@pytest.mark.parametrize(
    ("first", "second", "winner"),
    [
        (Document("Short and whole.", page_word_count=4), Document(LONG), "a"),
        (Document("Short, with no count."), Document(LONG), "a"),
        (Document("", page_word_count=0), Document(LONG), "a"),
        (Document(""), Document(LONG), "b"),
        (Document(f"![](https://a.test/{'x' * 80}.png)", page_word_count=90), Document(LONG), "b"),
        (Document("Three thin words", page_word_count=90), Document("Fewer"), "a"),
    ],
)
async def test_a_short_result_loses_only_when_the_page_has_more(make_web, first, second, winner):
    assert make_web([giving("a", first), giving("b", second)]).extract("x").extraction_method == winner


async def test_an_empty_fall_back_does_not_hide_the_real_failure(make_web):
    web = make_web([giving("a", UnreadableError("It is encrypted.")), giving("b", Document(""))])
    with pytest.raises(UnreadableError, match="encrypted"):
        web.extract("x")


async def test_order_comes_from_the_call_then_settings_then_priority(make_web):
    plugins = [giving(name, Document(LONG), priority) for name, priority in (("c", 3), ("a", 2), ("b", 1))]

    def winner(engine=None, **settings):
        return make_web(plugins, plugins=settings).extract("x", engine=engine).extraction_method

    assert [winner(), winner(order="c"), winner(disabled="b"), winner("a", order="c")] == ["b", "c", "a", "a"]
    with pytest.raises(InvalidRequestError, match="Use one of: b, a, c"):
        winner("z")


async def test_a_refusal_ends_the_cascade_and_keeps_the_record(make_web, site):
    async def fetch():
        raise PolicyError("No.")

    with pytest.raises(PolicyError) as caught:
        await make_web([plugin("p", fetch=fetch), "text"]).fetch(site.url)
    assert (outcomes(caught.value), site.seen) == ([("p", "refused")], [])


async def test_a_slow_plugin_gives_way(make_web, site):
    async def fetch():
        await asyncio.sleep(60)

    web = make_web([plugin("slow", declared={"timeout": 0.01}, fetch=fetch), "text"])
    document = await web.fetch(site.serve("/a", LONG))
    assert (document.markdown, outcomes(document)[0]) == (LONG, ("slow", "timeout"))


async def test_next_runs_once_and_off_the_plugins_clock(make_web, site, skip_ahead):
    async def fetch(context):
        first, second = await asyncio.gather(context.next(), context.next())
        assert first is second
        skip_ahead(100)  # The clock runs again.
        await asyncio.sleep(160)

    def slowly(handler):
        skip_ahead(200)
        handler.reply(LONG)

    web = make_web([plugin("p", declared={"timeout": 100}, fetch=fetch), "text"], network={"timeout": 600})
    document = await web.fetch(site.handle("/a", slowly))
    assert outcomes(document)[:2] == [("http", "used"), ("p", "timeout")]
    assert len(site.hits("/a")) == 1


async def test_queueing_for_a_turn_is_off_the_plugins_clock(make_web, site, monkeypatch, skip_ahead):
    async def fetch(request, context):
        return Document((await context.get(request.url, access=Access.API)).text)

    async def admit(*arguments):
        skip_ahead(1000)
        await asyncio.sleep(0.01)

    monkeypatch.setattr("markfetch.policy.Policy.admit", admit)
    web = make_web([plugin("p", declared={"timeout": 500}, fetch=fetch)])
    assert (await web.fetch(site.serve("/a", LONG))).extraction_method == "p"


async def test_get_sends_what_it_is_given(make_web, site):
    async def fetch(request, context):
        await context.get(f"{site.url}/api#x", params={"q": "a&b"}, json={"n": 1}, headers={"Authorization": "t"})
        return Document(LONG)

    document = await make_web([plugin("p", fetch=fetch)]).fetch(site.url)
    seen = site.hits("/api")[0]
    assert (seen.method, seen.target, seen.body) == ("POST", "/api?q=a%26b", b'{"n": 1}')
    assert document.credentialed


async def test_get_checks_a_plugins_headers(make_web, site):
    async def fetch(request, context):
        return await context.get(request.url, headers={"x": "a\r\nhost: b"})

    with pytest.raises(InvalidRequestError, match="one line"):
        await make_web([plugin("p", fetch=fetch)]).fetch(site.url)


async def test_the_operators_service_is_not_open_to_callers(make_web, make_site, site):
    service = make_site("127.0.0.2")
    inside = service.serve("/api", LONG)

    async def fetch(request, context):
        return await context.get(inside, access=Access.SERVICE) if request.url.endswith("/via") else None

    web = make_web([plugin("p", fetch=fetch), "text"])
    assert (await web.fetch(f"{site.url}/via")).markdown == LONG
    with pytest.raises(PolicyError):
        await web.fetch(inside)
    assert len(service.seen) == 1


async def test_one_hook_call_takes_one_turn(make_settings, site):
    async def fetch(request, context):
        for _ in range(5):
            await context.get(request.url)
        return Document(LONG)

    host = Host(make_settings(policy={"rate_limit_per_domain": 1}), [plugin("p", fetch=fetch)])
    deadline = time.monotonic() + 50
    for path in "ab":
        await host.document(Request(f"{site.url}/{path}", deadline=deadline))
    with pytest.raises(RateLimitError):
        await host.document(Request(f"{site.url}/c", deadline=deadline))
    await host.aclose()


async def test_resources_and_memories_last_between_calls(make_web, site):
    class Pool:
        def __init__(self):
            events.append("opened")

        async def aclose(self):
            events.append("closed")

    async def fetch(request, context):
        context.resource(Pool)
        events.append(await context.recall("last"))
        await context.remember("last", request.url[-1], 60)
        return Document(LONG)

    events, web = [], make_web([plugin("p", fetch=fetch)])
    for path in "ab":
        await web.fetch(f"{site.url}/{path}")
    await web.aclose()
    assert events == ["opened", None, "a", "closed"]


async def test_postprocessors_all_run_and_anchors_follow(make_web):
    source = Document(f"# One\n\n{LONG}\n\n## Two\n\nEnd.", anchors={"one": 0, "two": len(LONG) + 9})
    steps = [
        plugin("a", postprocess=lambda document: document.replace(markdown=f"Banner\n\n{document.markdown}")),
        plugin("b", postprocess=lambda: sys.exit()),
        plugin("c", postprocess=lambda document: document.replace(markdown=document.markdown.replace("moon", "x"))),
    ]
    document = make_web([giving("source", source), *steps]).extract("x")
    assert [document.markdown[offset:].partition("\n")[0] for offset in document.anchors.values()] == [
        "# One",
        "## Two",
    ]
    assert "moon" not in document.markdown
    assert document.notes == ("The b plugin crashed (SystemExit).",)


@pytest.mark.parametrize(
    ("after", "line"), [("a\nB!\nc", "B!"), ("x\ny\na\nb\nc", "b"), ("b\nc", "b"), ("A\nB\nC", "B"), ("", "")]
)
def test_an_anchor_follows_its_line(after, line):
    assert after[realign({"b": 2}, "a\nb\nc", after)["b"] :].partition("\n")[0] == line


async def test_with_no_extractor_that_works_the_crash_is_named(make_web):
    with pytest.raises(UnavailableError, match="The a plugin crashed"):
        make_web([giving("a", KeyError())]).extract("x")


@pytest.mark.parametrize(
    ("markdown", "count"),
    [
        ("# One two\n\n- [three](https://a.test/日本)", 3),
        ("日本語 and [中文](a)", 6),
        ("[![A logo](a)](b) Home", 1),
        ("a\xa0b\u2009c\u3000à well-made\n|---|---|", 5),
        ("", 0),
    ],
)
def test_word_count(markdown, count):
    assert Document("stale words here").replace(markdown=markdown).word_count == count
