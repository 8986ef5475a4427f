"""A text's headings as a list, each with its handle and size."""

from collections import Counter
from collections.abc import Callable, Sequence

from markfetch.reading.structure import Heading, heading_text, shortened

LEGEND = "[handle] heading (characters)"
MAX_REPEATED_TITLE = 30
MAX_OPENING = 50


def _line_writer(text: str, headings: Sequence[Heading], top: int) -> Callable[[Heading], str]:
    """A heading that repeats, as a thread's subject does, tells its sections apart only with their first words."""

    def likeness(heading: Heading) -> tuple[str, Heading | None]:
        # A short one, such as "Examples", is told apart by its parent.
        return heading.text, heading.parent if len(heading.text) <= MAX_REPEATED_TITLE else None

    counts = Counter(map(likeness, headings))

    def line(heading: Heading) -> str:
        title = heading.title
        if counts[likeness(heading)] > 2 and (
            opening := heading_text(text[heading.body : min(heading.end, heading.body + 1000)])
        ):
            title = f"{shortened(title, MAX_REPEATED_TITLE)}: {shortened(opening, MAX_OPENING)}"
        return f"{'  ' * max(0, heading.depth - top)}- [{heading.handle}] {title} ({heading.end - heading.start})\n"

    return line


def summary(text: str, headings: Sequence[Heading], room: int) -> tuple[str, int]:
    """The outline within `room`, and how many headings it lists: outer ones first, then those of long sections."""
    line_of = _line_writer(text, headings, min((heading.depth for heading in headings), default=0))
    lines = {}
    for heading in sorted(headings, key=lambda heading: (heading.depth, heading.start - heading.end)):
        line = line_of(heading)
        if (room := room - len(line)) < 0:
            break
        lines[heading.number] = line
    return "".join(line for _, line in sorted(lines.items())), len(lines)


def listing(text: str, headings: Sequence[Heading], room: int, top: int) -> tuple[str, int]:
    """The outline from its first heading on, as far as `room` allows, and how many headings that is. At least one."""
    lines: list[str] = []
    for line in map(_line_writer(text, headings, top), headings):
        if (room := room - len(line)) < 0 and lines:
            break
        lines.append(line)
    return "".join(lines), len(lines)
