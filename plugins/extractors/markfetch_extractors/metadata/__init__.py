"""What a page says about itself: title, author, date, site and product facts."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from markfetch_extractors.metadata import site
from markfetch_extractors.metadata.author import AuthorFinder
from markfetch_extractors.metadata.declared import Declared
from markfetch_extractors.metadata.masthead import Masthead
from markfetch_extractors.metadata.product import Offer, find_offer
from markfetch_extractors.metadata.published import DateFinder
from markfetch_extractors.metadata.title import find_title

if TYPE_CHECKING:
    from markfetch_extractors.html.page import Page


@dataclass(frozen=True)
class Metadata:
    """Fields that the page does not give are None."""

    title: str | None = None
    author: str | None = None
    published_date: str | None = None
    site_name: str | None = None
    schema_type: str | None = None
    canonical_url: str | None = None
    language: str | None = None
    offer: Offer = field(default_factory=Offer)

    def fields(self) -> dict[str, Any]:
        """Keyword arguments for `Document`."""
        extra = {"price": self.offer.price, "availability": self.offer.availability}
        return {
            "title": self.title,
            "author": self.author,
            "published_date": self.published_date,
            "site_name": self.site_name,
            "schema_type": self.schema_type,
            "canonical_url": self.canonical_url,
            "language": self.language,
            "extra": {name: value for name, value in extra.items() if value},
        }

    def missing_facts(self, markdown: str) -> str:
        """One Markdown line with the product's price and availability if `markdown` lacks them, else ""."""
        return self.offer.missing_from(markdown)


def read(page: "Page") -> Metadata:
    """Call before content selection. The tree is left as it is."""
    declared = Declared(page)
    site_name, language = site.site_name(declared), site.language(declared)
    title = find_title(declared, site_name)
    site_name = site_name or title.site
    masthead = Masthead(title)
    published = DateFinder(declared, masthead, language).published()
    author = AuthorFinder(declared, masthead, site_name, dated=published is not None).author()
    return Metadata(
        title=title.text or None,
        author=author or None,
        published_date=published.isoformat() if published else None,
        site_name=site_name or None,
        schema_type=declared.schema_type or None,
        canonical_url=site.canonical_url(declared) or None,
        language=language or None,
        offer=find_offer(declared, title),
    )
