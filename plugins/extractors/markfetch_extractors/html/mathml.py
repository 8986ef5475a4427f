"""TeX for a formula that comes only as MathML, or as MathJax's rendering of it."""

import re
import unicodedata

from turbohtml import Element, Text

_DEEPEST = 60
_ESCAPES = str.maketrans(
    {"\\": r"\backslash ", "−": "-", **{char: f"\\{char}" for char in "{}%#&$_"}}
    | dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", "")
    | {"∑": r"\sum ", "∏": r"\prod ", "∫": r"\int "}
)
_FUNCTIONS = frozenset(["sin", "cos", "tan", "log", "ln", "exp", "lim", "max", "min", "det", "sup", "inf"])
_ACCENTS = {
    "^": "hat",
    "ˆ": "hat",
    "¯": "bar",
    "‾": "bar",
    "―": "bar",
    "~": "tilde",
    "˜": "tilde",
    "→": "vec",
    "˙": "dot",
}
_SHAPES = {
    "mfrac": r"\frac{{{0}}}{{{1}}}",
    "mroot": r"\sqrt[{1}]{{{0}}}",
    "msup": "{0}^{{{1}}}",
    "msub": "{0}_{{{1}}}",
    "msubsup": "{0}_{{{1}}}^{{{2}}}",
    "munder": "{0}_{{{1}}}",
    "mover": "{0}^{{{1}}}",
    "munderover": "{0}_{{{1}}}^{{{2}}}",
}
_TOKENS = frozenset(["mi", "mn", "mo", "ms", "mtext"])
_ROWS = frozenset(["mrow", "texatom", "mstyle", "mpadded", "menclose", "msqrt", "mfenced", "mtd", "mtr", "mtable"])
_SILENT = frozenset(["annotation", "annotation-xml", "mphantom", "assistive-mml", "surd"])
_KINDS = _TOKENS | _ROWS | _SILENT | {*_SHAPES, "mlabeledtr", "mspace"}
_GLYPH = re.compile(r"mjx-c([0-9A-F]{2,5})\b")
_CODE_POINT = re.compile(r"(?:1[0-9A-F]|[0-9A-CEF])?[0-9A-F]{2,3}")
_ONE_SYMBOL = re.compile(r".|\\[A-Za-z]+ ?|\w+")
_NEEDLESS_BRACES = re.compile(r"(?<=[_^])\{([^\W_])\}(?![^\W_])")


def to_tex(formula: Element) -> str:
    if any(isinstance(node, Text) and node.data.strip() for node in formula.children):
        return formula.text
    return _NEEDLESS_BRACES.sub(r"\1", "".join(_write(part, 0) for part in _parts(formula)) or formula.text)


def _kind(element: Element) -> str:
    return (element.attr("data-mml-node") or element.tag.removeprefix("mjx-")).lower()


def _parts(element: Element) -> list[Element]:
    """The nearest descendants that are MathML nodes, past MathJax's layout boxes."""
    parts = []
    pending = list(reversed(element.children))
    while pending:
        if not isinstance(node := pending.pop(), Element):
            continue
        if (node.tag == "mjx-munder" and element.tag == "mjx-munderover") or (kind := _kind(node)) not in _KINDS:
            pending.extend(reversed(node.children))
        elif kind not in _SILENT:
            parts.append(node)
    return parts


def _write(element: Element, depth: int) -> str:
    kind = _kind(element)
    if kind in _TOKENS or depth > _DEEPEST:
        return _token(element, kind)
    parts = [_write(part, depth + 1) for part in _parts(element)]
    if kind in _SHAPES and len(parts) == (3 if kind in ("msubsup", "munderover") else 2):
        return _shape(element, kind, parts)
    if kind == "msqrt":
        return rf"\sqrt{{{''.join(part for part in parts if part != '√')}}}"
    if kind == "menclose" and element.attr("notation") == "top":
        return rf"\overline{{{''.join(parts)}}}"
    if kind == "mfenced":
        return f"{element.attr('open', '(')}{','.join(parts)}{element.attr('close', ')')}"
    if kind == "mtable":
        rows = r" \\ ".join(parts)
        return rows if len(parts) == 1 and "&" not in rows else rf"\begin{{matrix}}{rows}\end{{matrix}}"
    if kind == "mlabeledtr" and parts:
        return rf"{' & '.join(parts[1:])}\quad {parts[0]}"
    return " " if kind == "mspace" else (" & " if kind == "mtr" else "").join(parts)


def _shape(element: Element, kind: str, parts: list[str]) -> str:
    # MathJax lists the parts from top to bottom.
    order = {
        "mjx-msubsup": (0, 2, 1),
        "mjx-munderover": (1, 2, 0),
        "mjx-mover": (1, 0),
        "mjx-mroot": (1, 0),
    }.get(element.tag, (0, 2, 1) if kind == "msubsup" and element.tag == "g" else range(len(parts)))
    base, *rest = (parts[index] for index in order)
    if kind == "mover" and rest[0] in _ACCENTS:
        return rf"\{_ACCENTS[rest[0]]}{{{base}}}"
    if kind not in ("mfrac", "mroot"):
        base = base.rstrip() if _ONE_SYMBOL.fullmatch(base) else f"{{{base}}}"
    return _SHAPES[kind].format(base, *rest)


def _token(element: Element, kind: str) -> str:
    text = " ".join(element.text.split())
    if not text:
        codes = [code for each in element.select("mjx-c") for code in _GLYPH.findall(each.attr("class") or "")]
        codes += [each.attr("data-c") or "" for each in element.select("[data-c]")]
        text = "".join(chr(int(code, 16)) for code in codes if _CODE_POINT.fullmatch(code))
    # MathJax draws ordinary variables with the italic letters of Unicode.
    text = "".join(
        unicodedata.normalize("NFKC", char) if "ITALIC" in unicodedata.name(char, "") else char for char in text
    )
    if text in _FUNCTIONS:
        return f"\\{text} "
    text = text.translate(_ESCAPES)
    return rf"\text{{{text}}}" if kind == "mtext" and any(map(str.isalpha, element.text)) else text
