"""The three modes, agents.txt, Content-Signal, the honest name and the cooldown."""

import time
from types import SimpleNamespace

import pytest

from markfetch import BlockedError, PolicyError, RateLimitError, __version__
from markfetch.policy import cooldown
from markfetch.policy.agents import AgentsTxt
from markfetch.policy.signals import robots_refuses
from markfetch.testing import FakeBrowser

PAGE = "<p>High tide is at six.</p>"
WALL = "<title>Just a moment...</title><script>window._cf_chl_opt = {}</script>"
AGENTS = """# agents.txt
Spec-Version: 1.0
Capability: search
  Endpoint: https://example.com/private/search
Allow: /private/open/*
disallow: /private/*   # staff only
Agent: other
  Disallow: /
"""


@pytest.fixture
def in_mode(make_web):
    return lambda mode, *plugins, **policy: make_web(
        ["native", "walls", *plugins], policy={"compliance_mode": mode, **policy}, cache={"enabled": False}
    )


@pytest.mark.parametrize(
    ("file", "text", "headers", "named"),
    [
        ("/.well-known/agents.txt", AGENTS, {}, "agents.txt"),
        ("/agents.txt", "\ufeff" + AGENTS.replace("\n", "\r\n"), {}, "agents.txt"),
        ("/robots.txt", "User-agent: *\nContent-Signal: search=yes, ai-input=no\nAllow: /", {}, "ai-input=no"),
        ("/robots.txt", "", {"content-signal": "ai-train=yes,AI-Input = No"}, "ai-input=no"),
    ],
)
async def test_an_objection_in_each_mode(in_mode, site, file, text, headers, named):
    site.serve(file, text, type="text/plain")
    url = site.serve("/private/a", PAGE, headers=headers)
    with pytest.raises(PolicyError, match=named):
        await in_mode("strict").fetch(url, respect_robots=False)
    assert len(site.hits("/private/a")) == bool(headers)

    (note,) = (await in_mode("balanced").fetch(url)).notes
    assert named in note

    site.seen.clear()
    assert not (await in_mode("permissive").fetch(url)).notes
    assert [seen.path for seen in site.seen] == ["/robots.txt", "/private/a"]


@pytest.mark.parametrize(
    "reply", [{"body": f"<html>\n{AGENTS}"}, {"body": "[Agent: *]\nDisallow: /"}, {"body": AGENTS, "status": 500}]
)
async def test_html_errors_and_other_syntaxes_are_no_policy(in_mode, site, reply):
    site.serve("/agents.txt", **reply)
    web = in_mode("strict")
    for _ in range(2):
        assert not (await web.fetch(site.serve("/private/a", PAGE))).notes
    assert len(site.hits("/agents.txt")) == 1


def test_agents_txt_rules():
    agents = AgentsTxt.parse("/agents.txt", AGENTS)
    paths = ["/", "/private/x", "/private/open/x", "/private/search?q=1"]
    assert [agents.allows(f"https://example.com{path}") for path in paths] == [True, False, True, True]


@pytest.mark.parametrize(
    ("robots", "refuses"),
    [
        ("User-agent: *\nContent-Signal: ai-train=no, search=no", False),
        ("# Content-Signal: ai-input=no", False),
        ("Content-Signal: ai-input=no", True),
        ("User-agent: other\nContent-Signal: ai-input=no\nUser-agent: *\nAllow: /", False),
        ("User-agent: MarkFetch\nUser-agent: other\ncontent-signal: use=reference,ai-input=no", True),
        ("User-agent: *\nContent-Signal: ai-input=no\n\nUser-agent: markfetch\nContent-Signal: ai-input=yes", False),
        ("User-agent: *\nContent-Signal: ai-input=no\nContent-Signal: /blog/ ai-input=yes", False),
        ("User-agent: *\nContent-Signal: /shop/ ai-input=no", False),
    ],
)
def test_content_signal_groups_and_paths(robots, refuses):
    assert robots_refuses(robots, "/blog/tides") is refuses


@pytest.mark.parametrize(
    ("mode", "honest", "name"),
    [("permissive", False, "Mozilla/5.0 (compatible; {})"), ("balanced", True, "{}"), ("STRICT", False, "{}")],
)
async def test_the_name_that_is_sent(in_mode, site, mode, honest, name):
    await in_mode(mode, honest_ua=honest).fetch(site.serve("/", PAGE))
    assert {seen.headers["user-agent"] for seen in site.seen} == {name.format(f"markfetch/{__version__}")}


async def test_strict_allows_no_robots_exception_and_no_browser_after_a_block(in_mode, site):
    browser = FakeBrowser(WALL)
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    with pytest.raises(PolicyError, match="robots"):
        await in_mode("strict").fetch(site.serve("/private", PAGE), respect_robots=False)
    for mode, renders in (("strict", 0), ("balanced", 1)):
        with pytest.raises(BlockedError):
            await in_mode(mode, browser).fetch(site.serve("/", WALL))
        assert len(browser.requests) == renders


async def test_the_cooldown_is_five_minutes_then_thirty_until_a_success(in_mode, site, monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(cooldown, "time", SimpleNamespace(time=lambda: now[0]))
    web, wall, page = in_mode("strict"), site.serve("/wall", WALL), site.serve("/page", PAGE)

    async def pause_after(blocks):
        for _ in range(blocks):
            with pytest.raises(BlockedError):
                await web.fetch(wall)
        before = len(site.seen)
        with pytest.raises(RateLimitError, match="leaving it alone") as caught:
            await web.fetch(page)
        assert len(site.seen) == before
        now[0] += caught.value.retry_after + 1
        return round(caught.value.retry_after)

    assert [await pause_after(2), await pause_after(1), await pause_after(1)] == [300, 1800, 1800]
    await web.fetch(page)
    assert await pause_after(2) == 300


@pytest.mark.parametrize("mode", ["permissive", "balanced"])
async def test_other_modes_have_no_cooldown(in_mode, site, mode):
    web = in_mode(mode)
    for _ in range(3):
        with pytest.raises(BlockedError):
            await web.fetch(site.serve("/wall", WALL))
    assert "High tide" in (await web.fetch(site.serve("/page", PAGE))).markdown
