"""What a render waits for, and what it returns."""

import asyncio
import ssl
import threading
from contextlib import suppress
from unittest.mock import AsyncMock

import pytest
import trustme
import turbohtml

from chromium import SHELL, TEXT, scripted
from markfetch import BlockedError, FetchError, InvalidRequestError, PolicyError, StatusError, TooLargeError
from markfetch_browsers.engines.local import Playwright

MENU = "<nav>" + "<a href=/x>One of the many entries in a long menu</a>" * 20 + "</nav>"
CHALLENGE = "<title>Just a moment...</title><script>window._cf_chl_opt = {}; %s</script>"


async def test_a_shell_is_rendered_without_images_fonts_or_media(browse, site):
    extras = (
        "<style>@font-face{font-family:f;src:url(/f.woff)}p{font-family:f}</style><img src=/i.png><video src=/v.mp4>"
    )
    document = await browse().fetch(site.serve("/", SHELL + extras))
    assert TEXT.strip() in document.markdown
    assert document.fields()["rendered"] is True
    assert not document.notes
    assert {seen.path for seen in site.seen} <= {"/", "/robots.txt", "/favicon.ico"}


@pytest.mark.parametrize(
    "code",
    [
        "fetch('/data').then(r => r.text()).then(show)",
        "setTimeout(() => show(text), 700)",
        "show(text); setInterval(() => { fetch('/data'); clock.textContent = Date.now() }, 100)",
        "show(text); fetch('/never')",
    ],
    ids=["slow data", "timer", "polling and a clock", "long poll"],
)
async def test_it_waits_for_the_text_and_not_for_the_network(browse, site, code):
    site.serve("/data", TEXT, delay=0.5)
    site.serve("/never", delay=100)
    script = f"<script>const text = '{TEXT}', show = t => m.append(t); {code}</script>"
    page = f"{MENU}<main id=m></main><i id=clock></i>{script}"
    async with asyncio.timeout(90):  # A render that waited for the network would hang.
        document = await browse(browser={"network_idle_timeout": 600}).fetch(site.serve("/", page), timeout=120)
    assert TEXT.strip() in document.markdown
    assert not document.notes


async def test_network_idle_timeout_ends_the_wait_and_says_so(browse, site):
    site.serve("/never", delay=100)
    web = browse(extract={"domain_overrides": {"127.0.0.1": {"network_idle_timeout": 0.3}}})
    document = await web.fetch(site.serve("/", "<p>Loading…</p><script>fetch('/never')</script>"), force_render=True)
    assert "still loading" in document.notes[0]


async def test_computed_styles_decide_what_is_hidden(browse, render, site):
    hidden = {
        "none": "display:none",
        "invisible": "visibility:hidden",
        "clear": "opacity:0",
        "away": "position:absolute;left:-9999px",
        "tiny": "font-size:0",
        "white": "color:#fff",
        "shut": "height:0;overflow:hidden",
        "clipped": "position:absolute;clip:rect(0,0,0,0)",
    }
    shown = {
        "fading": "opacity:0;transition:opacity 1s",
        "dark": "color:#fff;background:#000",
        "unhidden": "display:block",
    }
    rules = "".join(f".{name}{{{rule}}}" for name, rule in (hidden | shown).items())
    body = "".join(f"<p class={name} {'hidden' * (name == 'unhidden')}>is-{name}</p>" for name in hidden | shown)
    body += "<div class=invisible>is-parent <b style='visibility:visible'>is-child</b></div>"
    body += "<svg width=2000 height=90></svg><p style='color:#fff;margin-top:-60px'>is-caption</p>"
    body += "<div class=tiny><span style='font-size:16px'>is-resized</span></div>"
    body += "<div class=none role=tabpanel id=second>is-panel</div><pre>\n\n  a &lt; b</pre>"
    body += "<script>getComputedStyle = () => document.body.style</script>"  # The page cannot lie about them.
    url, web = site.serve("/", f"<style>{rules}</style><article><p>{TEXT}</p>{body}</article>"), browse()

    page = turbohtml.parse((await render(web, url)).text)
    assert page.select_one("#second[role=tabpanel]").attr("style") == "display:none"
    assert page.select_one("pre").text == "\n  a < b"
    visible = {word[3:] for word in page.remove("[style='display:none'], [hidden]").to_text().split() if "is-" in word}
    assert visible == {*shown, "child", "resized", "caption"}

    markdown = (await web.fetch(url, force_render=True, extract_main=False)).markdown
    assert {word[3:] for word in markdown.replace("*", "").split() if "is-" in word} == {*visible, "panel"}


async def test_open_shadow_roots_are_flattened_in_order(browse, site):
    code = """const root = card.attachShadow({mode: 'open'});
        root.innerHTML = '<h2>First</h2><slot name=a></slot><p id=deep>Third</p><slot name=b><p>Fourth</p></slot>'"""
    body = "<x-card id=card><p>Unslotted</p><p slot=a>Second</p></x-card>"
    document = await browse().fetch(site.serve("/", scripted(code, body)), wait_for="#deep", extract_main=False)
    assert document.markdown.split()[-5:] == ["##", "First", "Second", "Third", "Fourth"]


@pytest.mark.parametrize("wait_for", ["#late", "1.2"])
async def test_wait_for_takes_a_selector_or_seconds(browse, site, wait_for):
    code = "setTimeout(() => document.querySelector('p').insertAdjacentHTML('beforeend', '<i id=late>Late</i>'), 900)"
    assert "Late" in (await browse().fetch(site.serve("/", scripted(code)), wait_for=wait_for)).markdown


