"""The price and availability of the one product that a page offers."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from markfetch_extractors.metadata.declared import Declared, text_of, value_of
from markfetch_extractors.metadata.json_ld import Object, term
from markfetch_extractors.metadata.text import key, line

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
        if self.availability and not re.search(rf"\b{self.availability}\b", markdown, re.IGNORECASE):
            facts.append(f"Availability: {self.availability}.")
        return " ".join(facts)


def find_offer(declared: Declared) -> Offer:
    """The first source with a price gives it, and likewise availability."""
    priced, availability = Offer(), ""
    for source in (_from_json_ld, _from_meta, _from_microdata):
        offer = _combined(list(source(declared)))
        priced = priced if priced.price else offer
        availability = availability or offer.availability
        if priced.price and availability:
            break
    return Offer(priced.low, priced.high, priced.currency, availability)


def _from_json_ld(declared: Declared) -> Iterator[Offer]:
    if declared.is_writing or not declared.products:
        return
    product = declared.products[0]
    variants = [product, *declared.resolve(product.get("hasVariant"))]
    offers = [offer for variant in variants for offer in declared.resolve(variant.get("offers"))][:_MAX_OFFERS]
    offers += [inner for offer in offers[:2] for inner in declared.resolve(offer.get("offers"))]
    for offer in offers:
        availability = text_of(offer.get("availability"))
        priced = offer if offer.get("price") or offer.get("lowPrice") else _current_price(declared, offer)
        currency = text_of(priced.get("priceCurrency") or offer.get("priceCurrency"))
        amounts = [priced.get("price")] if priced.get("price") and not priced.get("lowPrice") else []
        for amount in amounts or (priced.get("lowPrice"), priced.get("highPrice")):
            yield _offer(str(amount) if isinstance(amount, int | float) else text_of(amount), currency, availability)


def _current_price(declared: Declared, offer: Object) -> Object:
    specifications = declared.resolve(offer.get("priceSpecification"))
    return next((entry for entry in specifications if term(text_of(entry.get("priceType"))) not in _FORMER_PRICES), {})


def _from_meta(declared: Declared) -> Iterator[Offer]:
    yield _offer(
        declared.first("product:sale_price:amount", "product:price:amount", "og:price:amount"),
        declared.first("product:sale_price:currency", "product:price:currency", "og:price:currency"),
        declared.first("product:availability", "og:availability"),
    )


def _from_microdata(declared: Declared) -> Iterator[Offer]:
    if not declared.is_product:
        return
    product = declared.page.tree.select_one("[itemtype$='/Product' i], [itemtype$='/ProductGroup' i]")
    if product is None:
        return
    values = []
    for selector in ("[itemprop=price], [itemprop=lowPrice]", "[itemprop=priceCurrency]", "[itemprop=availability]"):
        element = product.select_one(selector)
        values.append(line(element.attr("href")) or value_of(element) if element else "")
    yield _offer(*values)


def _offer(price: str, currency: str, availability: str) -> Offer:
    amount = _amount(price)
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
    if amount == amount.to_integral_value():
        return f"{amount:.0f}"
    return f"{amount:.2f}" if amount >= 1 or amount == round(amount, 2) else f"{amount.normalize():f}"


def _shows(markdown: str, amount: Decimal) -> bool:
    """Whether the amount stands in the text as a price, in any common notation."""
    whole, _, cents = _written(amount).partition(".")
    digits = r"[,.'’\s]?".join(f"{int(whole):,}".split(","))
    if cents:
        return bool(
            re.search(
                rf"(?<![\d.,]){digits}[.,]{cents}?(?!\d)"
                if cents[-1] == "0"
                else rf"(?<![\d.,]){digits}[.,]{cents}(?!\d)",
                markdown,
            )
        )
    money = r"(?:[$€£¥￥₹₩₽₺円元]|\b[A-Z]{3}\b|\bkr\b|zł)"
    return bool(
        re.search(rf"(?<![\d.,]){digits}(?:[.,](?:00(?!\d)|-)|\s?{money})|{money}\s?{digits}(?![.,]?\d)", markdown)
    )
