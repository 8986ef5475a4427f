"""arXiv abstracts, with the way to the full text."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markfetch import Access, Document, FetchError, Plugin, Request, Response, Section, hookimpl, markdown_link
from markfetch_sites.handling import (
    BaseUrl,
    attribute_in,
    expected_shape,
    parsed,
    text_in,
    wants_main_content,
    wants_the_page_itself,
)
from markfetch_sites.writing import Writer, day

if TYPE_CHECKING:
    from markfetch import Context

API_PAUSE = 3
_ID = r"(?:\d{4}\.\d{4,5}|[a-z-]+(?:\.[A-Z]{2})?/\d{7})(?:v\d+)?"
_ABSTRACT = re.compile(rf"https?://(?:www\.|export\.)?arxiv\.org/abs/({_ID})/?(?:[?#]|$)")


class ArxivSettings(Section):
    api_url: BaseUrl = "https://export.arxiv.org/api"


PLUGIN = Plugin(priority=5, hosts=("arxiv.org",), settings=ArxivSettings)


@dataclass(frozen=True)
class _Paper:
    id: str
    title: str
    authors: list[str]
    published: str | None
    abstract: str
    facts: dict[str, object]
    has_html: bool | None = None


@hookimpl
async def fetch(request: Request, context: Context[ArxivSettings]) -> Document | None:
    if not (found := _ABSTRACT.match(request.url)) or wants_the_page_itself(request):
        return None
    # arXiv allows one API request every three seconds. In between, `extract` reads the same facts from the page.
    if await context.recall("asked"):
        return None
    await context.remember("asked", "yes", API_PAUSE)
    response = await context.get(f"{context.settings.api_url}/query", params={"id_list": found[1]}, access=Access.API)
    with expected_shape("The arXiv API"):
        return _document(_from_feed(response.raise_for_status()))


@hookimpl
def extract(response: Response, request: Request) -> Document | None:
    if not (found := _ABSTRACT.match(response.url)) or not wants_main_content(request):
        return None
    tree = parsed(response)

    def meta(name: str) -> str:
        return attribute_in(tree, f"meta[name=citation_{name}]", "content")

    if not meta("title") or not meta("abstract"):
        return None
    authors = [text_in(link) for link in tree.select(".authors a:not([href^=javascript])")]
    facts: dict[str, object] = {
        "Subjects": text_in(tree, "td.subjects"),
        "Comments": text_in(tree, "td.comments"),
        "Journal": text_in(tree, "td.jref"),
        "DOI": meta("doi"),
    }
    has_html = tree.select_one("#latexml-download-link") is not None
    published = day(meta("date").replace("/", "-"))
    return _document(_Paper(found[1], meta("title"), authors, published, meta("abstract"), facts, has_html))


def _from_feed(response: Response) -> _Paper:
    from xml.etree import ElementTree

    try:
        entry = ElementTree.fromstring(response.body).find("{*}entry")
    except ElementTree.ParseError as error:
        raise ValueError("not XML") from error
    if entry is None:
        raise FetchError("The arXiv API has no paper with this id.")
    published, updated = day(entry.findtext("{*}published")), day(entry.findtext("{*}updated"))
    return _Paper(
        re.findall(rf"/abs/({_ID})", entry.findtext("{*}id", ""))[0],
        entry.findtext("{*}title", ""),
        [name.text or "" for name in entry.findall("{*}author/{*}name")],
        published,
        entry.findtext("{*}summary", ""),
        {
            "Revised": updated != published and updated,
            "Subjects": ", ".join(category.get("term", "") for category in entry.findall("{*}category")),
            "Comments": entry.findtext("{*}comment"),
            "Journal": entry.findtext("{*}journal_ref"),
            "DOI": entry.findtext("{*}doi"),
        },
    )


def _document(paper: _Paper) -> Document:
    writer = Writer(paper.title)
    writer.facts({"Authors": ", ".join(paper.authors), "Submitted": paper.published, **paper.facts})
    writer.heading(2, "Abstract")
    # Its TeX is kept as written; only what would open an HTML tag or a block is escaped.
    writer.add(re.sub(r"^(?=[#>`~])|(?=<[!/a-zA-Z][^$]{0,200}>)", r"\\", " ".join(paper.abstract.split())))
    writer.heading(2, "Full text")
    pdf, html = (f"https://arxiv.org/{kind}/{paper.id}" for kind in ("pdf", "html"))
    ways = [f"- {markdown_link('PDF', pdf)}"]
    if paper.has_html is not False:
        doubt = "" if paper.has_html else "; most papers since December 2023 have it"
        ways.insert(0, f"- {markdown_link('HTML', html)}, which keeps formulas and tables best{doubt}")
    writer.add("\n".join(ways))
    author = ", ".join(paper.authors[:10]) + (" et al." if len(paper.authors) > 10 else "")
    extra = {"arxiv_id": paper.id, "pdf_url": pdf}
    return writer.document(author=author or None, published_date=paper.published, site_name="arXiv", extra=extra)
