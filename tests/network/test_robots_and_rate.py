import ast
import asyncio
import re
import time

import pytest

from markfetch import FetchError, PolicyError, RateLimitError, Request
from markfetch.host import Host
from markfetch.policy.robots import MAX_BYTES, Robots
from markfetch.state.memory import MemoryState

CLOSED = "User-agent: *\nDisallow: /private\n"


def robots(site, text=CLOSED, **reply):
    site.serve("/robots.txt", text, type="text/plain", **reply)


async def test_robots_txt_is_read_once_and_holds_on_every_hop(web, site):
    robots(site)
    private = site.serve("/private", "secret")
    hop = site.serve("/hop", status=302, headers={"location": private})
    for url in (private, hop, f"{site.url}/open/../private", f"{site.url}/%70rivate"):
        with pytest.raises(PolicyError, match="respect_robots=false"):
            await web.fetch(url)
    assert (len(site.hits("/robots.txt")), site.hits("/private")) == (1, [])


async def test_an_override_is_not_served_to_a_caller_who_respects_robots(web, site):
    robots(site)
    url = site.serve("/private", "secret")
    assert (await web.fetch(url, respect_robots=False)).markdown == "secret"
    with pytest.raises(PolicyError):
        await web.fetch(url)


@pytest.mark.parametrize(
    "reply", [{"status": 401}, {"status": 404}, {"status": 302, "headers": {"location": "/robots.txt"}}]
)
async def test_an_unavailable_file_allows_everything(web, site, reply):
    robots(site, **reply)
    assert (await web.fetch(site.serve("/private", "page"))).markdown == "page"


async def test_a_server_error_forbids_everything_until_it_is_over(web, site):
    robots(site, status=500)
    url = site.serve("/a", "page")
    with pytest.raises(PolicyError, match="HTTP 500"):
        await web.fetch(url)
    robots(site)
    assert (await web.fetch(url)).markdown == "page"


async def test_an_unreachable_file_is_named(web, site):
    site.handle("/robots.txt", lambda handler: setattr(handler, "close_connection", True))
    with pytest.raises(FetchError, match=r"robots\.txt.*respect_robots=false"):
        await web.fetch(site.serve("/a", "page"))
    assert not site.hits("/a")


async def test_a_long_file_is_cut_at_a_whole_line(web, site):
    robots(site, CLOSED + "#" * (MAX_BYTES - len(CLOSED) - len("\nDisallow: /")) + "\nDisallow: /other\n")
    assert (await web.fetch(site.serve("/a", "page"))).markdown == "page"
    with pytest.raises(PolicyError):
        await web.fetch(f"{site.url}/private")


@pytest.mark.parametrize(
    ("agent", "ours"),
    [
        ("MarkFetch", True),
        ("markfetch/1.0 # us", True),
        ("*", True),
        ("mark", False),
        ("markfetch-news", False),
        ("*bot", False),
    ],
)
def test_agents_match_by_whole_token(agent, ours):
    assert Robots(f"User-agent: {agent}\rDisallow: /").allows("https://a.test/x") is not ours


STRINGS = r'((?:"(?:[^"\\]|\\.)*"\s*)+)'
FIELD = re.compile(rf"(robotstxt|testurl|useragent):\s*{STRINGS}|expected_outcome:\s*(\w+)")


def specification_cases(folder):
    """Google's robots.txt specification tests, which are protobuf text."""
    for path in sorted(folder.glob("*.textproto")):
        case = {}
        for name, strings, outcome in FIELD.findall(path.read_text("utf-8")):
            if outcome:
                yield path.stem, case["robotstxt"], case["testurl"], case["useragent"], outcome == "ALLOWED"
            else:
                data = ast.literal_eval(f"({strings.encode().decode('latin-1')})").encode("latin-1")
                case[name] = data.decode("utf-8-sig", "replace")


def test_the_specifications_cases(shared):
    cases = list(specification_cases(shared / "documents/robots"))
    wrong = [case for case in cases if Robots(case[1]).allows(case[2], case[3]) != case[4]]
    assert len(cases) > 100
    assert wrong == []


@pytest.fixture
async def limited(make_settings):
    host = Host(make_settings(policy={"rate_limit_per_domain": 1}), ["text"])
    yield lambda url: host.document(Request(url, deadline=time.monotonic() + 50))
    await host.aclose()


async def test_a_burst_of_twice_the_rate_and_then_when_to_retry(limited, site):
    first = site.serve("/a", status=302, headers={"location": site.serve("/b", "page")})
    for url in (first, first, first, site.serve("/c", "page")):  # Redirects and cache hits are free.
        await limited(url)
    with pytest.raises(RateLimitError, match=r"Retry in 1\d\d seconds"):
        await limited(site.serve("/d", "page"))
    assert not site.hits("/d")


async def test_a_refused_request_takes_no_turn(make_settings, make_site):
    inside, host = make_site("127.0.0.2"), Host(make_settings(policy={"rate_limit_per_domain": 1}), ["text"])
    for _ in range(4):
        with pytest.raises(PolicyError, match="private or reserved"):
            await host.document(Request(inside.url, respect_robots=False, deadline=time.monotonic() + 50))
    await host.aclose()


async def test_turns_come_back_as_the_window_moves():
    state = MemoryState(10, 1000)
    assert [await state.take_turn(site, 2, 60) == 0 for site in "aaab"] == [True, True, False, True]
    await state.take_turn("c", 1, 0.05)
    await asyncio.sleep(0.06)
    assert await state.take_turn("c", 1, 0.05) == 0
