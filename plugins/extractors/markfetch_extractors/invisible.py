"""Removes characters that show as nothing, from any extractor's output: they can carry instructions unseen."""

import re
from dataclasses import replace

from markfetch import Document, Plugin, hookimpl

PLUGIN = Plugin(priority=10)

_TAGS = "\U000e0000-\U000e007f"
_SELECTORS = "\ufe00-\ufe0f\U000e0100-\U000e01ef"
_JOINERS = "\u200c\u200d"
_DIRECTIONS = "\u200e\u200f\u061c\u202a-\u202e\u2066-\u2069"
_NEVER_NEEDED = "\x00-\x08\x0b\x0e-\x1f\x7f\xad\u2060-\u2064\u206a-\u206f\ufdd0-\ufdef\ufeff\ufff9-\ufffb"
INVISIBLE = f"{_TAGS}{_SELECTORS}{_JOINERS}{_DIRECTIONS}{_NEVER_NEEDED}\u200b"
"""For use in a pattern's character class."""
_RUN = re.compile(f"[{INVISIBLE}][{INVISIBLE}]*")
_COLOUR = re.compile(r"\x1b\[[\d;]*+[mK]")
_PLAIN = bytes([9, 10, *range(32, 127)])
_FLAGS = tuple("".join(chr(0xE0000 + ord(char)) for char in f"gb{land}\x7f") for land in ("eng", "sct", "wls"))
_RIGHT_TO_LEFT = re.compile("[\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdcf\ufe70-\ufefc]")
# Thai, Lao, Myanmar and Khmer mark the ends of words with a zero-width space.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]")
_JOINING = re.compile(
    "[\u0600-\u0dff\u0f00-\u109f\u1780-\u18af\u2190-\u2bff\ua800-\uabff\ufb50-\ufefc\U00010a00-\U0001faff]"
)
_SELECTOR = re.compile(f"[{_SELECTORS}]")
_DIRECTION = re.compile("[\u200e\u200f\u061c\u202a-\u202c\u2066-\u2069]{1,3}")


def unusual_characters(text: str) -> str:
    """All but plain ASCII. Searching these is several times quicker than searching the text."""
    return text.encode(errors="replace").translate(None, _PLAIN).decode()


def strip_invisible(text: str) -> tuple[str, int]:
    """The text without invisible characters, and their number. Those that a script or an emoji needs stay."""
    if "\x1b" in text:  # As in a saved log. Without its first character, the rest would pass for text.
        text = _COLOUR.sub("", text)
    stripped = _RUN.sub(_needed_part, text)
    # A soft hyphen is typography, not hidden text.
    return stripped, len(text) - len(stripped) - (text.count("\xad") if len(stripped) < len(text) else 0)


def _needed_part(found: re.Match[str]) -> str:
    run, text, start = found[0], found.string, found.start()
    before = text[start - 1 : start]
    if before == "🏴" and run.startswith(_FLAGS):
        return run[: len(_FLAGS[0])]
    if _DIRECTION.fullmatch(run):
        return run if _RIGHT_TO_LEFT.search(text, max(start - 40, 0), found.end() + 40) else ""
    kept = ""
    if _SELECTOR.match(run) and (not before.isascii() or text[found.end() : found.end() + 1] == "\u20e3"):
        kept, run = run[0], run[1:]
    if run[:1] in ("\u200c", "\u200d") and _JOINING.match(before):
        return kept + run[0]
    return kept + run[0] if run[:1] == "\u200b" and _UNSPACED.match(before) else kept


@hookimpl
def postprocess(document: Document) -> Document | None:
    texts = {
        "markdown": document.markdown,
        "title": document.title,
        "author": document.author,
        "site_name": document.site_name,
    }
    extra = {key: value for key, value in document.extra.items() if isinstance(value, str) and _RUN.search(value)}
    if not extra and not any(text and _RUN.search(unusual_characters(text)) for text in texts.values()):
        return None
    removed = document.hidden_removed

    def strip(text: str) -> str:
        nonlocal removed
        stripped, count = strip_invisible(text)
        removed += count
        return stripped

    document = replace(
        document,
        markdown=strip(document.markdown),
        title=document.title and strip(document.title),
        author=document.author and strip(document.author),
        site_name=document.site_name and strip(document.site_name),
        extra={**document.extra, **{key: strip(value) for key, value in extra.items()}},
    )
    return replace(document, hidden_removed=removed)
