import pytest

CLOCK = "<h1>Tide clock</h1>"


def product(offers, name="Tide clock"):
    return {"@type": "Product", "name": name, "offers": offers}


def offer(price, availability="https://schema.org/InStock", currency="EUR"):
    return {"price": price, "priceCurrency": currency, "availability": availability}


@pytest.mark.parametrize(
    ("written", "price"),
    [
        (19.9, "19.90 EUR"),
        (20, "20 EUR"),
        ("19,90", "19.90 EUR"),
        ("1,299", "1299 EUR"),
        ("€1,299.50", "1299.50 EUR"),
        ("1.299,50", "1299.50 EUR"),
        ("1 299,50", "1299.50 EUR"),
        ("1.299.000", "1299000 EUR"),
        ("25.000", "25.000 EUR"),
        (19.989999999, "19.99 EUR"),
        ("0.0025", "0.0025 EUR"),
        ("0.00", None),
        ("-1", None),
        ("call us", None),
        ("2 for 30", None),
        (True, None),
        ("9" * 100, None),
    ],
)
def test_prices(read, written, price):
    assert read(CLOCK, data=product(offer(written))).fields()["extra"].get("price") == price


@pytest.mark.parametrize(
    ("data", "price", "availability"),
    [
        (product([offer(30, "OutOfStock"), offer(20), offer(5, currency="GBP")]), "20 to 30 EUR", "in stock"),
        (product({"lowPrice": 20, "highPrice": 30, "priceCurrency": "EUR"}), "20 to 30 EUR", ""),
        ({"@type": "ProductGroup", "hasVariant": [product(offer(20, "PreOrder"))]}, "20 EUR", "pre-order"),
        (product({"priceSpecification": [offer(30) | {"priceType": "ListPrice"}, offer(20)]}), "20 EUR", ""),
        ([product({"@id": "#o"}), offer(20) | {"@id": "#o"}], "20 EUR", "in stock"),
        ([product(offer(5), "Spare battery"), product(offer(20))], "20 EUR", "in stock"),
        ([product(offer(5), name) for name in ("Barometer", "Compass", "Lamp", "Rope")], "", ""),
        ([{"@type": "Article"}, product(offer(5), "Compass")], "", ""),
    ],
)
def test_json_ld_offers(read, data, price, availability):
    found = read(CLOCK, data=data).offer
    assert (found.price, found.availability) == (price, availability)


def test_meta_tags(read):
    tags = {"product:price:amount": "20.00", "product:price:currency": "usd", "og:availability": "out of stock"}
    head = "".join(f'<meta property="{name}" content="{value}">' for name, value in tags.items())
    assert read(head=head).fields()["extra"] == {"price": "20 USD", "availability": "out of stock"}


def test_microdata_leaves_out_a_related_product(read):
    scope = '<div itemscope itemtype="https://schema.org/Product">'
    body = f"""{scope}{CLOCK}{scope}<b itemprop=price>$5.00</b></div>
        <div itemprop=offers itemscope itemtype="https://schema.org/Offer"><b itemprop=price>$19.90</b>
        <link itemprop=availability href="https://schema.org/SoldOut"></div></div>"""
    assert read(body).fields()["extra"] == {"price": "19.90 $", "availability": "sold out"}


@pytest.mark.parametrize(
    ("price", "markdown", "facts"),
    [
        (1299.5, "A clock.", "Price: 1299.50 EUR. Availability: in stock."),
        (1299.5, "1.299,50 € and In Stock", ""),
        (1299.5, "**€1,299.50**, tell me when it is back in stock", "Availability: in stock."),
        (19.9, "€119.90 or €19.99, in stock", "Price: 19.90 EUR."),
        (20, "20 cm wide, in stock", "Price: 20 EUR."),
        (20, "€20, in stock", ""),
        (20, "€20.50, in stock", "Price: 20 EUR."),
    ],
)
def test_only_missing_facts_are_added(read, price, markdown, facts):
    assert read(CLOCK, data=product(offer(price))).missing_facts(markdown) == facts


def test_facts_carry_none_of_the_pages_own_text(read):
    data = product(offer("[20](https://example.org)", availability="# Buy\n<b>now</b>", currency="*x*"))
    assert read(CLOCK, data=data).missing_facts("") == "Price: 20."


def test_a_page_without_a_product_has_no_facts(read):
    found = read(CLOCK)
    assert (found.fields()["extra"], found.missing_facts("")) == ({}, "")
