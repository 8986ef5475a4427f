"""The price, stock and seller on a product page. It goes by ids and classes, which are the same in every language."""

import re

from turbohtml import Document as Tree
from turbohtml import Element

from markfetch_sites.handling import text_in

_ROWS = "[data-a-accordion-row-name]"
_ORDINARY_ROW = "[data-a-accordion-row-name^=newAccordionRow]"
# Offers for Prime members, subscribers and buyers of used goods. Each repeats the ordinary offer's ids.
_CONDITIONAL = ", ".join(
    f"[id*={name}]" for name in ("primeSavingsUpsell", "snsAccordionRow", "usedAccordionRow", "usedOnlyBuybox")
)
_PRICE_BLOCKS = (
    "#corePrice_feature_div",
    "#corePriceDisplay_desktop_feature_div",
    "#corePrice_desktop",
    "#corePriceDisplay_mobile_feature_div",
    "#apex_desktop",
)
_PRICE = (
    ".a-price:not([data-a-strike=true], .basisPrice *, .pricePerUnit *, [class*=priceperunit], [class*=priceperunit] *)"
)
_PLAIN_PRICES = (
    "#priceblock_dealprice",
    "#priceblock_saleprice",
    "#priceblock_ourprice",
    "#price_inside_buybox",
    "#newBuyBoxPrice",
    "#kindle-price",
    "#buybox #price",
)
_LIST_PRICES = (
    ".basisPrice .a-offscreen",
    ".a-price[data-a-strike=true] .a-offscreen",
    ".priceBlockStrikePriceString",
    "#listPrice",
    ".a-text-strike",
)


def offer(tree: Tree) -> dict[str, str | bool]:
    """It removes the conditional offers from `tree`."""
    others = [
        f"{text_in(row, '.a-accordion-row .a-text-bold', '.accordion-caption', 'h5')} {price}".strip()
        for row in tree.select(f"{_ROWS}:not({_ORDINARY_ROW})")
        if (price := _price(row.select_one(_PRICE)))
    ]
    blocks = tree.select(", ".join((*_PRICE_BLOCKS, "#price", "#newPitchPriceWrapper_feature_div", "#buybox")))
    list_price = next(filter(None, (text_in(block, *_LIST_PRICES) for block in blocks)), "")
    tree.remove(_CONDITIONAL)
    row = tree.select_one(_ORDINARY_ROW)
    price = _ordinary_price(tree, row)

    def fact(*selectors: str) -> str:
        return text_in(row, *selectors) or text_in(tree, *selectors)

    facts: dict[str, str | bool] = {
        "price": price,
        "list_price": list_price,
        "other_offers": "; ".join(each for each in others if not price or not each.endswith(price)),
        "availability": fact("#availability", "#outOfStock .a-color-price", "#outOfStock .a-text-bold"),
        "seller": fact(
            "#sellerProfileTriggerId",
            "#merchantInfoFeature_feature_div .offer-display-feature-text-message",
            "#merchant-info",
        ),
        "ships_from": fact("#fulfillerInfoFeature_feature_div .offer-display-feature-text-message"),
        "delivery": fact(
            "#mir-layout-DELIVERY_BLOCK-slot-PRIMARY_DELIVERY_MESSAGE_LARGE", "#mir-layout-DELIVERY_BLOCK"
        ),
    }
    facts = {name: value for name, value in facts.items() if value}
    return facts | {"available": False} if not price and tree.select_one("#outOfStock") is not None else facts


def _ordinary_price(tree: Tree, row: Element | None) -> str:
    """Always from a named block: the page is full of other products' prices."""
    if row is not None and (price := _price(row.select_one(_PRICE))):
        return price
    for selector in _PRICE_BLOCKS:
        for block in tree.select(selector):
            ends = block.select(".a-price-range .a-price")[:2] or block.select(_PRICE)[:1]
            if price := " - ".join(filter(None, map(_price, ends))):
                return price
    return text_in(tree, *_PLAIN_PRICES)


def _price(element: Element | None) -> str:
    """A price is written twice, for the eye and for screen readers, and either copy may be blank."""
    if element is None:
        return ""
    if re.search(r"\d", spoken := text_in(element, ".a-offscreen")):
        return spoken
    whole, fraction = text_in(element, ".a-price-whole"), text_in(element, ".a-price-fraction")
    if not whole:
        return ""
    symbol = text_in(element, ".a-price-symbol")
    symbol_last = element.select_one(".a-price-whole ~ .a-price-symbol") is not None
    if fraction and whole[-1].isdigit():
        whole += "," if symbol_last else "."
    number = whole + fraction if fraction else whole.rstrip(".,")
    return (f"{number} {symbol}" if symbol_last else f"{symbol}{' ' * symbol.isalpha()}{number}").strip()
