"""Wall detection. The pages written here are synthetic; the recorded ones are real."""

import pytest

from chromium import TEXT
from markfetch import Response
from markfetch_browsers.walls import detect_block

WALLS = [
    ("cloudflare", "<title>Un instant…</title><script>window._cf_chl_opt={}</script>"),
    ("cloudflare", "<div id=cf-error-details><h1><span>Error</span> <span>1020</span></h1>Access denied</div>"),
    ("perimeterx", "<h1>Before we continue</h1><div id=px-captcha></div>Press &amp; Hold"),
    ("akamai", "<TITLE>Access Denied</TITLE><H1>Access Denied</H1>Reference&#32;&#35;18&#46;7c3a1002&#46;17"),
    ("akamai", "<div id=sec-if-cpt-container></div>"),
    ("datadome", "<script>var dd={'rt':'c','host':'geo.captcha-delivery.com'}</script>"),
    ("imperva", "<iframe src='/_Incapsula_Resource?CWUDNSAI=9'>Request unsuccessful.</iframe>"),
    ("imperva", "<head><script src='/_Incapsula_Resource?SWJIYLWA=5'></script></head><body></body>"),
    ("imperva", "<title>Pardon Our Interruption</title><p>Something made us think you were a bot."),
    ("aws-waf", "<script>window.gokuProps = {}</script><div id=challenge-container></div>"),
    ("ddos-guard", "<title>DDoS-Guard</title><script src=/.well-known/ddos-guard/js-challenge/index.js></script>"),
    (
        "anubis",
        "<title>Dein Browser wird geprüft!</title><script id=anubis_challenge type=application/json>{}</script>",
    ),
    ("vercel", "<title>Vercel Security Checkpoint</title><p>We're verifying your browser"),
    ("captcha", "<p>Bitte bestätigen.</p><form><div class=h-captcha></div></form>"),
    ("bot-check", "<title>Human verification</title><p>Please verify you are a human."),
]


def reason(body, status=200, **headers):
    block = detect_block(Response.from_text("https://example.com/", body, status=status, headers=headers))
    return block and block.reason


@pytest.mark.parametrize("status", [200, 403, 503])
@pytest.mark.parametrize(("vendor", "page"), WALLS)
def test_each_wall_at_any_status(vendor, page, status):
    assert reason(page, status) == vendor


@pytest.mark.parametrize(("_vendor", "page"), WALLS)
def test_the_same_signs_on_a_page_with_content_are_no_wall(_vendor, page):
    assert reason(f"{page}<article>{TEXT * 8}</article>") is None


@pytest.mark.parametrize(
    ("vendor", "status", "headers"),
    [
        ("cloudflare", 403, {"cf-mitigated": "challenge"}),
        ("aws-waf", 202, {"x-amzn-waf-action": "challenge"}),
        ("vercel", 429, {"x-vercel-mitigated": "challenge"}),
        ("datadome", 403, {"x-dd-b": "1"}),
        (None, 403, {"server": "cloudflare", "cf-ray": "1", "x-datadome": "protected", "x-iinfo": "1"}),
    ],
)
def test_headers_alone(vendor, status, headers):
    assert reason("", status, **headers) == vendor


@pytest.mark.parametrize(
    ("page", "status"),
    [
        ("<form><input name=u><input type=password><div class=g-recaptcha></div></form>", 200),
        ("<h1>Write to us</h1><form><textarea name=m></textarea><div class=cf-turnstile></div></form>", 200),
        ("<title>Notes</title><p>Look for <code>_cf_chl_opt</code> or <code>#px-captcha</code> in the page.", 200),
        ("<title>Access Denied</title><p>Ask your administrator.", 403),
        (
            "<title>CAPTCHA - Glossary</title><p>A test that tells people from programs.</p><script src=a.js></script>",
            200,
        ),
        ("<div id=cf-error-details><h1>Connection timed out</h1> Error code 522</div>", 522),
        ("<h1>Not found</h1><div class=g-recaptcha></div>", 404),
        ("<div id=root></div><script src='/_Incapsula_Resource?SWJIYLWA=5'></script>", 200),
        ("<div id=root></div><script src=/cdn-cgi/challenge-platform/scripts/jsd/main.js></script>", 200),
        (
            "<p>Six metres</p><iframe src='/recaptcha/anchor?size=invisible'></iframe>",
            200,
        ),
    ],
)
def test_short_pages_that_are_not_walls(page, status):
    assert reason(page, status) is None


@pytest.mark.parametrize(("folder", "blocked"), [("botwalls", True), ("not_botwalls", False)])
def test_recorded_pages_as_a_bare_200(shared, folder, blocked):
    pages = sorted((shared / "recorded" / folder).glob("*.html"))
    assert pages
    for page in pages:
        assert bool(detect_block(Response("https://example.com/", page.read_bytes()))) is blocked, page.name
