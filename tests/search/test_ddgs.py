"""The real ddgs engines and their native client, against a loopback server."""

import json
import threading
from urllib.parse import parse_qs, quote, urlsplit

import pytest

from markfetch import BlockedError, FetchError

DUCK, START, YAHOO = "/html.duckduckgo.com/html/", "/www.startpage.com/sp/search", "/search.yahoo.com/search"
NO_RESULTS = '<div class="no-results">No results.</div>'
CHALLENGE = '<form id="challenge-form"><div class="anomaly-modal__title">Select the ducks</div></form>'


def duck_page(urls, title="Title"):
    return "".join(
        f'<div class="result__body"><h2>{title}</h2>'
        f'<a href="//duckduckgo.com/l/?uddg={quote(url, safe="")}&amp;rut=1">Snippet</a></div>'
        for url in urls
    )


def start_page(urls):
    return "".join(f'<div class="result css-1"><a href="{url}"><h2>Title</h2></a><p>Snippet</p></div>' for url in urls)


def yahoo_page(urls):
    return "".join(
        f'<div><div class="compTitle"><a href="https://r.search.yahoo.com/RU={quote(url, safe="")}/RK=2"><h3>Title</h3>'
        "</a></div><div>Snippet</div></div>"
        for url in urls
    )


def urls(name, count=10):
    return [f"https://{name}.example/{n}" for n in range(count)]


def sent(seen):
    return {name: values[0] for name, values in parse_qs(seen.body.decode() or urlsplit(seen.target).query).items()}


class Routes(dict):
    """Yahoo's path has random parameters after a semicolon."""

    def get(self, path):
        return super().get(path.partition(";")[0])


@pytest.fixture
def web_with(make_web, site, monkeypatch):
    site.routes = Routes()
    site.serve("/www.startpage.com/", '<form id="search"><input name="sc" value="token"></form>')
    monkeypatch.setattr("markfetch_search.ddgs.PATIENCE", 20)  # So that a loaded machine asks no second engine.

    def make(ddgs=None, **sections):
        return make_web(["ddgs"], ddgs={"base_url": site.url, **(ddgs or {})}, **sections)

    return make


def test_the_suite_stops_the_native_client_short_of_a_real_host():
    import primp

    # Were the guard missing, this would not be our class, and nothing would be sent.
    client = primp.Client()
    assert type(client).__name__ == "LoopbackClient"
    with pytest.raises(pytest.fail.Exception, match="only loopback"):
        client.request("GET", "no-scheme-and-no-host")


async def test_by_default_the_suite_aims_ddgs_at_its_own_closed_port(make_web):
    with pytest.raises(FetchError, match=r"duckduckgo \(no connection\)"):
        await make_web(["ddgs"]).search("a")


async def test_a_recorded_page(web_with, site, recorded):
    site.serve(DUCK, recorded("duckduckgo/results_2025.html"))
    answer = await web_with().search("a")
    assert (answer.backend, answer.engines, len(answer)) == ("ddgs", ("duckduckgo",), 10)
    assert all(hit.title and hit.snippet and "duckduckgo" not in hit.domain for hit in answer)
    assert len(site.seen) == 1


async def test_a_recorded_script_shell_is_not_taken_for_no_results(web_with, site, recorded):
    site.serve(DUCK, recorded("duckduckgo/js_shell_no_results.html"))
    with pytest.raises(FetchError, match="a page without results"):
        await web_with().search("a", engines="ddg")


async def test_addresses_and_titles_arrive_undamaged_and_adverts_do_not(web_with, site):
    url = "https://example.com/a%2Fb?x=1&y=c%26d"
    site.serve(DUCK, duck_page(["https://duckduckgo.com/y.js?ad=1", url], "vector&lt;int&gt;"))
    site.serve(YAHOO, yahoo_page([url]))
    web = web_with()
    assert [(hit.title, hit.url) for hit in await web.search("a", engines="duckduckgo")] == [("vector<int>", url)]
    assert [hit.url for hit in await web.search("a", engines="yahoo")] == [url]


@pytest.mark.parametrize(
    ("language", "duck", "start"),
    [("de", "de-de", "de_DE"), ("en", "us-en", "en_US"), ("pt-BR", "br-pt", "pt_BR"), ("ja", "jp-jp", "ja_JP")],
)
async def test_filters_are_mapped(web_with, site, language, duck, start):
    site.serve(DUCK, duck_page(urls("duck")))
    site.serve(START, start_page(urls("start")))
    answer = await web_with().search("a", language=language, time_range="week", safesearch=2, engines="ddg,google")
    assert sent(site.hits(DUCK)[0]) == {"q": "a", "l": duck, "kl": duck, "df": "w", "kp": "1"}
    assert sent(site.hits(START)[0]).items() >= {"qsr": start, "with_date": "w", "qadf": "heavy"}.items()
    assert {answer[0].domain, answer[1].domain} == {"duck.example", "start.example"}


