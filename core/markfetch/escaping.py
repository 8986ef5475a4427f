"""Outside text, written into Markdown so that it stays text."""

import re
from urllib.parse import quote

# Controls, direction overrides, zero-width spaces and tag characters. Joiners stay: some scripts need them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u200b\u202a-\u202e\u2060-\u2069\ud800-\udfff\ufeff\U000e0000-\U000e007f]"
)
_MARKUP = re.compile(
    r"[\\`*\[\]|~]|<(?=\S)|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|^(?:>|#(?=#*(?: |$))|[-+=](?=[-=\s]|$))|(?<= )#(?=#*$)"
)
_LIST_NUMBER = re.compile(r"^(\d{1,9})(?=[.)](?: |$))")
_NOT_IN_TARGET = re.compile(r"""[\x00-\x20\x7f-\xa0\s<>()|\\`"]|[\u200b-\u200f\u202a-\u202e\U000e0000-\U000e007f]""")


def one_line(text: str) -> str:
    return " ".join(_UNSEEN.sub("", text).split())


def escape_markdown(text: str) -> str:
    """Plain text as one line that is safe in a paragraph, heading, link or table cell."""
    return _LIST_NUMBER.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", one_line(text)))


def link_target(url: str) -> str:
    """An address that cannot end its link, or a table cell, early."""
    return _NOT_IN_TARGET.sub(lambda found: quote(found[0]), url.encode(errors="replace").decode())


def markdown_link(text: str, url: str) -> str:
    """A link whose text is plain and whose address cannot end it early."""
    return f"[{escape_markdown(text)}]({link_target(url)})"


def code_block(code: str, language: str = "") -> str:
    """Fenced so that nothing in the code can end the block."""
    fence = "`" * max((len(run) + 1 for run in re.findall("`{3,}", code)), default=3)
    lines = code.removesuffix("\n")
    return f"{fence}{language}\n{lines}\n{fence}"
