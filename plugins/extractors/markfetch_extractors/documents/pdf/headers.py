"""The header of a table whose cells are not drawn."""

from itertools import groupby

from markfetch_extractors.documents.pdf.cells import Strip, holds_many_rows, is_value, merged, spaced_groups
from markfetch_extractors.documents.pdf.model import Column, Rule, Span


def header_length(bands: list[list[Strip]], strips: list[Strip]) -> int:
    """The lines above the first rule across the table or, without one, above the first that has a label and numbers."""
    if len(bands) > 1 and len(bands[0]) < 9 and not holds_many_rows(bands[0][1:]):
        titles = merged(bands[0])
        upper_tier = len(bands) > 2 and not titles[0] and not all(titles[1:]) and len(bands[1]) < 5
        if upper_tier and not any(is_value(cell) for strip in bands[1] for cell in strip.cells[1:]):
            return len(bands[0]) + len(bands[1])
        return len(bands[0])
    groups = spaced_groups(strips[:12])
    if (
        len(groups) > 2
        and len(groups[0]) < 7
        and any(strip.cells[0] for strip in groups[0])
        and not holds_many_rows(groups[0])
    ):
        return len(groups[0])
    for index, strip in enumerate(strips[:9]):
        if strip.cells[0] and (any(map(is_value, strip.cells[1:])) or (index and not any(strip.cells[1:]))):
            return index
    return len(groups[0]) if len(groups) > 2 and len(groups[0]) < 7 else 1


def header_rows(
    strips: list[Strip],
    cells: list[list[Span]],
    reaches: list[dict[int, int]],
    columns: list[Column],
    rules: list[Rule],
) -> list[list[str]]:
    """A row for each tier. A title over several columns is repeated in each, since Markdown has no spans."""
    tiers: list[list[Strip]] = []
    rest = []
    for index, strip in enumerate(strips):
        own, over = list(strip.cells), [""] * len(columns)
        if index + 1 < len(strips):
            reach = {first: (first, last) for first, last in reaches[index].items()}
            for cell in cells[index]:
                if cell.text in own and (under := _underlined(cell, cells[index], rules, columns, strips[-1].middle)):
                    reach[own.index(cell.text)] = under[0], under[-1]
            for place, (first, last) in sorted(reach.items()):
                if free := [column for column in range(first, last + 1) if not over[column]]:
                    for column in free:
                        over[column] = own[place]
                    own[place] = ""
        if any(over):
            before = tiers[-1][-1] if tiers else None
            if (
                before
                and _shape(before.cells) == _shape(over)
                and not any(before.middle < rule.at < strip.middle for rule in rules)
            ):
                tiers[-1].append(strip._replace(cells=over))
            else:
                tiers.append([strip._replace(cells=over)])
        rest.append(strip._replace(cells=own))
    return [merged(tier) for tier in (*tiers, rest) if tier]


def _shape(cells: list[str]) -> list[tuple[bool, int]]:
    return [(bool(text), len(list(run))) for text, run in groupby(cells)]


def _underlined(cell: Span, beside: list[Span], rules: list[Rule], columns: list[Column], last: float) -> list[int]:
    """The columns, if several, that a rule under this title alone gathers."""
    for rule in sorted(rules):
        if (
            cell.middle < rule.at < min(last, cell.middle + 2.6 * cell.size)
            and rule.start - 3 < cell.left
            and cell.right < rule.end + 3
        ):
            under = [index for index, (left, right) in enumerate(columns) if rule.start < (left + right) / 2 < rule.end]
            sharing = [each for each in beside if rule.start < each.right and each.left < rule.end]
            if len(sharing) > 1:  # One rule under several titles: each column goes to the nearest.
                if len(under) < 2 * len(sharing):
                    return []
                under = [
                    index
                    for index in under
                    if cell is min(sharing, key=lambda each: abs(each.left + each.right - sum(columns[index])))
                ]
            return under if len(under) > 1 else []
    return []
