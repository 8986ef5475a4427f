"""Turns every highlighter's markup into `<pre><code class="language-x">` around plain text."""

import re
from itertools import islice, takewhile

from turbohtml import Element, Node, Text

from markfetch_extractors.html.edits import HEADINGS, names_of, neighbour

_CANDIDATES = (
    "pre, code, xmp, listing, textarea, td:is(.blob-code, .crayon-code, .syntaxhighlighter .code), "
    'div.CodeMirror-code, div.cm-content, div[style*="monospace"]'
)
_LINE_TAGS = frozenset(["div", "p", "li", "tr", "pre"])
_LINE_CLASS = re.compile(r"(?:^|\s)(?:[\w-]*[-_])?line(?:\s|$)|[a-z]Line(?:_|\s|$)")
_MAY_BE_GUTTER = '[class*="line" i], [class*="ln"], [class*="gutter"], [class*="select"], [style*="user-select"]'
_GUTTER = re.compile(r"line-?_?(?:no|num|index)|\blnt?\b|gutter|select-none|user-select:\s*none")
_NUMBERS = re.compile(r"\s*\d[\d\s.:|]*")
_TOOLBAR = re.compile(r"(?<![a-z])(?:copy|clipboard|toolbar)(?![a-z])|code[-_]*(?:block[-_]*)?header|hljs-header")
_SHOWN_AS_BLOCK = re.compile(r"display:\s*block")
_KEEPS_SPACES = re.compile(r"white-space:\s*pre")
_LANGUAGE_CLASS = re.compile(
    r"(?:^|\s)(?:language-|lang[-:]|highlight-(?:source-|text-)?|brush:\s*|sourceCode\s+|src-|prism-code\s+(?!lang))"
    r"([\w+#.-]+)"
)
_LANGUAGE = re.compile(r"[a-z][\w+#.-]{0,19}")
_NO_LANGUAGE = frozenset(["none", "default", "plain", "plaintext", "text", "txt", "auto", "undefined", "nohighlight"])
_KNOWN_LANGUAGE = re.compile(
    r"bash|c|cpp|csharp|css|diff|dockerfile|go|haskell|html|ini|java|javascript|js|json|jsx|kotlin|lean|lua|perl|php"
    r"|powershell|py|python|r|rb|ruby|rust|scala|sh|shell|sql|swift|toml|ts|tsx|typescript|xml|yaml"
)


def flatten_blocks(body: Element) -> None:
    done: set[Element] = set()
    for element in body.select(_CANDIDATES):
        if element in done:
            continue
        if (block := _block_of(element)) is not None:
            done.update(block.iter_elements())
            _flatten(block)
        elif element.tag == "code":
            done.update(element.iter_elements("code"))


def _block_of(element: Element) -> Element | None:
    if element.tag == "code":
        if element.find("pre") is not None:
            element.tag = "div"
            return None
        return element if _stands_as_block(element) else None
    if element.has_class("blob-code"):
        # A table with a row for each line.
        table = element.closest("table")
        return table and table.remove("td.blob-num")
    style = element.attr("style") or ""
    return None if element.tag == "div" and "monospace" in style and not _KEEPS_SPACES.search(style) else element


def _stands_as_block(code: Element) -> bool:
    if code.closest(HEADINGS) is not None:
        return False
    if code.has_class("block") or _SHOWN_AS_BLOCK.search(code.attr("style") or ""):
        return True
    if code.find(["br", "div"]) is not None:
        return "\n" in _source(code).strip()
    if "\n" not in (text := code.text.strip()):
        return False
    # A newline in the middle of a sentence is only the author's line wrapping.
    alone = neighbour(code.previous_siblings) is None and neighbour(code.next_siblings) is None
    return alone or text.count("\n") > 1 or bool(re.search(r"block|pre", f"{code.attr('class')} {code.attr('style')}"))


def _flatten(block: Element) -> None:
    language = _language(block)
    inner = block.find("code")
    if len(block.find_all(limit=2)) > (inner is not None):
        _remove_furniture(block)
        source = _source(block)
    else:
        source = block.text
    # `&#13;` survives parsing, and in Markdown it would start a line outside the block's list or quote.
    source = source.replace("\r\n", "\n").replace("\r", "\n")
    source = source.replace("\xa0", " ").replace("\n\u200b\n", "\n\n").rstrip()
    # Blank lines at the top go, and the first line's indentation stays.
    source = source[source.rfind("\n", 0, len(source) - len(source.lstrip())) + 1 :]
    code = Element("code", {"class": f"language-{language}"} if language else None, [Text(source)])
    block.clear()
    if block.tag == "td":
        block.append(block := Element("pre"))
    block.tag = "pre"
    block.append(code)
    if source:
        _leave_gutter_table(block)
    else:
        block.tag = code.tag = "span"


