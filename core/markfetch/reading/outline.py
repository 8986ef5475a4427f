"""A text's headings as a list, each with its handle and size."""

from collections.abc import Sequence

from markfetch.reading.structure import Heading

LEGEND = "[handle] heading (characters)"


def _line(heading: Heading, top: int) -> str:
    return f"{'  ' * max(0, heading.depth - top)}- [{heading.handle}] {heading.title} ({heading.end - heading.start})\n"


def summary(headings: Sequence[Heading], room: int) -> tuple[str, int]:
    """The outline within `room`, and how many headings it lists: outer ones first, then those of long sections."""
    top = min((heading.depth for heading in headings), default=0)
    lines = {}
    for heading in sorted(headings, key=lambda heading: (heading.depth, heading.start - heading.end)):
        line = _line(heading, top)
        if (room := room - len(line)) < 0:
            break
        lines[heading.number] = line
    return "".join(line for _, line in sorted(lines.items())), len(lines)


def listing(headings: Sequence[Heading], room: int, top: int) -> tuple[str, int]:
    """The outline from its first heading on, as far as `room` allows, and how many headings that is. At least one."""
    lines: list[str] = []
    for heading in headings:
        line = _line(heading, top)
        if (room := room - len(line)) < 0 and lines:
            break
        lines.append(line)
    return "".join(lines), len(lines)
