"""Turns each formula, however many renderings of it the page holds, into one `<math>` element around its TeX."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from markfetch_extractors.html.edits import make, neighbour
from markfetch_extractors.html.mathml import to_tex

_FORMULAS = (
    'math, mjx-container, script[type^="math/tex"], span:is(.katex, .mwe-math-element), div.mwe-math-element, '
    "[data-math], [data-tex], [data-latex], "
    'img:is([class*="math"], .tex, .latex, [src*="latex"], [src*="=tx"], [src*="%5C"], [alt*="{"])'
)
_DISPLAYED = (
    '[display="block"], [display="true"], [type*="display"], .katex-display, .math-block, .math-display, .display'
)
_TEX_IMAGE_CLASS = re.compile(r"(?:^|[\s-])(?:math|latex|tex)(?:$|[\s-])")
_TEX_IN_ADDRESS = re.compile(
    r"(?:[?&](?:latex|chl|tex|math|formula)=|latex[^?]*\?(?!\w+=))([^&]+)|/([^/?]*%5C[a-z]{2}[^/?]*)$"
)
_COMMAND = re.compile(r"\\[a-z]{3,}\{")
_STYLE_WRAPPER = re.compile(r"\{\\(?:display|text)style\s(.*)\}")
_TEX_IN_TEXT = re.compile(
    r"\$\$(?P<dollars>[^$]++)\$\$|\\(?<!\\\\)\[(?P<brackets>(?:[^\\]|\\[^\[\]])++)\\\]"
    r"|(?P<environment>\\begin\{(?P<name>(?:equation|align|gather|multline|eqnarray)\*?)\}"
    r"(?:[^\\]|\\(?!(?:begin|end)\{(?P=name)\}))*+\\end\{(?P=name)\})"
    r"|\\(?<!\\\\)\((?P<parentheses>(?:[^\\]|\\[^()])++)\\\)|\$(?<![\w\\$]\$)(?P<dollar>[^\s$][^$\n]*+)(?<!\s)\$(?![\w$])"
)
_TEX_MARK = re.compile(r"[$\\]")
_LOOKS_LIKE_TEX = re.compile(r"\\[A-Za-z]{2}|\w\^|[_^]\{|\b[A-Za-z]_\w\b|^\s*[A-Za-z]\s*(?:$|[=<>+(])")
_MARKUP_IN_TEX = re.compile(r"<(?=[A-Za-z/!?])|\](?=[(\[:])")


def reduce_to_tex(body: Element) -> None:
    """Call while scripts and drawings are still in the tree."""
    found = body.select(_FORMULAS)
    done: set[Element] = set()
    for element in found:
        if element.tag == "script":
            _remove_renderings(element)
    for element in found:
        if element not in done and (tex := _tex(element)):
            done.update(element.iter_elements())
            wrapped = _STYLE_WRAPPER.fullmatch(tex := " ".join(tex.split()))
            formula = make("math", wrapped[1].strip() if wrapped else tex)
            if _is_displayed(element):
                formula.attrs["display"] = "block"
            if element.tag in ("math", "script", "img"):
                if name := element.attr("id"):
                    formula.attrs["id"] = name
                element.replace_with(formula)
            else:
                element.clear()
                element.append(formula)
    if found:
        for table in body.select('table[class*="equation"], table[class*="eqn"]'):
            table.attrs["role"] = "presentation"


def _remove_renderings(script: Element) -> None:
    """MathJax 2 puts a preview and its output in front of the source."""
    while isinstance(before := neighbour(script.previous_siblings), Element) and "MathJax" in (
        before.attr("class") or ""
    ):
        before.extract()


def _is_displayed(element: Element) -> bool:
    parent = element.parent
    return (
        element.matches(_DISPLAYED)
        or element.select_one(_DISPLAYED) is not None
        or (isinstance(parent, Element) and parent.matches(_DISPLAYED))
    )


def _tex(element: Element) -> str:
    if element.tag == "script":
        return element.text.replace("% <![CDATA[", "").replace("%]]>", "")
    if element.tag == "img":
        return _tex_of_image(element)
    for name in ("data-math", "data-tex", "data-latex"):
        if (value := element.attr(name)) and value not in ("true", "false") and element.find("p") is None:
            return value
    if not element.matches("math, mjx-container, .katex, .mwe-math-element"):
        return ""
    if (annotation := element.select_one('annotation[encoding*="tex" i]')) is not None and annotation.text.strip():
        return _without_comments(annotation.text)
    if (math := element if element.tag == "math" else element.find("math")) is not None:
        return _without_comments(math.attr("alttext") or "") or to_tex(math)
    if (image := element.find("img")) is not None:
        return image.attr("alt") or ""
    return to_tex(element) if element.tag == "mjx-container" else ""


def _without_comments(tex: str) -> str:
    """A sign on the last line stays: it is more often a percentage."""
    lines, end, last = tex.rpartition("\n")
    return re.sub(r"(?<!\\)%.*\n", "", lines + end) + last


def _tex_of_image(image: Element) -> str:
    alt, source = image.attr("alt") or "", image.attr("src") or ""
    if alt and (
        _TEX_IMAGE_CLASS.search(image.attr("class") or "")
        or ("latex" in source and "\\" in alt)
        or _COMMAND.search(alt)
    ):
        return alt.strip("$")
    if len(source) < 4000 and (found := _TEX_IN_ADDRESS.search(source)):
        tex = unquote(found[1].replace("+", " ") if found[1] and "=" in found[0][:9] else found[1] or found[2])
        return tex if _LOOKS_LIKE_TEX.search(tex) and not re.search(r"\.(?:png|jpe?g|gif|webp|svg)$", tex, re.I) else ""
    return ""


def mark_tex_in_text(root: Element, text: str) -> None:
    """Finds TeX that the page leaves for a script to typeset, which would otherwise be escaped as prose."""
    marks = _TEX_MARK.finditer(text) if "$" in text or "\\" in text else ()
    if not any(_TEX_IN_TEXT.match(text, mark.start()) for mark in marks):
        return
    for node in list(root.descendants):
        if not isinstance(node, Text) or not (matches := list(_TEX_IN_TEXT.finditer(node.data))):
            continue
        parent, data = node.parent, node.data
        if not isinstance(parent, Element) or parent.closest("pre, code, kbd, samp, math") is not None:
            continue
        declared = "math" in (parent.attr("class") or "")
        done = 0
        for match in matches:
            tex = match[match.lastgroup or 0]
            if declared or _LOOKS_LIKE_TEX.search(tex):
                shown = {} if match.lastgroup in ("parentheses", "dollar") else {"display": "block"}
                node.insert_before(Text(data[done : match.start()]), make("math", tex, **shown))
                done = match.end()
        node.data = data[done:]


def write(formula: Element) -> str:
    """One line, so that nothing in it can start a block. The spaces that defuse links and tags mean nothing to TeX."""
    tex = _MARKUP_IN_TEX.sub(r"\g<0> ", " ".join(formula.text.split())).replace("`", "'")
    if "|" in tex and formula.closest("td, th") is not None:
        tex = tex.replace("\\|", r"\Vert ").replace("|", r"\vert ").rstrip()
    fence = "$$" if formula.attr("display") == "block" else "$"
    return f"{fence}{tex}{' ' if tex.endswith(chr(92)) else ''}{fence}" if tex else ""
