"""Page text made fit for one frontmatter line."""

import html
import re

# Controls, direction overrides and tag characters. Joiners stay: some scripts need them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff\ud800-\udfff"
    "\U000e0000-\U000e01ef]"
)
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W_\u3040-\u30ff\u3400-\u9fff]+")


def line(value: object, limit: int = 300) -> str:
    """One line of at most `limit` characters; empty for anything but a string."""
    if not isinstance(value, str):
        return ""
    text = " ".join(value[: limit * 20].split())
    if not text.isprintable():
        text = " ".join(_UNSEEN.sub("", text).split())
    return text if len(text) <= limit else text[: limit - 1].rstrip() + "…"


def declared_line(value: object, limit: int = 300) -> str:
    """A value of a meta tag or of JSON-LD, which templates often escape once too often."""
    if isinstance(value, str) and "&" in value and ";" in value:
        value = re.sub(r"&(?:amp;)?(#?\w{1,8};)", lambda entity: html.unescape(f"&{entity[1]}"), value[: limit * 20])
    return line(value, limit)


def words(text: str) -> list[str]:
    """Lower-case words; each Chinese or Japanese character is one."""
    return _WORD.findall(text.lower())


def key(text: str) -> str:
    """Equal for spellings that differ only in case, spacing or punctuation."""
    return "".join(words(text))
