"""Tells a page that scripts have yet to build from one that is merely short."""

import re
from itertools import islice

from markfetch.document import Document, count_words, without_link_targets
from markfetch.exchange import Response

# Above this, a result is more than menus and a footer, whatever else the page holds.
FURNITURE_CHARS = 1500
ORDINARY_PARAGRAPHS = 15
# A page with fewer words than this says nothing yet.
BLANK_WORDS = 3

_PARAGRAPH = re.compile(rb"</p>")
_LINK = re.compile(r"\[[^\[\]]*\]\([^()\s]*\)")
_CODE = (
    "script:is(:not([type]), [type=''], [type*=javascript i], [type=module i]), body[onload], "
    "link[rel=modulepreload], link[as=script]"
)
_APP_ROOTS = (
    "#root, #app, #__next, #__nuxt, #___gatsby, #svelte, #q-app, #react-root, #swagger-ui, app-root, redoc, "
    "[ng-view], [ui-view], main, [role=main], #main, #content"
)
_CONTAINERS = ":is(div, section, article, ul, ol, table, tbody, p, pre)[id], article, section, tbody"
_MEDIA = "img, video, audio, iframe, canvas, embed, object, input"
_WRITES_PAGE = re.compile(
    r"innerHTML|innerText|textContent|insertAdjacentHTML|document\.write|attachShadow|\.append(?:Child)?\("
    r"|location(?:\.href)?\s*=[^=]|location\.(?:replace|assign)\("
)
_PLACEHOLDER = re.compile(
    r"^\W*(?:loading|please wait|redirecting|wird geladen|chargement|cargando|carregando|загрузка|加载中|読み込み中)"
    r"[\w ]{0,24}\W*$|(?:enable|turn on|activate|requires?|needs?|without) javascript"
    r"|javascript (?:is|must be|needs to be) (?:required|enabled|disabled|not)|\{\{ ?[\w.]+ ?\}\}",
    re.IGNORECASE | re.MULTILINE,
)


def is_shell(response: Response, document: Document | None, min_chars: int, *, hash_route: bool = False) -> bool:
    """Whether a browser is likely to find more. With no `document`, the whole page's text is judged."""
    if response.rendered or not min_chars or not response.is_html:
        return False
    ceiling = max(FURNITURE_CHARS, min_chars)
    # Only the start is measured, so that an ordinary page costs microseconds.
    if document and len(without_link_targets(document.markdown[: 8 * ceiling])) >= ceiling:
        return False
    if not document and next(islice(_PARAGRAPH.finditer(response.body), ORDINARY_PARAGRAPHS, None), None):
        return False
    import turbohtml

    page = turbohtml.parse(response.text, scripting=True)
    if not (scripts := page.select(_CODE)):
        return False
    code = " ".join(script.text for script in scripts if script.tag == "script")
    plea = " ".join(each.text for each in page.select("noscript"))
    page.remove("noscript, script, style, template, svg")
    whole = page.to_text()
    text = without_link_targets(document.markdown) if document else " ".join(whole.split())
    if len(text) >= ceiling:
        return False

    def awaits_content(selector: str) -> bool:
        contents = ((each, each.text.strip()) for each in page.select(selector)[:200])
        return any(_is_placeholder(inside) or not (inside or each.select_one(_MEDIA)) for each, inside in contents)

    # A hash route is known to scripts alone.
    if hash_route or awaits_content(_APP_ROOTS):
        return True
    if len(text) >= min_chars:
        return False
    return (
        count_words(whole) < BLANK_WORDS
        or bool(_PLACEHOLDER.search(f"{whole[:ceiling]}\n{plea}"))
        or awaits_content(_CONTAINERS)
        or bool(_WRITES_PAGE.search(code))
        or any("-" in each.tag and not each.text.strip() for each in page.iter_elements())
    )


def is_blank(document: Document) -> bool:
    return not document.word_count or _is_placeholder(document.markdown)


def is_better(rendered: Document, plain: Document) -> bool:
    """Scripts can also wreck a page. But a shell's menus may outnumber the content, so whole pages are compared too."""
    if is_blank(plain) or is_blank(rendered):
        return is_blank(plain)
    page_grew = (rendered.page_word_count or 0) > (plain.page_word_count or plain.word_count)
    return page_grew or rendered.word_count >= count_words(_LINK.sub("", plain.markdown))


def _is_placeholder(text: str) -> bool:
    return len(text) < 160 and bool(_PLACEHOLDER.match(text) or ("\n" not in text and _PLACEHOLDER.search(text)))
