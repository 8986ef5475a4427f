"""Tables whose cells are drawn."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from markfetch_extractors.documents.pdf.assembly import build
from markfetch_extractors.documents.pdf.cells import (
    Strip,
    holds_many_rows,
    is_figure,
    is_list,
    is_value,
    merged,
    rows_of,
    spaced_groups,
)
from markfetch_extractors.documents.pdf.charts import is_chart
from markfetch_extractors.documents.pdf.model import Box, Page, Rule, Span, Table, join_lines, join_spans, lines_of
from markfetch_extractors.documents.pdf.phrases import phrases

Place = tuple[int, int]
"""Row and column."""

_TOUCH = 3
_MOST_CELLS = 20_000


def tables(page: Page) -> Iterator[Table]:
    for across, down in _networks(page):
        xs = _distinct([rule.at for rule in down], min(rule.start for rule in across), max(rule.end for rule in across))
        ys = _distinct([rule.at for rule in across], min(rule.start for rule in down), max(rule.end for rule in down))
        if (
            len(xs) > 2
            and len(ys) > 2
            and len(xs) * len(ys) < _MOST_CELLS
            and (table := _Grid(xs, ys, across, down).read(page))
        ):
            yield table


def _networks(page: Page) -> list[tuple[list[Rule], list[Rule]]]:
    """Sets of rules that touch each other, smallest first, so that a frame does not claim the table inside it."""
    networks: list[tuple[set[Rule], list[Rule]]] = []
    for rule in page.down:
        low, high, x = rule.start - _TOUCH, rule.end + _TOUCH, rule.at
        met = {each for each in page.across if low <= each.at <= high and each.start - _TOUCH <= x <= each.end + _TOUCH}
        if met:
            joined = [network for network in networks if not met.isdisjoint(network[0])]
            networks = [network for network in networks if met.isdisjoint(network[0])]
            networks.append(
                (met.union(*(each[0] for each in joined)), [rule, *(one for each in joined for one in each[1])])
            )
    return sorted(
        ((sorted(across), down) for across, down in networks), key=lambda each: each[0][-1].at - each[0][0].at
    )


def _distinct(places: list[float], start: float, end: float) -> list[float]:
    """The lines of the grid, with its outer edges whether or not they are drawn."""
    kept: list[float] = []
    for place in sorted([*places, start, end]):
        if not kept or place - kept[-1] > 5:
            kept.append(place)
    return kept


def _drawn(rules: list[Rule], lines: list[float], others: list[float]) -> set[Place]:
    """Each (line, gap between two of the others) along which a rule runs."""
    middles = [(start + end) / 2 for start, end in pairwise(others)]
    return {
        (bisect_right(lines, rule.at) - 1, gap)
        for rule in rules
        for gap in range(bisect_right(middles, rule.start), bisect_right(middles, rule.end))
    }


class _Grid:
    def __init__(self, xs: list[float], ys: list[float], across: list[Rule], down: list[Rule]) -> None:
        self.xs, self.ys = xs, ys
        self.tops, self.sides = _drawn(across, ys, xs), _drawn(down, xs, ys)
        self.width = len(xs) - 1

    def read(self, page: Page) -> Table | None:
        xs, ys = self.xs, self.ys
        box = Box(xs[0], ys[0], xs[-1], ys[-1])
        bands: defaultdict[int, list[Span]] = defaultdict(list)
        for span in page.spans:
            if box.holds(span):
                if span.table:
                    return None
                row = min(bisect_right(ys, span.middle), len(ys) - 1) - 1
                bands[row] += self._divided(span, row)
        rows = sorted(bands)
        # A title or notes inside the frame are not rows.
        for end in (0, -1):
            while rows and not self._is_divided(rows[end]) and self._is_text(bands[rows[end]]):
                rows.pop(end)
        if len(rows) < 2:
            return None
        box = Box(xs[0], ys[rows[0]], xs[-1], ys[rows[-1] + 1])
        sources = {span for span in page.spans if box.holds(span) and span.middle < box.bottom}
        if self._lacks_sides(bands, rows):
            found = build(lines_of(span for row in rows for span in bands[row]), box, page, framed=True)
            return Table(box, found.rows, sources) if found else None
        table = self._rows(bands, range(rows[0], rows[-1] + 1))
        filled = [sum(map(bool, row)) for row in table if any(row)]
        used = sum(map(any, zip(*table, strict=True)))
        # The bars and grid lines of a chart leave most of their boxes empty.
        if sum(count > 1 for count in filled) < (2 if len(filled) > 2 else 1) or sum(filled) < 0.3 * used * len(filled):
            return None
        if 2 * len(rows) < rows[-1] - rows[0] or max(len(cell) for row in table for cell in row) > 2500:
            return None
        return None if is_chart(box, page, table) else Table(box, table, sources)

    def _is_divided(self, row: int) -> bool:
        return any((line, row) in self.sides for line in range(1, self.width))

    @staticmethod
    def _is_text(spans: list[Span]) -> bool:
        lines = lines_of(spans)
        return (
            2 * sum(len(phrases(line)) > 2 for line in lines) < len(lines)
            and sum(len(span.words) for span in spans) > 3
        )

    def _column(self, x: float) -> int:
        return min(max(bisect_right(self.xs, x) - 1, 0), self.width - 1)

    def _divided(self, span: Span, row: int) -> list[Span]:
        """Cut wherever a rule passes between its words."""
        parts = []
        for line in range(self._column(span.left + 1) + 1, self._column(span.right - 1) + 1):
            count = sum(left + right < 2 * self.xs[line] for left, right, _ in span.words)
            if (line, row) in self.sides and 0 < count < len(span.words):
                parts.append(span.part(span.words[:count]))
                span = span.part(span.words[count:])
        return [*parts, span]

    def _lacks_sides(self, bands: dict[int, list[Span]], rows: list[int]) -> bool:
        """Whether most lines have numbers side by side with no rule between them."""
        lines = crowded = 0
        for row in rows:
            for line in lines_of(bands[row]):
                lines += 1
                for before, after in pairwise(line.spans):
                    if after.left - before.right > 0.75 * line.size:
                        between = range(self._column(before.right - 1) + 1, self._column(after.left + 1) + 1)
                        if (
                            not any((each, row) in self.sides for each in between)
                            and is_value(after.text)
                            and len(before.text) > 1
                        ):
                            crowded += 1
                            break
        return crowded > max(1, 0.4 * lines)

    def _rows(self, bands: dict[int, list[Span]], rows: range) -> list[list[str]]:
        owners: dict[Place, Place] = {}
        for row in rows:
            for column in range(self.width):
                if column and (column, row) not in self.sides:
                    owners[row, column] = owners[row, column - 1]
                elif row > rows[0] and (row, column) not in self.tops and owners[row - 1, column][1] == column:
                    owners[row, column] = owners[row - 1, column]
                else:
                    owners[row, column] = (row, column)
        contents: defaultdict[Place, list[Span]] = defaultdict(list)
        for row in rows:
            for span in bands.get(row, ()):
                contents[owners[row, self._column((span.left + span.right) / 2)]].append(span)
        self._part_unruled_labels(owners, contents)
        texts = {owner: _text(spans) for owner, spans in contents.items()}
        used = {column for _, column in contents}
        table: list[list[str]] = []
        in_header = True
        for row in rows:
            mine = [owners[row, column] for column in range(self.width)]
            if not any(owner[0] == row and owner in contents for owner in mine):
                continue
            own = [contents.get(owner, []) if owner == (row, column) else [] for column, owner in enumerate(mine)]
            strips = _strips(own) if table else []
            if strips and (holds_many_rows(strips) or (len(bands) < 4 and _holds_spaced_rows(strips))):
                table += rows_of(strips)
                texts.update({owner: "" for owner in mine if owner[0] == row})  # Not to be repeated below.
                in_header = False
                continue
            spanning = len(set(mine)) > 1 and any(mine[column] == mine[column - 1] for column in used if column)
            in_header = in_header and (
                not table or (spanning and not any(is_figure(texts.get(owner, "")) for owner in mine))
            )
            cells = []
            for column, owner in enumerate(mine):
                text = texts.get(owner, "")
                # Markdown has no spans, so a title over columns, or a label beside rows, is repeated in each.
                repeated = (
                    in_header and column in used if owner[0] == row else owner[1] == column and owner[0] > rows[0]
                )
                cells.append(text if owner == (row, column) or (repeated and len(text) < 80) else "")
            table.append(cells)
        return table

    def _part_unruled_labels(self, owners: dict[Place, Place], contents: dict[Place, list[Span]]) -> None:
        """A column with no rules across it is not one tall cell when it has a line of text for each row."""
        heights: defaultdict[Place, list[int]] = defaultdict(list)
        for (row, column), owner in owners.items():
            if column == owner[1]:
                heights[owner].append(row)
        for owner, rows in heights.items():
            if len(rows) > 2 and owner in contents:
                by_row: defaultdict[int, list[Span]] = defaultdict(list)
                for span in contents[owner]:
                    by_row[bisect_right(self.ys, span.middle) - 1].append(span)
                if len(by_row) > max(2, 0.7 * len(rows)) and not any(
                    spans[0].text[0].islower() for spans in by_row.values()
                ):
                    del contents[owner]
                    contents.update({(row, owner[1]): spans for row, spans in by_row.items()})
                    owners.update({place: (place[0], owner[1]) for place, each in owners.items() if each == owner})


def _text(spans: list[Span]) -> str:
    if len(spans) == 1 and ".." not in spans[0].text:
        return spans[0].text
    return join_lines(join_spans(cells) for line in lines_of(spans) if (cells := phrases(line)))


def _holds_spaced_rows(strips: list[Strip]) -> bool:
    """For a body that has rules only around it."""
    rows = [merged(group) for group in spaced_groups(strips)]
    return is_list(strips) or (len(rows) > 1 and all(row[0] and any(row[1:]) for row in rows))


def _strips(cells: list[list[Span]]) -> list[Strip]:
    """The lines of one band of the grid, if more than one of its cells has several."""
    if sum(len(spans) > 1 for spans in cells) < 2:
        return []
    columns = {span: column for column, spans in enumerate(cells) for span in spans}
    strips = []
    for line in lines_of(columns):
        parts: list[list[Span]] = [[] for _ in cells]
        for span in line.spans:
            parts[columns[span]].append(span)
        strips.append(Strip(line.middle, line.size, [_text(spans) if spans else "" for spans in parts]))
    return strips
