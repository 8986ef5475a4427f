"""Domain patterns and `domain_overrides`."""

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from markfetch import PolicyError, Request, SettingsError
from markfetch.net.patterns import matches
from markfetch.policy.overrides import complete, configured_credentials

# Few letters, so that near misses are common.
labels = st.text("ab-", min_size=1, max_size=3).map(lambda middle: f"a{middle}b")
names = st.lists(labels, min_size=1, max_size=4)


@pytest.mark.parametrize(
    ("pattern", "matching", "others"),
    [
        ("x.com", "x.com www.x.com a.b.x.com x.com. x.com:8443", "netflix.com x.com.evil.org x.co evil.org/x.com"),
        (".X.com", "x.com a.x.com", "ax.com"),
        ("www.x.com", "x.com www.x.com", "wwwx.com"),
        ("www.com", "www.com", "x.com"),
        (".amazon.*", "amazon.de www.amazon.co.uk smile.amazon.com", "amazon.evil.org notamazon.com amazon"),
        ("*.x.com", "a.x.com a.b.x.com www.x.com", "x.com ax.com"),
        ("cdn[12].x.*", "cdn1.x.org", "cdn3.x.org"),
        ("reddit.com/r/", "reddit.com/r/a www.reddit.com/R/a", "old.reddit.com/r/a reddit.com/u/r/ reddit.com/r/../u"),
        ("x.com/me", "x.com/me x.com/me/a x.com/me?q", "x.com/meanie x.com/me/%2e%2e/you x.com/?/me"),
        ("https://x.com:8443", "x.com:8443", "x.com"),
        ("bücher.de", "xn--bcher-kva.de", "bucher.de"),
        ("0.0.1", "", "127.0.0.1"),
        ("[::1]", "[::1]:80", "[::2]"),
        ("*", "x.com 127.0.0.1", ""),
    ],
)
def test_each_form(pattern, matching, others):
    found = [place for place in f"{matching} {others}".split() if matches(pattern, f"https://{place}")]
    assert found == matching.split()


@seed(6)
@settings(deadline=None, database=None, max_examples=200)
@given(domain=names, before=st.just([]) | names, after=st.just([]) | names, glued=st.just("") | labels)
def test_a_domain_matches_exactly_the_hosts_that_end_in_its_labels(domain, before, after, glued):
    host = [*before, glued + domain[0], *domain[1:], *after, "com"]
    name = ".".join([*domain, "com"])
    wanted = host[-len(domain) - 1 :] == [*domain, "com"]
    for pattern in (name, f".{name}", f"WWW.{name.upper()}", ".".join([*domain, "*"])):
        assert matches(pattern, f"https://{'.'.join(host)}/{name}?{name}#{name}") is wanted
    assert matches(f"{name}/a/", f"https://{'.'.join(host)}/a/b") is (host == [*domain, "com"])


def test_the_caller_outranks_the_narrowest_override_which_outranks_the_settings(make_settings):
    overrides = {
        "a.x.com/docs/": {"timeout": 5},
        "a.x.com": {"timeout": 10, "wait_for": "#a", "full_text": True, "challenge_timeout": 0},
        "x.com": {"wait_for": "#x", "force_render": True, "engine": "readability", "scroll": True},
        "x.*": {"engine": "markdownify", "network_idle_timeout": 1},
    }
    configured = make_settings(extract={"domain_overrides": overrides, "wait_for": "#all", "engine": "native"})
    url = "https://a.x.com/docs/1"

    def filled(url, **given):
        request = complete(configured, Request(url, **given))
        return request.timeout, request.wait_for, request.force_render, request.engine, request.extract_main

    assert filled(url) == (5, "#a", True, "readability", False)
    own = {"timeout": 7, "wait_for": "#mine", "force_render": False, "engine": "native", "extract_main": True}
    assert filled(url, **own) == tuple(own.values())
    assert filled("https://y.com/") == (None, "#all", False, "native", True)
    request = complete(configured, Request(url))
    assert (request.scroll, request.network_idle_timeout, request.challenge_timeout) == (True, 1, 0)


@pytest.mark.parametrize(
    ("pattern", "target", "url", "wanted"),
    [
        ("x.com", "old.x.com", "www.x.com/a/b?q=1", "old.x.com/a/b?q=1"),
        ("x.com/r/", "old.x.com", "x.com/r/a", "old.x.com/r/a"),
        ("x.com/r/", "y.org/sub/", "x.com/r/A/b/", "y.org/sub/A/b/"),
        ("x.com", "x.com/en", "x.com/a", "x.com/en/a"),
        ("x.com", "x.com/en", "x.com/en/a", "x.com/en/a"),
    ],
)
def test_url_rewrite(make_settings, pattern, target, url, wanted):
    configured = make_settings(extract={"domain_overrides": {pattern: {"url_rewrite": target}}})
    request = complete(configured, Request(f"https://{url}", headers={"x-key": "k"}))
    assert request.url == f"https://{wanted}"
    assert bool(request.headers) is (url.split("/")[0] == wanted.split("/")[0])


def test_cookies_add_up(make_settings):
    overrides = {"a.x.com": {"cookies": {"b": 3}}, "x.com": {"headers": {"Cookie": "a=1; b=2"}}}
    configured = make_settings(extract={"domain_overrides": overrides})
    assert configured_credentials(configured, "https://a.x.com/") == {"cookie": "a=1; b=3"}


@pytest.mark.parametrize(
    ("pattern", "override", "cause"),
    [
        ("amazon.*", {"cookies": {"a": "secret"}}, "anyone can register"),
        ("x.[a-z]om", {"headers": {"a": "secret"}}, "anyone can register"),
        ("x.com, y.com", {}, "not a pattern"),
        ("x.com", {"cookies": {"a": "secret; b=2"}}, "semicolon"),
        ("x.com", {"headers": {"a": "secret\nb: 2"}}, "one line"),
        ("x.com", {"url_rewrite": "file:///etc"}, "host/path"),
        ("x.com", {"timeout": 500}, "timeout"),
        ("x.com", {"render": True}, "unknown key"),
    ],
)
def test_a_bad_override_stops_start_up(make_settings, pattern, override, cause):
    with pytest.raises(SettingsError, match=cause) as caught:
        make_settings(extract={"domain_overrides": {pattern: override}})
    assert "secret" not in str(caught.value)


async def test_credentials_and_a_robots_exception_do_not_follow_a_redirect_out(make_web, site, make_site):
    other = make_site()
    override = {"respect_robots": False, "headers": {"X-Key": "k"}, "cookies": {"a": "1"}}
    web = make_web(extract={"domain_overrides": {f"127.0.0.1:{site.port}": override}})
    for server in (site, other):
        server.serve("/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    await web.fetch(site.serve("/private", status=302, headers={"location": other.serve("/open", "<p>Open")}))
    assert site.hits("/private")[0].headers.items() >= {"x-key": "k", "cookie": "a=1"}.items()
    assert not {"x-key", "cookie"} & set(other.hits("/open")[0].headers)
    with pytest.raises(PolicyError, match="robots"):
        await web.fetch(site.serve("/out", status=302, headers={"location": f"{other.url}/private"}))


def test_an_extract_timeout_that_is_set_covers_the_download(make_settings):
    def timeout(asked=None, **sections):
        return complete(make_settings(**sections), Request("https://x.com/", timeout=asked)).timeout

    assert timeout() is None
    assert timeout(extract={"timeout": 60}) == 60
    assert timeout(5, extract={"timeout": 60}) == 5
    assert timeout(extract={"timeout": 60}, network={"timeout": 9}) is None
