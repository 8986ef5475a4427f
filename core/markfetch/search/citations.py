"""How a source is named and linked."""

from markfetch.document import Document
from markfetch.escaping import escape_markdown, link_target
from markfetch.net.urls import origin, site_of
from markfetch.settings import Settings
from markfetch.settings.search import CitationStyle

_LABELS: dict[CitationStyle, str] = {
    "site_name": "{site}",
    "site_name_brackets": "[{site}]",
    "site_name_bold": "**{site}**",
    "site_name_italic": "*{site}*",
    "academic": "[{position}]",
    "bracket_domain": "{domain}",
    "bracket_title": "Source: {title}",
}
_SECOND_LEVELS = frozenset(["co", "com", "org", "net", "gov", "edu", "ac", "ne", "or", "go"])
_TITLE_SEPARATORS = (" | ", " - ", " – ", " — ", " · ", ": ")


def favicon(url: str) -> str:
    """The site's own, so that no third party learns what was found."""
    return f"{origin(url)}/favicon.ico"


def site_name(url: str, title: str = "") -> str:
    """The title's spelling of the registered name, such as `Stack Overflow`; or else the domain.

    A name that the domain does not bear out is never used: a page could pose as any site with it.
    """
    domain = site_of(url)
    labels = domain.split(".")
    suffix = 2 if len(labels) > 2 and len(labels[-1]) == 2 and labels[-2] in _SECOND_LEVELS else 1
    name = labels[-1 - suffix].replace("-", "") if len(labels) > suffix else domain
    for separator in _TITLE_SEPARATORS:
        pieces = title.split(separator)
        for piece in (pieces[-1], pieces[0]):
            if piece.lower().replace(" ", "").replace("-", "") == name:
                return piece.strip()
    return domain


def citation(style: CitationStyle, title: str, url: str, position: int) -> str:
    """A Markdown link to the source, ready to be put in an answer."""
    label = _LABELS[style].format(
        site=escape_markdown(site_name(url, title)),
        domain=escape_markdown(site_of(url)),
        title=escape_markdown(title or site_of(url)),
        position=position,
    )
    return f"[{label}]({link_target(url)})"


def pages_have_favicons(settings: Settings) -> bool:
    own = settings.extract.include_favicon
    return settings.tools.include_favicon if own is None else own


def with_citation(settings: Settings, document: Document, position: int = 1) -> Document:
    """The frontmatter already has the title and address, so these fields are added only if the operator asks."""
    fields = {}
    if "citation_style" in settings.extract.model_fields_set:
        fields["citation"] = citation(settings.extract.citation_style, document.title or "", document.url, position)
    if pages_have_favicons(settings):
        fields["favicon"] = favicon(document.url)
    return document.replace(extra={**document.extra, **fields}) if fields else document
