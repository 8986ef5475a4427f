"""A product page as a document."""

from __future__ import annotations

from typing import TYPE_CHECKING

from markfetch import Document, Response, escape_markdown
from markfetch_sites.amazon.offer import offer
from markfetch_sites.handling import attribute_in, host_of, parsed, text_in
from markfetch_sites.writing import Comment, Writer, bold, line_of

if TYPE_CHECKING:
    from turbohtml import Document as Tree

    from markfetch import Context

_CONTROLS = (
    "script, style, noscript, .a-popover-preload, .a-expander-prompt, .a-carousel-left, .a-carousel-right, "
    ".aplus-pagination-wrapper, .a-teaser-describedby-collapsed, .a-teaser-describedby-expanded, .a-cardui-footer"
)
_DETAIL_ROWS = (
    "#productOverview_feature_div tr, #prodDetails tr, [id^=productDetails_techSpec_section] tr, #tech tr, "
    "#technicalSpecifications_feature_div tr, .product-facts-detail .a-fixed-left-grid-inner"
)
_FEATURES = "#feature-bullets li:not(.aok-hidden), #productFactsDesktopExpander ul li"
_DESCRIPTIONS = (
    "#bookDescription_feature_div .a-expander-content",
    "#productDescription",
    "#aplus_feature_div #aplus",
    "#editorialReviews_feature_div",
    "#important-information",
)
_OFFER_LABELS = {
    "price": "Price",
    "list_price": "List price",
    "other_offers": "Other offers",
    "availability": "Stock",
    "seller": "Seller",
    "ships_from": "Ships from",
    "delivery": "Delivery",
}


def product(response: Response, asin: str, context: Context[None]) -> Document | None:
    tree = parsed(response)
    tree.remove(_CONTROLS)
    if not (title := text_in(tree, "span#productTitle", "#ebooksProductTitle", "#title_feature_div #title")):
        return None
    writer, sale = Writer(title), offer(tree)
    rating = attribute_in(tree, "#acrPopover", "title") or text_in(tree, "#acrCustomerReviewLink .a-icon-alt")
    ratings = text_in(tree, "#acrCustomerReviewText").strip("()")
    writer.facts(
        {
            **{label: sale.get(name) for name, label in _OFFER_LABELS.items()},
            "Rating": f"{rating} ({ratings})" if rating and ratings else rating,
            "Byline": text_in(tree, "#bylineInfo", "#byline"),
            "Edition": text_in(tree, "#productSubtitle"),
            "Formats": "; ".join(
                " ".join(each.stripped_strings) for each in tree.select("#tmmSwatches .swatchElement")
            ),
            "Category": " > ".join(map(text_in, tree.select("#wayfinding-breadcrumbs_feature_div a"))),
        }
    )
    if "price" not in sale and "available" not in sale:
        writer.notes.append("The page shows no price that anyone can pay.")
    features = dict.fromkeys(filter(None, map(text_in, tree.select(_FEATURES))))
    _section(writer, "Features", "\n".join(f"- {escape_markdown(feature)}" for feature in features))
    if rows := [f"| {escape_markdown(name)} | {escape_markdown(value)} |" for name, value in _details(tree).items()]:
        _section(writer, "Details", "\n".join(["| Detail | Value |", "| --- | --- |", *rows]))
    descriptions = list(
        dict.fromkeys(filter(None, (_described(tree, each, response.url, context) for each in _DESCRIPTIONS)))
    )
    if descriptions:
        writer.heading(2, "Description")
        writer.post("\n\n".join(descriptions), under=2)
    if reviews := _reviews(tree, response.url, context):
        writer.heading(2, "Reviews")
        writer.tree(reviews)
    shown = {name: sale.get(name) for name in ("price", "list_price", "availability", "available", "seller")}
    return writer.document(
        url=response.url,
        site_name="Amazon",
        schema_type="Product",
        canonical_url=f"https://{host_of(response.url)}/dp/{asin}",
        language=attribute_in(tree, "html", "lang") or None,
        rendered=response.rendered,
        extra={"asin": asin, **shown, "rating": rating},
    )


def _section(writer: Writer, heading: str, body: str) -> None:
    if body:
        writer.heading(2, heading)
        writer.add(body)


def _details(tree: Tree) -> dict[str, str]:
    details: dict[str, str] = {}
    for row in tree.select(_DETAIL_ROWS):
        cells = row.select(":scope > *")
        # The rating's row is shown above.
        if len(cells) == 2 and row.select_one("#acrPopover, .a-icon-star") is None:
            details.setdefault(text_in(cells[0]), text_in(cells[1]))
    for item in tree.select("#detailBullets_feature_div .a-list-item, #detailBulletsWrapper_feature_div .a-list-item"):
        label = text_in(item, ".a-text-bold")
        if label and item.select_one("#acrPopover, .a-icon-star") is None:
            details.setdefault(label.rstrip(" :："), text_in(item).removeprefix(label).strip())
    return {name: value for name, value in details.items() if name and value}


def _described(tree: Tree, selector: str, url: str, context: Context[None]) -> str:
    if (block := tree.select_one(selector)) is None:
        return ""
    # Its own heading, the maker's pictures, and charts of other products with their prices.
    block.remove(":scope > h2, hr, img, video, [class*=comparison], .apm-tablemodule, .premium-aplus-module-5")
    block.remove("[class*=aplus-carousel-actions], [class*=aplus-pagination]")
    for element in block.select("ol.a-carousel, .a-carousel > li, [class*=faq] > li"):
        element.tag = "div"
    return context.to_markdown(block.inner_html, url) if text_in(block) else ""


def _reviews(tree: Tree, url: str, context: Context[None]) -> list[Comment]:
    reviews = []
    for review in tree.select("[data-hook=review]"):
        stars = text_in(review, "[data-hook$=review-star-rating]")
        review.remove(".a-icon-alt, .cr-translated-review-content, img, video, .video-block")
        heading = line_of(
            bold(text_in(review, ".a-profile-name")),
            escape_markdown(stars),
            escape_markdown(text_in(review, "[data-hook=reviewTitle]", "[data-hook=review-title]")),
            escape_markdown(text_in(review, "[data-hook=review-date]")),
        )
        body = review.select_one("[data-hook=reviewRichContentContainer], [data-hook=review-collapsed]")
        body = review.select_one("[data-hook=review-body]") if body is None else body
        reviews.append(Comment(0, heading, "" if body is None else context.to_markdown(body.inner_html, url)))
    return reviews
