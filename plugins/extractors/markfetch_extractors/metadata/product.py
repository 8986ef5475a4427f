"""The price and availability of the one product that a page offers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from markfetch_extractors.metadata.declared import Declared, name_of, text_of, value_of
from markfetch_extractors.metadata.json_ld import Object, term
from markfetch_extractors.metadata.text import key, line, words
from markfetch_extractors.metadata.title import Title

# Most available first: a product is in stock if any of its variants is.
_AVAILABILITY = {
    "instock": "in stock",
    "limitedavailability": "limited availability",
    "onlineonly": "online only",
    "instoreonly": "in store only",
    "madetoorder": "made to order",
    "availablefororder": "available for order",
    "preorder": "pre-order",
    "presale": "pre-sale",
    "backorder": "back order",
    "reserved": "reserved",
    "outofstock": "out of stock",
    "oos": "out of stock",
    "soldout": "sold out",
    "discontinued": "discontinued",
}
_AMOUNT = re.compile(r"[0-9]++(?:[.,][0-9]++|[ '’\xa0\u202f][0-9]{3}(?![0-9]))*+")
_CURRENCY = re.compile(r"[A-Za-z]{3}|[$€£¥₹₩₽₺]")
_FORMER_PRICES = ("ListPrice", "StrikethroughPrice", "MSRP", "SRP")
_PRODUCT_SCOPE = "[itemtype$='/Product' i], [itemtype$='/ProductGroup' i]"
_MONEY = re.compile(r"(?:[$€£¥￥₹₩₽₺]|[A-Z]{3}|kr\.?)\s?#|#\s?(?:[$€£₽₺円元원]|[A-Z]{3}|kr|zł)")
_MAX_OFFERS = 200


@dataclass(frozen=True)
class Offer:
    """Every part is a number or a word from a fixed list, so none needs escaping."""

    low: Decimal | None = None
    high: Decimal | None = None
    currency: str = ""
    availability: str = ""

    @property
    def price(self) -> str:
        """Such as `19.90 EUR`, or `19.90 to 24.90 EUR` where variants differ."""
        amounts = dict.fromkeys(amount for amount in (self.low, self.high) if amount is not None)
        return f"{' to '.join(map(_written, amounts))} {self.currency}".strip() if amounts else ""

    def missing_from(self, markdown: str) -> str:
        facts = []
        if self.low is not None and not _shows(markdown, self.low):
            facts.append(f"Price: {self.price}.")
        if self.availability and not re.search(rf"(?<!not )(?<!back ){self.availability}\b", markdown.lower()):
            facts.append(f"Availability: {self.availability}.")
        return " ".join(facts)


def find_offer(declared: Declared, title: Title) -> Offer:
    """The first source with a price gives it, and likewise availability."""
    priced, availability = Offer(), ""
    for source in (_from_json_ld(declared, title), _from_meta(declared), _from_microdata(declared, title)):
        offer = _combined(list(source))
        priced = priced if priced.price else offer
        availability = availability or offer.availability
        if priced.price and availability:
            break
    return Offer(priced.low, priced.high, priced.currency, availability)


def _own_products(declared: Declared, title: Title) -> list[Object]:
    """The objects for this page's product, without related products and a listing's entries."""
    by_name: dict[str, list[Object]] = {}
    for product in declared.products:
        if product.get("offers") or product.get("hasVariant"):
            by_name.setdefault(name_of(product).lower(), []).append(product)
    if len(by_name) == 1 and declared.is_product:
        return by_name.popitem()[1]
    wanted = set(words(title.text))

    def likeness(name: str) -> float:
        said = set(words(name))
        return len(said & wanted) / (len(said | wanted) or 1)

    best = max(by_name, key=likeness, default="")
    return by_name[best] if likeness(best) >= (0.75 if len(by_name) > 3 else 0.5) else []


def _from_json_ld(declared: Declared, title: Title) -> Iterator[Offer]:
    products = _own_products(declared, title)[:20]
    variants = [variant for product in products for variant in declared.resolve(product.get("hasVariant"))]
    everything = (offer for item in products + variants for offer in declared.resolve(item.get("offers")))
    offers = list(islice(everything, _MAX_OFFERS))
    offers += [inner for offer in offers[:2] for inner in declared.resolve(offer.get("offers"))]
    for offer in offers:
        availability = text_of(offer.get("availability"))
        priced = offer if offer.get("price") or offer.get("lowPrice") else _current_price(declared, offer)
        currency = text_of(priced.get("priceCurrency") or offer.get("priceCurrency"))
        for name in ("lowPrice", "highPrice") if priced.get("lowPrice") else ("price",):
            yield _offer(text_of(priced.get(name)), currency, availability)


def _current_price(declared: Declared, offer: Object) -> Object:
    specifications = declared.resolve(offer.get("priceSpecification"))
    return next((entry for entry in specifications if term(text_of(entry.get("priceType"))) not in _FORMER_PRICES), {})


def _from_meta(declared: Declared) -> Iterator[Offer]:
    yield _offer(
        declared.first("product:sale_price:amount", "product:price:amount", "og:price:amount"),
        declared.first("product:sale_price:currency", "product:price:currency", "og:price:currency"),
        declared.first("product:availability", "og:availability"),
    )


def _from_microdata(declared: Declared, title: Title) -> Iterator[Offer]:
    product = title.heading.closest(_PRODUCT_SCOPE) if title.heading else None
    if product is None and declared.is_product:
        scopes = declared.page.tree.select(_PRODUCT_SCOPE)
        product = scopes[0] if len(scopes) == 1 else None
    if product is None:
        return

    def own(selector: str) -> str:
        found = (element for element in product.select(selector)[:20] if element.closest(_PRODUCT_SCOPE) == product)
        element = next(found, None)
        return line(element.attr("href")) or value_of(element) if element else ""

    currency, availability = own("[itemprop=priceCurrency]"), own("[itemprop=availability]")
    for price in (own("[itemprop=price], [itemprop=lowPrice]"), own("[itemprop=highPrice]")):
        yield _offer(price, currency, availability)


def _offer(price: str, currency: str, availability: str) -> Offer:
    amount = _amount(price)
    if not currency and (sign := re.search("[$€£¥₹₩₽₺]", price)):
        currency = sign[0]
    currency = currency.upper() if _CURRENCY.fullmatch(currency) else ""
    return Offer(amount, amount, currency, _AVAILABILITY.get(key(term(availability)), ""))


def _combined(offers: list[Offer]) -> Offer:
    currency = next((offer.currency for offer in offers if offer.low), "")
    amounts = [offer.low for offer in offers if offer.low and offer.currency == currency]
    states = {offer.availability for offer in offers}
    availability = next((state for state in _AVAILABILITY.values() if state in states), "")
    return Offer(min(amounts, default=None), max(amounts, default=None), currency, availability)


def _amount(text: str) -> Decimal | None:
    """Reads `1299.00`, `1,299.00` and `1.299,00`. Zero is what shops write for "no price"."""
    numbers = _AMOUNT.findall(text)
    if len(numbers) != 1 or len(numbers[0]) > 24 or text.startswith("-"):
        return None
    *groups, last = re.split(r"[.,]", re.sub(r"[^\d.,]", "", numbers[0]))
    marks = re.findall(r"[.,]", numbers[0])
    # The vocabularies prescribe a decimal point, so a lone point is one; a comma before three digits is not.
    grouped = len(last) == 3 and len(set(marks)) == 1 and marks != ["."]
    whole = "".join(groups)
    return Decimal(whole + last if grouped or not groups else f"{whole}.{last}") or None


def _written(amount: Decimal) -> str:
    # `25.000` may well mean thousands, so it stays as the shop wrote it.
    if amount.as_tuple().exponent == -3 and amount < 1000:
        return f"{amount:f}"
    if amount == amount.to_integral_value():
        return f"{amount:.0f}"
    return f"{amount:.2f}" if amount >= 1 or amount == round(amount, 2) else f"{amount.normalize():f}"


def _shows(markdown: str, amount: Decimal) -> bool:
    """Whether the amount stands in the text as a price, in any common notation."""
    whole, _, cents = _written(amount).partition(".")
    digits = r"[,.'’\s]?".join(f"{int(whole):,}".split(","))
    for number in re.finditer(rf"{digits}(?:[.,](\d+|-))?(?!\d)", markdown):
        before, after = markdown[max(number.start() - 5, 0) : number.start()], markdown[number.end() : number.end() + 5]
        fraction = number[1] or ""
        same = fraction.rstrip("0-") == cents.rstrip("0") and len(fraction) <= max(len(cents), 2)
        if same and not re.search(r"\d[.,]?$", before) and (len(fraction) > 1 or _MONEY.search(f"{before}#{after}")):
            return True
    return False