def _remove_furniture(block: Element) -> None:
    size = len(block.text.strip())
    for element in block.select(f"button, div[class], a[class], {_MAY_BE_GUTTER}"):
        names = f"{names_of(element)} {element.attr('style') or ''}"
        if element.tag == "button":
            furniture = bool(_TOOLBAR.search(f"{names} {element.text[:40].lower()}")) or element.parent == block
            furniture = furniture and len(element.text.strip()) < min(size, 30)
        elif _GUTTER.search(names) and _NUMBERS.fullmatch(element.text):
            furniture = len(element.text.strip()) < size
        else:
            furniture = element.tag != "span" and bool(_TOOLBAR.search(names)) and len(element.text) < min(size, 60)
        if furniture and element.find("code") is None:
            element.extract()
    # Rows that begin with their own numbers, under no telling class.
    firsts = block.select(":is(div, tr) > :is(span, td, div):first-child:not(:only-child)")
    numbers = [each for each in firsts if each.text.strip().isdecimal() and each.previous_sibling is None]
    if len(numbers) > 1 and all(each.text.strip() == str(count) for count, each in enumerate(numbers, 1)):
        for each in numbers:
            each.extract()


def _is_line(element: Element) -> bool:
    if element.tag in _LINE_TAGS:
        return True
    return element.attr("data-line") is not None or bool(_LINE_CLASS.search(element.attr("class") or ""))


def _source(block: Element) -> str:
    """The text, with a line break wherever the markup makes one and the text has none."""
    lines = {each for each in block.select('div, p, li, tr, pre, [class*="line" i], [data-line]') if _is_line(each)}
    if block.text.strip().count("\n") >= len(lines) - 1:
        lines = {each for each in lines if each.tag != "span"}
    if not lines and block.find("br") is None:
        return block.text
    holders: set[Node] = {block}
    for each in (*lines, *block.select("br")):
        holders.update(list(takewhile(lambda ancestor: ancestor not in holders, each.ancestors)))
    # Outside pre, the source's own line breaks and indentation between the rows are not shown.
    spaced = block.tag in ("pre", "code")
    parts: list[str] = []
    line_ended = False
    pending: list[Node | None] = list(reversed(block.children))
    while pending:
        node = pending.pop()
        if node is None:
            line_ended = line_ended or not parts or not parts[-1].endswith("\n")
            continue
        if isinstance(node, Element) and (node in lines or node in holders):
            if node in lines:
                if line_ended or (parts and parts[-1] and not parts[-1].endswith("\n")):
                    parts.append("\n")
                line_ended = False
                parts.append("")
                pending.append(None)
            pending.extend(reversed(node.children))
            continue
        if isinstance(node, Element):
            text = "\n" if node.tag == "br" else node.text
        else:
            text = node.data if isinstance(node, Text) else ""
            if not spaced and text.isspace() and "\n" in text:
                text = ""
        if text:
            parts.append(f"\n{text}" if line_ended and not text.startswith("\n") else text)
            line_ended = False
    return "".join(parts)


def _language(block: Element) -> str:
    near = [block.find("code"), block, *islice(block.ancestors, 3)]
    for distance, element in enumerate(near):
        if not isinstance(element, Element) or element.tag in ("body", "html"):
            continue
        classes = element.attr("class") or ""
        named = [element.attr(name) for name in ("data-language", "data-lang", "data-code-language", "language")]
        named += _LANGUAGE_CLASS.findall(classes)
        if distance < 2 or "highlight" in classes:
            named += [
                name for name in (*classes.split(), element.attr("lang")) if _KNOWN_LANGUAGE.fullmatch(name or "")
            ]
        for name in named:
            # Further out, `lang-en` is the language of the prose.
            if name and _LANGUAGE.fullmatch(name := name.lower()) and (distance < 2 or not _is_locale(name)):
                return "" if name in _NO_LANGUAGE else name
    return ""


def _is_locale(name: str) -> bool:
    return not _KNOWN_LANGUAGE.fullmatch(name) and bool(re.fullmatch(r"..(?:[-_]..)?", name))


def _leave_gutter_table(pre: Element) -> None:
    """Many highlighters put the line numbers in one cell and the code in the next."""
    cell = pre.closest("td")
    gutter = neighbour(cell.previous_siblings) if cell is not None else None
    if cell is None or gutter is None or not _NUMBERS.fullmatch(next(gutter.stripped_strings, "")):
        return
    table = cell.closest("table")
    if table is not None and _NUMBERS.fullmatch(gutter.text) and len(table.find_all(["td", "th"], limit=3)) == 2:
        gutter.extract()
        for part in (table, *table.select("tbody, tr, td")):
            part.tag = "div"
