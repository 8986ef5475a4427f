"""A video as a document."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markfetch import Document, escape_markdown
from markfetch_sites.writing import Writer, day

PARAGRAPH_SECONDS = 30
_PLAYER = re.compile(r"ytInitialPlayerResponse\s*=\s*(?=\{)")
_CHAPTER = re.compile(r"^[\s(\[•*-]{0,4}((?:\d{1,2}:)?\d{1,2}:\d\d)[)\]]?[ \t:–—|-]+(\S.*)", re.MULTILINE)
_ADDRESS = re.compile(r"(https?://[^\s<>\[\]`]+)")


@dataclass(frozen=True)
class Transcript:
    lines: Sequence[tuple[float, str]] = ()
    """Each with the second at which it starts."""
    language: str | None = None
    generated: bool = False
    problem: str = ""


def player_in(page: str) -> dict[str, Any]:
    found = _PLAYER.search(page)
    return dict(json.JSONDecoder().raw_decode(page, found.end())[0]) if found else {}


def document(video_id: str, player: dict[str, Any], transcript: Transcript) -> Document:
    details = player["videoDetails"]
    about = player.get("microformat", {}).get("playerMicroformatRenderer", {})
    writer = Writer(details["title"])
    if description := details.get("shortDescription", "").strip():
        writer.heading(2, "Description")
        writer.add(re.sub(r"\n{3,}", "\n\n", "\n".join(map(_plain, description.splitlines()))))
    if transcript.lines:
        writer.heading(2, "Transcript")
        _add_transcript(writer, transcript.lines, _chapters(description))
    else:
        writer.notes.append(f"There is no transcript: {transcript.problem or 'its captions are empty'}.")
    seconds, views = int(details.get("lengthSeconds") or 0), details.get("viewCount")
    extra = {
        "duration": _clock(seconds) if seconds else None,
        "views": int(views) if views else None,
        "transcript": ("automatic" if transcript.generated else "uploaded") if transcript.lines else None,
    }
    return writer.document(
        author=details.get("author"),
        published_date=day(about.get("publishDate")),
        site_name="YouTube",
        schema_type="VideoObject",
        canonical_url=f"https://www.youtube.com/watch?v={video_id}",
        language=transcript.language,
        extra=extra,
    )


def _plain(line: str) -> str:
    """Escaped, except for addresses, which a backslash would break."""
    pieces = _ADDRESS.split(line)
    written = (f"<{piece}>" if index % 2 else escape_markdown(piece) for index, piece in enumerate(pieces))
    return " ".join(filter(None, written))


def _chapters(description: str) -> list[tuple[int, str]]:
    """YouTube's own rule: at least three times, in order, from 0:00."""
    chapters = [
        (sum(int(part) * 60**power for power, part in enumerate(reversed(time.split(":")))), name)
        for time, name in _CHAPTER.findall(description)
    ]
    return chapters if len(chapters) >= 3 and chapters[0][0] == 0 and chapters == sorted(chapters) else []


def _add_transcript(writer: Writer, lines: Sequence[tuple[float, str]], chapters: list[tuple[int, str]]) -> None:
    words: list[str] = []
    began = 0.0

    def end_paragraph() -> None:
        if words:
            writer.add(f"[{_clock(began)}] {escape_markdown(' '.join(words))}")
            words.clear()

    for start, text in lines:
        while chapters and start >= chapters[0][0]:
            end_paragraph()
            writer.heading(3, escape_markdown(chapters.pop(0)[1]))
        # A paragraph ends with a sentence, if one ends soon. Automatic captions may have none.
        sentence_ended = bool(words) and words[-1].rstrip().endswith((".", "?", "!", "。"))
        if start - began >= PARAGRAPH_SECONDS * (1 if sentence_ended else 1.5):
            end_paragraph()
        began = began if words else start
        words.append(text)
    end_paragraph()


def _clock(seconds: float) -> str:
    minutes, second = divmod(int(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{second:02}" if minutes >= 60 else f"{minutes}:{second:02}"
