import pytest

from markfetch import BlockedError
from markfetch.testing import FakeBrowser

URL = "https://www.amazon.com/Kettle/dp/B000000001"
OTHER_PRODUCT = '<div id="sims"><span class="a-price"><span class="a-offscreen">$1.00</span></span></div>'
CAPTCHA = (
    '<title>Amazon.com</title><form method="get" action="/errors/validateCaptcha"><button>Continue</button></form>'
)


def price(text, attributes=""):
    return f'<span class="a-price" {attributes}><span class="a-offscreen">{text}</span><span>{text}</span></span>'


def page(offer=""):
    return f"""{OTHER_PRODUCT}<span id="productTitle"> Kettle </span>{offer}
    <span id="acrPopover" title="4.5 out of 5 stars"></span><span id="acrCustomerReviewText">(12)</span>
    <div id="feature-bullets"><ul><li>Boils *fast*</li><li class="aok-hidden">Make sure this fits</li></ul></div>
    <div id="prodDetails"><table><tr><th>Volume</th><td>&lrm;1.7 l</td></tr></table></div>
    <div id="productDescription"><p>Made of steel.</p></div>"""


def core(inner):
    return f'<div id="corePrice_feature_div">{inner}</div>'


def row(name, caption, text, seller):
    return (
        f'<div id="{name}" data-a-accordion-row-name="{name}"><h5>{caption}</h5>{core(price(text))}'
        f'<a id="sellerProfileTriggerId">{seller}</a><div id="availability">In Stock</div></div>'
    )


def parts(*pieces):
    spans = "".join(f'<span class="a-price-{name}">{text}</span>' for name, text in pieces)
    return f'<span class="a-price priceToPay"><span class="a-offscreen"> </span><span>{spans}</span></span>'


@pytest.fixture
def serve(kit):
    return lambda html, url=URL, **reply: kit.serve(url, html, **reply)


async def test_the_price_is_the_one_that_anyone_pays(web_with):
    offers = (
        f'<div id="apex_desktop"><div id="apex_desktop_primeSavingsUpsellAccordionRow">{price("$15.00")}'
        f'<span class="basisPrice">{price("$25.00", "data-a-strike=true")}</span></div></div>'
        + row("primeSavingsUpsellAccordionRow", "Prime price", "$15.00", "Members")
        + row("usedAccordionRow", "Used", "$9.00", "Attic")
        + row("newAccordionRow", "Regular", "$20.00", "Acme")
    )
    document = web_with("amazon").extract(page(offers), URL)
    assert document.markdown == (
        "# Kettle\n\n- Price: $20.00\n- List price: $25.00\n- Other offers: Prime price $15.00; Used $9.00\n"
        "- Stock: In Stock\n- Seller: Acme\n- Rating: 4.5 out of 5 stars (12)\n\n## Features\n\n- Boils \\*fast\\*\n\n"
        "## Details\n\n| Detail | Value |\n| --- | --- |\n| Volume | 1.7 l |\n\n## Description\n\nMade of steel."
    )
    assert (document.extra["price"], document.extra["asin"]) == ("$20.00", "B000000001")


@pytest.mark.parametrize(
    ("host", "markup", "expected"),
    [
        ("amazon.de", parts(("whole", "1.299,"), ("fraction", "00"), ("symbol", "€")), "1.299,00 €"),
        ("amazon.co.jp", parts(("symbol", "￥"), ("whole", "1,980")), "￥1,980"),
        ("amazon.in", parts(("symbol", "₹"), ("whole", "1,499.")), "₹1,499"),
        ("amazon.com.br", parts(("symbol", "R$"), ("whole", "89,"), ("fraction", "90")), "R$89,90"),
        ("amazon.co.uk", price("£30.00", "data-a-strike=true") + price("£20.00"), "£20.00"),
        ("amazon.ca", f'<span class="a-price-range">{price("$5.00")}{price("$9.00")}</span>', "$5.00 - $9.00"),
    ],
)
async def test_every_country(web_with, host, markup, expected):
    document = web_with("amazon").extract(page(core(markup)), f"https://www.{host}/gp/product/B000000001?th=1")
    assert document.extra["price"] == expected


@pytest.mark.parametrize(
    "url",
    ["https://amazon.example.org/dp/B000000001", "https://aws.amazon.com/dp/B000000001", "https://amazon.com/s?k=a"],
)
async def test_other_pages_are_left_alone(web_with, url):
    assert web_with("amazon").extract(page(), url).extraction_method == "native"


@pytest.mark.parametrize(
    ("static", "renders", "expected"),
    [(core(price("$20.00")), 0, "$20.00"), ("", 1, "$21.00"), ('<div id="outOfStock">Gone</div>', 0, None)],
)
async def test_a_browser_starts_only_for_a_missing_price(web_with, serve, static, renders, expected):
    serve(page(static))
    browser = FakeBrowser(page(core(price("$21.00"))))
    document = await web_with("amazon", browser).fetch(URL, respect_robots=False)
    assert (document.extra.get("price"), len(browser.requests), document.rendered) == (expected, renders, bool(renders))


async def test_without_a_browser_the_missing_price_is_said(web_with, serve):
    serve(page())
    document = await web_with("amazon").fetch(URL)
    assert "no price" in document.notes[0]
    assert "$1.00" not in document.markdown


async def test_it_outranks_a_configured_engine_and_follows_short_links(web_with, serve):
    target = serve(page(core(price("$20.00"))))
    serve("", "https://amzn.to/x", status=301, headers={"location": target})
    document = await web_with("amazon", extract={"engine": "native"}).fetch("https://amzn.to/x")
    assert (document.extraction_method, document.url) == ("amazon", URL)


async def test_the_captcha_is_a_block_that_a_browser_may_pass(web_with, serve):
    serve(CAPTCHA)
    with pytest.raises(BlockedError) as raised:
        await web_with("amazon").fetch(URL)
    assert raised.value.reason == "captcha"
    web = web_with("amazon", FakeBrowser(page(core(price("$21.00")))))
    assert (await web.fetch(URL, respect_robots=False)).extra["price"] == "$21.00"


async def test_an_unknown_layout_falls_to_the_generic_page(web_with, generic):
    assert "The amazon handler failed" in (await web_with("amazon").fetch(generic(URL))).notes[0]


@pytest.mark.parametrize(
    ("name", "facts", "text"),
    [
        ("product_2026", {"price": "$45.99", "seller": "Chen Ying Ke Ji"}, "Prime Member Price $35.99"),
        ("product_legacy", {"price": "$21.11", "list_price": "$34.95"}, "| Publisher | Pragmatic Bookshelf"),
    ],
)
async def test_recorded_products(web_with, recorded, name, facts, text):
    document = web_with("amazon").extract(recorded(f"amazon/{name}.html"), URL)
    assert document.extra.items() >= facts.items()
    assert text in document.markdown
    assert "double tap" not in document.markdown


@pytest.mark.parametrize("name", ["captcha", "error_page"])
async def test_recorded_walls(web_with, serve, recorded, name):
    serve(recorded(f"amazon/{name}.html"))
    with pytest.raises(BlockedError):
        await web_with("amazon").fetch(URL)
