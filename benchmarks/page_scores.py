"""Scores one page's Markdown against its label."""

import html
import re
from collections import Counter
from statistics import mean

import lxml.html
from corpus import Label, words
from markdown_it import MarkdownIt

Extracted = tuple[str, str | None, str | None, str | None]
"""Markdown, title, author and date."""

_MARKDOWN = MarkdownIt("commonmark").enable(["table", "strikethrough"])
_INLINE_TAG = re.compile(r"</?(?:a|em|strong|code|s|sup|sub)\b[^>]*>")
_PLAIN_ROWS = "//table[.//th][not(.//table)][not(.//*[@colspan>1 or @rowspan>1])]//tr"


def _flat(text: str) -> str:
    return f" {' '.join(words(text))} "


def _visible(rendered: str) -> str:
    """What a reader of the rendered Markdown sees: no link targets and no markup."""
    return html.unescape(re.sub(r"<[^>]*>", " ", _INLINE_TAG.sub("", rendered)))


def overlap(text: str, truth: str) -> tuple[float, float]:
    """F1 and recall over words, as WCXB defines them."""
    got, want = Counter(words(text)), Counter(words(truth))
    if not want:
        return float(not got), 1.0
    common = (got & want).total()
    return 2 * common / (got.total() + want.total()), common / want.total()


def _structures(markup: str) -> dict[str, dict[object, str]]:
    """Code blocks (to the character), headings and table rows, each with its words."""
    parser = lxml.html.HTMLParser(encoding="utf-8", huge_tree=True)
    root = lxml.html.document_fromstring(f"<br>{markup}".encode(errors="replace"), parser)
    found: dict[str, dict[object, str]] = {"code": {}, "headings": {}, "rows": {}}
    for pre in root.iter("pre"):
        lines = [line.rstrip() for line in pre.text_content().replace("\xa0", " ").splitlines() if line.strip()]
        if len(lines) > 1 and not all(line.strip().isdigit() for line in lines):
            found["code"][tuple(line.expandtabs(4) for line in lines)] = _flat(" ".join(lines))
    for heading in root.iter("h1", "h2", "h3", "h4", "h5", "h6"):
        if (text := _flat(heading.text_content())).count(" ") > 2:
            found["headings"][text] = text
    for row in root.xpath(_PLAIN_ROWS):
        cells = [text for cell in row.xpath("td|th") if (text := _flat(" ".join(cell.itertext()))).strip()]
        if len(cells) > 1:
            found["rows"][tuple(cell.replace(" ", "") for cell in cells)] = _flat("".join(cells))
    return found


def is_right(field: str, value: str | None, label: str | list[str]) -> bool:
    wanted = " ".join(label) if isinstance(label, list) else label
    return str(value)[:10] == wanted[:10] if field == "date" else overlap(value or "", wanted)[0] >= 0.8


def judge(label: Label, page: bytes, extracted: Extracted) -> dict[str, float]:
    """The page's value for each figure that its label allows."""
    markdown, *metadata = extracted
    rendered = _MARKDOWN.render(markdown)
    text, scores = _visible(rendered), {}
    if "reference_markdown" in label:
        label = {**label, "text": _visible(_MARKDOWN.render(label["reference_markdown"])), "type": None}
    if "text" in label:
        scores["f1"], scores["recall"] = overlap(text, label["text"])
        scores["half_lost"] = float(scores["recall"] < 0.5)
        if label["type"]:
            scores[f"f1.{label['type']}"] = scores["f1"]
        truth, got = _flat(label["text"]), _structures(rendered)
        lines, title = {_flat(line) for line in label["text"].splitlines()}, _flat(label.get("title") or "")
        for kind, source in _structures(page.decode(errors="replace")).items():
            expected = lines if kind == "headings" else truth
            if wanted := [key for key, said in source.items() if said.strip() and said in expected and said != title]:
                scores[kind] = mean(key in got[kind] for key in wanted)
    flat_text = _flat(text)
    for kind in ("with", "without"):
        if label.get(kind):
            scores[kind] = mean(_flat(snippet).strip() in flat_text for snippet in label[kind])
    for field, value in zip(("title", "author", "date"), metadata, strict=True):
        if (given := label.get(field)) and (field != "date" or re.match(r"\d{4}-\d\d-\d\d", given)):
            scores[field] = float(is_right(field, value, given))
    return scores