async def test_wait_for_that_cannot_match(browse, site):
    url, web = site.serve("/", scripted("")), browse()
    with pytest.raises(InvalidRequestError, match="wait_for"):
        await web.fetch(url, wait_for="p[")
    document = await web.fetch(url, wait_for="#absent", timeout=6)
    assert "moon" in document.markdown
    assert "Nothing matched wait_for" in document.notes[0]


@pytest.mark.parametrize(("browser", "options", "loaded"), [({}, {"scroll": True}, 3), ({"scroll_steps": 1}, {}, 1)])
async def test_scrolling_loads_lazy_content(browse, site, browser, options, loaded):
    code = """let n = 0; new IntersectionObserver(([entry]) => { if (entry.isIntersecting && n < 3)
        end.insertAdjacentHTML('beforebegin', `<p style="height:3000px">Batch ${++n} of the readers' comments</p>`)
        }).observe(end)"""
    url = site.serve("/", scripted(code, "<div style='height:3000px'></div><hr id=end>"))
    document = await browse(browser=browser).fetch(url, force_render=True, extract_main=False, **options)
    assert document.markdown.count("Batch") == loaded


async def test_script_redirects_and_hash_routes(browse, site):
    site.serve("/app", f"<div id=app></div><script>app.innerHTML = `<p>${{location.hash}} {TEXT}`</script>")
    url = site.serve("/", "<script>location = '/app' + location.hash</script>")
    document = await browse().fetch(url + "#/tides")
    assert document.url == f"{site.url}/app#/tides"
    assert "/tides The moon" in document.markdown


async def test_robots_txt_covers_where_the_browser_is_led(browse, site):
    site.serve("/robots.txt", "User-agent: *\nDisallow: /private", type="text/plain")
    with pytest.raises(PolicyError, match=r"robots\.txt"):
        await browse().fetch(site.serve("/", "<script>location = '/private'</script>"))
    assert not site.hits("/private")


@pytest.mark.parametrize(
    ("reply", "wanted"),
    [({"body": SHELL}, "The moon"), ({"body": '{"tide": "high"}', "type": "application/json"}, '"tide"')],
)
async def test_a_challenge_is_waited_out(browse, site, reply, wanted):
    def route(handler):
        if "pass=1" in handler.seen.headers.get("cookie", ""):
            handler.reply(**reply)
        else:
            code = "setTimeout(() => { document.cookie = 'pass=1'; location.reload() }, 600)"
            handler.reply(CHALLENGE % code, status=403, headers={"cf-mitigated": "challenge"})

    web = browse(browser={"network_idle_timeout": 0.2, "challenge_timeout": 60})
    assert wanted in (await web.fetch(site.handle("/", route))).markdown


async def test_a_wall_that_stays_is_an_error(browse, site):
    web = browse(browser={"network_idle_timeout": 0.2, "challenge_timeout": 0.3})
    with pytest.raises(BlockedError, match="browser did not get through") as caught:
        await web.fetch(site.serve("/", CHALLENGE % ""))
    assert caught.value.reason == "cloudflare"


@pytest.mark.parametrize(
    ("page", "browser", "calls"),
    [(SHELL, {}, 0), (SHELL, {"solve_cloudflare": True}, 1), (CHALLENGE % "", {"fallback_solver": False}, 0)],
    ids=["clean page", "always", "never"],
)
async def test_when_a_solver_is_called(browse, render, site, monkeypatch, page, browser, calls):
    monkeypatch.setattr(Playwright, "has_solver", True)
    monkeypatch.setattr(Playwright, "solve_cloudflare", solver := AsyncMock())
    with suppress(BlockedError):
        await render(browse(browser=browser), site.serve("/", page), challenge_timeout=0, network_idle_timeout=0.1)
    assert solver.await_count == calls


async def test_a_page_survives_dialogs_downloads_and_links_to_apps(browse, site):
    site.serve("/nothing", status=204)
    site.serve("/file", "data", headers={"content-disposition": "attachment"})
    code = (
        "alert(1); ['/nothing', '/file', 'an-app://open'].forEach((to, n) => setTimeout(() => location = to, 150 * n))"
    )
    assert "The moon" in (await browse().fetch(site.serve("/", scripted(code)), wait_for="0.5")).markdown


async def test_an_error_status_stays_an_error(browse, site):
    with pytest.raises(StatusError, match="403"):
        await browse().fetch(site.serve("/", "", status=403))
    assert len(site.hits("/")) == 2


async def test_a_page_that_hangs_costs_only_its_own_render(browse, site):
    web = browse()
    with pytest.raises(FetchError, match="within 1 seconds"):
        await web.fetch(site.serve("/spin", "<script>for (;;);</script>"), force_render=True, timeout=1)
    assert (await web.fetch(site.serve("/", SHELL))).rendered


async def test_half_a_page_is_not_passed_off_as_whole(browse, site):
    done = threading.Event()

    def route(handler):
        handler.reply(scripted("") + " " * 2000, headers={"content-length": 99999})
        done.wait(60)

    with pytest.raises(FetchError, match="did not finish"):
        await browse().fetch(site.handle("/", route), force_render=True, timeout=2)
    done.set()


@pytest.mark.parametrize(
    "code", ["document.body.append('x'.repeat(30000))", "fetch('/big').then(r => r.text()).then(t => t.length)"]
)
async def test_size_limits(browse, site, code):
    site.serve("/big", "x" * 500_000)
    with pytest.raises(TooLargeError, match="max_response_bytes"):
        await browse(extract={"max_response_bytes": 20_000}).fetch(site.serve("/", scripted(code)), force_render=True)


async def test_an_untrusted_certificate_is_refused(browse, make_site):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with pytest.raises(FetchError, match="does not trust the certificate"):
        await browse().fetch(make_site(tls=tls).serve("/", SHELL), force_render=True, respect_robots=False)
