"""Formatting that changes what a text says, and that the converters ignore: raised, hidden and deleted text."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from markfetch_extractors.documents.package import Package, attribute

_DIGITS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
_NUMERIC = re.compile(r"[-+−–\d\s.,()\[\]]*")
_READS_WELL_PLAIN = re.compile(r"\s*(?:st|nd|rd|th|e|er|re|[eè]me|TM|SM|[\Wºª]+)\W*", re.IGNORECASE)
# From a fifth of the size, in thousandths of a percent or in percent. Converted files nudge ordinary text by less.
_WELL_ABOVE = re.compile(r"super|[2-9]\d(?:\d{3}|%)")
_TEXT_PART = re.compile(
    r"word/(?:document\d*|footnotes|endnotes)|ppt/(?!slideLayouts/|slideMasters/|theme/).*|xl/(?!theme/).*"
)
_FORMATTED = re.compile(rb'"superscript"|:vanish\b| baseline="[1-9]')
_OPEN_FORMATTED = re.compile(rb'text:display="none"|text-position="(?:super|[1-9])')
_RTF_FORMATTED = re.compile(rb"\\(?:v|deleted|super)(?![a-z])")
_RTF_TOKEN = re.compile(
    r"\\u-?\d+ ?(?:\\'..|[^\\{}])?|\\(?P<word>[a-z]+)(?P<number>-?\d+)? ?|\\'..|\\.|[{}]|[^\\{}\r\n]+", re.DOTALL
)
_RTF_RESETS = {"plain": {"v", "deleted", "super"}, "nosupersub": {"super"}, "sub": {"super"}}


def raised(text: str) -> str:
    """Written plainly, 10⁶ would be 106."""
    if _NUMERIC.fullmatch(text):
        return text.translate(_DIGITS)
    if _READS_WELL_PLAIN.fullmatch(text):
        return text
    return text.replace(word := text.strip(), f"^{word}" if len(word) == 1 else f"^({word})")


def in_office_xml(package: Package) -> int:
    """Edits a DOCX, PPTX or XLSX file. Returns the number of hidden characters removed."""
    styles: dict[str, Any] = {}
    if _FORMATTED.search(package.read("word/styles.xml")):
        every = ((attribute(each, "styleId"), each.find("{*}rPr")) for each in package.xml("word/styles.xml"))
        styles = {name: look for name, look in every if look is not None and any(_formats([look]))}
    removed = 0
    for name in package.names:
        if not name.endswith(".xml") or not _TEXT_PART.fullmatch(name.removesuffix(".xml")):
            continue
        content = package.read(name)
        if not _FORMATTED.search(content) and not any(f'Style w:val="{each}"'.encode() in content for each in styles):
            continue
        for run in package.edit(name).iter("{*}r"):
            if (own := run.find("{*}rPr")) is None:
                continue
            inherited = [styles.get(attribute(each, "val")) for each in own.iterfind("{*}rStyle")]
            is_hidden, is_raised = _formats([*(each for each in inherited if each is not None), own])
            for text in run.iterfind("{*}t"):
                if is_hidden:
                    removed += len(text.text or "")
                    text.text = ""
                elif is_raised:
                    text.text = raised(text.text or "")
            if is_raised:  # Or mammoth would raise it again.
                own[:] = [each for each in own if not each.tag.endswith("}vertAlign")]
    return removed


def _formats(looks: list[Any]) -> tuple[bool, bool]:
    """Whether a run is hidden, and whether it is raised. Later properties override earlier ones."""
    values = {each.tag.rpartition("}")[2]: each.get("val") or attribute(each, "val") for look in looks for each in look}
    is_raised = values.get("vertAlign") == "superscript" or _WELL_ABOVE.match(looks[-1].get("baseline", ""))
    return values.get("vanish", "0") not in ("0", "false", "off"), bool(is_raised)


def in_open_document(package: Package) -> int:
    """Edits an ODT, ODP or ODS file. Returns the number of hidden characters removed."""
    if not _OPEN_FORMATTED.search(package.read("content.xml")):
        return 0
    root = package.edit("content.xml")
    looks = {attribute(each.getparent(), "name"): each for each in root.iterfind(".//{*}style/{*}text-properties")}
    removed = 0
    for span in root.iter("{*}span", "{*}p", "{*}h"):
        if (look := looks.get(attribute(span, "style-name"))) is None:
            continue
        if attribute(look, "display") == "none":
            removed += len("".join(span.itertext()))
            span.text, span[:] = "", []
        elif span.text and _WELL_ABOVE.match(attribute(look, "text-position")):
            span.text = raised(span.text)
    return removed


def in_book(package: Package) -> None:
    """Edits an EPUB file."""
    for name in package.names:
        if name.endswith(("html", ".htm")) and b"<sup" in package.read(name):
            for each in package.edit(name).iter("{*}sup"):
                each.text = each.text and raised(each.text)


def in_rtf(data: bytes) -> tuple[bytes, int]:
    """The edited file, and the number of hidden characters removed."""
    if not _RTF_FORMATTED.search(data) or re.search(rb"\\bin\d", data):  # Raw bytes would be taken for commands.
        return data, 0
    source = data.decode("latin-1")
    pieces, done, removed = [], 0, 0
    for token, state in _rtf_text(source):
        if state & {"v", "deleted"}:
            removed += ("v" in state) * (1 if token[0][0] == "\\" else len(token[0]))
            written = "{}"  # It ends the command before it, as the text did.
        elif (
            "super" in state and token[0].isascii() and token[0][0] != "\\" and (shown := raised(token[0])) != token[0]
        ):
            escaped = "".join(each if each < "\x80" else f"\\u{ord(each)}?" for each in shown)
            written = f"{{\\uc1 {escaped}}}"
        else:
            continue
        pieces += [source[done : token.start()], written]
        done = token.end()
    return "".join([*pieces, source[done:]]).encode("latin-1"), removed


def _rtf_text(source: str) -> Iterator[tuple[re.Match[str], frozenset[str]]]:
    """Each piece of text, with the formatting commands in force. Definitions and instructions are not text."""
    states: list[frozenset[str]] = [frozenset()]
    for token in _RTF_TOKEN.finditer(source):
        word = token["word"] or token[0]
        if token[0] == "{":
            states.append(states[-1])
        elif token[0] == "}":
            del states[max(1, len(states) - 1) :]
        elif token[0] == "\\*" or token["word"] in ("stylesheet", "pict", "fldinst"):
            states[-1] |= {"*"}
        elif token["word"] in _RTF_RESETS["plain"]:
            states[-1] = states[-1] - {word} if token["number"] == "0" else states[-1] | {word}
        elif token["word"] in _RTF_RESETS:
            states[-1] -= _RTF_RESETS[word]
        elif not token["word"] and "*" not in states[-1]:
            yield token, states[-1]