async def test_an_engine_that_cannot_filter_is_left_out_or_owned_up_to(web_with, site):
    site.serve(YAHOO, yahoo_page(urls("yahoo")))
    web = web_with()
    with pytest.raises(FetchError):
        await web.search("a", safesearch=2)
    assert not [seen for seen in site.seen if "yahoo" in seen.target or "wikipedia" in seen.target]
    assert (await web.search("a", language="de")).notes == ("yahoo does not apply language.",)


async def test_a_blocked_engine_is_replaced_and_rested(web_with, site):
    site.serve(DUCK, CHALLENGE, status=202)
    site.serve(START, start_page(urls("start")))
    web = web_with()
    answer = await web.search("a")
    assert (answer.engines, answer.unresponsive) == (("startpage",), {"duckduckgo": "a CAPTCHA"})
    assert (await web.search("b")).unresponsive == {"duckduckgo": "resting after a CAPTCHA"}
    assert len(site.hits(DUCK)) == 1


async def test_blocked_is_not_no_results(web_with, site):
    site.serve(DUCK, CHALLENGE)
    site.serve(START, "", status=429)
    site.serve(YAHOO, "", status=403)
    site.serve("/en.wikipedia.org/w/api.php", '["a", [], [], []]')
    with pytest.raises(BlockedError, match=r"duckduckgo \(a CAPTCHA\), startpage \(HTTP 429\).*Do not retry"):
        await web_with().search("a")


async def test_no_results_is_not_blocked_even_for_a_query_about_captchas(web_with, site):
    site.serve(DUCK, f'<input value="captcha anomaly-modal">{NO_RESULTS}')
    answer = await web_with().search("captcha anomaly-modal")
    assert not answer.hits
    assert "duckduckgo" not in answer.unresponsive


async def test_wikipedia_is_the_last_resort(web_with, site):
    def api(handler):
        titles = ["a", ["Octopus"], [""], ["https://en.wikipedia.org/wiki/Octopus"]]
        extract = {"query": {"pages": {"1": {"extract": "A mollusc."}}}}
        handler.reply(json.dumps(titles if "opensearch" in handler.path else extract))

    site.handle("/en.wikipedia.org/w/api.php", api)
    answer = await web_with().search("octopus")
    assert [hit.snippet for hit in answer] == ["A mollusc."]
    assert "Wikipedia alone" in answer.notes[0]


async def test_paging_up_to_count(web_with, site):
    site.handle(DUCK, lambda handler: handler.reply(duck_page(urls("p" + sent(handler.seen).get("s", "0")))))
    answer = await web_with().search("a", count=30, engines="duckduckgo")
    assert [answer[n].domain for n in (0, 10, 29)] == ["p0.example", "p10.example", "p25.example"]


async def test_a_slow_engine_gets_company_and_the_deadline_is_total(web_with, site, monkeypatch, skip_ahead):
    monkeypatch.setattr("markfetch.search.backends.GRACE", 600)
    monkeypatch.setattr("markfetch_search.ddgs.PATIENCE", 0.1)
    release = threading.Event()
    site.handle(DUCK, lambda handler: release.wait(60))
    site.serve(START, start_page(urls("start")))
    try:
        assert "startpage" in (await web_with().search("a")).engines
        site.handle(DUCK, lambda handler: (skip_ahead(30), release.wait(60)))
        with pytest.raises(FetchError, match=r"duckduckgo \(timeout\)"):
            await web_with(search={"timeout": 30}).search("a", engines="ddg")
    finally:
        release.set()


async def test_news_and_malformed_news(web_with, site):
    site.serve("/duckduckgo.com", 'vqd="4-1"')
    story = {"date": 1700000000, "title": "News", "excerpt": "It happened.", "url": "https://news.example/a"}
    site.serve("/duckduckgo.com/news.js", json.dumps({"results": [story]}))
    web = web_with()
    answer = await web.search("a", categories="news,images", engines="ddg,altavista")
    assert "| 2023-11-14 · It happened. |" in str(answer)
    assert "unknown engines: altavista" in answer.notes[0]
    assert "Ignored categories: images" in answer.notes[1]
    site.serve("/duckduckgo.com/news.js", "{broken")
    with pytest.raises(FetchError, match="cannot be read"):
        await web.search("b", categories="news", engines="ddg")


async def test_the_configured_proxy_is_used(web_with, site, make_site):
    proxy = make_site()
    proxy.serve(site.url + DUCK, duck_page(urls("proxied")))
    answer = await web_with(network={"proxy": proxy.url}).search("a")
    assert answer[0].domain == "proxied.example"
    assert not site.seen


async def test_strict_mode_does_not_pose_as_a_browser(web_with, site):
    site.serve(DUCK, duck_page(urls("duck")))
    await web_with(policy={"compliance_mode": "strict"}).search("a")
    assert site.seen[0].headers["user-agent"].startswith("markfetch/")
