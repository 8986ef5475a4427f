"""Sharing a reply's characters: between frontmatter and text, and between pages."""

from collections.abc import Mapping

from markfetch.errors import InvalidRequestError
from markfetch.reading.paging import first_part
from markfetch.reading.structure import Span, Structure, shortened
from markfetch.reply import Reply, frontmatter

UNLIMITED = 1 << 60
MIN_TEXT = 100
_ESSENTIAL = ("position", "title", "url", "status", "stopped", "note")

Fields = Mapping[str, object]


def fit(header: Fields, facts: Fields, budget: int) -> tuple[dict[str, object], int]:
    """The header, cut down if it would crowd out the text, and the room left for text. `facts` always stay."""
    kept = dict(header)
    spare = budget - len(frontmatter(facts)) - 1

    def size() -> int:
        return len(frontmatter(kept)) - len(frontmatter({}))

    if size() > spare // 2:
        limits = {"title": min(120, spare // 6), "note": spare // 3}
        kept = {key: kept[key] for key in _ESSENTIAL if kept.get(key)}
        kept |= {key: shortened(str(kept[key]), max(20, limit)) for key, limit in limits.items() if key in kept}
    for key in ("title", "url", "note"):
        if size() > max(spare - MIN_TEXT, 0) and budget >= 3 * MIN_TEXT:
            kept.pop(key, None)
    return kept, max(spare - size(), MIN_TEXT)


def paging_facts(start: int, end: int | None, total: int, how: str = "") -> dict[str, object]:
    """`end` is None on the last part. `how` names other arguments that the next call needs."""
    more = end is not None and f"Pass {how}start_index={end} for the next part."
    return {"total_chars": total, "start_index": start or None, "nextIndex": end, "more": more or None}


def check_start(start: int, end: int) -> None:
    if start and start >= end:
        raise InvalidRequestError(
            f"start_index {start} is past the end, which is at {end}.", "Pass the last reply's nextIndex, or 0."
        )


def paged(header: Fields, text: str, start: int, budget: int, *, exact: bool = False) -> Reply:
    """One part of a text. With `exact` the text is not Markdown, and is cut at any character."""
    total = len(text)
    check_start(start, total)
    kept, room = fit(header, paging_facts(start, None, total), budget)
    end, body = total, text[start:]
    if start or total > room:
        if total - start > room:
            kept, room = fit(header, paging_facts(start, total, total), budget)
        if exact:
            end, body = min(total, start + room), text[start : start + room]
        else:
            part = first_part(Structure(text), Span(start, total), room)
            end, body = part.end, part.of(text)
    return Reply(kept | paging_facts(start, end if end < total else None, total), body)
